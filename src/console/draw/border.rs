//! The border around a pane, and the room inside it.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Widget};

use super::row::{Row, paragraph, put};
use crate::api::View;
use crate::console::action::Action;
use crate::console::focus::Focus;
use crate::console::keys::Keys;
use crate::console::pane::Pane;
use crate::console::selected;
use crate::console::theme::{ACCENT, ASK, QUIET};
use crate::text;

/// The rows that a border takes: one above and one below.
pub const BORDER_ROWS: u16 = 2;

/// A note has a space on each side, and one cell of the border between it and the title.
const NOTE_MARGIN: usize = 3;
/// A note that is narrower than this says nothing, and is left out.
const NARROWEST_NOTE: usize = 4;

/// A border with a title on the left and, where it fits, a note on the right.
pub struct Border {
    title: String,
    note: Option<String>,
    style: Style,
}

impl Border {
    pub fn new(title: impl Into<String>, style: Style) -> Self {
        Self {
            title: title.into(),
            note: None,
            style,
        }
    }

    /// Returns a pane's own border, which shows its key and whether it has the focus.
    pub fn of_pane(pane: Pane, view: &View, focus: &Focus, keys: &Keys) -> Self {
        let marker = if focus.is_on(pane) { "▸" } else { "" };
        let key = keys.all(Action::Pane).get(pane.place());
        let key = key.map_or("", String::as_str);
        let mut title = format!("{marker}{key} {}", pane.title());

        // The list of agents is out of sight, so the title says whose pane this is.
        if focus.is_zoomed()
            && pane.is_about_one_agent()
            && let Some(agent) = selected::agent(view)
        {
            title = format!("{title} of {}", agent.name);
        }

        let style = if pane == Pane::Pause && view.pauses.total > 0 {
            ASK
        } else if focus.is_on(pane) {
            ACCENT
        } else {
            QUIET
        };

        Self::new(title, style)
    }

    pub fn with_note(self, note: impl Into<Option<String>>) -> Self {
        Self {
            note: note.into(),
            ..self
        }
    }

    /// Draws the border, and returns the room inside it.
    pub fn draw(self, area: Rect, buffer: &mut Buffer) -> Rect {
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.style);
        let inner = block.inner(area);
        block.render(area, buffer);

        let top = Rect {
            y: area.y,
            height: area.height.min(1),
            ..inner
        };
        let title_style = self.style.not_dim().bold();
        let title = Row::new().rest(&format!(" {} ", self.title), top.width, title_style);

        if let Some(note) = &self.note {
            let room = usize::from(top.width).saturating_sub(title.width() + NOTE_MARGIN);
            draw_note(
                &text::fit(&text::plain(note), room),
                self.style,
                top,
                buffer,
            );
        }
        put([title], top, buffer);

        inner
    }
}

/// Draws a note, which fits, at the right end of a border's top row.
fn draw_note(note: &str, style: Style, top: Rect, buffer: &mut Buffer) {
    if text::width(note) < NARROWEST_NOTE {
        return;
    }

    let row = Row::of(&format!(" {note} "), style);
    let width = row.width() as u16;
    let area = Rect {
        x: top.right() - width,
        width,
        ..top
    };

    put([row], area, buffer);
}

/// Returns an area without its first and last columns.
pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// Draws what an empty pane says: how to fill it.
pub fn draw_placeholder(text: &str, inner: Rect, buffer: &mut Buffer) {
    let area = padded(inner);

    put(paragraph(text, area.width, QUIET), area, buffer);
}
