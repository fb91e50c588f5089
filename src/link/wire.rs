//! What both ends of the socket agree on.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::api::Reply;

/// The version of the socket's protocol. It changes whenever a request or a reply does.
pub const VERSION: u32 = 2;

/// The most bytes that one request may take.
pub const LONGEST_LINE: usize = 128 << 20;

/// Returns where the supervisor of this state folder listens.
pub fn socket_path(state: &Path) -> PathBuf {
    state.join("socket")
}

/// Returns the first line of every connection to this process.
pub fn greeting() -> Reply {
    Reply::Hello {
        version: env!("CARGO_PKG_VERSION").into(),
        link: VERSION,
        pid: std::process::id(),
    }
}

/// Returns a message as one line. One that JSON cannot hold, such as a path that is not UTF-8,
/// becomes an empty line, which the other end refuses.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).unwrap_or_else(|error| {
        tracing::error!(%error, "a message cannot be written as JSON");
        Vec::new()
    });

    line.push(b'\n');
    line
}
