//! The entries of an agent's feed that a view has.

use crate::api::{Activity, FeedQuery, Query, Tone};
use crate::engine::{Agent, Engine, FeedEntry};
use crate::model::PauseRow;
use crate::present::activity::FeedReader;

/// A card shows this many of the entries that led up to its pause.
const LEAD_UP: usize = 8;

/// A view has no older entries once their texts come to this, so that it fits in a fleet's message.
const VIEW_BYTES: usize = 384 << 10;

/// The end of the agent's feed, oldest first.
///
/// A console that does not say which entries it wants gets each on one line. If its query is deep
/// it gets all of them, with their parts.
pub fn latest_activity(agent: &Agent, query: &Query, engine: &Engine) -> Vec<Activity> {
    let reader = FeedReader::new(agent, engine);
    let feed = agent.feed().latest_first();

    let most = match &query.feed {
        Some(wanted) => wanted.entries,
        None if query.deep => usize::MAX,
        None => query.reach,
    };
    let read = |entry: &FeedEntry| match &query.feed {
        Some(wanted) if wanted.opened.contains(&entry.number) => reader.opened(entry),
        Some(FeedQuery {
            search: Some(search),
            ..
        }) => {
            let mut activity = reader.opened(entry)?;
            if !activity.has_in_parts(search) {
                activity.parts.clear();
            }

            Some(activity)
        }
        Some(_) => reader.closed(entry),
        None if query.deep => reader.brief_with_parts(entry),
        None => reader.brief(entry),
    };

    let mut latest = Vec::new();
    let mut bytes = 0;

    for activity in feed.filter_map(read).take(most) {
        bytes += size_of_texts(&activity);
        latest.push(activity);

        if bytes >= VIEW_BYTES {
            break;
        }
    }

    latest.reverse();
    latest
}

fn size_of_texts(activity: &Activity) -> usize {
    let parts: usize = activity.parts.iter().map(|part| part.text.len()).sum();

    activity.text.len() + parts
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
