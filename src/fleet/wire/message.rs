//! The messages. Whatever changes how one is encoded must mind `version`.

use std::fmt;
use std::ops::Not;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::api::{Request, Snapshot};
use crate::model::Time;

pub const BEAT_EVERY: Duration = Duration::from_secs(2);
/// An unchanged summary is published this often, so that its age means something once the host has gone.
pub const REPUBLISH_EVERY: Duration = Duration::from_secs(30);
/// The header in which a batch of the log gives its [`LogPosition`].
pub const POSITION_HEADER: &str = "Dogwatch-Position";

/// What every fleet console gets from a host unasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostSummary {
    /// Whether the host takes commands from the fleet.
    pub control: bool,
    pub snapshot: Snapshot,
    /// The open pauses whose text was cut to fit.
    pub clipped: Vec<String>,
    /// Whether the server failed to store the summary before this one.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unstored: bool,
}

/// A host's sign of life. It tells two supervisors of one name apart.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Beat {
    /// When the supervisor began to join. It comes first, so that the earlier of two beats is less.
    pub since: Time,
    /// Random, and new for each supervisor.
    pub instance: String,
}

/// What a console or a command asks of one host.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Call {
    /// Replies with a ticket: a reading of the host's own clock. It is the same in every version.
    Ping,
    Read(Request),
    /// Refused unless its ticket is fresh, so that no command that was held up on the way acts late.
    Command {
        ticket: String,
        request: Request,
    },
}

/// How far one store's log has been published. It is written `STORE:SEQ`.
#[derive(Clone, Debug, PartialEq)]
pub struct LogPosition {
    /// Random, and new for each store, since a host's name can outlive its store.
    pub store: String,
    /// The `seq` of the last line.
    pub seq: u64,
}

impl LogPosition {
    pub fn parse(text: &str) -> Option<Self> {
        let (store, seq) = text.split_once(':')?;

        Some(Self {
            store: store.to_owned(),
            seq: seq.parse().ok()?,
        })
    }
}

impl fmt::Display for LogPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.store, self.seq)
    }
}
