//! Moves bytes and frames: pipes, tails, WebSocket, HTTP and files. Nothing here knows an agent protocol.
//!
//! A URL or a header may hold a credential, so no error quotes either, and the log names only the host.

mod error;
mod event_parser;
mod event_stream;
mod flow;
mod follow;
mod framer;
pub mod http;
mod pipe;
mod ring;
mod tails;
mod websocket;

pub use error::TransportError;
pub use event_stream::EventStream;
pub use flow::Flow;
pub use follow::{FileRead, FollowedFile};
pub use framer::{Frame, Framer};
pub use pipe::Pipe;
pub use tails::{RingId, Tails};
pub use websocket::WebSocket;
