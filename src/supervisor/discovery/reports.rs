//! What passes between the scout's thread and the main one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use crate::engine::{Batch, Discovery};
use crate::model::{FoundSession, Liveness, LogPositions, SessionId, TerminalState, WarningTopic};
use crate::probe::Resumption;
use crate::supervisor::hub::{Hub, HubMessage};

/// What the scout is woken by.
pub enum Stir {
    Changed(PathBuf),
    /// Changes were missed, so anything may have changed.
    Missed,
    /// Codex's daemon has opened or closed pauses, or has gone.
    FromDaemon(Box<Discovery>),
    /// What Codex's daemon says of its sessions.
    DaemonStates(BTreeMap<SessionId, TerminalState>),
    Stop,
}

/// Tells one scout's reports from those of an earlier one, which may still be on their way.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ScoutId(pub u64);

pub struct ScoutReport {
    pub(super) scout: ScoutId,
    pub(super) subject: ScoutSubject,
}

pub enum ScoutSubject {
    /// Asks where to take a session up. The reply is `None` if it is one of our own agents'.
    Offer {
        session: SessionId,
        liveness: Liveness,
        reply: Sender<Option<Resumption>>,
    },
    /// The reply says whether the session has a row.
    Read(Box<SessionUpdate>, Sender<bool>),
    /// The first look at the folders is over, and these sessions are going on.
    Listed(BTreeSet<SessionId>),
    /// It goes to the engine as it is.
    News(Discovery),
    Warning(WarningTopic, Option<String>),
}

/// How a session stands, and what its logs have gained.
pub struct SessionUpdate {
    pub found: FoundSession,
    pub batch: Batch,
    pub positions: LogPositions,
}

/// The way from one scout, and from its link to the daemon, to the main thread.
#[derive(Clone)]
pub struct ScoutLine {
    hub: Arc<Hub>,
    scout: ScoutId,
}

impl ScoutLine {
    pub fn new(hub: Arc<Hub>, scout: ScoutId) -> Self {
        Self { hub, scout }
    }

    pub fn hub(&self) -> &Hub {
        &self.hub
    }

    pub fn tell(&self, subject: ScoutSubject) {
        let scout = self.scout;

        self.hub
            .send(HubMessage::Scouted(ScoutReport { scout, subject }));
    }

    /// Waits for the reply. There is none if this scout is no longer wanted.
    pub fn ask<T>(&self, subject: impl FnOnce(Sender<T>) -> ScoutSubject) -> Option<T> {
        let (sender, receiver) = mpsc::channel();
        self.tell(subject(sender));

        receiver.recv().ok()
    }
}
