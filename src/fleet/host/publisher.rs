//! Publishes a host's beats and its summary.

use std::collections::BTreeMap;
use std::convert::Infallible;

use anyhow::Result;
use async_nats::Message;
use futures_util::StreamExt;
use tokio::sync::Notify;
use tokio::time::{Instant, MissedTickBehavior};

use super::identity::NameTaken;
use super::log_trouble::LogTrouble;
use super::member::Member;
use super::storage::{StorageNews, SummaryStorage};
use super::streams::Streams;
use super::summary::summarize;
use super::warning::FleetWarning;
use crate::api::{PauseLine, Query, Reply, Request, View};
use crate::fleet::local::Local;
use crate::fleet::wire::message::{BEAT_EVERY, HostSummary, REPUBLISH_EVERY};
use crate::fleet::wire::server::{self, is_connected, largest_payload};
use crate::fleet::wire::subject::SubjectKind;
use crate::model::Verdict;
use crate::supervisor::Clock;

const SERVER_UNREACHABLE: &str =
    "its server cannot be reached; local work goes on, and the log will catch up";

/// Publishes until something fails. A pause or a verdict goes at once, and anything else with the next beat.
///
/// `streams_reopened` says that the server may lack our summary, changed or not.
pub async fn publish(
    member: &Member<'_>,
    streams: &Streams,
    warning: &mut FleetWarning,
    log_trouble: &LogTrouble,
    streams_reopened: &Notify,
) -> Result<Infallible> {
    let mut beat_times = tokio::time::interval(BEAT_EVERY);
    beat_times.set_missed_tick_behavior(MissedTickBehavior::Delay);

    let beat_subject = SubjectKind::Beat.of(member.name());
    let mut heard_beats = member.client.subscribe(beat_subject).await?;

    let mut views = Local::connect(member.state).await?;
    views.send(&Request::FollowView(Query::default())).await?;

    let mut publisher = Publisher::new(member, streams, warning, log_trouble);
    loop {
        tokio::select! {
            reply = views.receive() => publisher.on_view(reply?).await?,
            _ = beat_times.tick() => publisher.on_beat_time().await?,
            () = streams_reopened.notified() => publisher.publish_again().await?,
            news = publisher.storage.next() => publisher.on_storage_news(news).await?,
            Some(beat) = heard_beats.next() => check_for_rival(member, &beat)?,
        }
    }
}

/// Fails if the beat is that of an earlier supervisor with our name.
fn check_for_rival(member: &Member<'_>, message: &Message) -> Result<(), NameTaken> {
    // A beat is the same in every version.
    let Ok(beat) = serde_json::from_slice(&message.payload) else {
        tracing::debug!("a beat under this host's name cannot be read");
        return Ok(());
    };

    member.identity.check_beat(&beat)
}

/// The part of a view whose change does not wait for the next beat.
#[derive(PartialEq)]
struct Urgent {
    verdicts: BTreeMap<Verdict, usize>,
    open_pauses: usize,
    newest_pause: Option<PauseLine>,
    decided: Vec<PauseLine>,
}

impl From<View> for Urgent {
    fn from(view: View) -> Self {
        Self {
            verdicts: view.verdicts,
            open_pauses: view.pauses.total,
            newest_pause: view.newest_pause,
            decided: view.decided,
        }
    }
}

/// The summary that was last sent.
struct Published {
    summary: HostSummary,
    at: Instant,
}

impl Published {
    /// Whether it is recent, and differs from `latest` only in its time, which it takes over.
    fn still_stands(&mut self, latest: &HostSummary) -> bool {
        self.summary.snapshot.now = latest.snapshot.now;

        self.summary == *latest && self.at.elapsed() < REPUBLISH_EVERY
    }
}

struct Publisher<'a> {
    member: &'a Member<'a>,
    warning: &'a mut FleetWarning,
    log_trouble: &'a LogTrouble,
    storage: SummaryStorage<'a>,
    clock: Clock,
    urgent: Option<Urgent>,
    published: Option<Published>,
}

impl<'a> Publisher<'a> {
    fn new(
        member: &'a Member<'a>,
        streams: &'a Streams,
        warning: &'a mut FleetWarning,
        log_trouble: &'a LogTrouble,
    ) -> Self {
        Self {
            member,
            warning,
            log_trouble,
            storage: SummaryStorage::new(member, streams),
            clock: Clock::read(),
            urgent: None,
            published: None,
        }
    }

    async fn on_view(&mut self, reply: Reply) -> Result<()> {
        let Reply::View(view) = reply else {
            return Ok(());
        };

        let urgent = Some(Urgent::from(*view));
        if urgent == self.urgent {
            return Ok(());
        }
        self.urgent = urgent;

        self.publish_if_changed().await
    }

    async fn on_beat_time(&mut self) -> Result<()> {
        let member = self.member;

        // The client would keep a beat, and send it when it no longer means anything.
        if is_connected(&member.client) {
            let subject = SubjectKind::Beat.of(member.name());
            server::publish(&member.client, subject, member.identity.beat()).await?;
        }

        // Consoles learn from a summary that our clock has been set.
        let jump = self.clock.advance_to(Clock::read()).jump;
        if jump.is_some() || self.storage.refusal().is_some() {
            return self.publish_again().await;
        }

        self.publish_if_changed().await
    }

    async fn on_storage_news(&mut self, news: StorageNews) -> Result<()> {
        match news {
            StorageNews::Acknowledgement(stored) => {
                self.storage.record(stored).await?;

                // The next beat tells the fleet. At once, a server that is nearly full could take
                // the summary with our warning and refuse the one without, again and again.
                self.tell_of_trouble().await
            }
            StorageNews::RollCall => self.publish_again().await,
        }
    }

    async fn publish_again(&mut self) -> Result<()> {
        self.published = None;

        self.publish_if_changed().await
    }

    async fn publish_if_changed(&mut self) -> Result<()> {
        self.tell_of_trouble().await?;

        // This also fails once the supervisor has gone, with or without a server.
        let member = self.member;
        let snapshot = self.warning.summary_after(member.name()).await?;

        if !is_connected(&member.client) {
            self.storage.forget_unacknowledged();
            self.published = None;
            return Ok(());
        }

        let summary = HostSummary {
            unstored: self.storage.refusal().is_some(),
            ..summarize(snapshot, member.config, largest_payload(&member.client))
        };
        if let Some(published) = &mut self.published
            && published.still_stands(&summary)
        {
            return Ok(());
        }

        self.storage.publish(&summary).await?;
        self.published = Some(Published {
            summary,
            at: Instant::now(),
        });

        Ok(())
    }

    /// Sets or clears the host's warning. All is well only once the server has stored a summary.
    async fn tell_of_trouble(&mut self) -> Result<()> {
        if let Some(trouble) = self.worst_trouble() {
            self.warning.set(trouble).await?;
        } else if self.storage.is_known() {
            self.warning.clear().await?;
        }

        Ok(())
    }

    fn worst_trouble(&self) -> Option<String> {
        if !is_connected(&self.member.client) {
            return Some(SERVER_UNREACHABLE.into());
        }

        let denial = self.member.denials.describe();
        let refusal = self.storage.refusal().map(str::to_owned);

        denial.or(refusal).or_else(|| self.log_trouble.get())
    }
}
