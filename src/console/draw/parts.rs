//! The pieces that panes are made of. All text reaches the screen through a [`Row`], which strips what could act on
//! the terminal.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span as Piece};
use ratatui::widgets::{Block, BorderType, Widget};

use super::*;

const BLOCKS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

#[derive(Clone, Default)]
pub struct Row {
    pieces: Vec<Piece<'static>>,
    pub width: usize,
}

impl Row {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn of(text: &str, style: Style) -> Self {
        Self::new().add(text, style)
    }

    pub fn add(mut self, text: &str, style: Style) -> Self {
        let text = text::plain(text).into_owned();
        self.width += text::width(&text);
        self.pieces.push(Piece::styled(text, style));
        self
    }

    /// A column of exactly this width, and a space.
    pub fn cell(self, text: &str, width: usize, style: Style) -> Self {
        self.add(&(text::pad(&text::plain(text), width) + " "), style)
    }

    pub fn number(self, text: &str, width: usize, style: Style) -> Self {
        self.add(&format!("{text:>width$} "), style)
    }

    /// As much of the text as fits before column `edge`.
    pub fn rest(self, text: &str, edge: u16, style: Style) -> Self {
        let room = usize::from(edge).saturating_sub(self.width);
        self.add(&text::fit(&text::plain(text), room), style)
    }

    pub fn join(mut self, other: Self) -> Self {
        self.width += other.width;
        self.pieces.extend(other.pieces);
        self
    }

    pub fn highlighted(mut self) -> Self {
        for piece in &mut self.pieces {
            piece.style = piece.style.not_dim().bold();
        }
        self
    }
}

pub fn put(buffer: &mut Buffer, area: Rect, rows: impl IntoIterator<Item = Row>) {
    let area = area.intersection(buffer.area);
    for (y, row) in (area.top()..area.bottom())
        .zip(rows)
        .filter(|_| area.width > 0)
    {
        buffer.set_line(area.x, y, &Line::from(row.pieces), area.width);
    }
}

/// A border with a title and, where it fits, a note. Returns the room inside.
pub fn frame(title: &str, note: &str, style: Style, area: Rect, buffer: &mut Buffer) -> Rect {
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(style);
    let inner = block.inner(area);
    block.render(area, buffer);
    let top = Rect {
        y: area.y,
        height: area.height.min(1),
        ..inner
    };
    let title = Row::new().rest(&format!(" {title} "), top.width, style.not_dim().bold());
    let note = text::fit(
        &text::plain(note),
        usize::from(top.width).saturating_sub(title.width + 3),
    );
    if text::width(&note) > 3 {
        let note = Row::of(&format!(" {note} "), style);
        put(
            buffer,
            Rect {
                x: top.right() - note.width as u16,
                width: note.width as u16,
                ..top
            },
            [note],
        );
    }
    put(buffer, top, [title]);
    inner
}

pub fn padded(area: Rect) -> Rect {
    area.inner(ratatui::layout::Margin::new(1, 0))
}

pub fn paragraph(text: &str, width: u16, style: Style) -> Vec<Row> {
    text.split('\n')
        .flat_map(|line| {
            text::wrap(&text::plain(line), width.into())
                .map(|row| Row::of(row, style))
                .collect::<Vec<_>>()
        })
        .collect()
}

/// What an empty pane says: how to fill it.
pub fn hint(buffer: &mut Buffer, area: Rect, text: &str) {
    put(
        buffer,
        padded(area),
        paragraph(text, padded(area).width, QUIET),
    );
}

/// The rows of a list that are on screen, with the selected one kept in the middle.
pub fn visible(selected: usize, total: usize, height: u16) -> Range<usize> {
    let height = usize::from(height);
    let start = selected
        .saturating_sub(height / 2)
        .min(total.saturating_sub(height));
    start..total.min(start + height)
}

/// Shows `rows` from `scroll` on, and keeps `scroll` within them. Returns whether more follow.
pub fn put_scrolled(
    buffer: &mut Buffer,
    area: Rect,
    rows: impl IntoIterator<Item = Row>,
    scroll: &mut usize,
) -> bool {
    let height = usize::from(area.height);
    let rows: Vec<Row> = rows
        .into_iter()
        .take(scroll.saturating_add(height + 1))
        .collect();
    *scroll = (*scroll).min(rows.len().saturating_sub(height));
    let has_more = rows.len() > *scroll + height;
    put(buffer, area, rows.into_iter().skip(*scroll));
    has_more
}

/// Where there is room for one unit only: dollars, or else the first.
pub fn chief(spend: &Spend) -> Option<String> {
    let (unit, amount) = spend.get_key_value("usd").or(spend.iter().next())?;
    Some(words::quantity(*amount, unit))
}

/// The widest of these texts, within bounds.
pub fn column(texts: impl Iterator<Item = impl AsRef<str>>, most: u16) -> usize {
    texts
        .map(|text| text::width(text.as_ref()))
        .max()
        .unwrap_or(0)
        .min(most.into())
}

/// In eighths of `height` rows. Anything but zero is taller than zero is.
fn levels(values: &[Amount], height: usize) -> impl Iterator<Item = usize> {
    let most = values
        .iter()
        .map(|value| value.to_f64().abs())
        .fold(0.0, f64::max);
    values.iter().map(move |value| match value.to_f64().abs() {
        0.0 => 1,
        size => ((size / most * (height * 8) as f64).round() as usize).max(2),
    })
}

/// One bar for each value, `height` rows tall and `width` cells wide.
pub fn bars(
    values: &[Amount],
    height: usize,
    width: usize,
    style: impl Fn(Amount) -> Style,
) -> Vec<Row> {
    let row = |floor: usize| {
        values
            .iter()
            .zip(levels(values, height))
            .fold(Row::new(), |row, (value, level)| {
                let bar = BLOCKS[level.saturating_sub(floor * 8).min(8)]
                    .repeat(width.saturating_sub(1).max(1));
                row.add(
                    &(bar + if width > 1 { " " } else { "" }),
                    if *value == Amount::ZERO {
                        QUIET
                    } else {
                        style(*value)
                    },
                )
            })
    };
    (0..height).rev().map(row).collect()
}

/// A chart of days that ends today, with its scale and its dates.
pub fn chart(
    days: &[Amount],
    area: Rect,
    today: chrono::NaiveDate,
    show: impl Fn(Amount) -> String,
    style: impl Fn(Amount) -> Style,
) -> Vec<Row> {
    const SCALE: usize = 8;
    let room = usize::from(area.width).saturating_sub(SCALE + 1);
    let days = &days[days.len().saturating_sub(room)..];
    let (width, height) = (
        (room / days.len().max(1)).clamp(1, 5),
        usize::from(area.height).saturating_sub(1).min(14),
    );
    let most = days
        .iter()
        .copied()
        .max_by_key(|day| day.millionths().unsigned_abs())
        .unwrap_or_default();
    let scaled = |(place, bars): (usize, Row)| {
        Row::new()
            .number(
                &if place == 0 {
                    show(most)
                } else {
                    String::new()
                },
                SCALE,
                QUIET,
            )
            .join(bars)
    };
    let first = (today - chrono::Days::new(days.len().saturating_sub(1) as u64))
        .format("%b %-d")
        .to_string();
    let dates = Row::new()
        .number("", SCALE, QUIET)
        .cell(&first, (days.len() * width).saturating_sub(7), QUIET)
        .add("today", QUIET);
    bars(days, height, width, style)
        .into_iter()
        .enumerate()
        .map(scaled)
        .chain([dates])
        .collect()
}
