//! The explanation of the selected agent's verdict.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::api::View;
use crate::console::selected;
use crate::console::theme::{self, ACCENT, PLAIN, STRONG};
use crate::console::widgets::border::{Border, padded};
use crate::console::widgets::row::paragraph;
use crate::console::widgets::scroll::Scroll;
use crate::present::{ExplanationLine, LineKind};

pub fn draw(view: &View, scroll: &mut Scroll, area: Rect, buffer: &mut Buffer) {
    let (Some(agent), Some(explanation)) = (selected::agent(view), selected::explanation(view))
    else {
        return;
    };

    let border = Border::new(&explanation.title, theme::verdict_style(agent.verdict));
    let inner = padded(border.draw(area, buffer));

    let mut rows = Vec::new();
    for line in explanation.body() {
        rows.extend(paragraph(&line.text, inner.width, line_style(line.kind)));
    }

    scroll.draw(&rows, inner, area, buffer);
}

fn line_style(kind: LineKind) -> Style {
    match kind {
        LineKind::Title | LineKind::Heading => STRONG,
        LineKind::Remedy => ACCENT,
        LineKind::Text | LineKind::Blank => PLAIN,
    }
}

/// Returns the explanation as Markdown.
pub fn explanation_text(view: &View) -> Option<String> {
    let page = selected::explanation(view)?.page();
    let lines: Vec<String> = page.iter().map(ExplanationLine::markdown).collect();

    Some(lines.join("\n"))
}
