//! Puts panes on a frame, and remembers where, for the mouse.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::console::pane_id::PaneId;
use crate::console::panes::Panes;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::theme::{ACCENT, PLAIN, QUIET};
use crate::console::widgets::border::Border;
use crate::console::widgets::row::{Row, put};

#[derive(Clone, Copy)]
pub struct PlacedPane {
    pub pane: PaneId,
    pub area: Rect,
}

pub struct Canvas<'a> {
    pub scene: &'a Scene,
    pub panes: &'a mut Panes,
    pub buffer: &'a mut Buffer,
    placed: Vec<PlacedPane>,
}

impl<'a> Canvas<'a> {
    pub fn new(scene: &'a Scene, panes: &'a mut Panes, buffer: &'a mut Buffer) -> Self {
        Self {
            scene,
            panes,
            buffer,
            placed: Vec::new(),
        }
    }

    /// Returns how many rows a pane would fill inside a border of this width.
    pub fn measure(&mut self, pane: PaneId, width: u16) -> usize {
        self.panes.get(pane).measure(self.scene, width)
    }

    /// Draws a pane in its border or, in a single row, as its title and its summary.
    pub fn draw_pane(&mut self, pane: PaneId, area: Rect) {
        if area.is_empty() {
            return;
        }

        let border = self.border(pane);
        self.placed.push(PlacedPane { pane, area });

        if area.height > 1 {
            return self
                .panes
                .get(pane)
                .draw(self.scene, border, area, self.buffer);
        }

        let title = Row::of(" ", PLAIN).join(border.title()).add(" ", PLAIN);
        let room = area.width.saturating_sub(title.width() as u16 + 1);
        let summary = self.panes.get(pane).summary(self.scene, room);

        put([title.join(summary.cut_to(room))], area, self.buffer);
    }

    /// Draws the focused pane on the whole screen.
    pub fn draw_zoomed(&mut self, area: Rect) {
        let pane = self.scene.focus.pane();
        let border = self.border(pane);

        self.placed.push(PlacedPane { pane, area });
        self.panes
            .get(pane)
            .draw_zoomed(self.scene, border, area, self.buffer);
    }

    pub fn finish(self) -> Vec<PlacedPane> {
        self.placed
    }

    /// Returns a pane's border, which shows its key and whether it has the focus.
    fn border(&self, pane: PaneId) -> Border {
        let focus = self.scene.focus;

        let marker = if focus.is_on(pane) { "▸" } else { "" };
        let key = self.scene.keys().of_pane(pane);
        let mut title = format!("{marker}{} {}", key.unwrap_or_default(), pane.title());

        // The list of agents is out of sight, so the title says whose pane this is.
        if focus.is_zoomed()
            && pane != PaneId::Agents
            && let Some(agent) = selected::agent(self.scene.view())
        {
            title = format!("{title} of {}", agent.name);
        }

        Border::new(title, if focus.is_on(pane) { ACCENT } else { QUIET }).on_blank()
    }
}
