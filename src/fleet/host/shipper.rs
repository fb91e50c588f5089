//! Publishes the host's log, with no gap and no double.
//!
//! Each message says how far the log has got, and is accepted only if it follows the last one. So
//! after any failure the stream itself says where to go on. A stream that has none of ours gets all
//! that we still hold, unless it has dropped messages for their age or for room. The stored bookmark serves when the stream's last message is from another
//! store of the same host name.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context as _, Result};
use async_nats::Client;
use async_nats::jetstream::Context;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{LastRawMessageErrorKind, Stream};
use tokio::time::{Instant, sleep};

use super::log_batch::{self, LogBatch};
use super::log_trouble::LogTrouble;
use super::member::Member;
use crate::api::Request;
use crate::fleet::local::Local;
use crate::fleet::wire::message::{LogPosition, POSITION_HEADER};
use crate::fleet::wire::server::{is_connected, largest_payload};
use crate::fleet::wire::subject::SubjectKind;
use crate::fleet::wire::version;
use crate::os;
use crate::store::{LogFilter, LogLine, Store};

/// How often the store is looked at for new lines, and a failure is tried again.
const POLL: Duration = Duration::from_millis(250);
/// With fewer lines than this waiting, more are left to gather, so that a trickle is not a message each.
const BACKLOG_LINES: usize = 100;
/// After failing for this long, the operator is told, and the streams are made again if they have been lost.
const GIVE_UP_AFTER: Duration = Duration::from_secs(15);
/// The name of our bookmark in the store.
const BOOKMARK: &str = "fleet";
const BOOKMARK_EVERY: Duration = Duration::from_secs(10);
/// The `seq` that comes before a log's first line.
const START_OF_LOG: u64 = 0;
/// What JetStream takes for the last sequence of a subject that has no message.
const NO_MESSAGE: u64 = 0;
const FIRST_MESSAGE: u64 = 1;

/// Publishes the log as it grows, until that has failed for too long on a good connection.
pub async fn ship(
    member: &Member<'_>,
    jetstream: &Context,
    log: &Stream,
    trouble: &LogTrouble,
) -> Result<Infallible> {
    let mut shipper = Shipper::open(member, jetstream, log).await?;

    loop {
        let Err(error) = shipper.resume(trouble).await;
        tracing::debug!(%error, "will try again to publish the log");

        if !is_connected(&member.client) {
            shipper.healthy_at = Instant::now();
        } else if shipper.healthy_at.elapsed() > GIVE_UP_AFTER {
            anyhow::bail!("the log cannot be published ({error}); it will catch up");
        }

        sleep(POLL).await;
    }
}

/// The position that the supervisor keeps for us in its store.
struct Bookmark {
    supervisor: Local,
    seq: u64,
    saved_at: Instant,
}

impl Bookmark {
    /// Saves a position at once, since a store's id must be kept before anything is published under it.
    async fn start(mut supervisor: Local, position: &LogPosition) -> Result<Self> {
        supervisor.call(&Self::request(position)).await?;

        Ok(Self {
            supervisor,
            seq: position.seq,
            saved_at: Instant::now(),
        })
    }

    /// Saves a new position, unless one was saved lately.
    async fn keep_up(&mut self, position: &LogPosition) -> Result<()> {
        if self.seq == position.seq || self.saved_at.elapsed() <= BOOKMARK_EVERY {
            return Ok(());
        }

        self.supervisor.call(&Self::request(position)).await?;
        self.seq = position.seq;
        self.saved_at = Instant::now();

        Ok(())
    }

    fn request(position: &LogPosition) -> Request {
        Request::Bookmark {
            name: BOOKMARK.into(),
            value: position.to_string(),
        }
    }
}

struct Shipper<'a> {
    client: &'a Client,
    jetstream: &'a Context,
    log: &'a Stream,
    subject: String,
    store: Store,
    bookmark: Bookmark,
    /// How far the stream has our log.
    position: LogPosition,
    /// When it last published, had nothing to publish, or had no connection to do it with.
    healthy_at: Instant,
}

impl<'a> Shipper<'a> {
    async fn open(member: &'a Member<'a>, jetstream: &'a Context, log: &'a Stream) -> Result<Self> {
        let store = Store::read(member.state)?.context("there is no store")?;

        let saved = store.bookmark(BOOKMARK)?;
        let saved = saved.as_deref().and_then(LogPosition::parse);
        let position = saved.unwrap_or_else(|| LogPosition {
            store: os::nonce(),
            seq: START_OF_LOG,
        });

        let supervisor = Local::connect(member.state).await?;
        let bookmark = Bookmark::start(supervisor, &position).await?;

        Ok(Self {
            client: &member.client,
            jetstream,
            log,
            subject: SubjectKind::Log.of(member.name()),
            store,
            bookmark,
            position,
            healthy_at: Instant::now(),
        })
    }

    /// Learns from the stream where to go on, and publishes from there until something fails.
    async fn resume(&mut self, trouble: &LogTrouble) -> Result<Infallible> {
        anyhow::ensure!(is_connected(self.client), "not connected");

        let mut last_sequence = self.find_place().await?;
        tracing::debug!(after = self.position.seq, "publishing the log");

        loop {
            self.bookmark.keep_up(&self.position).await?;

            let waiting = self.waiting_lines()?;
            if let Some(batch) = log_batch::pack(&waiting, largest_payload(self.client)) {
                last_sequence = self.publish(batch, last_sequence).await?;
            }
            self.healthy_at = Instant::now();
            trouble.clear();

            if waiting.len() < BACKLOG_LINES {
                sleep(POLL).await;
            }
        }
    }

    /// Moves to where the stream has our log, and returns the sequence of its last message for this host.
    async fn find_place(&mut self) -> Result<u64> {
        let last = match self
            .log
            .get_last_raw_message_by_subject(&self.subject)
            .await
        {
            Ok(last) => last,
            Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => {
                // What the stream has let go would only push out newer lines, and then those ours.
                if self.log.get_info().await?.state.first_sequence <= FIRST_MESSAGE {
                    self.position.seq = START_OF_LOG;
                }

                return Ok(NO_MESSAGE);
            }
            Err(error) => return Err(error.into()),
        };

        let header = last.headers.get(POSITION_HEADER);
        if let Some(reached) = header.and_then(|header| LogPosition::parse(header.as_str()))
            && reached.store == self.position.store
        {
            self.position = reached;
        }

        Ok(last.sequence)
    }

    /// Returns the next page of lines that the stream lacks.
    fn waiting_lines(&mut self) -> Result<Vec<LogLine>> {
        // The position moves only once the server has acknowledged a line.
        let mut cursor = self.position.seq;
        let page = self.store.log_page(&mut cursor, &LogFilter::default())?;

        Ok(page.unwrap_or_default())
    }

    /// Publishes a batch if the host's last message is still `last_sequence`, and returns its own sequence.
    async fn publish(&mut self, batch: LogBatch, last_sequence: u64) -> Result<u64> {
        let reached = LogPosition {
            store: self.position.store.clone(),
            seq: batch.last_seq,
        };
        let message = PublishMessage::build()
            .payload(batch.payload.into())
            .headers(version::headers())
            .header(POSITION_HEADER, reached.to_string())
            .message_id(format!("{}:{last_sequence}", self.position))
            .expected_last_subject_sequence(last_sequence);

        let sent = self.jetstream.send_publish(self.subject.clone(), message);
        let acknowledgement = sent.await?.await?;
        // That try may have ended at another line, which only the stream can tell.
        anyhow::ensure!(!acknowledgement.duplicate, "an earlier try had arrived");

        self.position = reached;

        Ok(acknowledgement.sequence)
    }
}
