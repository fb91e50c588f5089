//! Has the server store a host's summaries, and keeps track of whether it does.

use anyhow::Result;
use async_nats::jetstream::context::PublishError;
use async_nats::jetstream::message::PublishMessage;
use async_nats::{Client, Subscriber};
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesOrdered;
use futures_util::{FutureExt, StreamExt};

use super::member::Member;
use super::streams::Streams;
use crate::fleet::wire::message::HostSummary;
use crate::fleet::wire::subject::{ROLL_CALL, SubjectKind};
use crate::fleet::wire::{codec, version};

/// Why the server has not stored a summary.
#[derive(Debug, thiserror::Error)]
#[error(
    "its summary is not stored ({cause}), so the fleet would not miss this host; \
     make room in JetStream"
)]
struct NotStored {
    cause: PublishError,
}

/// What became of the last summary that the server has replied to, or failed to.
enum SummaryOutcome {
    Unknown,
    Stored,
    Refused {
        why: String,
        /// Only a host that the stream may lack listens for these.
        roll_calls: Subscriber,
    },
}

pub struct SummaryStorage<'a> {
    client: &'a Client,
    streams: &'a Streams,
    subject: String,
    /// Nothing waits for these, so a server that is slow to store holds up no beat and no pause.
    acknowledgements: FuturesOrdered<LocalBoxFuture<'a, Result<()>>>,
    outcome: SummaryOutcome,
}

/// What the storage has heard.
pub enum StorageNews {
    Acknowledgement(Result<()>),
    /// A console is looking for hosts that the stream lacks.
    RollCall,
}

impl<'a> SummaryStorage<'a> {
    pub fn new(member: &'a Member<'a>, streams: &'a Streams) -> Self {
        Self {
            client: &member.client,
            streams,
            subject: SubjectKind::Summary.of(member.name()),
            acknowledgements: FuturesOrdered::new(),
            outcome: SummaryOutcome::Unknown,
        }
    }

    /// Publishes a summary. Consoles that are listening get it whether or not it is stored.
    pub async fn publish(&mut self, summary: &HostSummary) -> Result<()> {
        let streams = self.streams;
        let message = PublishMessage::build()
            .payload(codec::encode(summary).into())
            .headers(version::headers());

        let sent = streams
            .jetstream()
            .send_publish(self.subject.clone(), message);
        let acknowledgement = sent.await?;

        let stored = async move {
            let Err(cause) = acknowledgement.await else {
                return Ok(());
            };

            // The stream may be gone. If it cannot be made, that is the better reason.
            streams.open().await?;

            Err(NotStored { cause }.into())
        };
        self.acknowledgements.push_back(stored.boxed_local());

        Ok(())
    }

    /// Waits for news. Cancelling it loses nothing.
    pub async fn next(&mut self) -> StorageNews {
        let roll_call = async {
            match &mut self.outcome {
                SummaryOutcome::Refused { roll_calls, .. } => roll_calls.next().await,
                SummaryOutcome::Unknown | SummaryOutcome::Stored => None,
            }
        };

        tokio::select! {
            Some(stored) = self.acknowledgements.next() => StorageNews::Acknowledgement(stored),
            Some(_) = roll_call => StorageNews::RollCall,
            else => std::future::pending().await,
        }
    }

    pub async fn record(&mut self, stored: Result<()>) -> Result<()> {
        match (stored, &mut self.outcome) {
            (Ok(()), outcome) => *outcome = SummaryOutcome::Stored,
            (Err(error), SummaryOutcome::Refused { why, .. }) => *why = error.to_string(),
            (Err(error), outcome @ (SummaryOutcome::Unknown | SummaryOutcome::Stored)) => {
                *outcome = SummaryOutcome::Refused {
                    why: error.to_string(),
                    roll_calls: self.client.subscribe(ROLL_CALL).await?,
                };
            }
        }

        Ok(())
    }

    /// Forgets the summaries that a lost connection will never acknowledge.
    pub fn forget_unacknowledged(&mut self) {
        self.acknowledgements.clear();
    }

    /// Whether the first summary has been stored or refused.
    pub fn is_known(&self) -> bool {
        !matches!(self.outcome, SummaryOutcome::Unknown)
    }

    /// Returns why the last summary was not stored, if it was not.
    pub fn refusal(&self) -> Option<&str> {
        match &self.outcome {
            SummaryOutcome::Refused { why, .. } => Some(why),
            SummaryOutcome::Unknown | SummaryOutcome::Stored => None,
        }
    }
}
