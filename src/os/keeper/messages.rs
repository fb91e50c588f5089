//! What the supervisor and its keeper say to each other.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What the supervisor tells the keeper to do. A number is the id of a run.
#[derive(Debug, Serialize, Deserialize)]
pub enum KeeperOrder {
    /// Comes with stdin, stdout and stderr, and then the descriptors to hold.
    Spawn(Spawn),
    Signal(u64, TreeSignal),
    /// Closes the held descriptors.
    Release(u64),
}

/// A run to start.
#[derive(Debug, Serialize, Deserialize)]
pub struct Spawn {
    /// Names the run in later orders and notices, and makes the mark that its processes bear.
    pub id: u64,
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    /// The run's whole environment.
    pub env: BTreeMap<String, String>,
    /// Whether it, and whatever it starts, outlives the run and the supervisor.
    pub left_running: bool,
}

/// What to do to every process of a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TreeSignal {
    Terminate,
    Kill,
    Freeze,
    Thaw,
}

/// What the keeper reports, one JSON line each, on its stdout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum KeeperNotice {
    Spawned {
        id: u64,
        pid: u32,
    },
    /// The run could not be started.
    Failed {
        id: u64,
        error: String,
        not_found: bool,
    },
    /// The first process has exited, and others of its tree have not.
    Lingering {
        id: u64,
    },
    /// The run is over, and the keeper has forgotten it.
    Gone {
        id: u64,
        status: RootStatus,
    },
}

/// How a run's first process ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RootStatus {
    Code(i32),
    Signal(i32),
}
