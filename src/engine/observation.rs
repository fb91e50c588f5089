//! What a cause with a memory is told of its agent.

use std::sync::Arc;

use crate::model::{Event, Time};

/// Something that an agent did, or that was done to it. A replay gives the same ones.
#[derive(Clone, Debug)]
pub enum Observation {
    /// The agent sent this event, dated `at`. Repeats have been left out.
    Event {
        event: Arc<Event>,
        at: Time,
    },
    RunStarted,
    RunEnded,
    /// A metric moved the right way.
    Progress,
    /// One of our gates had stopped the run, and the operator has let it go on.
    RunResumed,
}
