//! Every agent's day, and the selection that chooses what the other panes show.

mod explanation;
mod rows;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::rows::AgentColumns;
use super::pane::{KeyResponse, Pane, Queries};
use crate::api::{AgentLine, Anchor, View};
use crate::console::key_command::KeyCommand;
use crate::console::key_refusal::KeyRefusal;
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::step::{self, Stepped};
use crate::console::theme::QUIET;
use crate::console::widgets::border::{Border, draw_foot_note, draw_placeholder, draw_scrollbar};
use crate::console::widgets::hints::{Hint, agent_hints, hint};
use crate::console::widgets::list::{
    ListMark, anchor_at, items_in_view, list_above_details, move_anchor, places_in_view,
};
use crate::console::widgets::row::{Row, put};
use crate::console::widgets::scroll::Scroll;
use crate::model::AgentName;

pub use self::explanation::explanation_text;
pub use self::rows::turn_badge;

const NO_MATCH: &str = "No agent matches. Esc clears the filter.";

/// The selected agent is held by its name, so those that come and go never move the selection.
#[derive(Default)]
pub struct AgentsPane {
    selected: Anchor,
    hold: SelectionHold,
    filter: String,
    /// The agent that was selected when the filter began to be typed.
    before_filter: Option<String>,
    /// The filter under which the last view was made.
    followed_filter: String,
    /// The place in the whole list of the agent in the top row.
    first_shown: usize,
    explanation: Scroll,
}

#[derive(Default, PartialEq)]
enum SelectionHold {
    /// No view has had an agent yet, and none was asked for.
    #[default]
    Opening,
    /// The selected agent has yet to be listed, and stays wanted until the operator moves.
    Awaited,
    /// The same, and this agent's pause has been on the card meanwhile.
    AwaitedBehind(AgentName),
    Held,
    /// This agent was on show, another has taken its place, and the operator has not been told.
    Lost(AgentName),
}

impl AgentsPane {
    /// Returns the name of the agent that is wanted, which no view may have shown yet.
    pub fn wanted(&self) -> Option<&str> {
        self.selected.id.as_deref()
    }

    /// Selects an agent as soon as it is listed.
    pub fn select(&mut self, name: &str) {
        self.selected.id = Some(name.to_owned());
        self.hold = SelectionHold::Awaited;
        self.filter.clear();
        self.before_filter = None;
    }

    /// Refuses, once, if the selection has changed without the operator's doing.
    pub fn check_unmoved(&mut self) -> Result<(), KeyRefusal> {
        let SelectionHold::Lost(agent) = &self.hold else {
            return Ok(());
        };

        let refusal = KeyRefusal::AgentLeft(agent.clone());
        self.hold = SelectionHold::Held;

        Err(refusal)
    }

    fn move_by(&mut self, by: isize, view: &View) -> Stepped {
        self.before_filter = None;
        self.hold = SelectionHold::Held;

        move_anchor(&mut self.selected, by, &view.agents, name_of)
    }

    /// Returns the filter, and in a list that does not fit the place of the selected agent.
    fn note(&self, view: &View, height: u16) -> String {
        let mut parts = Vec::new();

        if !self.filter.is_empty() {
            parts.push(format!("/{}", self.filter));
        }
        if let Some(wanted) = self.wanted()
            && matches!(
                self.hold,
                SelectionHold::Awaited | SelectionHold::AwaitedBehind(_)
            )
            && view
                .agents
                .current()
                .is_some_and(|shown| shown.name != wanted)
        {
            parts.push(format!("waiting for {wanted} to appear"));
        }
        if view.agents.total > height.into() {
            parts.push(format!(
                "{} of {}",
                view.agents.selected + 1,
                view.agents.total
            ));
        }

        parts.join(" · ")
    }
}

fn name_of(agent: &AgentLine) -> &str {
    &agent.name
}

impl Pane for AgentsPane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        if scene.focus.is_zoomed() && matches!(command, KeyCommand::PageUp | KeyCommand::PageDown) {
            return self.explanation.on_key(command).into();
        }

        let by = step::of(command, scene.list_page());

        by.map(|by| self.move_by(by, scene.view())).into()
    }

    fn on_click(&mut self, row: usize, scene: &Scene) {
        let clicked = self.first_shown + row;

        self.move_by(
            clicked.cast_signed() - self.selected.index.cast_signed(),
            scene.view(),
        );
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        let mut hints = agent_hints(scene);

        if !scene.focus.is_zoomed() {
            hints.push(hint(KeyCommand::Open, "explain"));
        }
        hints.push(hint(KeyCommand::Filter, "filter"));

        hints
    }

    fn copy(&self, scene: &Scene) -> Option<String> {
        explanation_text(scene.view())
    }

    fn filter(&self) -> Option<&str> {
        Some(&self.filter)
    }

    fn set_filter(&mut self, filter: String) {
        if self.filter.is_empty() && !filter.is_empty() {
            self.before_filter.clone_from(&self.selected.id);
        }

        self.filter = filter;
    }

    fn cancel_filter(&mut self) {
        self.filter.clear();

        if let Some(agent) = self.before_filter.take() {
            self.select(&agent);
        }
    }

    fn change_agent(&mut self) {
        self.explanation = Scroll::default();
    }

    fn ask(&self, wanted: &mut Queries, _scene: &Scene) {
        wanted.view.agent = self.selected.clone();
        wanted.view.agent_filter.clone_from(&self.filter);
    }

    fn follow(&mut self, view: &View) {
        let was_filtered_anew = self.followed_filter != self.filter;
        self.followed_filter.clone_from(&self.filter);
        if self.filter.is_empty() && was_filtered_anew {
            self.before_filter = None;
        }

        // A list that is empty for a moment must not cost the operator their place.
        if view.agents.total == 0 {
            return;
        }

        let shown = anchor_at(view.agents.selected, &view.agents, name_of);
        let is_another = shown.id != self.selected.id;

        match &self.hold {
            SelectionHold::Opening => {
                // The console opens on the agent that has waited longest.
                if let Some(oldest) = &view.oldest_pause {
                    return self.select(&oldest.agent);
                }
                self.hold = SelectionHold::Held;
            }
            SelectionHold::Awaited | SelectionHold::AwaitedBehind(_)
                if is_another && !was_filtered_anew =>
            {
                if let Some(card) = &view.card {
                    self.hold = SelectionHold::AwaitedBehind(card.pause.agent.clone());
                }
                return;
            }
            SelectionHold::AwaitedBehind(stand_in) if !was_filtered_anew => {
                self.hold = SelectionHold::Lost(stand_in.clone());
            }
            SelectionHold::Awaited | SelectionHold::AwaitedBehind(_) => {
                self.hold = SelectionHold::Held
            }
            SelectionHold::Held | SelectionHold::Lost(_) => {
                if let Some(lost) = self.wanted()
                    && is_another
                    && !was_filtered_anew
                {
                    self.hold = SelectionHold::Lost(lost.into());
                }
            }
        }

        self.selected = shown;
    }

    fn measure(&mut self, scene: &Scene, _width: u16) -> usize {
        scene.view().agents.total.max(1)
    }

    fn summary(&self, _scene: &Scene, width: u16) -> Row {
        Row::new().rest(NO_MATCH, width, QUIET)
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let agents = &view.agents;
        let title_width = border.title().width();
        let inner = border.draw(area, buffer);

        let note = self.note(view, inner.height);
        if !note.is_empty() {
            draw_foot_note(Row::of(&note, QUIET), area, buffer);
        }
        if agents.total == 0 {
            return draw_placeholder(NO_MATCH, inner, buffer);
        }

        let in_view = places_in_view(agents.selected, agents.total, inner.height);
        let shown = items_in_view(agents, in_view.clone());
        let columns = AgentColumns::fitting(&shown, inner.width);
        columns.draw_headings(title_width, area, buffer);

        let mark = if scene.focus.is_on(PaneId::Agents) {
            ListMark::FocusedAt(agents.selected)
        } else {
            ListMark::At(agents.selected)
        };
        let rows = shown
            .iter()
            .map(|agent| mark.row(agent.place, |row| columns.fill(row, agent.item, view)));
        put(rows, inner, buffer);

        self.first_shown = in_view.start;
        draw_scrollbar(in_view, agents.total, area, buffer);
    }

    fn draw_zoomed(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let [list, details] = list_above_details(view.agents.total, area);

        self.draw(scene, border, list, buffer);
        explanation::draw(view, &mut self.explanation, details, buffer);
    }
}
