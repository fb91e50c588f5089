//! Asks hosts for what their summaries leave out.

use async_nats::Client;
use futures_util::future::join_all;

use crate::api::{Anchor, Card, Detail, Query, Reply, Request, Tail, TailQuery, View};
use crate::fleet::merge::rename;
use crate::fleet::names::FleetName;
use crate::fleet::wire::call::call;
use crate::fleet::wire::message::Call;
use crate::model::{AgentName, Problem};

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

pub struct HostReply {
    pub host: String,
    pub reply: Reply,
}

/// Asks these hosts the same thing at once, and returns the replies of those that gave one.
pub async fn from_each<'a>(
    client: &Client,
    hosts: impl Iterator<Item = &'a str>,
    request: Request,
) -> Vec<HostReply> {
    let read = Call::Read(request);
    let ask = async |host: &str| {
        let reply = call(client, host, &read).await.ok()?;

        Some(HostReply {
            host: host.to_owned(),
            reply,
        })
    };

    let replies = join_all(hosts.map(ask)).await;

    replies.into_iter().flatten().collect()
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
