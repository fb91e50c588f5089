//! The supervisor's socket: one JSON value to a line, but for an emission's own lines.
//!
//! It is private. The greeting and `"down"` are the same in every version. The greeting gives the versions
//! that the supervisor speaks, and a connection is in the oldest of them until its client asks for another.

mod claim;
mod client;
mod hooked;
mod presence;
mod verbatim;
mod wire;

pub use claim::claim_session;
pub use client::{Client, Sender};
pub use hooked::{hook_sessions_path, hooked_processes};
pub use presence::{hold_folder, is_folder_held};
pub use verbatim::decode_request;
pub use wire::{LONGEST_LINE, OLDEST_VERSION, VERSION, encode, greeting, socket_path};
