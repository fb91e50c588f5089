//! One client of the socket. A client that stops reading holds up nothing but itself: its views overwrite one another.

use std::sync::atomic::Ordering;

use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio_util::codec::{FramedRead, LinesCodec};

use super::hub::BATCHES_IN_FLIGHT;
use super::tails::AgentTail;
use super::viewers::FRAME;
use super::*;
use crate::engine::Delivery;
use crate::link;

/// A console shows no more of a line than this.
const SHOWN_LINE_BYTES: usize = 4_000;

pub type ClientId = u64;
/// The tail, what was asked of it, and the run under which that is kept.
type Followed = (Arc<AgentTail>, TailQuery, Option<RunId>);

enum Outgoing {
    Reply(Unwritten, Reply, Option<PauseId>),
    FollowTail(Option<Followed>),
}

/// Counts a reply until it has been written or dropped.
struct Unwritten(Arc<Hub>);

impl Drop for Unwritten {
    fn drop(&mut self) {
        self.0.unwritten.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Whoever sent a request.
#[derive(Clone)]
pub struct Caller {
    pub id: ClientId,
    pub pid: Option<i32>,
    hub: Arc<Hub>,
    outbox: mpsc::UnboundedSender<Outgoing>,
    view: watch::Sender<Arc<[u8]>>,
}

impl Caller {
    pub fn reply(&self, reply: Reply) {
        self.send(reply, None);
    }

    /// The engine hears whether this answer was written.
    pub fn deliver(&self, reply: Reply, pause: PauseId) {
        if !self.send(reply, Some(pause)) {
            self.hub.input(Input::Delivery(
                pause,
                Delivery::Failed("the asker had gone".into()),
            ));
        }
    }

    fn send(&self, reply: Reply, pause: Option<PauseId>) -> bool {
        self.hub.unwritten.fetch_add(1, Ordering::Relaxed);
        self.outbox
            .send(Outgoing::Reply(Unwritten(self.hub.clone()), reply, pause))
            .is_ok()
    }

    pub fn show(&self, view: &View) {
        self.view
            .send_replace(link::encode(&BTreeMap::from([("view", view)])).into());
    }

    pub fn follow_tail(&self, tail: Option<Followed>) {
        let _ = self.outbox.send(Outgoing::FollowTail(tail));
    }
}

pub async fn accept(listener: UnixListener, hub: Arc<Hub>) {
    for id in 1.. {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve(stream, id, hub.clone()))),
            // Out of descriptors, most likely.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn serve(mut stream: UnixStream, id: ClientId, hub: Arc<Hub>) {
    let peer = stream
        .peer_cred()
        .ok()
        .filter(|peer| peer.uid() == os::own_uid() || peer.uid() == 0);
    let greeting = peer.map_or(
        Reply::Refused(crate::model::Problem::new(
            "the supervisor belongs to another user",
        )),
        |_| link::greeting(),
    );
    let (Ok(()), Some(peer)) = (stream.write_all(&link::encode(&greeting)).await, peer) else {
        return;
    };
    let ((outbox, replies), (view, views)) =
        (mpsc::unbounded_channel(), watch::channel(Arc::default()));
    let caller = Caller {
        id,
        pid: peer.pid(),
        hub: hub.clone(),
        outbox,
        view,
    };
    let (reader, writer) = stream.into_split();
    let mut output = Output {
        writer,
        replies,
        views,
        tail: None,
        hub: &hub,
    };
    tokio::select! {
        () = read(reader, &caller) => {}
        _ = output.write() => {}
    }
    output.replies.close();
    while let Ok(unsent) = output.replies.try_recv() {
        if let Outgoing::Reply(.., Some(pause)) = unsent {
            hub.input(Input::Delivery(
                pause,
                Delivery::Failed("the asker had gone".into()),
            ));
        }
    }
    hub.send(Message::Left(id));
}

async fn read(reader: OwnedReadHalf, caller: &Caller) {
    let places = Arc::new(Semaphore::new(BATCHES_IN_FLIGHT));
    let mut lines = FramedRead::new(reader, LinesCodec::new_with_max_length(link::LONGEST_LINE));
    while let Some(Ok(line)) = lines.next().await {
        match serde_json::from_slice(line.as_bytes()) {
            // Parsed here, so that the main thread has only the engine and the store to run.
            Ok(Request::Emit(emission)) => {
                let Ok(place) = places.clone().acquire_owned().await else {
                    return;
                };
                let (source, batch) = emission::parse(emission, &caller.hub.secrets.masker());
                caller
                    .hub
                    .send(Message::Emitted(source, batch, place, caller.clone()));
                tokio::task::yield_now().await;
            }
            // Here too, so that the caller's next line is already masked with them.
            Ok(Request::Learn(env)) => caller.hub.secrets.learn_variables(&env),
            Ok(request) => caller.hub.send(Message::Request(request, caller.clone())),
            Err(error) => caller.reply(Reply::Refused(Problem::new(format!(
                "the supervisor does not understand this request ({error})"
            )))),
        }
    }
}

struct Output<'a> {
    writer: OwnedWriteHalf,
    replies: mpsc::UnboundedReceiver<Outgoing>,
    views: watch::Receiver<Arc<[u8]>>,
    tail: Option<TailFollower>,
    hub: &'a Hub,
}

struct TailFollower {
    followed: Followed,
    changes: watch::Receiver<()>,
    resting_until: Option<tokio::time::Instant>,
    /// The query as it stands: one with a cursor goes on from where its last reply ended.
    next: TailQuery,
}

impl Output<'_> {
    async fn write(&mut self) -> std::io::Result<()> {
        loop {
            tokio::select! {
                biased;
                Some(outgoing) = self.replies.recv() => self.send(outgoing).await?,
                Ok(()) = self.views.changed() => {
                    let view = self.views.borrow_and_update().clone();
                    self.writer.write_all(&view).await?;
                }
                Some(tail) = TailFollower::next(&mut self.tail, self.hub) => self.writer.write_all(&link::encode(&Reply::Tail(tail))).await?,
                else => return Ok(()),
            }
        }
    }

    async fn send(&mut self, outgoing: Outgoing) -> std::io::Result<()> {
        match outgoing {
            Outgoing::Reply(_unwritten, reply, pause) => {
                let written = self.writer.write_all(&link::encode(&reply)).await;
                if let Some(pause) = pause {
                    let delivery = match &written {
                        Ok(()) => Delivery::Written,
                        Err(error) => Delivery::Failed(format!("the write failed: {error}")),
                    };
                    self.hub.input(Input::Delivery(pause, delivery));
                }

                return written;
            }
            Outgoing::FollowTail(followed) => self.tail = followed.map(TailFollower::new),
        }
        Ok(())
    }
}

impl TailFollower {
    fn new(followed: Followed) -> Self {
        let mut changes = followed.0.changed.subscribe();
        changes.mark_changed();
        Self {
            next: TailQuery {
                run: followed.2,
                ..followed.1.clone()
            },
            followed,
            changes,
            resting_until: None,
        }
    }

    async fn next(this: &mut Option<Self>, hub: &Hub) -> Option<Tail> {
        let this = this.as_mut()?;
        if let Some(until) = this
            .resting_until
            .filter(|until| *until > tokio::time::Instant::now())
        {
            tokio::time::sleep_until(until).await;
        }
        this.changes.changed().await.ok()?;
        let mut tail = this.followed.0.read(&this.next, &hub.secrets.masker());
        // The first reply is no change, so the first change does not wait behind it.
        let rest = if this.resting_until.is_some() {
            FRAME
        } else {
            Duration::ZERO
        };
        this.resting_until = Some(tokio::time::Instant::now() + rest);
        match &mut this.next.after {
            Some(after) => (*after, this.next.lines) = (tail.cursor, usize::MAX),
            None => tail
                .lines
                .iter_mut()
                .filter(|line| line.text.len() > SHOWN_LINE_BYTES)
                .for_each(|line| line.text = words::clip(&line.text, SHOWN_LINE_BYTES)),
        }
        Some(Tail {
            query: this.followed.1.clone(),
            ..tail
        })
    }
}
