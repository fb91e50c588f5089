//! We cannot hear the agent.

use super::*;
use crate::config::Feed;
use crate::engine::{Link, Mode};

pub fn unreachable(case: &Case) -> Vec<Said> {
    let Link::Failed(error) = &case.agent.link else {
        return Vec::new();
    };
    let remedy = match case
        .agent
        .spec
        .subscription()
        .map(|subscription| &subscription.feed)
    {
        Some(Feed::File(_)) => "Check the path. It is read as soon as it is there.",
        _ => "Check that the agent is up, and its address and headers. dogwatch keeps trying.",
    };
    vec![said(
        format!("Its subscription cannot connect: {error}"),
        remedy,
    )]
}

pub fn overdue(case: &Case) -> Vec<Said> {
    let (agent, world) = (case.agent, case.world);
    let is_expected = (agent.enabled || world.mode != Mode::Live)
        && agent.row.finished.is_none()
        && !case.is_excused();
    let since = agent.row.last_event_at.unwrap_or(agent.row.first_seen);
    let every = agent
        .spec
        .settings
        .expect_every
        .filter(|every| is_expected && case.has_lasted(since, *every));
    Vec::from_iter(every.map(|every| {
        let (age, clock, every) = (case.age(since), world.clock(since), words::setting(every));
        said(
            format!("Nothing has come for {age}, since {clock}, and expect_every is {every}"),
            "Check that it is still running, or raise expect_every.",
        )
    }))
}
