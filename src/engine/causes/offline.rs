//! We cannot hear the agent.

use super::case::Case;
use super::rule::Evidence;
use crate::config::Feed;
use crate::engine::input::Link;
use crate::model::words;

/// Its subscription cannot connect.
pub fn unreachable(case: &Case) -> Vec<Evidence> {
    let Link::Failed(error) = case.agent.subscriber().link() else {
        return Vec::new();
    };

    let subscription = case.agent.spec().subscription();
    let remedy = if subscription.is_some_and(|it| matches!(it.feed, Feed::File(_))) {
        "Check the file and its path. It is read as soon as it can be."
    } else {
        "Check that the agent is up, and its address and headers. dogwatch keeps trying."
    };

    let text = format!("Its subscription cannot connect: {error}");
    vec![Evidence::new(text, remedy)]
}

/// Nothing has come from it within `expect_every`.
pub fn overdue(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    let Some(every) = agent.spec().settings.expect_every else {
        return Vec::new();
    };

    let has_finished = agent.lifecycle().finished().is_some();
    if !case.is_supervised() || has_finished || case.is_excused() {
        return Vec::new();
    }

    let last_heard = agent.health().last_event_at();
    let since = last_heard.unwrap_or(agent.lifecycle().first_seen());
    if !case.has_lasted(since, every) {
        return Vec::new();
    }

    let text = format!(
        "Nothing has come for {}, since {}, and expect_every is {}",
        case.age(since),
        case.clock(since),
        words::setting(every),
    );
    let remedy = "Check that it is still running, or raise expect_every.";

    vec![Evidence::new(text, remedy)]
}
