//! Rows of text. They strip what could act on the terminal, and all text but an editor's reaches the screen in one.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::text;

/// One row of the screen, built from left to right.
#[derive(Clone, Default)]
pub struct Row {
    spans: Vec<Span<'static>>,
    width: usize,
}

impl Row {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn of(text: &str, style: Style) -> Self {
        Self::new().add(text, style)
    }

    /// Returns its width in cells.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds a text, however wide it is.
    pub fn add(mut self, text: &str, style: Style) -> Self {
        let text = text::plain(text).into_owned();

        self.width += text::width(&text);
        self.spans.push(Span::styled(text, style));

        self
    }

    /// Adds a column of exactly this width, and a space.
    pub fn cell(self, text: &str, width: usize, style: Style) -> Self {
        let padded = text::pad(&text::plain(text), width);

        self.add(&(padded + " "), style)
    }

    /// Adds a column of at least this width, and a space. It is for our own words, which are never cut.
    pub fn word(self, word: &str, width: usize, style: Style) -> Self {
        self.cell(word, width.max(word.len()), style)
    }

    /// Adds a column of at least this width that is aligned to the right, and a space.
    pub fn number(self, text: &str, width: usize, style: Style) -> Self {
        self.add(&format!("{text:>width$} "), style)
    }

    /// Adds as much of a text as fits before column `edge`.
    pub fn rest(self, text: &str, edge: u16, style: Style) -> Self {
        let room = usize::from(edge).saturating_sub(self.width);

        self.add(&text::fit(&text::plain(text), room), style)
    }

    pub fn join(mut self, other: Self) -> Self {
        self.width += other.width;
        self.spans.extend(other.spans);

        self
    }

    /// Makes all of it bold.
    pub fn highlighted(mut self) -> Self {
        for span in &mut self.spans {
            span.style = span.style.not_dim().bold();
        }

        self
    }
}

/// Breaks a text into rows of this width.
pub fn paragraph(text: &str, width: u16, style: Style) -> Vec<Row> {
    let mut rows = Vec::new();

    for line in text.split('\n') {
        let line = text::plain(line);
        rows.extend(text::wrap(&line, width.into()).map(|row| Row::of(row, style)));
    }

    rows
}

/// Draws as many of the rows as fit, from the top.
pub fn put(rows: impl IntoIterator<Item = Row>, area: Rect, buffer: &mut Buffer) {
    let area = area.intersection(buffer.area);
    if area.width == 0 {
        return;
    }

    for (y, row) in (area.top()..area.bottom()).zip(rows) {
        buffer.set_line(area.x, y, &Line::from(row.spans), area.width);
    }
}

/// What is left of a text below the rows that are shown.
#[derive(PartialEq)]
pub enum Below {
    Nothing,
    More,
}

/// Draws the rows from `scroll` on, and keeps `scroll` within them.
pub fn put_scrolled(
    rows: impl IntoIterator<Item = Row>,
    scroll: &mut usize,
    area: Rect,
    buffer: &mut Buffer,
) -> Below {
    let height = usize::from(area.height);

    // One row beyond the screen tells whether there are more.
    let wanted = scroll.saturating_add(height + 1);
    let rows: Vec<Row> = rows.into_iter().take(wanted).collect();
    let count = rows.len();

    *scroll = (*scroll).min(count.saturating_sub(height));
    put(rows.into_iter().skip(*scroll), area, buffer);

    if count > *scroll + height {
        Below::More
    } else {
        Below::Nothing
    }
}

/// Returns what is left of an area's height once these rows have been put in it.
pub fn height_after(rows: &[Row], area: Rect) -> u16 {
    let taken = u16::try_from(rows.len()).unwrap_or(u16::MAX);

    area.height.saturating_sub(taken)
}
