//! Learns which hosts there are, and subscribes to what they say from then on.

use anyhow::Result;
use async_nats::jetstream::stream::{LastRawMessageErrorKind, Stream};
use async_nats::{Client, Message, Subscriber, jetstream};
use futures_util::future::join_all;
use futures_util::stream::ReadyChunks;
use futures_util::{StreamExt, TryStreamExt};

use crate::fleet::merge::{Hosts, KnownHost};
use crate::fleet::wire::codec::{self, Received, Unreadable};
use crate::fleet::wire::message::Call;
use crate::fleet::wire::subject::{HOSTS_STREAM, SubjectKind, host_of};
use crate::fleet::wire::{call, server};
use crate::os;

/// Up to this many messages that have arrived together are taken for one view.
const MOST_MESSAGES_AT_ONCE: usize = 256;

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

pub async fn discover(client: &Client) -> Result<Discovered> {
    // First, so that nothing published while the stream is being read is missed.
    let news = Broadcasts::subscribe(client).await?;
    let hosts = stored_hosts(client).await?;

    tracing::debug!(hosts = hosts.iter().count(), "learnt the fleet's hosts");

    Ok(Discovered { hosts, news })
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
        .map(|subject| stored_host(client, &stream, subject));
    for host in join_all(loading).await.into_iter().flatten() {
        hosts.insert(host);
    }

    Ok(hosts)
}

/// Reads one host's stored summary, and asks whether it is there. None if it has just been purged.
async fn stored_host(client: &Client, stream: &Stream, subject: &str) -> Option<KnownHost> {
    let name = host_of(subject);
    let (stored, ping) = tokio::join!(
        stream.get_last_raw_message_by_subject(subject),
        call::call(client, name, &Call::Ping)
    );

    let summary = match stored {
        Ok(stored) => {
            let message = Received {
                headers: Some(&stored.headers),
                payload: &stored.payload,
            };
            codec::decode_summary(name, message)
        }
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => return None,
        Err(error) => Err(Unreadable::NotFetched(error.to_string())),
    };

    Some(match summary {
        Ok(summary) if ping.is_ok() => KnownHost::online(name, summary, os::now()),
        Ok(summary) => KnownHost::silent(name, summary),
        Err(why) => KnownHost::unreadable(name, why, os::now()),
    })
}
