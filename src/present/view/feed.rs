//! The entries of an agent's feed that a view has.

use crate::api::{Activity, Query, Tone};
use crate::engine::{Agent, Engine};
use crate::model::PauseRow;
use crate::present::activity::FeedReader;

/// A card shows this many of the entries that led up to its pause.
const LEAD_UP: usize = 8;

/// The end of the agent's feed, oldest first.
///
/// A console that does not say which entries it wants gets each on one line. If its query is deep
/// it gets all of them, with their parts.
pub fn latest_activity(agent: &Agent, query: &Query, engine: &Engine) -> Vec<Activity> {
    let reader = FeedReader::new(agent, engine);
    let feed = agent.feed().latest_first();

    let mut latest: Vec<Activity> = match &query.feed {
        Some(wanted) => feed
            .filter_map(|entry| {
                if wanted.opened.contains(&entry.number) {
                    reader.opened(entry)
                } else {
                    reader.closed(entry)
                }
            })
            .take(wanted.entries)
            .collect(),
        None if query.deep => feed
            .filter_map(|entry| reader.brief_with_parts(entry))
            .collect(),
        None => feed
            .filter_map(|entry| reader.brief(entry))
            .take(query.reach)
            .collect(),
    };

    latest.reverse();
    latest
}

/// What the agent did just before it paused, oldest first.
pub fn lead_up(pause: &PauseRow, agent: &Agent, engine: &Engine) -> Vec<Activity> {
    let reader = FeedReader::new(agent, engine);

    let mut lead_up: Vec<Activity> = agent
        .feed()
        .latest_first()
        .filter(|entry| entry.at <= pause.opened_at)
        .filter_map(|entry| reader.brief(entry))
        .filter(|activity| !matches!(activity.tone, Tone::Ask | Tone::Quiet))
        .take(LEAD_UP)
        .collect();

    lead_up.reverse();
    lead_up
}
