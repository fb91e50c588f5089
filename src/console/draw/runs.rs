//! The selected agent's runs, each with its stderr.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::border::{Border, draw_placeholder, padded};
use super::list::{ListMark, places_in_view};
use super::row::{Row, height_after, paragraph, put};
use super::{stderr, times};
use crate::api::{RunEntry, View};
use crate::console::focus::Focus;
use crate::console::selected;
use crate::console::stderr_tail::StderrTail;
use crate::console::theme::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET, STRONG};
use crate::model::words;
use crate::present::entries;

/// The widths of `run 12345`, `Sat 07:02` and `45m`, and of all but the longest statuses.
const ID_WIDTH: usize = 9;
const START_WIDTH: usize = 9;
const DURATION_WIDTH: usize = 3;
const STATUS_WIDTH: usize = 8;

/// The most rows of a summary, so that the stderr under it keeps its room.
const MOST_SUMMARY_ROWS: usize = 4;

/// Draws the list. It has no place on the dashboard, so it always has the focus.
pub fn draw(view: &View, focus: &Focus, border: Border, area: Rect, buffer: &mut Buffer) {
    let inner = border.draw(area, buffer);

    let runs = selected::runs(view);
    if runs.is_empty() {
        return draw_placeholder("It has had no run yet.", inner, buffer);
    }

    let mark = ListMark::FocusedAt(focus.cursor());
    let rows = places_in_view(focus.cursor(), runs.len(), inner.height)
        .map(|place| mark.row(place, |row| add_run(row, &runs[place], view, inner.width)));

    put(rows, inner, buffer);
}

/// Adds when a run was, how it went and what came of it to a row.
pub fn add_run(row: Row, run: &RunEntry, view: &View, width: u16) -> Row {
    let started = times::to_the_minute(run.started_at, view);
    let took = words::age(run.ended_at.unwrap_or(view.now) - run.started_at);
    let style = match run.ok {
        Some(_) if entries::is_left_undone(run) => CAUTION,
        Some(true) => GOOD,
        Some(false) => BAD,
        None => ACCENT,
    };

    row.cell(&format!("run {}", run.id), ID_WIDTH, QUIET)
        .cell(&started, START_WIDTH, QUIET)
        .number(&took, DURATION_WIDTH, QUIET)
        .word(entries::run_status(run), STATUS_WIDTH, style)
        .rest(&describe_result(run), width, PLAIN)
}

/// Returns whichever a run has of its finding, its spend and its summary.
fn describe_result(run: &RunEntry) -> String {
    let spend = words::marked_spend(&run.spend, run.spend_marks());
    let parts = [run.finding.as_deref(), Some(&spend), run.summary.as_deref()];

    let mut present: Vec<&str> = parts.into_iter().flatten().collect();
    present.retain(|part| !part.is_empty());

    present.join(" · ")
}

/// Draws the summary and the stderr of the run at the cursor.
pub fn draw_details(
    view: &View,
    cursor: usize,
    tail: &StderrTail,
    area: Rect,
    buffer: &mut Buffer,
) {
    let Some(run) = selected::runs(view).get(cursor) else {
        return;
    };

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
    rows.extend(stderr::last_rows(tail, view, size));

    put(rows, inner, buffer);
}
