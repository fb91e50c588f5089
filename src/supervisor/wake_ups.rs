//! Has the system wake the main thread for what brings no message, so that it need not wake to look.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::runtime::Handle;

use super::hub::{Hub, HubMessage};
use crate::engine::Input;
use crate::os;

/// Room for one notice of a change, with the longest name that a file can have.
const NOTICE_BYTES: usize = 512;

/// How the supervisor learns that the clock was set, the machine slept, or its own files have gone.
#[derive(Clone, Copy)]
pub enum WakeUps {
    /// The system tells it.
    Told,
    /// The system cannot, or has no watch to spare.
    Polled,
}

impl WakeUps {
    pub fn arrange(hub: &Arc<Hub>, runtime: &Handle) -> Self {
        let _inside_runtime = runtime.enter();

        match watch_clock_and_folder(hub) {
            Ok(()) => Self::Told,
            Err(error) => {
                tracing::debug!(%error, "the clock and the state folder are polled");
                Self::Polled
            }
        }
    }

    /// Returns how long the main thread may rest when nothing is due.
    pub fn longest_rest(self) -> Duration {
        match self {
            Self::Told => Duration::from_secs(60),
            Self::Polled => Duration::from_secs(1),
        }
    }
}

fn watch_clock_and_folder(hub: &Arc<Hub>) -> io::Result<()> {
    // Each is waited for and read just as a pipe is.
    let clock = Receiver::from_file_unchecked(os::clock_changes()?)?;
    let folder = Receiver::from_file_unchecked(os::folder_changes(hub.state())?)?;

    let wake = || HubMessage::Input(Input::Wake);
    tokio::spawn(forward(clock, wake, hub.clone()));
    tokio::spawn(forward(folder, || HubMessage::FolderChanged, hub.clone()));

    Ok(())
}

async fn forward(mut changes: Receiver, message: fn() -> HubMessage, hub: Arc<Hub>) {
    let mut notices = [0; NOTICE_BYTES];

    loop {
        let read = changes.read(&mut notices).await;

        if !os::tells_of_change(&read) {
            tracing::warn!(?read, "a watch has ended, so its changes are seen late");
            return;
        }

        hub.send(message());
    }
}
