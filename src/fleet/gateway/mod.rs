//! The fleet, made to look like one supervisor: consoles and commands speak the usual protocol to it.

mod command;
mod discover;
mod fetch;
mod screen;
mod serve;
mod start;

pub use discover::HostSearch;
pub use start::gateway;
