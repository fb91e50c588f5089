//! What is stored of a document.

use std::collections::BTreeSet;

use crate::model::aliases::Time;
use crate::model::document::FindingKey;
use crate::model::ids::AgentName;

/// What a document gave when it was last read whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DocumentRow {
    pub agent: AgentName,
    pub document: String,
    pub filter: String,
    pub read_at: Time,
    /// One for each value, in their order.
    pub fingerprints: Vec<u64>,
    pub findings: BTreeSet<FindingKey>,
    /// The latest findings that it has ceased to give, oldest first.
    pub dropped: Vec<FindingKey>,
}
