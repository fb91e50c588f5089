//! The list of agents.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::border::{BORDER_ROWS, Border, draw_placeholder};
use super::list::{ListMark, MARK_WIDTH, column_width, items_in_view, places_in_view};
use super::row::{Row, put};
use crate::api::{AgentLine, Window};
use crate::console::focus::Focus;
use crate::console::pane::Pane;
use crate::console::theme::{self, PLAIN, QUIET};

/// The width of the longest verdict with its symbol: `◔ throttled`.
const VERDICT_WIDTH: usize = 11;
/// The cells that a name leaves for the mark, a space and the verdict.
const KEPT_FROM_NAME: u16 = (MARK_WIDTH + 1 + VERDICT_WIDTH) as u16;
/// What an agent is doing is left out where it would have fewer cells than this.
const NARROWEST_DOING: usize = 3;

/// Draws the list. Returns the place in the whole list of the agent in its top row.
pub fn draw(
    agents: &Window<AgentLine>,
    filter: &str,
    focus: &Focus,
    border: Border,
    area: Rect,
    buffer: &mut Buffer,
) -> usize {
    let inner = border
        .with_note(note(agents, filter, area))
        .draw(area, buffer);

    if agents.total == 0 {
        draw_placeholder("No agent matches. Esc clears the filter.", inner, buffer);
    }

    let shown = items_in_view(agents, inner.height);
    let widest_name = inner
        .width
        .saturating_sub(KEPT_FROM_NAME)
        .min(inner.width / 2);
    let name_width = column_width(shown.iter().map(|agent| &agent.item.name), widest_name);

    let mark = if focus.is_on(Pane::Agents) {
        ListMark::FocusedAt(agents.selected)
    } else {
        ListMark::At(agents.selected)
    };
    let rows = shown.iter().map(|agent| {
        mark.row(agent.place, |row| {
            add_agent(row, agent.item, name_width, inner.width)
        })
    });
    put(rows, inner, buffer);

    places_in_view(agents.selected, agents.total, inner.height).start
}

/// Returns the filter or, in a list that does not fit, the place of the selected agent.
fn note(agents: &Window<AgentLine>, filter: &str, area: Rect) -> Option<String> {
    let fits = agents.total + usize::from(BORDER_ROWS) <= usize::from(area.height);

    if !filter.is_empty() {
        Some(format!("/{filter}"))
    } else if !fits {
        Some(format!("{} of {}", agents.selected + 1, agents.total))
    } else {
        None
    }
}

fn add_agent(row: Row, agent: &AgentLine, name_width: usize, width: u16) -> Row {
    let verdict = format!("{} {}", theme::agent_symbol(agent), agent.verdict);
    let row = row.cell(&agent.name, name_width, PLAIN).cell(
        &verdict,
        VERDICT_WIDTH,
        theme::verdict_style(agent.verdict),
    );

    if row.width() + NARROWEST_DOING <= usize::from(width) {
        row.rest(&agent.doing, width, QUIET)
    } else {
        row
    }
}
