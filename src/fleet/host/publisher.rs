//! Publishes a host's beats and its summary.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use async_nats::Message;
use futures_util::StreamExt;
use tokio::sync::Notify;
use tokio::time::{Instant, MissedTickBehavior};

use super::identity::NameTaken;
use super::member::Member;
use super::summary::summarize;
use super::warning::FleetWarning;
use crate::api::{PauseLine, Query, Reply, Request, View};
use crate::fleet::local::Local;
use crate::fleet::wire::message::HostSummary;
use crate::fleet::wire::server::{self, is_connected, largest_payload};
use crate::fleet::wire::subject::SubjectKind;
use crate::model::Verdict;

const BEAT_EVERY: Duration = Duration::from_secs(2);
/// An unchanged summary is published this often, so that its age means something once the host has gone.
const REPUBLISH_EVERY: Duration = Duration::from_secs(30);
const SERVER_UNREACHABLE: &str =
    "its server cannot be reached; local work goes on, and the log will catch up";

/// Publishes until something fails. A pause or a verdict goes at once, and anything else with the next beat.
///
/// `streams_reopened` says that the server may lack our summary, changed or not.
pub async fn publish(
    member: &Member<'_>,
    warning: &mut FleetWarning,
    streams_reopened: &Notify,
) -> Result<Infallible> {
    let mut beat_times = tokio::time::interval(BEAT_EVERY);
    beat_times.set_missed_tick_behavior(MissedTickBehavior::Delay);

    let beat_subject = SubjectKind::Beat.of(member.name());
    let mut heard_beats = member.client.subscribe(beat_subject).await?;

    let mut views = Local::connect(member.state).await?;
    views.send(&Request::FollowView(Query::default())).await?;

    let mut publisher = Publisher::new(member, warning);
    loop {
        tokio::select! {
            reply = views.receive() => publisher.on_view(reply?).await?,
            _ = beat_times.tick() => publisher.on_beat_time().await?,
            () = streams_reopened.notified() => publisher.on_streams_reopened().await?,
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

/// The state of the connection, as the host's operator was last told it.
#[derive(Clone, Copy, PartialEq)]
enum Connection {
    Untold,
    Up,
    Down,
}

/// The summary that the server has.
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
    urgent: Option<Urgent>,
    connection: Connection,
    published: Option<Published>,
}

impl<'a> Publisher<'a> {
    fn new(member: &'a Member<'a>, warning: &'a mut FleetWarning) -> Self {
        Self {
            member,
            warning,
            urgent: None,
            connection: Connection::Untold,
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

        self.publish_if_changed().await
    }

    async fn on_streams_reopened(&mut self) -> Result<()> {
        self.published = None;

        self.publish_if_changed().await
    }

    async fn publish_if_changed(&mut self) -> Result<()> {
        self.tell_of_connection().await?;

        // This also fails once the supervisor has gone, with or without a server.
        let member = self.member;
        let snapshot = self.warning.summary_after(member.name()).await?;
        if self.connection != Connection::Up {
            return Ok(());
        }

        let summary = summarize(snapshot, member.config, largest_payload(&member.client));
        if let Some(published) = &mut self.published
            && published.still_stands(&summary)
        {
            return Ok(());
        }

        server::publish(
            &member.client,
            SubjectKind::Summary.of(member.name()),
            &summary,
        )
        .await?;
        self.published = Some(Published {
            summary,
            at: Instant::now(),
        });

        Ok(())
    }

    /// Sets or clears the host's warning if the connection has come or gone.
    async fn tell_of_connection(&mut self) -> Result<()> {
        let connection = if is_connected(&self.member.client) {
            Connection::Up
        } else {
            Connection::Down
        };
        if connection == self.connection {
            return Ok(());
        }

        self.connection = connection;
        self.published = None;

        if connection == Connection::Up {
            tracing::info!(host = self.member.name(), "this host is in its fleet");
            self.warning.clear().await?;
        } else {
            self.warning.set(SERVER_UNREACHABLE.into()).await?;
        }

        Ok(())
    }
}
