//! The findings queue, and why each finding waits.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::Style;

use super::border::{Border, draw_placeholder, padded};
use super::hints::{hint, hint_row};
use super::list::{InView, ListMark, column_width, items_in_view};
use super::row::{Row, height_after, paragraph, put};
use super::scene::ConsoleScene;
use super::{runs, stderr, times};
use crate::api::{FindingEntry, View};
use crate::console::action::Action;
use crate::console::focus::Focus;
use crate::console::pane::Pane;
use crate::console::selected;
use crate::console::theme::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET, STRONG};
use crate::model::{FindingState, TASK, words};

/// From this width of the pane, its note counts the reports too.
const COUNTS_REPORTS_FROM: u16 = 48;
/// From this width, the actions have a column.
const SHOWS_ACTIONS_FROM: u16 = 56;
/// The width of all but the longest state.
const STATE_WIDTH: usize = 8;
/// The most cells for the hint on earlier attempts.
const WIDEST_ATTEMPT_HINT: usize = 40;

/// The widths of the columns.
struct FindingColumns {
    id: usize,
    /// Zero leaves the column out.
    action: usize,
}

impl FindingColumns {
    fn fitting(shown: &[InView<FindingEntry>], width: u16) -> Self {
        let findings = || shown.iter().map(|finding| finding.item);
        let widest_id = width * 2 / 5;
        let widest_action = if width >= SHOWS_ACTIONS_FROM {
            width / 4
        } else {
            0
        };

        Self {
            id: column_width(findings().map(|finding| &finding.id), widest_id),
            action: column_width(findings().map(|finding| &finding.action), widest_action),
        }
    }
}

pub fn draw(
    view: &View,
    filter: &str,
    focus: &Focus,
    border: Border,
    area: Rect,
    buffer: &mut Buffer,
) {
    let inner = border
        .with_note(note(view, filter, area))
        .draw(area, buffer);

    let findings = view.detail.as_ref().map(|detail| &detail.findings);
    let Some(findings) = findings.filter(|findings| findings.total > 0) else {
        let text = if filter.is_empty() {
            "The queue is empty. Scanners and `finding` events fill it."
        } else {
            "No finding matches."
        };
        return draw_placeholder(text, inner, buffer);
    };

    let shown = items_in_view(findings, inner.height);
    let columns = FindingColumns::fitting(&shown, inner.width);
    let mark = if focus.is_on(Pane::Findings) {
        ListMark::FocusedAt(findings.selected)
    } else {
        ListMark::Hidden
    };

    let rows = shown.iter().map(|finding| {
        mark.row(finding.place, |row| {
            add_finding(row, finding.item, &columns, view, inner.width)
        })
    });
    put(rows, inner, buffer);
}

/// Returns the filter, or else how many findings can be acted on.
fn note(view: &View, filter: &str, area: Rect) -> Option<String> {
    if !filter.is_empty() {
        return Some(format!("/{filter}"));
    }

    let detail = view.detail.as_ref()?;
    if detail.findings.total == 0 {
        return None;
    }

    let mut note = format!("{} actionable", detail.actionable);
    if area.width >= COUNTS_REPORTS_FROM {
        note = format!("{note} · {}", words::count(detail.reports, "report"));
    }

    Some(note)
}

fn add_finding(
    row: Row,
    finding: &FindingEntry,
    columns: &FindingColumns,
    view: &View,
    width: u16,
) -> Row {
    let mut row = row.cell(&finding.id, columns.id, PLAIN);
    if columns.action > 0 {
        row = row.cell(&finding.action, columns.action, QUIET);
    }

    let remark = finding.why.as_deref().or(finding.title.as_deref());
    let remark = after_wait(remark, finding, view);

    row.word(
        finding.state.as_str(),
        STATE_WIDTH,
        state_style(finding.state),
    )
    .rest(&remark, width, QUIET)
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

/// Draws the selected finding in full, and the chosen attempt at it with its stderr.
pub fn draw_details(scene: &ConsoleScene, area: Rect, buffer: &mut Buffer) {
    let view = scene.view;
    let Some(finding) = selected::finding(view) else {
        return;
    };

    let order = format!("sorted by {}", scene.selection.finding_order());
    let border = Border::new(finding.id.as_str(), QUIET).with_note(order);
    let inner = padded(border.draw(area, buffer));

    let mut rows = description_rows(finding, view, inner.width);

    let attempts = selected::attempts(view);
    let cursor = scene.focus.cursor();
    if let Some(attempt) = attempts.get(cursor) {
        rows.push(Row::new());
        rows.push(runs::add_run(Row::new(), attempt, view, inner.width));

        if cursor + 1 < attempts.len() {
            let earlier = [hint(Action::Left, "earlier attempt")];
            rows.push(hint_row(&earlier, &scene.options.keys, WIDEST_ATTEMPT_HINT));
        }

        let size = Size::new(inner.width, height_after(&rows, inner));
        rows.extend(stderr::last_rows(scene.stderr, view, size));
    }

    put(rows, inner, buffer);
}

fn description_rows(finding: &FindingEntry, view: &View, width: u16) -> Vec<Row> {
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
    if is_task(finding) {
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

/// A task's priority is only its place in its file, and no budget of ours holds it back.
fn is_task(finding: &FindingEntry) -> bool {
    finding.action == TASK && finding.target.is_none()
}

fn describe_state(finding: &FindingEntry, view: &View) -> String {
    let state = finding.state;
    let why = after_wait(finding.why.as_deref(), finding, view);

    if !why.is_empty() {
        format!("{state}: {why}")
    } else if state == FindingState::Queued && !is_task(finding) {
        format!("{state}: it waits for its turn, and for room in its budgets")
    } else {
        state.to_string()
    }
}
