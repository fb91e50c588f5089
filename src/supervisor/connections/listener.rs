//! Listening on the socket, and one connection's life from its greeting to its end.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::unix::UCred;
use tokio::net::{UnixListener, UnixStream};
use tokio::runtime::Handle;

use super::incoming;
use super::outgoing::ReplyWriter;
use crate::api::Reply;
use crate::model::Problem;
use crate::supervisor::caller::{Caller, ClientId, UnwrittenReplies};
use crate::supervisor::hub::{Hub, HubMessage};
use crate::{link, os};

/// The rest after a failed accept. We are most likely out of descriptors, and some may come free.
const ACCEPT_RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// How long a supervisor that is ending waits for its last replies to be written.
const LAST_REPLIES_TIMEOUT: Duration = Duration::from_millis(300);

const ROOT_UID: u32 = 0;

/// The socket of a state folder, with the connections that it has taken.
pub struct Socket {
    path: PathBuf,
    unwritten: UnwrittenReplies,
}

impl Socket {
    /// Begins to take connections. The folder's lock must be held.
    pub fn listen(hub: &Arc<Hub>, runtime: &Handle) -> io::Result<Self> {
        let path = link::socket_path(hub.state());
        let unwritten = UnwrittenReplies::default();

        // We hold the lock, so a socket that is there is stale.
        let _ = std::fs::remove_file(&path);
        let listener = os::bind(&path)?;
        listener.set_nonblocking(true)?;

        let _inside_runtime = runtime.enter();
        let listener = UnixListener::from_std(listener)?;
        runtime.spawn(accept(listener, hub.clone(), unwritten.clone()));

        Ok(Self { path, unwritten })
    }

    /// Removes the socket's file, so that nobody else connects.
    pub fn unlink(&self) {
        let _ = std::fs::remove_file(&self.path);
    }

    /// Gives the replies that are still queued a moment to be written.
    pub fn drain(self) {
        self.unwritten.wait_for_none(LAST_REPLIES_TIMEOUT);
    }
}

async fn accept(listener: UnixListener, hub: Arc<Hub>, unwritten: UnwrittenReplies) {
    for number in 1.. {
        match listener.accept().await {
            Ok((stream, _)) => {
                let id = ClientId::new(number);
                tokio::spawn(serve(stream, id, hub.clone(), unwritten.clone()));
            }
            Err(error) => {
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(ACCEPT_RETRY_INTERVAL).await;
            }
        }
    }
}

async fn serve(mut stream: UnixStream, id: ClientId, hub: Arc<Hub>, unwritten: UnwrittenReplies) {
    let Some(peer) = greet(&mut stream).await else {
        return;
    };

    let (caller, mailbox) = Caller::new(id, peer.pid(), unwritten);
    let (read_half, write_half) = stream.into_split();
    let mut writer = ReplyWriter::new(write_half, mailbox, &hub);

    tokio::select! {
        () = incoming::read_requests(read_half, &caller, &hub) => {}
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
