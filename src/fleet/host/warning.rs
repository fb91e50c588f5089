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
    told: LastWarning,
}

/// What the supervisor was last told, so that a trouble which repeats is logged once.
#[derive(PartialEq)]
enum LastWarning {
    Nothing,
    AllIsWell,
    Trouble(String),
}

impl FleetWarning {
    pub async fn connect(state: &Path) -> io::Result<Self> {
        Ok(Self {
            supervisor: Local::connect(state).await?,
            told: LastWarning::Nothing,
        })
    }

    pub async fn set(&mut self, trouble: String) -> io::Result<()> {
        if !matches!(&self.told, LastWarning::Trouble(told) if *told == trouble) {
            tracing::warn!(trouble, "this host has trouble with its fleet");
        }

        let text = format!("[fleet] {trouble}");
        self.told = LastWarning::Trouble(trouble);

        self.send(Some(text)).await
    }

    pub async fn clear(&mut self) -> io::Result<()> {
        if self.told == LastWarning::AllIsWell {
            return Ok(());
        }

        tracing::info!("this host is in its fleet");
        self.told = LastWarning::AllIsWell;

        self.send(None).await
    }

    /// Returns the supervisor's summary. It is asked for on the warnings' own connection, so that it
    /// never has one that has been cleared.
    pub async fn summary_after(&mut self, host: &str) -> io::Result<Snapshot> {
        let mut snapshot = self.supervisor.summary(host).await?;

        // It stands until this very summary has been stored.
        snapshot.warnings.retain(|warning| warning != JOINING);

        Ok(snapshot)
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
