//! Many hosts and one console, over NATS.
//!
//! Each host stays the only authority for its own agents: it publishes a summary and its log, and
//! serves calls (`host`). A console or a command talks to a `gateway`, which looks like one
//! supervisor, and answers from what it has heard (`merge`). The engine knows nothing of this.

mod events;
mod gateway;
mod host;
mod local;
mod merge;
mod names;
mod runtime;
#[cfg(test)]
mod samples;
mod wire;

pub use events::{EventsError, ReadExtent, events};
pub use gateway::{HostSearch, gateway};
pub use host::{JOINING, join};
