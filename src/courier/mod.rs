//! Takes letters to Slack, Discord, Feishu, ntfy and plain URLs, and brings taps back from ntfy.
//!
//! A webhook's URL is a secret, and so is what a button holds. No outcome quotes either.

mod chat;
mod fit;
#[cfg(test)]
mod fuzz;
mod ntfy;
mod reply;
mod send;
mod tap_stream;

pub use reply::{Accepted, Rejected};
pub use send::send;
pub use tap_stream::TapStream;
