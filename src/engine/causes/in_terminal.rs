//! A discovered session waits for its person, and we cannot answer for them.

use super::case::Case;
use super::rule::Evidence;
use crate::engine::runs::LastActivity;
use crate::model::{Span, TerminalState};

/// Our hook's pause may open this long after its program begins to wait, and close this long before it
/// goes on.
const HOOK_LAG: Span = Span::seconds(3);

const HOW_TO_ANSWER_HERE: &str = "Answer it there. To answer from dogwatch, add the settings that \
                                  `dogwatch hook claude --print-settings` prints.";

pub fn waits_in_terminal(case: &Case) -> Vec<Evidence> {
    let Some(attendance) = case.agent.attendance() else {
        return Vec::new();
    };
    let Some(TerminalState::Waiting(subject)) = attendance.liveness().state() else {
        return Vec::new();
    };

    let pauses = case.pauses.all();
    let own_pauses = pauses.filter(|pause| pause.agent == *case.agent.name());
    let last_closed = own_pauses.filter_map(|pause| pause.closed_at).max();

    let is_with_hook = attendance.is_hooked() || last_closed.is_some();
    let since = attendance.since().max(last_closed.unwrap_or_default());
    let is_pause_near = is_with_hook && !case.has_lasted(since, HOOK_LAG);

    if is_pause_near || case.pauses.pending_of(case.agent.name()).next().is_some() {
        return Vec::new();
    }

    let mut text = "It waits in its own terminal".to_owned();
    if let Some(subject) = subject {
        text += &format!(" ({subject})");
    }
    if let Some(LastActivity::InTool { step, .. }) = case.run().map(|run| run.last_activity()) {
        text += &format!(", at `{step}`");
    }

    let remedy = if attendance.is_hooked() {
        "Answer it there."
    } else {
        HOW_TO_ANSWER_HERE
    };

    vec![Evidence::new(text, remedy)]
}
