//! Learns which hosts there are, and subscribes to what they say from then on.

use std::time::Duration;

use anyhow::Result;
use async_nats::jetstream::stream::{LastRawMessageErrorKind, Stream};
use async_nats::{Client, Message, RequestErrorKind, Subscriber, jetstream};
use futures_util::future::join_all;
use futures_util::stream::ReadyChunks;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::fetch;
use crate::fleet::merge::{self, HostAnswer, Hosts, Shown, StoredSummary};
use crate::fleet::wire::codec::{self, Received, Unreadable};
use crate::fleet::wire::message::{BEAT_EVERY, Call};
use crate::fleet::wire::subject::{HOSTS_STREAM, ROLL_CALL, SubjectKind, host_of};
use crate::fleet::wire::{call, server};
use crate::model::Time;
use crate::os;

/// Long enough to hear a beat of every host.
const LISTEN_FOR: Duration = BEAT_EVERY.saturating_add(Duration::from_millis(500));
/// Up to this many messages that have arrived together are taken for one view.
const MOST_MESSAGES_AT_ONCE: usize = 256;

/// How hard to look for hosts whose summary the server has not stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HostSearch {
    /// Waits for their beats only if one listens for the roll call, as none of the first release does.
    Quick,
    /// Always waits.
    Thorough,
}

pub struct Discovered {
    pub hosts: Hosts,
    pub news: Broadcasts,
}

/// What all hosts publish unasked.
pub struct Broadcasts {
    summaries: ReadyChunks<Subscriber>,
    beats: ReadyChunks<Subscriber>,
}

/// Messages that have arrived together. Their subject says what they are, and never their content.
pub enum Arrivals {
    Summaries(Vec<Message>),
    Beats(Vec<Message>),
}

impl Arrivals {
    pub fn tell(self, hosts: &mut Hosts, now: Time) -> Shown {
        let mut shown = Shown::Unchanged;

        match self {
            Self::Summaries(summaries) => {
                for summary in &summaries {
                    hosts.hear_summary(host_of(&summary.subject), summary.into(), now);
                }
                shown = Shown::Changed;
            }
            Self::Beats(beats) => {
                for beat in &beats {
                    if hosts.hear_beat(host_of(&beat.subject), now) == Shown::Changed {
                        shown = Shown::Changed;
                    }
                }
            }
        }

        shown
    }
}

impl Broadcasts {
    async fn subscribe(client: &Client) -> Result<Self> {
        let summaries = client
            .subscribe(SubjectKind::Summary.of_every_host())
            .await?;
        let beats = client.subscribe(SubjectKind::Beat.of_every_host()).await?;

        Ok(Self {
            summaries: summaries.ready_chunks(MOST_MESSAGES_AT_ONCE),
            beats: beats.ready_chunks(MOST_MESSAGES_AT_ONCE),
        })
    }

    /// Waits for more, and returns None once the connection has closed. Cancelling it loses nothing.
    pub async fn next(&mut self) -> Option<Arrivals> {
        tokio::select! {
            Some(messages) = self.summaries.next() => Some(Arrivals::Summaries(messages)),
            Some(messages) = self.beats.next() => Some(Arrivals::Beats(messages)),
            else => None,
        }
    }
}

pub async fn discover(client: &Client, search: HostSearch) -> Result<Discovered> {
    // First, so that nothing published while the stream is being read is missed.
    let mut news = Broadcasts::subscribe(client).await?;

    let (hosts, ()) = tokio::join!(
        stored_hosts(client),
        wait_for_unstored_hosts(client, search)
    );
    let mut hosts = hosts?;

    // Unconstrained, or the runtime would cut this short for the sake of other tasks.
    while let Some(Some(heard)) = tokio::task::unconstrained(news.next()).now_or_never() {
        heard.tell(&mut hosts, os::now());
    }

    tracing::debug!(hosts = hosts.iter().count(), "learnt the fleet's hosts");

    Ok(Discovered { hosts, news })
}

/// Gives the hosts that the stream lacks the time to be heard.
///
/// No host replies to the roll call, but the server says at once if none listens.
async fn wait_for_unstored_hosts(client: &Client, search: HostSearch) {
    let deadline = Instant::now() + LISTEN_FOR;

    let roll_call = timeout_at(deadline, client.request(ROLL_CALL, Vec::new().into())).await;
    let nobody_listens =
        matches!(roll_call, Ok(Err(error)) if error.kind() == RequestErrorKind::NoResponders);

    if !nobody_listens || search == HostSearch::Thorough {
        sleep_until(deadline).await;
    }
}

/// Returns every host of which the server keeps a summary.
async fn stored_hosts(client: &Client) -> Result<Hosts> {
    let mut hosts = Hosts::default();

    let jetstream = jetstream::new(client.clone());
    let Some(stream) = server::stream_if_made(&jetstream, HOSTS_STREAM).await? else {
        return Ok(hosts);
    };

    let listing = stream
        .info_with_subjects(SubjectKind::Summary.of_every_host())
        .await?;
    let subjects: Vec<String> = listing.map_ok(|(subject, _)| subject).try_collect().await?;

    let loading = subjects
        .iter()
        .map(|subject| stored_summary(client, &stream, subject));
    let mut readable = Vec::new();

    for (subject, loaded) in subjects.iter().zip(join_all(loading).await) {
        match loaded {
            Ok(stored) => readable.extend(stored),
            Err(why) => hosts.hear_unreadable(host_of(subject), why, os::now()),
        }
    }

    for host in merge::hosts_of(readable, os::now()) {
        hosts.insert(host);
    }

    Ok(hosts)
}

/// Reads one host's stored summary, and asks whether it is there. None if it has just been purged.
async fn stored_summary(
    client: &Client,
    stream: &Stream,
    subject: &str,
) -> Result<Option<StoredSummary>, Unreadable> {
    let name = host_of(subject);
    let (message, ping) = tokio::join!(
        stream.get_last_raw_message_by_subject(subject),
        call::call(client, name, &Call::Ping)
    );

    let message = match message {
        Ok(message) => message,
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => return Ok(None),
        Err(error) => return Err(Unreadable::NotFetched(error.to_string())),
    };
    let received = Received {
        headers: Some(&message.headers),
        payload: &message.payload,
    };
    let milliseconds =
        message.time.unix_timestamp() * 1_000 + i64::from(message.time.millisecond());

    let mut stored = StoredSummary {
        host: name.to_owned(),
        summary: codec::decode_summary(name, received)?,
        stored_at: Time::from_timestamp_millis(milliseconds).unwrap_or_else(os::now),
        answer: HostAnswer::Silent,
    };

    if ping.is_ok() {
        stored.answer = HostAnswer::Present;

        if !stored.clocks_agree(os::now())
            && let Some(reading) = fetch::clock(client, name).await
        {
            stored.answer = HostAnswer::Clock(reading);
        }
    }

    Ok(Some(stored))
}
