//! The selected agent's runs, each with its stderr.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::pane::{KeyResponse, Pane, Queries};
use crate::api::RunEntry;
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::theme::{QUIET, STRONG};
use crate::console::widgets::border::{Border, draw_placeholder, draw_scrollbar, padded};
use crate::console::widgets::hints::{Hint, hint};
use crate::console::widgets::list::{ListMark, list_above_details, places_in_view};
use crate::console::widgets::row::{Row, height_after, paragraph, put};
use crate::console::widgets::run_row::add_run;
use crate::console::widgets::tail_rows;
use crate::console::{selected, step};

const NO_RUNS: &str = "It has had no run yet.";

/// The most rows of a summary, so that the stderr under it keeps its room.
const MOST_SUMMARY_ROWS: usize = 4;

/// It has no place on the dashboard, so it is seen only while it has the focus.
#[derive(Default)]
pub struct RunsPane {
    cursor: usize,
}

impl RunsPane {
    /// Returns the run at the cursor, if this pane has the focus.
    pub fn chosen<'a>(&self, scene: &'a Scene) -> Option<&'a RunEntry> {
        if scene.focus.is_on(PaneId::Runs) {
            selected::runs(scene.view()).get(self.cursor)
        } else {
            None
        }
    }
}

impl Pane for RunsPane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        let count = selected::runs(scene.view()).len();
        let by = step::of(command, scene.list_page());

        by.map(|by| step::take(&mut self.cursor, by, count)).into()
    }

    fn hints(&self, _scene: &Scene) -> Vec<Hint> {
        vec![
            hint(KeyCommand::Down, "earlier run"),
            hint(KeyCommand::Guarded(GuardedCommand::Diff), "its diff"),
            hint(KeyCommand::Copy, "copy its stderr"),
        ]
    }

    fn copy(&self, scene: &Scene) -> Option<String> {
        Some(tail_rows::copy(scene.upstream.tail()))
    }

    fn change_agent(&mut self) {
        self.cursor = 0;
    }

    fn ask(&self, wanted: &mut Queries, scene: &Scene) {
        if let Some(run) = self.chosen(scene) {
            wanted.tail.run = Some(run.id);
        }
    }

    fn measure(&mut self, scene: &Scene, _width: u16) -> usize {
        selected::runs(scene.view()).len()
    }

    fn summary(&self, _scene: &Scene, width: u16) -> Row {
        Row::new().rest(NO_RUNS, width, QUIET)
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let runs = selected::runs(view);
        let [list, details] = list_above_details(runs.len(), area);

        let inner = border.draw(list, buffer);
        if runs.is_empty() {
            return draw_placeholder(NO_RUNS, inner, buffer);
        }

        let mark = ListMark::FocusedAt(self.cursor);
        let in_view = places_in_view(self.cursor, runs.len(), inner.height);
        let row = |place| mark.row(place, |row| add_run(row, &runs[place], view, inner.width));

        put(in_view.clone().map(row), inner, buffer);
        draw_scrollbar(in_view, runs.len(), list, buffer);

        if let Some(run) = self.chosen(scene) {
            draw_details(run, scene, details, buffer);
        }
    }
}

/// Draws a run's summary and its stderr.
fn draw_details(run: &RunEntry, scene: &Scene, area: Rect, buffer: &mut Buffer) {
    let note = match run.exit_code {
        Some(code) => Some(format!("exit code {code}")),
        None => run.pid.map(|pid| format!("pid {pid}")),
    };
    let border = Border::new(format!("Run {} and its stderr", run.id), QUIET).with_note(note);
    let inner = padded(border.draw(area, buffer));

    let mut rows = match &run.summary {
        Some(summary) => paragraph(summary, inner.width, STRONG),
        None => Vec::new(),
    };
    rows.truncate(MOST_SUMMARY_ROWS);

    let size = Size::new(inner.width, height_after(&rows, inner));
    rows.extend(tail_rows::end_of(scene.upstream.tail(), scene.view(), size));

    put(rows, inner, buffer);
}
