//! Moving among the panes, and passing them the keys that move within one.

use super::key_command::KeyCommand;
use super::key_refusal::KeyRefusal;
use super::pane_id::PaneId;
use super::panes::{KeyResponse, Panes};
use super::scene::Scene;
use super::screen::PlacedPane;

/// The parts that a move may change, lent for one move. It asks nothing of the supervisor.
pub struct Navigator<'a> {
    pub scene: &'a mut Scene,
    pub panes: &'a mut Panes,
}

impl Navigator<'_> {
    pub fn cycle_panes(&mut self, by: isize) -> Result<(), KeyRefusal> {
        self.check_has_panes()?;
        self.scene.focus.cycle(by);

        Ok(())
    }

    pub fn switch_pane(&mut self, place: usize) -> Result<(), KeyRefusal> {
        self.check_has_panes()?;

        let pane = *PaneId::ALL.get(place).ok_or(KeyRefusal::NotHere)?;
        if self.scene.focus.is_on(pane) {
            return Err(KeyRefusal::AlreadyThere);
        }
        self.scene.focus.switch_to(pane);

        Ok(())
    }

    pub fn toggle_zoom(&mut self) -> Result<(), KeyRefusal> {
        if self.scene.focus.is_zoomed() {
            return self.go_back();
        }

        self.check_has_panes()?;
        self.zoom();

        Ok(())
    }

    /// Undoes the zoom, or else the filters, and has every pane follow its end again.
    pub fn go_back(&mut self) -> Result<(), KeyRefusal> {
        let was_zoomed = self.scene.focus.is_zoomed();
        let mut has_undone = was_zoomed;

        self.scene.focus.zoom_out();
        self.panes.for_each(|pane| {
            if !was_zoomed && pane.filter().is_some_and(|filter| !filter.is_empty()) {
                pane.set_filter(String::new());
                has_undone = true;
            }

            has_undone |= pane.come_back() == KeyResponse::Done;
        });

        if has_undone {
            Ok(())
        } else {
            Err(KeyRefusal::NothingToUndo)
        }
    }

    /// Has the panes take a key. Returns what the operator is to be told of it.
    pub fn offer_to_panes(&mut self, command: KeyCommand) -> Result<Option<String>, KeyRefusal> {
        self.check_has_panes()?;

        match self.panes.on_key(command, self.scene) {
            KeyResponse::Done => {}
            KeyResponse::Say(text) => return Ok(Some(text)),
            KeyResponse::Refused(refusal) => return Err(refusal),
            KeyResponse::Zoom => self.zoom(),
            KeyResponse::Select(agent) => self.panes.agents.select(&agent),
            KeyResponse::Unclaimed if command != KeyCommand::Open => {
                return Err(KeyRefusal::NotHere);
            }
            KeyResponse::Unclaimed if self.scene.focus.is_zoomed() => {
                return Err(KeyRefusal::NothingToOpen);
            }
            KeyResponse::Unclaimed => self.zoom(),
        }

        Ok(None)
    }

    /// Moves in the pane under the mouse. A wheel that has reached the end needs no word.
    pub fn turn_wheel(&mut self, pane: PaneId, command: KeyCommand) {
        self.scene.focus.switch_to(pane);

        let _unmoved = self.offer_to_panes(command);
    }

    pub fn click(&mut self, under: PlacedPane, screen_row: u16) {
        self.scene.focus.switch_to(under.pane);

        let inside = under.area.top() + 1..under.area.bottom() - 1;
        if inside.contains(&screen_row) {
            let row = screen_row - inside.start;
            self.panes.get(under.pane).on_click(row.into(), self.scene);
        }
    }

    fn zoom(&mut self) {
        self.scene.focus.zoom_on(self.scene.focus.pane());
    }

    fn check_has_panes(&self) -> Result<(), KeyRefusal> {
        if self.scene.is_empty() {
            Err(KeyRefusal::NoAgentYet)
        } else {
            Ok(())
        }
    }
}
