//! What the copy key copies.

use super::focus::Focus;
use super::pane::Pane;
use super::selected;
use super::stderr_tail::StderrTail;
use crate::api::{PauseEntry, View};
use crate::present::{ExplanationLine, entries};
use crate::text;

/// The most lines of stderr that are copied. Terminals limit the size of a copy.
const STDERR_LINES: usize = 200;

/// Returns what is selected in the focused pane, if anything, with its hidden characters spelt out.
pub fn selected_text(view: &View, focus: &Focus, stderr: &StderrTail) -> Option<String> {
    let copied = match focus.pane() {
        Pane::Agents | Pane::Deltas | Pane::Budgets => explanation_text(view)?,
        Pane::Pause => pause_text(selected::pause(view)?),
        Pane::Findings => selected::finding(view)?.id.to_string(),
        Pane::Stderr | Pane::Runs => stderr_text(stderr),
        Pane::Activity => selected::feed_entry(view, focus.cursor())?.text.clone(),
    };

    if copied.is_empty() {
        None
    } else {
        Some(text::visible(&copied))
    }
}

fn explanation_text(view: &View) -> Option<String> {
    let page = selected::explanation(view)?.page();
    let lines: Vec<String> = page.iter().map(ExplanationLine::markdown).collect();

    Some(lines.join("\n"))
}

/// Returns the most exact thing that a pause has: its detail, else its input, else its headline.
fn pause_text(pause: &PauseEntry) -> String {
    if let Some(detail) = &pause.detail {
        detail.clone()
    } else if let Some(input) = &pause.input {
        input.to_string()
    } else {
        entries::pause_headline(pause)
    }
}

fn stderr_text(stderr: &StderrTail) -> String {
    let mut copied = String::new();

    for line in stderr.last_lines(STDERR_LINES) {
        copied.push_str(&text::plain(&line.text));
        copied.push('\n');
    }

    copied
}
