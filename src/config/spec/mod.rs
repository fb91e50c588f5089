//! A config with nothing left to look up: every default is filled in, and every path and variable resolved.

pub mod agent;
pub mod budget;
pub mod check;
pub mod config;
pub mod console;
pub mod endpoint;
pub mod files;
pub mod filter;
pub mod fleet;
pub mod metric;
pub mod notify;
pub mod ntfy_topic;
pub mod prices;
pub mod progress;
pub mod session;
pub mod settings;
pub mod subscription;
pub mod task;
