//! Which pane has the keys, and how much of the screen.

use super::pane_id::PaneId;
use super::step;

/// How much of the screen the focused pane has.
#[derive(Clone, Copy, Debug, PartialEq)]
enum PaneSize {
    /// Its place on the dashboard.
    Tiled,
    /// All of it, with everything there is to say of its selected row.
    Zoomed,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Focus {
    pane: PaneId,
    size: PaneSize,
}

impl Focus {
    pub fn new() -> Self {
        Self {
            pane: PaneId::Agents,
            size: PaneSize::Tiled,
        }
    }

    pub fn pane(self) -> PaneId {
        self.pane
    }

    pub fn is_on(self, pane: PaneId) -> bool {
        self.pane == pane
    }

    pub fn is_zoomed(self) -> bool {
        self.size == PaneSize::Zoomed
    }

    pub fn is_zoomed_on(self, pane: PaneId) -> bool {
        self.is_zoomed() && self.is_on(pane)
    }

    /// Gives a pane the focus and the whole screen.
    pub fn zoom_on(&mut self, pane: PaneId) {
        self.pane = pane;
        self.size = PaneSize::Zoomed;
    }

    /// Gives a pane the focus, and stays zoomed if the last one was. One with no place on the dashboard is zoomed.
    pub fn switch_to(&mut self, pane: PaneId) {
        self.pane = pane;

        if !pane.is_on_dashboard() {
            self.size = PaneSize::Zoomed;
        }
    }

    /// Goes back to the dashboard: to the same pane if it is there, else to the agents.
    pub fn zoom_out(&mut self) {
        self.size = PaneSize::Tiled;

        if !self.pane.is_on_dashboard() {
            self.pane = PaneId::Agents;
        }
    }

    /// Goes round the panes: those of the dashboard, or all of them while zoomed.
    pub fn cycle(&mut self, by: isize) {
        loop {
            self.pane = PaneId::ALL[step::around(self.pane.place(), by, PaneId::ALL.len())];

            if self.is_zoomed() || self.pane.is_on_dashboard() {
                return;
            }
        }
    }
}
