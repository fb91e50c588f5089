//! What the front and the relay say to each other, one JSON value to a line.

use std::io::{BufRead, ErrorKind, Write};
use std::os::unix::net::UnixStream;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::link;
use crate::model::WrappedEnd;
use crate::os::wrapper::SignalNumber;

#[derive(Serialize, Deserialize)]
pub enum ToRelay {
    /// The command has this process id, or could not start.
    Began(Option<u32>),
    /// Asks whether this signal has reached the relay too.
    Witness(SignalNumber),
    /// The command has ended, so what its pipes hold now is the last of its output.
    Drain,
    /// Has the supervisor told. The relay then closes the socket.
    Record(WrappedEnd),
}

#[derive(Serialize, Deserialize)]
pub enum FromRelay {
    /// Its threads are running, so the command's output will be read.
    Ready,
    Witnessed(bool),
    /// All that the command wrote to one pipe has been passed on, or was lost for this reason.
    Drained {
        fault: Option<String>,
    },
    /// It is about to exit, since nothing holds its pipes.
    Leaving,
}

/// Sends a message. If the other process has gone, the next read shows that.
pub fn send(mut socket: &UnixStream, message: &impl Serialize) {
    let _ = socket.write_all(&link::encode(message));
}

/// Why no message came.
pub enum Unheard {
    TimedOut,
    Closed,
}

/// Waits for a message, for as long as the socket's time limit allows.
pub fn receive<T: DeserializeOwned>(socket: &mut impl BufRead) -> Result<T, Unheard> {
    let mut line = String::new();

    match socket.read_line(&mut line) {
        Ok(_) => serde_json::from_str(&line).map_err(|_| Unheard::Closed),
        Err(error) if error.kind() == ErrorKind::WouldBlock => Err(Unheard::TimedOut),
        Err(_) => Err(Unheard::Closed),
    }
}
