//! A terminal operator console for AI agents that run unattended.
//!
//! This library exists for the `dogwatch` binary and offers no Rust API. docs/architecture.md is the map.

#![deny(unsafe_code)]

mod api;
mod cli;
mod config;
mod console;
mod courier;
mod demo;
mod engine;
mod filter;
mod fleet;
mod link;
mod model;
mod os;
mod present;
mod probe;
mod prometheus;
mod protocol;
mod rules;
mod store;
mod supervisor;
#[cfg(test)]
mod testing;
mod text;
mod transport;
mod usage;

#[doc(hidden)]
pub use cli::main;
