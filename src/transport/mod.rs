//! Moves bytes and frames: pipes, tails, WebSocket, HTTP and files. Nothing here knows an agent protocol.

mod event_stream;
mod follow;
mod framer;
pub mod http;
mod pipe;
mod tail;
mod websocket;

pub use event_stream::EventStream;
pub use follow::FollowedFile;
pub use framer::{Frame, Framer};
pub use pipe::Pipe;
pub use tail::{RingId, Tails};
pub use websocket::WebSocket;

/// An error with its causes, less the layers that only repeat them.
fn describe(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.last().unwrap_or(error).to_string()
}
