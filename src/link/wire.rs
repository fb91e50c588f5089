//! What both ends of the socket agree on.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::api::Reply;

/// The version of the socket's protocol. It changes whenever a request or a reply does.
pub const VERSION: u32 = 2;

/// The oldest version that a supervisor serves, and that `emit`, `ask` and the hook speak.
///
/// Agents run those three, before, during and after an upgrade, and cannot be asked to try again.
/// Version 2 only adds to version 1, but for [`Reply::in_version_1`].
pub const OLDEST_VERSION: u32 = 1;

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
        link: OLDEST_VERSION,
        pid: std::process::id(),
        newest_link: Some(VERSION),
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
