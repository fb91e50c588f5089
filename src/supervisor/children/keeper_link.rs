//! Starting the keeper, and handing it a child's pipes.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::runtime::Handle;

use crate::engine::{Launch, Purpose};
use crate::os::keeper::{Keeper, Spawn};
use crate::protocol;
use crate::supervisor::hub::{Hub, HubMessage};
use crate::supervisor::sources::Pipes;

/// Starts a keeper, whose notices and death then reach the main thread as messages.
pub fn start(hub: &Arc<Hub>, runtime: &Handle) -> io::Result<Keeper> {
    let (keeper, notices) = Keeper::start(hub.state())?;

    let _inside_runtime = runtime.enter();
    let notices = pipe::Receiver::from_owned_fd(notices.into())?;
    runtime.spawn(forward_notices(notices, hub.clone()));

    tracing::debug!(pid = keeper.pid(), "started the keeper");
    Ok(keeper)
}

/// Has the keeper start a process, and returns our ends of its pipes.
pub fn spawn(keeper: &Keeper, order: Spawn, launch: &Launch) -> io::Result<Pipes> {
    let listens = protocol::spec(launch.task.protocol).listens();
    let takes_answers = launch.purpose == Purpose::Work && listens;

    let mut stdin = None;
    let their_stdin: OwnedFd = if takes_answers || launch.input.is_some() {
        let (reader, writer) = io::pipe()?;
        stdin = Some(writer);
        reader.into()
    } else {
        File::open("/dev/null")?.into()
    };
    let (stdout, their_stdout) = io::pipe()?;
    let (stderr, their_stderr) = io::pipe()?;

    let mut descriptors = vec![
        their_stdin.as_fd(),
        their_stdout.as_fd(),
        their_stderr.as_fd(),
    ];

    // The keeper holds a copy, so that the agent never reads our death as an answer.
    if takes_answers && let Some(stdin) = &stdin {
        descriptors.push(stdin.as_fd());
    }

    // A process that outlives us must still have a reader for its output.
    if order.left_running {
        descriptors.extend([stdout.as_fd(), stderr.as_fd()]);
    }

    keeper.spawn(order, &descriptors)?;

    Ok(Pipes {
        stdin,
        stdout,
        stderr,
    })
}

async fn forward_notices(notices: pipe::Receiver, hub: Arc<Hub>) {
    let mut lines = BufReader::new(notices).lines();

    while let Ok(Some(line)) = lines.next_line().await {
        match serde_json::from_str(&line) {
            Ok(notice) => hub.send(HubMessage::KeeperSaid(notice)),
            Err(error) => tracing::warn!(%error, "a notice from the keeper cannot be read"),
        }
    }

    hub.send(HubMessage::KeeperDied);
}
