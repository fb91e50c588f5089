//! Many hosts, one console, over NATS. Each host stays the only authority for its own agents: it publishes a
//! summary and its log, and serves requests. The engine knows nothing of this module.

mod events;
mod gateway;
mod host;
mod local;
mod merge;
mod rename;
mod shipper;
mod wire;

pub use events::events;
pub use gateway::gateway;
pub use host::join;

/// The warning that stands until a host has joined or failed to.
pub const JOINING: &str = "[fleet] is connecting";

fn runtime() -> Result<tokio::runtime::Runtime, String> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| error.to_string())
}
