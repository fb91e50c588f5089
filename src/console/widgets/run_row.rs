//! A run on one row.

use super::row::Row;
use super::times;
use crate::api::{RunEntry, View};
use crate::console::theme::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET};
use crate::model::words;
use crate::present::entries;

/// The widths of `run 12345`, `Sat 07:02` and `45m`, and of all but the longest statuses.
const ID_WIDTH: usize = 9;
const START_WIDTH: usize = 9;
const DURATION_WIDTH: usize = 3;
const STATUS_WIDTH: usize = 8;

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
