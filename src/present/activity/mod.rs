//! Events and facts as an agent's feed shows them.

mod changes;
mod events;
mod facts;
mod headline;
mod parts;

use self::headline::Headline;
use crate::api::{Activity, ActivityKind, ActivityPart, Tone};
use crate::engine::{FeedContent, FeedEntry, FeedText};
use crate::model::{TextVisitor, words};
use crate::protocol::Voice;

/// An entry's text is one line, of no more than this.
const HEADLINE_BYTES: usize = 300;

/// The entry on one line, if it is worth one.
pub fn brief(entry: &FeedEntry, masker: &dyn TextVisitor) -> Option<Activity> {
    let headline = match &entry.content {
        FeedContent::Event(event) => events::headline(event)?,
        FeedContent::Text(text) => headline_of(text, masker),
    };

    Some(Activity {
        at: entry.at,
        tone: headline.tone,
        label: headline.label.to_owned(),
        text: words::line(&headline.text, HEADLINE_BYTES),
        parts: Vec::new(),
        number: None,
        kind: ActivityKind::News,
        has_parts: false,
        is_of_sub_agent: false,
    })
}

/// The same, with its long parts, such as a step's input and output.
pub fn whole(entry: &FeedEntry, masker: &dyn TextVisitor) -> Option<Activity> {
    let mut activity = brief(entry, masker)?;

    activity.parts = match &entry.content {
        FeedContent::Event(event) => parts::of(event),
        FeedContent::Text(text) => vec![ActivityPart {
            name: "text".to_owned(),
            text: text.read(masker),
        }],
    };

    Some(activity)
}

fn headline_of(text: &FeedText, masker: &dyn TextVisitor) -> Headline {
    let words = text.read(masker);

    match text.voice() {
        Voice::Speech => Headline::new(Tone::Plain, "says", &[&words]),
        Voice::Thought => Headline::new(Tone::Quiet, "thinking", &[&words]),
    }
}
