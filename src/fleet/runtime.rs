//! The runtime that the NATS client needs.

use tokio::runtime::{Builder, Runtime};

use crate::model::Problem;

/// Returns a runtime that uses no thread but its caller's.
pub fn single_threaded() -> Result<Runtime, Problem> {
    Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Problem::new(error.to_string()))
}
