//! Asks hosts for what their summaries leave out.

use std::collections::BTreeMap;

use async_nats::Client;
use futures_util::future::join_all;
use tokio::time::Instant;

use crate::api::{
    Anchor, Card, Detail, Query, Reply, Report, Request, Snapshot, Tail, TailQuery, View,
};
use crate::fleet::merge::{ClockReading, Hosts, rename};
use crate::fleet::names::FleetName;
use crate::fleet::wire::call::call;
use crate::fleet::wire::message::Call;
use crate::model::{AgentName, Period, Problem, Span};
use crate::os;

/// Something on a console's screen that only a host can give. Its names are the fleet's.
#[derive(Debug, PartialEq)]
pub enum Wanted {
    Tail(TailQuery),
    Detail { agent: AgentName, query: Query },
    Card { pause: String, query: Query },
}

/// What a host has given for a [`Wanted`]. Its names are the fleet's.
pub enum ScreenPart {
    Tail(Tail),
    Detail(Box<Detail>),
    Card(Box<Card>),
}

/// A snapshot that a host has just made, and what that says of its clock.
pub struct FreshSnapshot {
    pub host: String,
    pub snapshot: Snapshot,
    pub reading: ClockReading,
}

/// Asks every online host at once for a snapshot or a summary, and returns those that were given.
pub async fn snapshots(client: &Client, hosts: &Hosts, request: Request) -> Vec<FreshSnapshot> {
    let read = Call::Read(request);
    let asked = hosts
        .online()
        .map(|host| snapshot(client, host.name(), &read));

    join_all(asked).await.into_iter().flatten().collect()
}

/// Reads a host's clock. A summary is the least that hosts of every version give with their time.
pub async fn clock(client: &Client, host: &str) -> Option<ClockReading> {
    let fresh = snapshot(client, host, &Call::Read(Request::Summary)).await?;

    Some(fresh.reading)
}

async fn snapshot(client: &Client, host: &str, read: &Call) -> Option<FreshSnapshot> {
    let asked_at = Instant::now();

    let Reply::Snapshot(snapshot) = call(client, host, read).await.ok()? else {
        tracing::warn!(host, "a host gave no snapshot, so its summary serves");
        return None;
    };

    let reading = ClockReading {
        shown: snapshot.now,
        answered_at: os::now(),
        round_trip: Span::from_std(asked_at.elapsed()).ok()?,
    };

    Some(FreshSnapshot {
        host: host.to_owned(),
        snapshot: *snapshot,
        reading,
    })
}

/// Asks every online host at once for its report, and returns those that were given, by host.
pub async fn reports(client: &Client, hosts: &Hosts, period: Period) -> BTreeMap<String, Report> {
    let asked = hosts.online().map(async |host| {
        let mut period = period;
        host.to_its_clock(&mut period);

        let read = Call::Read(Request::Report(period));
        let Reply::Report(report) = call(client, host.name(), &read).await.ok()? else {
            tracing::warn!(host = host.name(), "a host gave no report");
            return None;
        };

        Some((host.name().to_owned(), *report))
    });

    join_all(asked).await.into_iter().flatten().collect()
}

/// Returns an agent's stderr, or the refusal to pass on.
pub async fn tail(client: &Client, query: TailQuery) -> Reply {
    let name = match FleetName::parse(&query.agent) {
        Ok(name) => name,
        Err(problem) => return Reply::Refused(problem),
    };

    let host = name.host;
    let request = Request::Tail(TailQuery {
        agent: name.local.into(),
        ..query.clone()
    });

    match call(client, host, &Call::Read(request)).await {
        Ok(Reply::Tail(tail)) => Reply::Tail(Tail { query, ..tail }),
        Ok(reply) => reply,
        Err(_) => {
            let what = format!("host {host} is offline, or there is none of that name");
            Reply::Refused(Problem::new(what))
        }
    }
}

/// Fetches something for a screen. None if its host does not give it; the next poll asks again.
pub async fn for_screen(client: Client, wanted: Wanted) -> Option<ScreenPart> {
    match wanted {
        Wanted::Tail(query) => {
            let Reply::Tail(tail) = tail(&client, query).await else {
                return None;
            };
            Some(ScreenPart::Tail(tail))
        }
        Wanted::Detail { agent, query } => {
            let detail = detail(&client, &agent, query).await?;
            Some(ScreenPart::Detail(Box::new(detail)))
        }
        Wanted::Card { pause, query } => {
            let card = card(&client, &pause, query).await?;
            Some(ScreenPart::Card(Box::new(card)))
        }
    }
}

async fn detail(client: &Client, agent: &str, mut query: Query) -> Option<Detail> {
    let name = FleetName::parse(agent).ok()?;
    query.agent = anchor(name);

    let mut detail = view(client, name.host, query).await?.detail?;
    rename::detail(name.host, &mut detail);

    Some(detail)
}

async fn card(client: &Client, pause: &str, mut query: Query) -> Option<Card> {
    let name = FleetName::parse(pause).ok()?;
    query.pause = anchor(name);

    let mut card = view(client, name.host, query).await?.card?;
    rename::pause(name.host, &mut card.pause);

    Some(card)
}

/// Returns the selection of this agent or pause in its own host's view.
fn anchor(name: FleetName<'_>) -> Anchor {
    Anchor {
        id: Some(name.local.into()),
        index: 0,
    }
}

async fn view(client: &Client, host: &str, query: Query) -> Option<View> {
    let read = Call::Read(Request::FollowView(query));

    let Ok(Reply::View(view)) = call(client, host, &read).await else {
        return None;
    };

    Some(*view)
}
