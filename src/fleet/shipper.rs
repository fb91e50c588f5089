//! Publishes the host's log, with no gap and no double.
//!
//! Each message says how far the log has got, and is accepted only if it follows the last one. So after any
//! failure the stream itself says where to go on. A stream that has none of ours gets all that we still hold.
//! The stored bookmark serves when its last message is from another store of the same host name.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};
use async_nats::jetstream::Context;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{LastRawMessageErrorKind, Stream};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::local::Local;
use super::wire::{POSITION_HEADER, is_connected, largest_payload, subject};
use crate::api::Request;
use crate::model::{lenient, words};
use crate::store::{LogFilter, LogLine, Store};

const POLL: Duration = Duration::from_millis(250);
const BOOKMARK_EVERY: Duration = Duration::from_secs(10);
/// After this long, the host joins afresh, which makes the streams again if they have been lost.
const GIVE_UP_AFTER: Duration = Duration::from_secs(15);
const BOOKMARK: &str = "fleet";

/// A store's own id, and a `seq` of its log.
pub fn position(text: &str) -> Option<(&str, u64)> {
    text.split_once(':')
        .and_then(|(store, seq)| Some((store, seq.parse().ok()?)))
}

struct Shipper<'a> {
    client: &'a async_nats::Client,
    jetstream: &'a Context,
    stream: &'a Stream,
    subject: String,
    store: Store,
    local: Local,
    store_id: String,
    cursor: u64,
    worked_at: Instant,
}

pub async fn ship(
    client: &async_nats::Client,
    jetstream: &Context,
    stream: &Stream,
    host: &str,
    state: &Path,
) -> Result<std::convert::Infallible> {
    let store = Store::read(state)?.context("there is no store")?;
    let bookmark = store.bookmark(BOOKMARK)?;
    let (store_id, cursor) = bookmark
        .as_deref()
        .and_then(position)
        .map_or((crate::os::nonce(), 0), |(id, seq)| (id.into(), seq));
    let (local, subject, worked_at) = (
        Local::connect(state).await?,
        subject("log", host),
        Instant::now(),
    );
    let mut shipper = Shipper {
        client,
        jetstream,
        stream,
        subject,
        store,
        local,
        store_id,
        cursor,
        worked_at,
    };
    shipper.bookmark().await?;
    loop {
        let Err(error) = shipper.resume().await;
        if !is_connected(client) {
            shipper.worked_at = Instant::now();
        } else if shipper.worked_at.elapsed() > GIVE_UP_AFTER {
            anyhow::bail!("the log cannot be published ({error}); it will catch up");
        }
        sleep(POLL).await;
    }
}

impl Shipper<'_> {
    async fn bookmark(&mut self) -> Result<()> {
        self.local
            .call(&Request::Bookmark {
                name: BOOKMARK.into(),
                value: format!("{}:{}", self.store_id, self.cursor),
            })
            .await?;
        Ok(())
    }

    async fn resume(&mut self) -> Result<std::convert::Infallible> {
        anyhow::ensure!(is_connected(self.client), "not connected");
        let mut last_sequence = match self
            .stream
            .get_last_raw_message_by_subject(&self.subject)
            .await
        {
            Ok(last) => {
                let reached = last
                    .headers
                    .get(POSITION_HEADER)
                    .and_then(|header| position(header.as_str()));
                self.cursor = reached
                    .filter(|(store, _)| *store == self.store_id)
                    .map_or(self.cursor, |(_, seq)| seq);
                last.sequence
            }
            Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => {
                self.cursor = 0;
                0
            }
            Err(error) => return Err(error.into()),
        };
        let mut bookmarked = (self.cursor, Instant::now());
        loop {
            if bookmarked.0 != self.cursor && bookmarked.1.elapsed() > BOOKMARK_EVERY {
                self.bookmark().await?;
                bookmarked = (self.cursor, Instant::now());
            }
            let Some(page) = self
                .store
                .log_page(&mut self.cursor.clone(), &LogFilter::default())?
            else {
                self.worked_at = Instant::now();
                sleep(POLL).await;
                continue;
            };
            let (payload, reached) = pack(&page, largest_payload(self.client));
            let message = PublishMessage::build()
                .payload(payload.into())
                .header(POSITION_HEADER, format!("{}:{reached}", self.store_id));
            let message = message
                .message_id(format!("{}:{}:{last_sequence}", self.store_id, self.cursor))
                .expected_last_subject_sequence(last_sequence);
            let acknowledged = self
                .jetstream
                .send_publish(self.subject.clone(), message)
                .await?
                .await?;
            anyhow::ensure!(!acknowledged.duplicate, "an earlier try had arrived");
            (self.cursor, last_sequence, self.worked_at) =
                (reached, acknowledged.sequence, Instant::now());
            // Lines gather meanwhile, so that a steady trickle is not a message each.
            if page.len() < 100 {
                sleep(POLL).await;
            }
        }
    }
}

/// Stands in for a line that fits no message, and for stderr, which is sent only to someone who looks.
fn stub(line: &LogLine, limit: usize) -> Option<String> {
    let is_too_long = line.json.len() >= limit;
    if !is_too_long && !line.json.contains(r#""type":"stderr""#) {
        return None;
    }
    let event: Value = serde_json::from_str(&line.json).unwrap_or_default();
    let stub = json!({
        "seq": line.seq,
        "ts": event["ts"],
        "agent": event["agent"],
        "type": words::clip(&lenient::prose(&event["type"]), 100),
        "truncated": line.json.len(),
    });
    (is_too_long || event["type"] == "stderr").then(|| stub.to_string())
}

/// As many lines as fit, and the `seq` of the last.
fn pack(page: &[LogLine], limit: usize) -> (String, u64) {
    let (mut payload, mut reached) = (String::new(), 0);
    for line in page {
        let stub = stub(line, limit);
        let json = stub.as_ref().unwrap_or(&line.json);
        if payload.len() + json.len() >= limit && !payload.is_empty() {
            break;
        }
        payload.extend([json, "\n"]);
        reached = line.seq;
    }
    (payload, reached)
}
