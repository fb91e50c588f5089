//! The explanation of the selected agent's verdict.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::border::{Border, padded};
use super::row::{paragraph, put_scrolled};
use crate::api::View;
use crate::console::focus::Focus;
use crate::console::selected;
use crate::console::theme::{self, ACCENT, PLAIN, QUIET, STRONG};
use crate::present::LineKind;

/// The note of whatever has the card's room while there is no card.
pub const NO_PAUSE: &str = "no pause is waiting";

/// Draws the explanation. With no agent selected, that is an empty border.
pub fn draw(view: &View, focus: &Focus, scroll: &mut usize, area: Rect, buffer: &mut Buffer) {
    let explanation = selected::explanation(view);
    let title = explanation.as_ref().map_or("", |found| &found.title);

    let style = match selected::agent(view) {
        Some(agent) if focus.is_zoomed() => theme::verdict_style(agent.verdict),
        Some(_) | None => QUIET,
    };
    let mut border = Border::new(title, style);
    if view.pauses.total == 0 {
        border = border.with_note(NO_PAUSE.to_owned());
    }
    let inner = padded(border.draw(area, buffer));

    let lines = explanation.iter().flat_map(|found| found.body());
    let rows = lines.flat_map(|line| paragraph(&line.text, inner.width, line_style(line.kind)));

    put_scrolled(rows, scroll, inner, buffer);
}

fn line_style(kind: LineKind) -> Style {
    match kind {
        LineKind::Title | LineKind::Heading => STRONG,
        LineKind::Remedy => ACCENT,
        LineKind::Text | LineKind::Blank => PLAIN,
    }
}
