//! A subscription: connected, and connected again with backoff, until its controls are dropped.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::OptionFuture;
use tokio::sync::mpsc;
use tokio::time::{sleep, sleep_until, timeout};

use super::session::{Outgoing, Session};
use super::{Control, Controls, Inbox};
use crate::config::{Feed, Subscription};
use crate::engine::{Input, Link, Source};
use crate::protocol::Setup;
use crate::supervisor::hub::Hub;
use crate::supervisor::tails::Writer;
use crate::transport::{EventStream, FileRead, Flow, FollowedFile, Frame, WebSocket, http};

const FIRST_RETRY: Duration = Duration::from_millis(200);
const LONGEST_RETRY: Duration = Duration::from_secs(15);
/// A connection that lasted this long was sound, and the backoff starts again.
const SOUND_AFTER: Duration = Duration::from_secs(5);
/// After this many connections have broken at once, the next counts only when it has lasted.
const BROKEN_IN_A_ROW: u32 = 3;
const PROBATION: Duration = Duration::from_secs(1);
const FILE_POLL: Duration = Duration::from_millis(150);
const POST_PATIENCE: Duration = Duration::from_secs(30);

enum Connection {
    Socket(Box<WebSocket>),
    Events(Box<EventStream>),
    /// And why it is missing, while it is.
    File(Box<FollowedFile>, Option<String>),
}

struct Subscriber {
    hub: Arc<Hub>,
    agent: String,
    subscription: Subscription,
    cursor: Option<String>,
    max_frame: usize,
    session: Session,
    inbox: Inbox,
}

/// Its controls were dropped.
struct Unsubscribed;

pub fn subscribe(
    hub: Arc<Hub>,
    agent: String,
    subscription: Subscription,
    cursor: Option<String>,
    max_frame: usize,
    noise: Writer,
) -> (Controls, impl Future<Output = ()>) {
    let (controls, inbox) = mpsc::unbounded_channel();
    let setup = Setup {
        frames: subscription.frames.clone(),
        ..Setup::default()
    };
    let session = Session::new(
        hub.clone(),
        Source::Subscription(agent.as_str().into()),
        subscription.protocol,
        setup,
        max_frame,
        noise,
    );
    let mut subscriber = Subscriber {
        hub,
        agent,
        subscription,
        cursor,
        max_frame,
        session,
        inbox,
    };
    (controls, async move {
        let Err(Unsubscribed) = subscriber.run().await;
        subscriber
            .session
            .abandon(&mut subscriber.inbox, "its subscription was closed");
    })
}

impl Subscriber {
    async fn run(&mut self) -> Result<std::convert::Infallible, Unsubscribed> {
        let (mut retry, mut broken) = (FIRST_RETRY, 0);
        loop {
            let (feed, cursor) = (self.subscription.feed.clone(), self.cursor.clone());
            match self
                .taking_orders(Connection::open(&feed, cursor.as_deref(), self.max_frame))
                .await?
            {
                Ok(connection) => {
                    let since = Instant::now();
                    let error = self
                        .serve(connection, broken >= BROKEN_IN_A_ROW)
                        .await?
                        .filter(|_| since.elapsed() < PROBATION);
                    broken = if error.is_some() { broken + 1 } else { 0 };
                    let failure = error
                        .filter(|_| broken >= BROKEN_IN_A_ROW)
                        .map(|why| format!("each connection breaks at once: {why}"));
                    self.report(failure.map_or(Link::Down, Link::Failed));
                    retry = if since.elapsed() > SOUND_AFTER {
                        FIRST_RETRY
                    } else {
                        retry
                    };
                }
                Err(why) => self.report(Link::Failed(why)),
            }
            self.taking_orders(sleep(retry)).await?;
            retry = if matches!(feed, Feed::File(_)) {
                FIRST_RETRY
            } else {
                (retry * 2).min(LONGEST_RETRY)
            };
        }
    }

    /// An answer that comes between connections is kept for the next.
    async fn taking_orders<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Unsubscribed> {
        tokio::pin!(work);
        loop {
            tokio::select! {
                biased;
                control = self.inbox.recv() => self.obey(control)?,
                done = &mut work => return Ok(done),
            }
        }
    }

    fn obey(&mut self, control: Option<Control>) -> Result<(), Unsubscribed> {
        let Some(Control::Order(order)) = control else {
            return Err(Unsubscribed);
        };
        self.session.order(order);
        Ok(())
    }

    fn report(&self, link: Link) {
        let link = if let Link::Failed(why) = link {
            Link::Failed(self.hub.secrets.masker().mask(&why).into_owned())
        } else {
            link
        };
        self.hub
            .input(Input::Connection(self.agent.as_str().into(), link));
    }

    /// Ends with the connection, and gives its error if it broke.
    async fn serve(
        &mut self,
        mut connection: Connection,
        is_suspect: bool,
    ) -> Result<Option<String>, Unsubscribed> {
        let mut trusted_at = is_suspect.then(|| tokio::time::Instant::now() + PROBATION);
        if !is_suspect {
            self.report(Link::Up);
        }
        let kept = self.session.outgoing();
        self.session.conversation.start();
        let (mut waiting, mut missing) = (
            Vec::from_iter(self.session.outgoing().into_iter().chain(kept)),
            None,
        );
        loop {
            for outgoing in waiting.drain(..).chain(self.session.outgoing()) {
                outgoing.report(&self.send(&mut connection, &outgoing).await, &self.hub);
            }
            let mut each = |frame: Frame<'_>| self.session.frame(frame);
            let is_open = tokio::select! {
                biased;
                control = self.inbox.recv() => self.obey(control).map(|()| Ok(true))?,
                Some(()) = OptionFuture::from(trusted_at.map(sleep_until)) => {
                    trusted_at = None;
                    self.report(Link::Up);
                    Ok(true)
                }
                read = connection.read(&mut each) => read,
            };
            if let Connection::File(_, now_missing) = &connection
                && *now_missing != missing
            {
                missing.clone_from(now_missing);
                self.report(missing.clone().map_or(Link::Up, Link::Failed));
            }
            let cursor = connection
                .cursor()
                .filter(|cursor| self.cursor.as_ref() != Some(cursor));
            self.cursor = cursor.clone().or(self.cursor.take());
            self.session.flush(cursor).await;
            if is_open != Ok(true) {
                return Ok(is_open.err());
            }
            tokio::task::yield_now().await;
        }
    }

    async fn send(
        &mut self,
        connection: &mut Connection,
        outgoing: &Outgoing,
    ) -> Result<(), String> {
        for frame in outgoing.frames.iter().cloned() {
            match (
                &mut *connection,
                &self.subscription.answer_url,
                self.subscription.endpoint(),
            ) {
                (Connection::Socket(socket), ..) => socket
                    .send(frame)
                    .await
                    .map_err(|why| format!("the write failed: {why}"))?,
                (_, Some(url), Some(endpoint)) => {
                    let posted = timeout(
                        POST_PATIENCE,
                        http::send(
                            http::request(url, &endpoint.headers, Some(frame)).map_err(text)?,
                        ),
                    )
                    .await;
                    posted
                        .map(|it| it.map_err(text))
                        .unwrap_or(Err("no reply came".into()))
                        .map_err(|why| format!("the POST to answer_url failed: {why}"))?;
                }
                _ => return Err("its source has no way back".into()),
            }
        }
        Ok(())
    }
}

// SHIM: until this file carries the error itself.
fn text(error: crate::transport::TransportError) -> String {
    error.to_string()
}

impl Connection {
    async fn open(feed: &Feed, cursor: Option<&str>, limit: usize) -> Result<Self, String> {
        Ok(match feed {
            Feed::WebSocket(to) => Self::Socket(Box::new(
                WebSocket::open(&to.url, &to.headers, limit)
                    .await
                    .map_err(text)?,
            )),
            Feed::EventStream(to) => {
                let opened = timeout(
                    POST_PATIENCE,
                    EventStream::open(
                        http::request(&to.url, &to.headers, None).map_err(text)?,
                        cursor,
                        limit,
                    ),
                )
                .await;
                Self::Events(Box::new(
                    opened
                        .map(|it| it.map_err(text))
                        .unwrap_or(Err("no reply came".into()))?,
                ))
            }
            Feed::File(path) => Self::File(
                Box::new(
                    FollowedFile::open(path, cursor, limit)
                        .map_err(|error| format!("{}: {error}", path.display()))?,
                ),
                None,
            ),
        })
    }

    async fn read(&mut self, each: &mut impl FnMut(Frame<'_>)) -> Result<bool, String> {
        match self {
            Self::Socket(socket) => socket
                .read(each)
                .await
                .map(|flow| flow == Flow::Open)
                .map_err(text),
            Self::Events(events) => events
                .read(each)
                .await
                .map(|flow| flow == Flow::Open)
                .map_err(text),
            Self::File(file, missing) => {
                let mut read = file.read(each);
                // Between a rotation's two steps the file is not there, and that is no fault.
                if !matches!(read, Ok(FileRead::Advanced)) {
                    sleep(FILE_POLL).await;
                    read = if read.is_err() { file.read(each) } else { read };
                }
                *missing = read.err().map(|error| format!("its file: {error}"));
                Ok(true)
            }
        }
    }

    fn cursor(&self) -> Option<String> {
        match self {
            Self::Socket(_) => None,
            Self::Events(events) => events.last_id(),
            Self::File(file, _) => Some(file.cursor()),
        }
    }
}
