//! The supervisor's socket: one JSON value to a line.
//!
//! It is private: across versions, only the greeting and `"down"` are promised.

mod client;
mod wire;

pub use client::{Client, Sender};
pub use wire::{LONGEST_LINE, VERSION, encode, greeting, socket_path};
