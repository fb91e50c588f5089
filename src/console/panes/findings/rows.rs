//! A finding on one row, and in full.

use ratatui::style::Style;

use crate::api::{FindingEntry, View};
use crate::console::theme::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET, STRONG};
use crate::console::widgets::list::{InView, column_width};
use crate::console::widgets::row::{Row, paragraph};
use crate::console::widgets::times;
use crate::model::{FindingState, PLAN, TASK, words};

/// From this width, the actions have a column.
const SHOWS_ACTIONS_FROM: u16 = 76;
/// The width of all but the longest state.
const STATE_WIDTH: usize = 8;

/// The widths of the columns.
pub struct FindingColumns {
    id: usize,
    /// Zero leaves the column out.
    action: usize,
    row: u16,
}

impl FindingColumns {
    pub fn fitting(shown: &[InView<FindingEntry>], width: u16) -> Self {
        let findings = || shown.iter().map(|it| it.item).filter(|it| !is_to_do(it));
        let widest_action = if width >= SHOWS_ACTIONS_FROM {
            width / 5
        } else {
            0
        };

        Self {
            id: column_width(findings().map(|finding| &finding.id), width / 3),
            action: column_width(findings().map(|finding| &finding.action), widest_action),
            row: width,
        }
    }

    /// Adds a finding to a row.
    pub fn fill(&self, row: Row, finding: &FindingEntry, view: &View) -> Row {
        if is_to_do(finding) {
            return row.join(to_do_row(finding)).cut_to(self.row);
        }

        let mut row = row.cell(&finding.id, self.id, PLAIN);
        if self.action > 0 {
            row = row.cell(&finding.action, self.action, QUIET);
        }

        let remark = finding.why.as_deref().or(finding.title.as_deref());
        let remark = after_wait(remark, finding, view);

        row.word(
            finding.state.as_str(),
            STATE_WIDTH,
            state_style(finding.state),
        )
        .rest(&remark, self.row, QUIET)
    }
}

/// Whether it is a step of a plan or a line of a task file. No budget of ours holds it back, and its id is only a key.
pub fn is_to_do(finding: &FindingEntry) -> bool {
    (finding.action == TASK || finding.action == PLAN) && finding.target.is_none()
}

/// Returns a step or a task as a to-do list has it: a mark, and its words.
pub fn to_do_row(finding: &FindingEntry) -> Row {
    let title = finding.title.as_deref().unwrap_or(&finding.id);
    let state = finding.state;

    let (mark, title_style) = match state {
        FindingState::Done => ("✓ ".to_owned(), QUIET),
        FindingState::Running => ("● ".to_owned(), STRONG),
        FindingState::Queued => ("○ ".to_owned(), PLAIN),
        FindingState::Blocked
        | FindingState::Parked
        | FindingState::Failed
        | FindingState::Refused
        | FindingState::Reported
        | FindingState::Resolved
        | FindingState::Dismissed => (format!("{state}: "), PLAIN),
    };

    Row::of(&mark, state_style(state)).add(title, title_style)
}

/// Returns a remark, after the time that the finding still has to wait. It is empty if there is neither.
fn after_wait(remark: Option<&str>, finding: &FindingEntry, view: &View) -> String {
    let wait = describe_wait(finding, view);
    let parts: Vec<&str> = wait.as_deref().into_iter().chain(remark).collect();

    parts.join(": ")
}

fn describe_wait(finding: &FindingEntry, view: &View) -> Option<String> {
    let not_before = finding.not_before?;
    if not_before <= view.now || finding.state == FindingState::Resolved {
        return None;
    }

    let wait = times::until(not_before, view);
    if finding.state.is_pending() {
        Some(format!("retry in {wait}"))
    } else {
        Some(format!("rests for {wait}"))
    }
}

fn state_style(state: FindingState) -> Style {
    match state {
        FindingState::Running => ACCENT,
        FindingState::Blocked | FindingState::Parked | FindingState::Failed => BAD,
        FindingState::Refused => CAUTION,
        FindingState::Queued => PLAIN,
        FindingState::Done => GOOD,
        FindingState::Reported | FindingState::Resolved | FindingState::Dismissed => QUIET,
    }
}

/// Returns all that is known of a finding.
pub fn description_rows(finding: &FindingEntry, view: &View, width: u16) -> Vec<Row> {
    let mut rows = Vec::new();

    if let Some(title) = &finding.title {
        rows.extend(paragraph(title, width, STRONG));
    }
    rows.extend(paragraph(&describe_work(finding, view), width, PLAIN));

    let state = describe_state(finding, view);
    rows.extend(paragraph(&state, width, state_style(finding.state)));

    rows
}

fn describe_work(finding: &FindingEntry, view: &View) -> String {
    let age = times::since(finding.queued_at, view);
    if finding.action == PLAN {
        return "a step of its own plan".to_owned();
    }
    if is_to_do(finding) {
        return format!("a task, queued {age} ago");
    }

    let work = match &finding.target {
        Some(target) => format!("{} on {target}", finding.action),
        None => finding.action.clone(),
    };
    let priority = finding.priority;
    let attempts = words::count(finding.attempts, "attempt");

    format!("{work}, priority {priority}, queued {age} ago, {attempts}")
}

fn describe_state(finding: &FindingEntry, view: &View) -> String {
    let state = finding.state;
    let why = after_wait(finding.why.as_deref(), finding, view);

    if !why.is_empty() {
        format!("{state}: {why}")
    } else if state == FindingState::Queued && !is_to_do(finding) {
        format!("{state}: it waits for its turn, and for room in its budgets")
    } else {
        state.to_string()
    }
}
