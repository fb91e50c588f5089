//! An agent was answered, and the answer never reached it.

use super::case::Case;
use super::rule::Evidence;
use crate::model::{PauseState, words};

/// The most bytes of the reason that are quoted.
const LONGEST_REASON: usize = 400;

/// A launched agent's run ends with such a loss. One that we only subscribe to goes on waiting.
pub fn answer_lost(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    if agent.spec().subscription().is_none() {
        return Vec::new();
    }

    let own_pauses = case.pauses.all().filter(|it| it.agent == *agent.name());
    let Some(pause) = own_pauses.last() else {
        return Vec::new();
    };

    let was_lost = pause.state == PauseState::Lost && pause.answer.is_some();
    let has_gone_on = agent.health().last_event_at() > pause.closed_at;
    if !was_lost || has_gone_on {
        return Vec::new();
    }

    let why = pause.why.as_deref().unwrap_or_default();
    let text = format!(
        "The answer to pause {} was lost, and nothing has come from it since: {}",
        pause.id,
        words::line(why, LONGEST_REASON),
    );
    let remedy = "No answer is sent twice. Answer it by its own means, or have it ask again.";

    vec![Evidence::new(text, remedy)]
}
