//! A host's part: joining, publishing its summary, and serving calls. Nothing here can hold up local work.

use std::cell::Cell;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use async_nats::jetstream::{self, stream};
use async_nats::{Client, Message};
use futures_util::StreamExt;
use tokio::time::{Instant, interval, sleep};

use super::local::Local;
use super::shipper;
use super::wire::{self, *};
use crate::api::*;
use crate::config::Fleet;
use crate::model::*;
use crate::os;

const RETRY_EVERY: Duration = Duration::from_secs(2);
/// An unchanged summary is published this often, so that its age means something once the host has gone.
const REPUBLISH_EVERY: Duration = Duration::from_secs(30);
const LOG_KEPT: Duration = Duration::from_secs(30 * 86_400);
const DECIDED_KEPT: usize = 10;
const WARNINGS_KEPT: usize = 3;
const CARD_BYTES: usize = 8 << 10;

struct Host<'a> {
    name: &'a str,
    fleet: &'a Fleet,
    state: &'a Path,
    client: Client,
    beat: &'a Beat,
    /// The server may lack our summary, changed or not.
    is_unpublished: Cell<bool>,
}

#[derive(Debug)]
struct NameTaken(String);

impl fmt::Display for NameTaken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the host name `{}` is in use by another supervisor, so this one has not joined; \
             set `host` under [fleet], then `down` and `up`",
            self.0
        )
    }
}

pub fn join(fleet: Fleet, state: PathBuf) {
    std::thread::spawn(move || {
        super::runtime().map(|runtime| runtime.block_on(stay_joined(&fleet, &state)))
    });
}

/// Ends when the supervisor does.
async fn stay_joined(fleet: &Fleet, state: &Path) -> io::Result<()> {
    let mut local = Local::connect(state).await?;
    let in_subject = |c: char| {
        if c.is_ascii_alphanumeric() || c == '_' {
            c
        } else {
            '-'
        }
    };
    let name: String = fleet
        .host
        .clone()
        .unwrap_or_else(os::host_name)
        .chars()
        .map(in_subject)
        .collect();
    let beat = Beat {
        since: os::now(),
        instance: os::nonce(),
    };
    loop {
        let why = match wire::connect(&fleet.server).await {
            Ok(client) => {
                let host = Host {
                    name: &name,
                    fleet,
                    state,
                    client,
                    beat: &beat,
                    is_unpublished: Cell::new(true),
                };
                let Err(why) = host.serve(&mut local).await;
                // Were it to try again, it would take the other's place the moment that one died, and hide its death.
                if why.is::<NameTaken>() {
                    return warn(&mut local, Some(why.to_string())).await;
                }
                why.to_string()
            }
            Err(why) => why.replace("\nhelp:", ";"),
        };
        warn(&mut local, Some(why)).await?;
        sleep(RETRY_EVERY).await;
    }
}

async fn warn(local: &mut Local, why: Option<String>) -> io::Result<()> {
    local
        .send(&Request::Warn {
            topic: WarningTopic::Fleet,
            text: why.map(|why| format!("[fleet] {why}")),
        })
        .await?;

    // Second, so that `up`, which waits for this one to go, sees the one above.
    local
        .send(&Request::Warn {
            topic: WarningTopic::FleetJoining,
            text: None,
        })
        .await
}

impl Host<'_> {
    async fn serve(&self, local: &mut Local) -> anyhow::Result<Infallible> {
        if let Ok(Reply::Done(ticket)) = wire::call(&self.client, self.name, &Call::Ping).await
            && !ticket.starts_with(&self.beat.instance)
        {
            return Err(self.name_taken());
        }
        let mut jetstream = jetstream::new(self.client.clone());
        jetstream.set_timeout(PATIENCE);
        let log = self.open_streams(&jetstream).await?;
        tokio::select! {
            ended = self.publish(local) => ended,
            ended = self.answer_calls() => ended,
            ended = self.keep_log(&jetstream, log) => ended,
        }
    }

    /// A server can come back without its storage, so each reconnection looks at the streams afresh.
    async fn keep_log(
        &self,
        jetstream: &jetstream::Context,
        mut log: stream::Stream,
    ) -> anyhow::Result<Infallible> {
        loop {
            tokio::select! {
                ended = shipper::ship(&self.client, jetstream, &log, self.name, self.state) => return ended,
                () = wire::reconnected(&self.client) => {}
            }
            log = self.open_streams(jetstream).await.unwrap_or(log);
            self.is_unpublished.set(true);
        }
    }

    /// Makes both if need be, and gives the log's.
    async fn open_streams(&self, jetstream: &jetstream::Context) -> anyhow::Result<stream::Stream> {
        let stream = |name: &str, kind: &str| stream::Config {
            name: name.into(),
            subjects: vec![subject(kind, "*")],
            num_replicas: self.fleet.replicas,
            ..Default::default()
        };
        let unusable = |error| {
            anyhow::anyhow!(
                "cannot use JetStream ({error}); start nats-server with -js, and as many nodes as `replicas`"
            )
        };
        jetstream
            .get_or_create_stream(stream::Config {
                max_messages_per_subject: 1,
                max_age: LOG_KEPT,
                ..stream(HOSTS_STREAM, "host")
            })
            .await
            .map_err(unusable)?;
        jetstream
            .get_or_create_stream(stream::Config {
                max_age: LOG_KEPT,
                ..stream(LOG_STREAM, "log")
            })
            .await
            .map_err(unusable)
    }

    fn name_taken(&self) -> anyhow::Error {
        anyhow::Error::msg(NameTaken(self.name.into()))
    }

    /// A pause or a verdict goes at once, and anything else with the next beat.
    async fn publish(&self, local: &mut Local) -> anyhow::Result<Infallible> {
        let (mut beats, mut others) = (
            interval(BEAT_EVERY),
            self.client.subscribe(subject("beat", self.name)).await?,
        );
        beats.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut views = Local::connect(self.state).await?;
        views.send(&Request::FollowView(Query::default())).await?;
        let (mut seen, mut published, mut was_connected) = (None, None::<(Summary, Instant)>, None);
        loop {
            tokio::select! {
                view = views.receive() => {
                    let Reply::View(view) = view? else { continue };
                    let signs = Some((view.verdicts, view.pauses.total, view.newest_pause, view.decided));
                    if std::mem::replace(&mut seen, signs) == seen {
                        continue;
                    }
                }
                _ = beats.tick() => {
                    if is_connected(&self.client) {
                        self.client.publish(subject("beat", self.name), encode(self.beat).into()).await?;
                    }
                }
                Some(other) = others.next() => match serde_json::from_slice::<Beat>(&other.payload) {
                    Ok(other) if other < *self.beat => return Err(self.name_taken()),
                    _ => continue,
                },
            }
            let connected = is_connected(&self.client);
            if was_connected.replace(connected) != Some(connected) {
                warn(
                    local,
                    (!connected).then(|| {
                        "its server cannot be reached; local work goes on, and the log will catch up".into()
                    }),
                )
                .await?;
                published = None;
            }
            published.take_if(|_| self.is_unpublished.take());
            let summary = self.summary(local.summary().await?);
            let is_same = |(last, at): &mut (Summary, Instant)| {
                last.snapshot.now = summary.snapshot.now;
                *last == summary && at.elapsed() < REPUBLISH_EVERY
            };
            if connected && !published.as_mut().is_some_and(is_same) {
                self.client
                    .publish(subject("host", self.name), encode(&summary).into())
                    .await?;
                published = Some((summary, Instant::now()));
            }
        }
    }

    /// What every fleet console gets unasked, cut to fit one message.
    fn summary(&self, mut snapshot: Snapshot) -> Summary {
        snapshot.runs.clear();
        let mut closed = snapshot
            .pauses
            .iter()
            .filter(|pause| !pause.is_open())
            .map(|it| (it.closed_at.unwrap_or(snapshot.now), it.id.clone()))
            .collect::<Vec<_>>();
        closed.sort();
        closed.truncate(closed.len().saturating_sub(DECIDED_KEPT));
        snapshot
            .pauses
            .retain(|pause| closed.iter().all(|(_, id)| *id != pause.id));
        let mut summary = Summary {
            control: self.fleet.control,
            snapshot,
            clipped: Vec::new(),
        };
        summary.clip_pauses(|pause| !pause.is_open() || encode(pause).len() > CARD_BYTES);
        let is_too_large =
            |summary: &Summary| encode(summary).len() > largest_payload(&self.client);
        if is_too_large(&summary) {
            summary.clip_pauses(|_| true);
            let warnings = &mut summary.snapshot.warnings;
            *warnings = warnings
                .iter()
                .take(WARNINGS_KEPT)
                .map(|warning| words::line(warning, 200))
                .collect();
            warnings.push(
                "its summary was cut to fit the server's payload limit, so totals may fall short"
                    .into(),
            );
        }
        while is_too_large(&summary) && summary.halve() {}
        summary
    }

    async fn answer_calls(&self) -> anyhow::Result<Infallible> {
        let mut calls = self.client.subscribe(subject("call", self.name)).await?;
        while let Some(Message { reply, payload, .. }) = calls.next().await {
            let answer = match serde_json::from_slice(&payload) {
                Ok(call) => self.answer(call).await?,
                Err(error) => Reply::Refused(Problem::new(format!(
                    "host {} does not understand the request ({error})",
                    self.name
                ))),
            };
            if let Some(to) = reply {
                wire::reply(&self.client, to, &answer).await;
            }
        }
        anyhow::bail!("its connection was closed")
    }

    async fn answer(&self, call: Call) -> io::Result<Reply> {
        let clock = os::since_boot().as_millis();
        let is_fresh = |ticket: &str| {
            let issued = ticket
                .strip_prefix(&self.beat.instance)
                .and_then(|issued| issued.parse::<u128>().ok());
            issued.is_some_and(|issued| clock.abs_diff(issued) < PATIENCE.as_millis())
        };
        let refusal = match call {
            Call::Ping => return Ok(Reply::Done(format!("{}{clock}", self.beat.instance))),
            Call::Read(
                request @ (Request::Snapshot
                | Request::Summary
                | Request::Report(_)
                | Request::Tail(_)
                | Request::FollowView(_)),
            ) => {
                return Local::connect(self.state).await?.call(&request).await;
            }
            Call::Command { .. } if !self.fleet.control => {
                "can be seen but not commanded\nhelp: set control = true under [fleet] in its config"
            }
            Call::Command { ticket, .. } if !is_fresh(&ticket) => {
                "got the command too late, and did not act on it"
            }
            Call::Command {
                request: Request::Operate { operation, via },
                ..
            } => {
                let mut local = Local::connect(self.state).await?;
                match objection(&operation, &local.summary().await?) {
                    Some(objection) => objection,
                    None => return local.call(&Request::Operate { operation, via }).await,
                }
            }
            _ => "does not take that request from the fleet",
        };
        Ok(Reply::Refused(Problem::from_text(format!(
            "host {} {refusal}",
            self.name
        ))))
    }
}

/// The fleet never runs a new command.
fn objection(operation: &Operation, snapshot: &Snapshot) -> Option<&'static str> {
    match operation {
        Operation::Answer { pause, answer } => {
            let is_editable = snapshot
                .pauses
                .iter()
                .any(|it| it.id == *pause && it.reason.as_deref() != Some("approval"));
            (answer.input.is_some() && !is_editable).then_some(
                "does not let the fleet edit a tool call\nhelp: cancel with a note, or answer on that host",
            )
        }
        Operation::Agent {
            agent,
            verb: Verb::Start | Verb::Stop | Verb::Hold | Verb::Release | Verb::Say(_),
        } => snapshot
            .agents
            .iter()
            .any(|it| it.name == *agent && !it.configured)
            .then_some("lets the fleet command only the agents in its config"),
        Operation::Agent { .. } => {
            Some("lets the fleet answer, hold, release, stop, start and instruct, and nothing else")
        }
    }
}

impl Summary {
    fn clip_pauses(&mut self, is_wanted: impl Fn(&PauseEntry) -> bool) {
        for pause in self
            .snapshot
            .pauses
            .iter_mut()
            .filter(|pause| is_wanted(pause))
        {
            pause.message = Some(pause.headline());
            (pause.reason, pause.detail, pause.input, pause.options) = Default::default();
            pause.note = pause.note.as_deref().map(|note| words::line(note, 200));
            self.clipped
                .extend(pause.is_open().then(|| pause.id.clone()));
        }
    }

    /// Drops half of the least needed list. False when nothing is left to drop.
    fn halve(&mut self) -> bool {
        fn halve<T>(list: &mut Vec<T>) -> bool {
            let had_any = !list.is_empty();
            list.truncate(list.len() / 2);
            had_any
        }
        let Snapshot {
            metrics,
            budgets,
            checks,
            agents,
            pauses,
            ..
        } = &mut self.snapshot;
        let is_halved = halve(metrics)
            || halve(budgets)
            || halve(checks)
            || if agents.len() > pauses.len() {
                halve(agents)
            } else {
                halve(pauses)
            };
        self.clipped
            .retain(|id| pauses.iter().any(|pause| pause.id == *id));
        is_halved
    }
}
