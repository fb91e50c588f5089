//! What a console asks to see.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::window::Anchor;
use crate::model::named;

/// A console's selections and filters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// Comes back in the view, which tells an answer to this query from one to an earlier query.
    pub serial: u64,
    /// Rows wanted on each side of a selection.
    pub reach: usize,
    pub agent: Anchor,
    pub agent_filter: String,
    pub pause: Anchor,
    pub finding: Anchor,
    pub finding_filter: String,
    pub finding_order: FindingOrder,
    /// Whether the console shows histories: decided pauses, runs, and whole inputs and outputs.
    pub deep: bool,
    /// Which entries of the feed are wanted. Without it, `reach` and `deep` say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feed: Option<FeedQuery>,
    /// Whether the card may only be of the selected agent. The first release's consoles take anyone's.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub card_stays_with_agent: bool,
}

/// The end of the selected agent's feed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FeedQuery {
    /// At most this many, from the end.
    pub entries: usize,
    /// The numbers of the entries whose parts are wanted.
    pub opened: Vec<u64>,
    /// The parts of any entry that has this in one of them are wanted too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<String>,
}

named! {
    /// How a console sorts the findings.
    #[derive(Default)]
    FindingOrder {
        #[default]
        Queue = "queue",
        Age = "age",
        Name = "name",
        Attempts = "attempts",
    }
}

/// Returns whether a text passes a filter, whatever the case of either.
pub fn contains(text: &str, filter: &str) -> bool {
    filter.is_empty() || text.to_lowercase().contains(&filter.to_lowercase())
}
