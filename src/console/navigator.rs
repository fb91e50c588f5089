//! Moving about: among panes, within a pane's list, and by its filter.

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::drafts::Drafts;
use super::drawn::{Drawn, DrawnPane};
use super::focus::Focus;
use super::key_refusal::KeyRefusal;
use super::pane::Pane;
use super::selected;
use super::selection::{Selection, Stepped};
use super::stderr_tail::StderrTail;
use crate::api::View;

/// A page is a third of the screen, which is about the height of a pane on the dashboard.
const PAGES_PER_SCREEN: u16 = 3;

/// The parts that a move may change, lent for one move. It asks nothing of the supervisor.
pub struct Navigator<'a> {
    pub view: &'a View,
    pub drawn: &'a Drawn,
    pub screen_height: u16,
    pub focus: &'a mut Focus,
    pub selection: &'a mut Selection,
    pub stderr: &'a mut StderrTail,
    pub drafts: &'a mut Drafts,
}

impl Navigator<'_> {
    pub fn switch_pane(&mut self, place: usize) {
        if let Some(pane) = Pane::ALL.get(place) {
            self.focus.switch_to(*pane, self.drawn);
        }
    }

    /// Undoes one thing: the zoom, else the filters.
    pub fn go_back(&mut self) {
        if self.focus.is_zoomed() {
            self.focus.zoom_out();
        } else {
            self.selection.clear_filters();
            self.stderr.clear_search();
        }

        self.stderr.follow_latest();
        self.drafts.disarm();
    }

    /// Moves down the focused pane's list, or up it. Where no agent is selected, only pauses are left to move among.
    pub fn move_in_pane(&mut self, by: isize) {
        let view = self.view;
        let Some(detail) = &view.detail else {
            return self.move_pause(by);
        };

        match self.focus.pane() {
            Pane::Pause => return self.move_pause(by),
            Pane::Agents => self.selection.move_agent(by, view),
            Pane::Deltas => self.focus.move_cursor(by, detail.metrics.len()),
            Pane::Budgets => {
                // The one cursor chooses both a budget and the unit of the chart.
                let count = detail.budgets.len().max(detail.burn.len());
                self.focus.move_cursor(by, count);
            }
            Pane::Findings => {
                self.selection.move_finding(by, view);
                self.focus.reset_cursor();
            }
            Pane::Stderr => self.stderr.scroll_by(by),
            Pane::Activity => {
                // The feed's cursor counts back from its last row.
                let back = by.saturating_neg();
                self.focus.move_cursor(back, detail.activity.len());
            }
            Pane::Runs => self.focus.move_cursor(by, detail.runs.len()),
        }

        self.focus.reset_scroll();
    }

    pub fn move_by_pages(&mut self, pages: isize) {
        let page_rows = usize::from(self.screen_height / PAGES_PER_SCREEN).max(1);
        let rows = pages * page_rows.cast_signed();

        if self.focus.pages_through_text() {
            self.focus.scroll_by(rows);
        } else {
            self.move_in_pane(rows);
        }
    }

    pub fn move_pause(&mut self, by: isize) {
        if self.selection.move_pause(by, self.view) == Stepped::Moved {
            self.focus.reset_scroll();
            self.drafts.disarm();
        }
    }

    /// Moves among a finding's attempts, an agent's runs or a pause's options. Negative is earlier.
    pub fn move_sideways(&mut self, by: isize) -> Result<(), KeyRefusal> {
        if self.focus.is_on(Pane::Findings) {
            // The dashboard's view has no runs, and the chosen attempt is kept for the next zoom.
            let count = selected::attempts(self.view).len().max(self.focus.cursor());
            self.focus.move_cursor(-by, count);
        } else if self.focus.is_on(Pane::Stderr) {
            self.stderr.move_run(by, selected::runs(self.view));
            self.focus.zoom_on(Pane::Stderr);
        } else {
            self.move_option(by)?;
        }

        Ok(())
    }

    pub fn choose_option(&mut self) -> Result<(), KeyRefusal> {
        let shown = self.drawn.pause_on_screen(self.view)?;

        self.drafts.choose_option(shown.pause)
    }

    fn move_option(&mut self, by: isize) -> Result<(), KeyRefusal> {
        let shown = self.drawn.pause_on_screen(self.view)?;

        self.drafts.move_option(shown.pause, by)
    }

    /// Moves in the pane under the mouse, by its wheel or to the row that was clicked.
    pub fn on_mouse(&mut self, mouse: MouseEvent) {
        let Some(under) = self.drawn.pane_at(Position::new(mouse.column, mouse.row)) else {
            return;
        };

        let by = match mouse.kind {
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::Down(_) => self.step_to_clicked_agent(under, mouse.row).unwrap_or(0),
            _ => return,
        };

        if !self.focus.is_on(under.pane) && !self.focus.is_zoomed() {
            self.focus.tile_on(under.pane, self.drawn);
        }
        self.move_in_pane(by);
    }

    /// Returns the step from the selected agent to the one in this row of the screen, if the row is in the list.
    fn step_to_clicked_agent(&self, under: DrawnPane, screen_row: u16) -> Option<isize> {
        if under.pane != Pane::Agents {
            return None;
        }

        let below_border = under.area.y + 1;
        let row_in_list = screen_row.checked_sub(below_border)?;
        let clicked = self.drawn.first_agent + usize::from(row_in_list);

        Some(clicked.cast_signed() - self.selection.agent_place().cast_signed())
    }

    /// Returns the focused pane's filter. A pane that has none of its own filters the agents.
    pub fn filter(&self) -> &str {
        if self.focus.is_on(Pane::Findings) {
            self.selection.finding_filter()
        } else if self.focus.is_on(Pane::Stderr) {
            self.stderr.search()
        } else {
            self.selection.agent_filter()
        }
    }

    pub fn set_filter(&mut self, filter: String) {
        if self.focus.is_on(Pane::Findings) {
            self.selection.filter_findings(filter);
        } else if self.focus.is_on(Pane::Stderr) {
            self.stderr.set_search(filter);
        } else {
            self.selection.filter_agents(filter);
        }
    }
}
