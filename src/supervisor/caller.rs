//! The main thread's handle on one client of the socket. Nothing here waits for the client.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::sync::{mpsc, watch};

use super::tails::FollowedTail;
use crate::api::{Reply, View};
use crate::engine::{Delivery, Input};
use crate::link;
use crate::model::PauseId;

/// The least time between two views, or two tails: 60 a second.
pub const FRAME_INTERVAL: Duration = Duration::from_micros(16_667);

/// How often a supervisor that is ending looks whether its last replies have gone.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Tells one connection from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(u64);

impl ClientId {
    pub fn new(number: u64) -> Self {
        Self(number)
    }
}

/// Whoever sent a request.
#[derive(Clone)]
pub struct Caller {
    id: ClientId,
    pid: Option<i32>,
    unwritten: UnwrittenReplies,
    queue: mpsc::UnboundedSender<Queued>,
    view: watch::Sender<Arc<[u8]>>,
}

/// The connection's end of a [`Caller`].
pub struct Mailbox {
    pub queue: mpsc::UnboundedReceiver<Queued>,
    /// The latest view, encoded. Views overwrite one another, so a frozen console costs no memory.
    pub view: watch::Receiver<Arc<[u8]>>,
}

/// What a connection is to do next.
pub enum Queued {
    Reply(QueuedReply),
    FollowTail(FollowedTail),
    StopFollowingTail,
    /// Write the replies that follow in this version of the link.
    Speak(u32),
}

/// A reply that counts as unwritten until it is dropped.
pub struct QueuedReply {
    reply: Reply,
    pause: Option<PauseId>,
    _ticket: Ticket,
}

/// The caller's connection has closed.
pub struct CallerGone;

impl Caller {
    /// Makes the two ends for a new connection.
    pub fn new(id: ClientId, pid: Option<i32>, unwritten: UnwrittenReplies) -> (Self, Mailbox) {
        let (queue_sender, queue) = mpsc::unbounded_channel();
        let (view_sender, view) = watch::channel(Arc::default());

        let caller = Self {
            id,
            pid,
            unwritten,
            queue: queue_sender,
            view: view_sender,
        };

        (caller, Mailbox { queue, view })
    }

    pub fn id(&self) -> ClientId {
        self.id
    }

    /// Returns the caller's process id, where the system gives it.
    pub fn pid(&self) -> Option<i32> {
        self.pid
    }

    /// Queues a reply. A caller that has gone needs none.
    pub fn reply(&self, reply: Reply) {
        let _ = self.queue_reply(reply, None);
    }

    /// Queues the reply that closes a pause. The connection tells the engine whether it was written.
    pub fn deliver(&self, reply: Reply, pause: PauseId) -> Result<(), CallerGone> {
        self.queue_reply(reply, Some(pause))
    }

    /// Offers a view, in place of any that has not been written yet.
    pub fn show(&self, view: &View) {
        /// Reads as [`Reply::View`], and spares a copy of the view.
        #[derive(Serialize)]
        struct ViewReply<'a> {
            view: &'a View,
        }

        let line = link::encode(&ViewReply { view });
        self.view.send_replace(line.into());
    }

    /// Has the connection send this tail whenever it changes, in place of the one that it followed.
    pub fn follow_tail(&self, tail: FollowedTail) {
        let _ = self.queue.send(Queued::FollowTail(tail));
    }

    pub fn stop_following_tail(&self) {
        let _ = self.queue.send(Queued::StopFollowingTail);
    }

    /// Has the replies that follow written in this version of the link.
    pub fn speak(&self, version: u32) {
        let _ = self.queue.send(Queued::Speak(version));
    }

    fn queue_reply(&self, reply: Reply, pause: Option<PauseId>) -> Result<(), CallerGone> {
        let queued = Queued::Reply(QueuedReply {
            reply,
            pause,
            _ticket: self.unwritten.add_one(),
        });

        self.queue.send(queued).map_err(|_| CallerGone)
    }
}

impl QueuedReply {
    pub fn reply(&self) -> &Reply {
        &self.reply
    }

    /// Returns the pause whose answer this carries.
    pub fn pause(&self) -> Option<PauseId> {
        self.pause
    }
}

/// Returns what the engine is told of an answer whose asker left before it was written.
pub fn asker_gone(pause: PauseId) -> Input {
    Input::Delivery(pause, Delivery::Failed("the asker had gone".into()))
}

/// Counts the replies, over all connections, that have not reached their sockets yet.
#[derive(Clone, Default)]
pub struct UnwrittenReplies {
    count: Arc<AtomicUsize>,
}

impl UnwrittenReplies {
    /// Blocks until there are none, or for `timeout`.
    pub fn wait_for_none(&self, timeout: Duration) {
        let deadline = Instant::now() + timeout;

        while self.count.load(Ordering::Relaxed) > 0 && Instant::now() < deadline {
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn add_one(&self) -> Ticket {
        self.count.fetch_add(1, Ordering::Relaxed);

        Ticket {
            count: self.count.clone(),
        }
    }
}

/// One reply's share of [`UnwrittenReplies`].
struct Ticket {
    count: Arc<AtomicUsize>,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.count.fetch_sub(1, Ordering::Relaxed);
    }
}
