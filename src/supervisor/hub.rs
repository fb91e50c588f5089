//! What the two threads share.

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, mpsc};

use tokio::sync::OwnedSemaphorePermit;

use super::connection::{Caller, ClientId};
use super::secrets::Secrets;
use crate::api::Request;
use crate::engine::{Batch, Exit, Input, Source};
use crate::model::ProcessId;
use crate::os::keeper::Notice;
use crate::probe::Repositories;

/// The places that one source has in the queue.
pub const BATCHES_IN_FLIGHT: usize = 2;

pub enum Message {
    Input(Input),
    /// The result of a look.
    Seen(Input),
    /// A source has few places in the queue, so a flood holds up only itself.
    Heard(Source, Batch, OwnedSemaphorePermit),
    Emitted(Source, Batch, OwnedSemaphorePermit, Caller),
    Checkpointed,
    Request(Request, Caller),
    Left(ClientId),
    /// None when the keeper has died.
    Keeper(Option<Notice>),
    Ended(ProcessId, Exit),
    Reload,
    Shutdown,
}

pub struct Hub {
    pub inbox: mpsc::Sender<Message>,
    pub state: PathBuf,
    pub secrets: Arc<Secrets>,
    pub repositories: Repositories,
    /// Replies that have not reached their sockets yet.
    pub unwritten: AtomicUsize,
}

impl Hub {
    /// Once the main thread has finished, there is nobody to tell.
    pub fn send(&self, message: Message) {
        let _ = self.inbox.send(message);
    }

    pub fn input(&self, input: Input) {
        self.send(Message::Input(input));
    }
}
