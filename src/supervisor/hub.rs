//! What the two threads share, and the messages that reach the main one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::caller::{Caller, ClientId};
use super::children::Prepared;
use super::discovery::ScoutReport;
use super::secrets::Secrets;
use crate::api::{Printout, Report, Request};
use crate::config::Config;
use crate::engine::{Batch, Exit, Input, Source, Taps};
use crate::model::{AgentName, Period, Problem, ProcessId};
use crate::os::SampledTree;
use crate::os::keeper::KeeperNotice;

/// The places that one source has in the queue: one batch in the engine, and one ready for it.
const PLACES_PER_SOURCE: usize = 2;

/// Something for the main thread to handle.
pub enum HubMessage {
    /// It goes to the engine as it is.
    Input(Input),
    /// A probe has finished, and this is what it saw.
    Probed(Input),
    Heard(Heard),
    /// News of an agent's log, with its place in the queue.
    LogRead(Input, QueuePlace),
    /// Messages from the phone's topic, with their place in the queue.
    Tapped(Taps, QueuePlace),
    Emitted(Emitted),
    Request(Request, Caller),
    ClientLeft(ClientId),
    /// A launch has what it needs of the disk, or cannot have it.
    Prepared(ProcessId, Result<Box<Prepared>, Problem>),
    ConfigRead(Result<Arc<Config>, Problem>),
    KeeperSaid(KeeperNotice),
    KeeperDied,
    /// What a quiet child's tree is waiting for.
    Sampled(ProcessId, SampledTree),
    /// All that an agent's plain program printed, for a caller that waits. Its end follows.
    Printed(AgentName, Printout),
    /// A child has gone, and its output has been read.
    ChildEnded(ProcessId, Exit),
    DailyReportMade(Period, anyhow::Result<Box<Report>>),
    Scouted(ScoutReport),
    CheckpointEnded,
    /// A tail has changed for the first time since it was stored.
    TailChanged,
    /// One of the supervisor's own files may have gone.
    FolderChanged,
    Reload,
    Shutdown,
}

/// A batch of events on its way to the engine.
pub struct Heard {
    pub source: Source,
    pub batch: Batch,
    pub place: QueuePlace,
}

/// Events from a caller that waits to hear that they are stored.
pub struct Emitted {
    pub heard: Heard,
    /// The length of its lines.
    pub bytes: usize,
    pub caller: Caller,
}

/// A place in the queue. Its source gets it back when it is dropped.
pub type QueuePlace = OwnedSemaphorePermit;

/// One source's places in the queue. They are few, so a flood holds up only itself.
pub struct QueuePlaces {
    free: Arc<Semaphore>,
}

impl QueuePlaces {
    pub fn new() -> Self {
        Self {
            free: Arc::new(Semaphore::new(PLACES_PER_SOURCE)),
        }
    }

    /// Waits for a place to be free, and takes it.
    pub async fn take(&self) -> QueuePlace {
        let place = self.free.clone().acquire_owned().await;

        place.expect("nothing closes the semaphore")
    }
}

/// The way to the main thread, with the state folder and the secrets.
pub struct Hub {
    inbox: mpsc::Sender<HubMessage>,
    state: PathBuf,
    secrets: Arc<Secrets>,
}

impl Hub {
    pub fn new(inbox: mpsc::Sender<HubMessage>, state: PathBuf) -> Self {
        Self {
            inbox,
            state,
            secrets: Arc::default(),
        }
    }

    /// Returns the state folder.
    pub fn state(&self) -> &Path {
        &self.state
    }

    pub fn secrets(&self) -> &Arc<Secrets> {
        &self.secrets
    }

    /// Queues a message for the main thread. Once that has finished, there is nobody to tell.
    pub fn send(&self, message: HubMessage) {
        let _ = self.inbox.send(message);
    }

    /// Queues an input for the engine.
    pub fn input(&self, input: Input) {
        self.send(HubMessage::Input(input));
    }
}
