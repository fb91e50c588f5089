//! What comes into the console, and what goes out of it.

use std::sync::mpsc::{Receiver, SyncSender};

use crate::api::{Reply, Request};

/// The other ends of the console's two channels.
pub struct Channels {
    pub requests: Receiver<Request>,
    pub incoming: SyncSender<Incoming>,
}

/// How far what is on screen can be trusted.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    Connecting,
    Live,
    /// No supervisor runs, and the store is shown as it was left.
    Stored,
    /// The connection has dropped. The header shows these words.
    Gone(String),
}

/// Anything that the console reacts to, apart from time passing.
pub enum Incoming {
    Terminal(crossterm::event::Event),
    Reply(Reply),
    Standing(Standing),
    Suspend,
    Resume,
    Quit,
}

/// What the console asks of the supervisor or the terminal.
#[derive(Debug, PartialEq)]
pub enum ConsoleEffect {
    Request(Request),
    Copy(String),
    /// Rings the bell, with these words for a desktop notification.
    Alert(String),
    Suspend,
    Quit,
}
