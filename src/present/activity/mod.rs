//! Events and facts as an agent's feed shows them.

mod changes;
mod events;
mod facts;
mod headline;
mod parts;

use crate::api::Activity;
use crate::engine::FeedEntry;
use crate::model::words;

/// An entry's text is one line, of no more than this.
const HEADLINE_BYTES: usize = 300;

/// The entry on one line, if it is worth one.
pub fn brief(entry: &FeedEntry) -> Option<Activity> {
    let headline = events::headline(&entry.event)?;

    Some(Activity {
        at: entry.at,
        tone: headline.tone,
        label: headline.label.to_owned(),
        text: words::line(&headline.text, HEADLINE_BYTES),
        parts: Vec::new(),
    })
}

/// The same, with its long parts, such as a step's input and output.
pub fn whole(entry: &FeedEntry) -> Option<Activity> {
    let mut activity = brief(entry)?;
    activity.parts = parts::of(&entry.event);

    Some(activity)
}
