//! Which pane has the keys, and the operator's place in it.

use super::drawn::Drawn;
use super::pane::{Pane, PaneSize};
use super::step;

/// The focused pane. Its cursor and its scrolling do not carry over to another pane.
pub struct Focus {
    pane: Pane,
    size: PaneSize,
    /// The chosen metric, budget, attempt, feed entry or run.
    cursor: usize,
    /// How many rows of a long text are above the screen.
    scroll: usize,
}

impl Focus {
    pub fn new() -> Self {
        Self {
            pane: Pane::Agents,
            size: PaneSize::Tiled,
            cursor: 0,
            scroll: 0,
        }
    }

    pub fn pane(&self) -> Pane {
        self.pane
    }

    pub fn size(&self) -> PaneSize {
        self.size
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn scroll(&self) -> usize {
        self.scroll
    }

    pub fn is_on(&self, pane: Pane) -> bool {
        self.pane == pane
    }

    pub fn is_zoomed(&self) -> bool {
        self.size == PaneSize::Zoomed
    }

    pub fn is_zoomed_on(&self, pane: Pane) -> bool {
        self.is_zoomed() && self.is_on(pane)
    }

    /// Returns the row that a pane keeps in view: the cursor's while it has the focus, else its first.
    pub fn cursor_in(&self, pane: Pane) -> usize {
        if self.is_on(pane) { self.cursor } else { 0 }
    }

    /// Whether paging goes through a long text beside the pane's list, and not through the list.
    pub fn pages_through_text(&self) -> bool {
        self.is_zoomed() && matches!(self.pane, Pane::Agents | Pane::Pause | Pane::Activity)
    }

    /// Gives a pane the focus and the whole screen.
    pub fn zoom_on(&mut self, pane: Pane) {
        self.go_to(pane, PaneSize::Zoomed);
    }

    /// Gives a pane the focus on the dashboard. One that has no place there is zoomed.
    pub fn tile_on(&mut self, pane: Pane, drawn: &Drawn) {
        if pane.is_on_dashboard() || drawn.has_pane(pane) {
            self.go_to(pane, PaneSize::Tiled);
        } else {
            self.zoom_on(pane);
        }
    }

    /// Gives a pane the focus, and stays zoomed if the last one was.
    pub fn switch_to(&mut self, pane: Pane, drawn: &Drawn) {
        match self.size {
            PaneSize::Tiled => self.tile_on(pane, drawn),
            PaneSize::Zoomed => self.zoom_on(pane),
        }
    }

    /// Goes back to the dashboard: to the same pane if it is there, else to the agents.
    pub fn zoom_out(&mut self) {
        let pane = if self.pane.is_on_dashboard() {
            self.pane
        } else {
            Pane::Agents
        };

        self.go_to(pane, PaneSize::Tiled);
    }

    /// Goes round the panes: those of the dashboard, or all of them while zoomed.
    pub fn cycle(&mut self, by: isize) {
        let panes = match self.size {
            PaneSize::Tiled => Pane::ON_DASHBOARD,
            PaneSize::Zoomed => Pane::ALL,
        };

        let from = self.pane.place().min(panes.len() - 1);
        let to = step::around(from, by, panes.len());

        self.go_to(panes[to], self.size);
    }

    fn go_to(&mut self, pane: Pane, size: PaneSize) {
        if pane != self.pane {
            self.cursor = 0;
        }

        self.pane = pane;
        self.size = size;
        self.scroll = 0;
    }

    /// Moves the cursor in a list of `count` rows.
    pub fn move_cursor(&mut self, by: isize, count: usize) {
        self.cursor = step::within(self.cursor, by, count);
    }

    pub fn reset_cursor(&mut self) {
        self.cursor = 0;
    }

    /// Scrolls the long text. Only a frame knows where that ends, so this may go too far until the next one.
    pub fn scroll_by(&mut self, rows: isize) {
        self.scroll = self.scroll.saturating_add_signed(rows);
    }

    /// Takes the scrolling from a frame, which has kept it within its text.
    pub fn scroll_as_drawn(&mut self, drawn: &Drawn) {
        self.scroll = drawn.scroll;
    }

    pub fn reset_scroll(&mut self) {
        self.scroll = 0;
    }
}
