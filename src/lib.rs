//! A terminal operator console for AI agents that run unattended.
//!
//! This library exists for the `dogwatch` binary and offers no Rust API. docs/architecture.md is the map.

#![deny(unsafe_code)]

mod cli;
mod config;
mod console;
mod demo;
mod engine;
mod fleet;
#[cfg(test)]
mod fuzz;
mod link;
mod model;
mod os;
mod probe;
mod prometheus;
mod protocol;
#[cfg(test)]
mod recordings;
mod report;
mod store;
mod supervisor;
mod text;
mod transport;

#[doc(hidden)]
pub use cli::main;
