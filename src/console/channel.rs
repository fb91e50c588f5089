//! What comes into the console, and what goes out of it.

use std::sync::mpsc::{Receiver, SyncSender};

use super::errand::{Errand, ErrandResult};
use crate::api::{Reply, Request};

/// The other ends of the console's two channels.
pub struct Channels {
    pub outgoing: Receiver<ConsoleOrder>,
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
    Errand(ErrandResult),
    /// Ctrl-C or Ctrl-\ as a signal. It ends the console, unless another program has the terminal.
    Interrupt,
    Suspend,
    Resume,
    Quit,
}

/// What the console asks of whoever serves it.
#[derive(Debug, PartialEq)]
pub enum ConsoleOrder {
    Request(Request),
    Errand(Errand),
}

/// What the console asks of the supervisor or the terminal.
#[derive(Debug, PartialEq)]
pub enum ConsoleEffect {
    Request(Request),
    Errand(Errand),
    Copy(String),
    /// Rings the bell, with these words for a desktop notification.
    Alert(String),
    Suspend,
    Quit,
}
