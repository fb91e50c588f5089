//! Listening on the socket, and one connection's life from its greeting to its end.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::UCred;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::door::{Door, Welcome};
use super::incoming;
use super::outgoing::ReplyWriter;
use crate::api::Reply;
use crate::model::Problem;
use crate::os::FileId;
use crate::supervisor::caller::{Caller, ClientId, UnwrittenReplies};
use crate::supervisor::descriptors::BRIEF_CONNECTIONS;
use crate::supervisor::hub::{Hub, HubMessage};
use crate::{link, os};

/// The rest after a failed accept. We are most likely out of descriptors, and some may come free.
const ACCEPT_RETRY_INTERVAL: Duration = Duration::from_millis(10);

/// How long a supervisor that is ending waits for its last replies to be written.
const LAST_REPLIES_TIMEOUT: Duration = Duration::from_millis(300);

const ROOT_UID: u32 = 0;

/// The socket of a state folder, with the connections that it has taken.
pub struct Socket {
    path: PathBuf,
    /// The file that we bound, which only we may remove.
    file: Option<FileId>,
    runtime: Handle,
    /// Takes a new door to the task that accepts.
    doors: mpsc::UnboundedSender<Door>,
    unwritten: UnwrittenReplies,
}

impl Socket {
    /// Begins to take connections. The folder's lock must be held.
    pub fn listen(hub: &Arc<Hub>, runtime: &Handle) -> io::Result<Self> {
        let path = link::socket_path(hub.state());
        let unwritten = UnwrittenReplies::default();
        let (doors, later_doors) = mpsc::unbounded_channel();

        let door = open_door(&path, runtime)?;
        runtime.spawn(accept(door, later_doors, hub.clone(), unwritten.clone()));

        Ok(Self {
            file: FileId::at(&path),
            path,
            runtime: runtime.clone(),
            doors,
            unwritten,
        })
    }

    /// Returns whether the socket's path still leads here.
    pub fn is_in_place(&self) -> bool {
        FileId::at(&self.path) == self.file
    }

    /// Makes the socket's file again. The connections that it has taken go on.
    pub fn listen_again(&mut self) -> io::Result<()> {
        let door = open_door(&self.path, &self.runtime)?;
        self.file = FileId::at(&self.path);

        // The task that accepts lives as long as the process.
        let _ = self.doors.send(door);

        Ok(())
    }

    /// Removes the socket's file, so that nobody else connects.
    pub fn unlink(&self) {
        if self.is_in_place() {
            let _ = std::fs::remove_file(&self.path);
        }
    }

    /// Gives the replies that are still queued a moment to be written.
    pub fn drain(self) {
        self.unwritten.wait_for_none(LAST_REPLIES_TIMEOUT);
    }
}

fn open_door(path: &Path, runtime: &Handle) -> io::Result<Door> {
    // We hold the lock, so a socket that is there is stale.
    let _ = std::fs::remove_file(path);

    let _inside_runtime = runtime.enter();
    Door::new(os::bind(path)?)
}

async fn accept(
    mut door: Door,
    mut later_doors: mpsc::UnboundedReceiver<Door>,
    hub: Arc<Hub>,
    unwritten: UnwrittenReplies,
) {
    let mut lasting = JoinSet::new();
    let mut brief = JoinSet::new();

    for number in 1.. {
        tokio::select! {
            accepted = door.accept(), if brief.len() < BRIEF_CONNECTIONS => match accepted {
                Ok((stream, welcome)) => {
                    let id = ClientId::new(number);
                    let connection = serve(stream, welcome, id, hub.clone(), unwritten.clone());

                    match welcome {
                        Welcome::Lasting => lasting.spawn(connection),
                        Welcome::Brief => brief.spawn(connection),
                    };
                }
                Err(error) => {
                    tracing::debug!(%error, "a connection could not be accepted");
                    tokio::time::sleep(ACCEPT_RETRY_INTERVAL).await;
                }
            },
            Some(_closed) = lasting.join_next() => door.top_up(),
            Some(_closed) = brief.join_next() => door.top_up(),
            Some(next) = later_doors.recv() => door = next,
        }
    }
}

async fn serve(
    mut stream: UnixStream,
    welcome: Welcome,
    id: ClientId,
    hub: Arc<Hub>,
    unwritten: UnwrittenReplies,
) {
    let Some(peer) = greet(&mut stream).await else {
        return;
    };

    let (caller, mailbox) = Caller::new(id, peer.pid(), unwritten);
    let (read_half, write_half) = stream.into_split();
    let mut writer = ReplyWriter::new(write_half, mailbox, &hub);

    tokio::select! {
        () = incoming::read_requests(read_half, welcome, &caller, &hub) => {}
        _ = writer.write_until_closed() => {}
    }

    writer.abandon_unwritten();
    hub.send(HubMessage::ClientLeft(id));
}

/// Greets a peer that may use this supervisor, and returns who it is. Any other is refused.
async fn greet(stream: &mut UnixStream) -> Option<UCred> {
    let peer = stream.peer_cred().ok();
    let uid = peer.map(|peer| peer.uid());

    if uid != Some(os::own_uid()) && uid != Some(ROOT_UID) {
        tracing::warn!(uid, "refused a connection from another user");

        let refusal = Reply::Refused(Problem::new("the supervisor belongs to another user"));
        let _ = stream.write_all(&link::encode(&refusal)).await;
        return None;
    }

    let greeting = link::encode(&link::greeting());
    stream.write_all(&greeting).await.ok()?;

    peer
}
