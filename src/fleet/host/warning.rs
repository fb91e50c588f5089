//! The warning by which a host tells its own operator of trouble with the fleet.

use std::io;
use std::path::Path;

use crate::api::{Request, Snapshot};
use crate::fleet::local::Local;
use crate::model::WarningTopic;

/// The warning that stands until a host has joined, or failed to.
pub const JOINING: &str = "[fleet] is connecting";

/// Sets and clears the supervisor's warning about the fleet. Either ends the [`JOINING`] one.
pub struct FleetWarning {
    supervisor: Local,
    /// The trouble that stands, so that a failure which repeats is logged once.
    trouble: Option<String>,
}

impl FleetWarning {
    pub async fn connect(state: &Path) -> io::Result<Self> {
        Ok(Self {
            supervisor: Local::connect(state).await?,
            trouble: None,
        })
    }

    pub async fn set(&mut self, trouble: String) -> io::Result<()> {
        if self.trouble.as_ref() != Some(&trouble) {
            tracing::warn!(trouble, "this host is out of its fleet");
        }

        let text = format!("[fleet] {trouble}");
        self.trouble = Some(trouble);

        self.send(Some(text)).await
    }

    pub async fn clear(&mut self) -> io::Result<()> {
        self.trouble = None;

        self.send(None).await
    }

    /// Returns the supervisor's summary. It is asked for on the warnings' own connection, so that it
    /// never has one that has been cleared.
    pub async fn summary_after(&mut self, host: &str) -> io::Result<Snapshot> {
        self.supervisor.summary(host).await
    }

    async fn send(&mut self, text: Option<String>) -> io::Result<()> {
        let warning = Request::Warn {
            topic: WarningTopic::Fleet,
            text,
        };
        self.supervisor.send(&warning).await?;

        // Second, so that `up`, which waits for this one to go, sees the one above.
        let no_longer_joining = Request::Warn {
            topic: WarningTopic::FleetJoining,
            text: None,
        };
        self.supervisor.send(&no_longer_joining).await
    }
}
