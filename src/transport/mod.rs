//! Moves bytes and frames: pipes, rings, WebSocket, HTTP and files. Nothing here knows an agent protocol.
//!
//! A URL or a header may hold a credential, so no error quotes either, and the log names only the host.

mod address;
mod error;
mod event_parser;
mod event_stream;
mod flow;
mod follow;
mod framer;
#[cfg(test)]
mod fuzz;
mod heartbeats;
pub mod http;
mod json_layout;
mod local_websocket;
mod message;
mod pipe;
mod redirect;
mod retry_after;
mod ring;
mod rings;
mod tunnel;
mod websocket;

pub use error::TransportError;
pub use event_stream::EventStream;
pub use flow::Flow;
pub use follow::{FileRead, FollowedFile};
pub use framer::{Frame, Framer};
pub use json_layout::ArrayFraming;
pub use local_websocket::LocalWebSocket;
pub use message::MessageSplitter;
pub use pipe::Pipe;
pub use rings::{RingId, Rings};
pub use websocket::WebSocket;
