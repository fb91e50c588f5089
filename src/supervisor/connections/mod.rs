//! The supervisor's end of the socket. A client that stops reading holds up nothing but itself.

mod door;
mod incoming;
mod listener;
mod outgoing;
mod stay;
mod tail_follower;

pub use listener::Socket;
