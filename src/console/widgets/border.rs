//! The border around a pane, and the room inside it.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::symbols::border::ROUNDED;
use ratatui::widgets::{Block, Clear, Widget};

use super::row::{Row, paragraph, put};
use crate::console::theme::{PLAIN, QUIET};
use crate::text;

/// The rows that a border takes: one above and one below.
pub const BORDER_ROWS: u16 = 2;
/// The cells of a row that its text does not have: the border and a space, on each side.
pub const MARGINS: u16 = 4;

/// A note has a space on each side, and one cell of the border between it and the title.
const NOTE_MARGIN: usize = 3;
/// A note that is narrower than this says nothing, and is left out.
const NARROWEST_NOTE: usize = 4;

/// A border with a title on the left and, where it fits, a note on the right.
pub struct Border {
    title: String,
    note: Option<String>,
    style: Style,
    ground: Ground,
}

/// What a border is drawn on.
#[derive(PartialEq)]
enum Ground {
    Anything,
    Blank,
}

impl Border {
    pub fn new(title: impl Into<String>, style: Style) -> Self {
        Self {
            title: title.into(),
            note: None,
            style,
            ground: Ground::Anything,
        }
    }

    /// Says that nothing has been drawn in its place, so that there is nothing to clear.
    pub fn on_blank(self) -> Self {
        Self {
            ground: Ground::Blank,
            ..self
        }
    }

    pub fn with_note(self, note: impl Into<Option<String>>) -> Self {
        Self {
            note: note.into(),
            ..self
        }
    }

    pub fn with_style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Returns the title, with a space on each side.
    pub fn title(&self) -> Row {
        Row::of(&format!(" {} ", self.title), self.style.not_dim().bold())
    }

    /// Draws the border over whatever was there, and returns the room inside it.
    pub fn draw(self, area: Rect, buffer: &mut Buffer) -> Rect {
        if self.ground == Ground::Anything {
            clear(area, buffer);
        }
        draw_lines(area, self.style, buffer);

        let top = edge_row(area.y, area);
        let title = self.title().cut_to(top.width);

        if let Some(note) = &self.note {
            let room = usize::from(top.width).saturating_sub(title.width() + NOTE_MARGIN);
            let note = text::fit(&text::plain(note), room);

            if text::width(&note) >= NARROWEST_NOTE {
                put_at_right(Row::of(&note, self.style), top, buffer);
            }
        }
        put([title], top, buffer);

        Block::bordered().inner(area)
    }
}

/// Draws the four sides. `Block` would merge each of their cells with the one beneath, at a third of a frame's cost.
fn draw_lines(area: Rect, style: Style, buffer: &mut Buffer) {
    let area = area.intersection(buffer.area);
    if area.is_empty() {
        return;
    }

    let (left, right) = (area.left(), area.right() - 1);
    let (top, bottom) = (area.top(), area.bottom() - 1);
    let mut draw = |x, y, symbol| _ = buffer[(x, y)].set_symbol(symbol).set_style(style);

    for y in top..=bottom {
        draw(left, y, ROUNDED.vertical_left);
        draw(right, y, ROUNDED.vertical_right);
    }

    for x in left..=right {
        draw(x, top, ROUNDED.horizontal_top);
        draw(x, bottom, ROUNDED.horizontal_bottom);
    }

    draw(right, bottom, ROUNDED.bottom_right);
    draw(right, top, ROUNDED.top_right);
    draw(left, bottom, ROUNDED.bottom_left);
    draw(left, top, ROUNDED.top_left);
}

/// Blanks an area, and any wide character that reaches into it from the left.
fn clear(area: Rect, buffer: &mut Buffer) {
    Clear.render(area, buffer);

    for y in area.top()..area.bottom() {
        if let Some(cell) = area.x.checked_sub(1).and_then(|x| buffer.cell_mut((x, y)))
            && text::width(cell.symbol()) > 1
        {
            cell.set_symbol(" ");
        }
    }
}

/// Returns a row of a border, without its corners.
fn edge_row(y: u16, area: Rect) -> Rect {
    Rect {
        y,
        height: area.height.min(1),
        ..padded(area)
    }
}

fn bottom_edge(area: Rect) -> Rect {
    edge_row(area.bottom().saturating_sub(1), area)
}

/// Returns a row with a space on each side, cut so that it fits an edge.
fn spaced(row: Row, edge: Rect) -> Row {
    let row = row.cut_to(edge.width.saturating_sub(2));

    Row::of(" ", PLAIN).join(row).add(" ", PLAIN)
}

/// Draws a row in place of a part of an edge, whose style it must not take on.
fn put_in_edge(row: Row, x: u16, edge: Rect, buffer: &mut Buffer) {
    let width = row.width() as u16;
    let area = Rect { x, width, ..edge }.intersection(edge);

    Clear.render(area, buffer);
    put([row], area, buffer);
}

fn put_at_right(row: Row, edge: Rect, buffer: &mut Buffer) {
    let row = spaced(row, edge);
    let x = edge.right().saturating_sub(row.width() as u16);

    put_in_edge(row, x, edge, buffer);
}

/// Draws a column's heading in the top of the border around `area`, from this cell of its inside.
pub fn draw_heading(heading: &str, column: usize, area: Rect, buffer: &mut Buffer) {
    let top = edge_row(area.y, area);
    let x = top.x + (column as u16).saturating_sub(1);

    put_in_edge(spaced(Row::of(heading, QUIET), top), x, top, buffer);
}

/// Draws a row at the left of the bottom of the border around `area`.
pub fn draw_foot(row: Row, area: Rect, buffer: &mut Buffer) {
    let bottom = bottom_edge(area);

    put_in_edge(spaced(row, bottom), bottom.x, bottom, buffer);
}

/// Draws a row at the right of the bottom of the border around `area`.
pub fn draw_foot_note(row: Row, area: Rect, buffer: &mut Buffer) {
    put_at_right(row, bottom_edge(area), buffer);
}

/// Marks on the right of the border around `area` which part of a list is in view, unless all of it is.
pub fn draw_scrollbar(in_view: Range<usize>, length: usize, area: Rect, buffer: &mut Buffer) {
    let track = usize::from(area.height.saturating_sub(BORDER_ROWS));
    if in_view.len() >= length || track < 2 || area.width < 2 {
        return;
    }

    let thumb = (track * in_view.len() / length).clamp(1, track - 1);
    let furthest_start = length - in_view.len();
    let top = ((track - thumb) * in_view.start.min(furthest_start)).div_ceil(furthest_start);

    for row in top..top + thumb {
        let position = (area.right() - 1, area.y + 1 + row as u16);

        if let Some(cell) = buffer.cell_mut(position) {
            cell.set_symbol("┃").set_style(PLAIN.not_dim());
        }
    }
}

/// Returns an area without its first and last columns.
pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// Returns the height of a border around this many rows.
pub fn bordered_height(rows: usize) -> u16 {
    let rows = u16::try_from(rows).unwrap_or(u16::MAX);

    rows.saturating_add(BORDER_ROWS)
}

/// Draws what an empty pane says: how to fill it.
pub fn draw_placeholder(text: &str, inner: Rect, buffer: &mut Buffer) {
    let area = padded(inner);

    put(paragraph(text, area.width, QUIET), area, buffer);
}
