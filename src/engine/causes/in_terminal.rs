//! A discovered session waits for its person, and we cannot answer for them.

use super::case::Case;
use super::rule::Evidence;
use crate::engine::runs::LastActivity;
use crate::model::{Protocol, Span, TerminalState};

/// A pause from our hook or from Codex's daemon may open this long after its program begins to wait,
/// and close this long before it goes on.
const PAUSE_LAG: Span = Span::seconds(3);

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

    let lacks_hook = attendance.program() == Protocol::Claude && !attendance.is_hooked();
    let since = attendance.since().max(last_closed.unwrap_or_default());
    let is_pause_near =
        (!lacks_hook || last_closed.is_some()) && !case.has_lasted(since, PAUSE_LAG);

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

    let remedy = if lacks_hook {
        HOW_TO_ANSWER_HERE
    } else {
        "Answer it there."
    };

    vec![Evidence::new(text, remedy)]
}
