//! The thread that reads the terminal. It stands aside while another program has the keyboard.

use std::io;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::channel::Incoming;
use crate::os;

#[derive(Clone, Copy, PartialEq)]
enum ReaderState {
    Reading,
    AskedToRest,
    Resting,
}

#[derive(Clone)]
pub struct InputReader {
    shared: Arc<(Mutex<ReaderState>, Condvar)>,
}

impl InputReader {
    /// Starts to pass on keys, pastes and the like. A terminal that cannot be read ends the console.
    pub fn start(incoming: SyncSender<Incoming>) -> Self {
        let reader = Self {
            shared: Arc::new((Mutex::new(ReaderState::Reading), Condvar::new())),
        };

        let on_thread = reader.clone();
        std::thread::spawn(move || {
            if let Err(error) = on_thread.forward(&incoming) {
                tracing::debug!(%error, "the console's terminal cannot be read");
                let _ = incoming.send(Incoming::Quit);
            }
        });

        reader
    }

    /// Has it stop reading. The terminal is free once [`Self::is_resting`] says so, and an event tells when to ask.
    pub fn ask_to_rest(&self) -> io::Result<()> {
        *self.state() = ReaderState::AskedToRest;

        // Only an event ends its wait for one.
        os::announce_resize()
    }

    pub fn is_resting(&self) -> bool {
        *self.state() == ReaderState::Resting
    }

    pub fn read_again(&self) {
        *self.state() = ReaderState::Reading;
        self.shared.1.notify_one();
    }

    fn forward(&self, incoming: &SyncSender<Incoming>) -> io::Result<()> {
        loop {
            let event = crossterm::event::read()?;

            let mut state = self.state();
            if *state == ReaderState::AskedToRest {
                *state = ReaderState::Resting;
            }
            drop(state);

            if incoming.send(Incoming::Terminal(event)).is_err() {
                return Ok(());
            }

            let woken = self
                .shared
                .1
                .wait_while(self.state(), |it| *it == ReaderState::Resting);
            drop(woken);
        }
    }

    fn state(&self) -> MutexGuard<'_, ReaderState> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
