//! The fleet, made to look like one supervisor: consoles and commands speak the usual protocol to it.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::Result;
use async_nats::{Client, Message};
use futures_util::future::{LocalBoxFuture, join_all};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, TryStreamExt};

use super::local::Local;
use super::merge::{self, Fetched, Host, Hosts};
use super::rename;
use super::wire::{self, *};
use crate::api::*;
use crate::config::FleetServer;
use crate::model::*;
use crate::{link, os};

/// How often the selected agent's detail and stderr are fetched.
const POLL: Duration = Duration::from_millis(400);
const SILENT_AFTER: Span = Span::seconds(7);

/// Connects, learns the hosts, and serves the other end of the returned stream until either side closes.
pub fn gateway(server: FleetServer) -> Result<UnixStream, String> {
    let (ours, theirs) = UnixStream::pair().map_err(|error| error.to_string())?;
    let runtime = super::runtime()?;
    let (client, news, hosts) = runtime.block_on(async {
        let client = wire::connect(&server).await?;
        let unusable = |error: anyhow::Error| {
            format!(
                "cannot read the fleet's hosts: {error}\nhelp: check that nats-server runs with -js"
            )
        };
        let subscribe = async |kind: &str| {
            client
                .subscribe(subject(kind, "*"))
                .await
                .map_err(|error| unusable(error.into()))
        };
        let news = futures_util::stream::select(subscribe("host").await?, subscribe("beat").await?);
        let hosts = known_hosts(&client).await.map_err(unusable)?;
        Ok::<_, String>((client, news, hosts))
    })?;
    std::thread::spawn(move || {
        runtime.block_on(async {
            let (query, tail, fetched, last, jobs) = Default::default();
            Gateway {
                client,
                local: Local::over(ours)?,
                hosts,
                query,
                tail,
                fetched,
                last,
                jobs,
                polls: 0,
            }
            .serve(news)
            .await
        })
    });
    Ok(theirs)
}

async fn known_hosts(client: &Client) -> Result<Hosts> {
    let jetstream = async_nats::jetstream::new(client.clone());
    let Some(stream) = wire::stream_if_made(&jetstream, HOSTS_STREAM).await? else {
        return Ok(Hosts::new());
    };
    let subjects: Vec<(String, usize)> = stream
        .info_with_subjects(subject("host", "*"))
        .await?
        .try_collect()
        .await?;
    let load = async |(subject, _): &(String, usize)| {
        let name = host_of(subject);
        let (stored, ping) = tokio::join!(
            stream.get_last_raw_message_by_subject(subject),
            wire::call(client, name, &Call::Ping)
        );
        let summary: Summary = serde_json::from_slice(&stored.ok()?.payload).ok()?;
        let seen_at = if ping.is_ok() {
            os::now()
        } else {
            summary.snapshot.now
        };
        Some((
            name.to_owned(),
            Host {
                is_online: ping.is_ok(),
                ..Host::new(name, summary, seen_at)
            },
        ))
    };
    Ok(join_all(subjects.iter().map(load))
        .await
        .into_iter()
        .flatten()
        .collect())
}

enum Done {
    Reply(Reply),
    Detail(Option<Box<Detail>>),
    Card(Option<Box<Card>>),
    Tail(Option<Tail>),
}

struct Gateway {
    client: Client,
    local: Local,
    hosts: Hosts,
    query: Option<Query>,
    tail: Option<TailQuery>,
    fetched: Fetched,
    last: View,
    /// Calls in flight. A host that is slow to reply holds up no other's news.
    jobs: FuturesUnordered<LocalBoxFuture<'static, Done>>,
    polls: usize,
}

impl Gateway {
    async fn serve(
        mut self,
        news: impl futures_util::Stream<Item = Message> + Unpin,
    ) -> Result<()> {
        self.local.send(&link::greeting()).await?;
        let (mut ticks, mut news) = (tokio::time::interval(POLL), news.ready_chunks(256));
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        // Losing the server is losing everything, which the console shows as such.
        while is_connected(&self.client) {
            let mut wants_poll = false;
            tokio::select! {
                request = self.local.receive() => wants_poll = self.request(request?).await?,
                Some(messages) = news.next() => {
                    if !messages.iter().fold(false, |is_news, message| self.heard(message) | is_news) {
                        continue;
                    }
                }
                Some(done) = self.jobs.next() => self.done(done).await?,
                _ = ticks.tick() => {
                    for host in self.hosts.values_mut() {
                        host.is_online &= os::now() - host.seen_at < SILENT_AFTER;
                    }
                    wants_poll = self.polls == 0;
                }
            }
            self.show().await?;
            if wants_poll {
                self.poll();
            }
        }
        Ok(())
    }

    /// Whether it changes what is shown.
    fn heard(&mut self, message: &Message) -> bool {
        let name = host_of(&message.subject);
        if let Ok(summary) = serde_json::from_slice(&message.payload) {
            self.hosts
                .insert(name.into(), Host::new(name, summary, os::now()));
            return true;
        }
        self.hosts.get_mut(name).is_some_and(|host| {
            host.seen_at = os::now();
            !std::mem::replace(&mut host.is_online, true)
        })
    }

    async fn show(&mut self) -> Result<()> {
        let Some(query) = &self.query else {
            return Ok(());
        };
        let view = merge::view(&self.hosts, query, &self.fetched, os::now());
        let has_ticked =
            view.now.timestamp() != std::mem::replace(&mut self.last.now, view.now).timestamp();
        if has_ticked || view != self.last {
            self.local.send(&BTreeMap::from([("view", &view)])).await?;
            self.last = view;
        }
        Ok(())
    }

    /// Returns whether something new is being looked at.
    async fn request(&mut self, request: Request) -> Result<bool> {
        let reply = match request {
            Request::FollowView(query) => {
                return Ok(self.query.replace(query).is_none() || self.polls < 8);
            }
            Request::FollowTail(query) => return Ok(self.tail.replace(query).is_none()),
            Request::Snapshot | Request::Summary => self.snapshot(request).await,
            Request::Report(_) => {
                let reports = self.ask_all(&request).await.filter_map(|(name, reply)| {
                    if let Reply::Report(it) = reply {
                        Some((name, *it))
                    } else {
                        None
                    }
                });
                Reply::Report(Box::new(merge::report(
                    &self.hosts,
                    reports.collect(),
                    os::now(),
                )))
            }
            Request::Tail(query) => self.fetch_tail(query).await,
            Request::Operate { operation, via } => {
                self.jobs.push(
                    operate(self.client.clone(), operation, via)
                        .map(|reply| {
                            Done::Reply(
                                reply
                                    .map_err(Problem::from_text)
                                    .unwrap_or_else(Reply::Refused),
                            )
                        })
                        .boxed_local(),
                );
                return Ok(false);
            }
            _ => Reply::Refused(crate::model::Problem::new(
                "that cannot be done through the fleet",
            )),
        };
        self.local.send(&reply).await?;
        Ok(false)
    }

    async fn ask_all(&self, request: &Request) -> impl Iterator<Item = (String, Reply)> + use<> {
        let ask = async |name: &String| {
            Some((
                name.clone(),
                wire::call(&self.client, name, &Call::Read(request.clone()))
                    .await
                    .ok()?,
            ))
        };
        join_all(
            self.hosts
                .iter()
                .filter(|(_, host)| host.is_online)
                .map(|(name, _)| ask(name)),
        )
        .await
        .into_iter()
        .flatten()
    }

    async fn snapshot(&mut self, request: Request) -> Reply {
        for (name, reply) in self.ask_all(&request).await {
            if let (Reply::Snapshot(snapshot), Some(host)) = (reply, self.hosts.get_mut(&name)) {
                *host = Host::new(
                    &name,
                    Summary {
                        control: host.summary.control,
                        snapshot: *snapshot,
                        clipped: Vec::new(),
                    },
                    os::now(),
                );
            }
        }
        Reply::Snapshot(Box::new(merge::snapshot(&self.hosts, os::now())))
    }

    fn read_from(
        &self,
        call: Result<(String, Request), String>,
    ) -> LocalBoxFuture<'static, Result<(String, Reply), String>> {
        let client = self.client.clone();
        async move {
            let (host, request) = call?;
            let reply = wire::call(&client, &host, &Call::Read(request))
                .await
                .map_err(|_| format!("host {host} is offline, or there is none of that name"))?;
            Ok((host, reply))
        }
        .boxed_local()
    }

    fn fetch_tail(&self, query: TailQuery) -> LocalBoxFuture<'static, Reply> {
        let call = rename::split(&query.agent).map(|(host, own)| {
            (
                host.to_owned(),
                Request::Tail(TailQuery {
                    agent: own.into(),
                    ..query.clone()
                }),
            )
        });
        let renamed = |read: Result<(String, Reply), String>| match read {
            Ok((_, Reply::Tail(tail))) => Reply::Tail(Tail { query, ..tail }),
            Ok((_, reply)) => reply,
            Err(why) => Reply::Refused(Problem::from_text(why)),
        };
        self.read_from(call).map(renamed).boxed_local()
    }

    fn fetch_view(
        &self,
        name: &str,
        query: impl FnOnce(Anchor) -> Query,
    ) -> LocalBoxFuture<'static, Option<(String, Box<View>)>> {
        let call = rename::split(name).map(|(host, own)| {
            (
                host.to_owned(),
                Request::FollowView(query(Anchor {
                    id: Some(own.into()),
                    index: 0,
                })),
            )
        });
        self.read_from(call)
            .map(|read| {
                if let Ok((host, Reply::View(view))) = read {
                    Some((host, view))
                } else {
                    None
                }
            })
            .boxed_local()
    }

    /// Only what is on screen crosses the network.
    fn poll(&mut self) {
        let is_online = |name: &str| {
            rename::split(name)
                .is_ok_and(|(host, _)| self.hosts.get(host).is_some_and(|host| host.is_online))
        };
        let before = self.jobs.len();
        if let Some(query) = self.tail.clone().filter(|query| is_online(&query.agent)) {
            self.jobs.push(
                self.fetch_tail(query)
                    .map(|reply| {
                        Done::Tail(if let Reply::Tail(tail) = reply {
                            Some(tail)
                        } else {
                            None
                        })
                    })
                    .boxed_local(),
            );
        }
        let query = Query {
            agent_filter: String::new(),
            ..self.query.clone().unwrap_or_default()
        };
        if let Some(agent) = self
            .last
            .agents
            .current()
            .filter(|agent| is_online(&agent.name))
        {
            let renamed = |(host, view): (String, Box<View>)| {
                view.detail
                    .map(Box::new)
                    .map(|mut it| (rename::detail(&host, &mut it), it).1)
            };
            let view = self.fetch_view(&agent.name, |agent| Query {
                agent,
                ..query.clone()
            });
            self.jobs.push(
                view.map(move |view| Done::Detail(view.and_then(renamed)))
                    .boxed_local(),
            );
        }
        if let Some(card) = self
            .last
            .card
            .as_ref()
            .filter(|card| is_online(&card.pause.id) && (query.deep || !card.pause.answerable))
        {
            let renamed = |(host, view): (String, Box<View>)| {
                view.card
                    .map(Box::new)
                    .map(|mut it| (rename::pause(&host, &mut it.pause), it).1)
            };
            let view = self.fetch_view(&card.pause.id, |pause| Query {
                pause,
                deep: query.deep,
                ..Query::default()
            });
            self.jobs.push(
                view.map(move |view| Done::Card(view.and_then(renamed)))
                    .boxed_local(),
            );
        }
        self.polls += self.jobs.len() - before;
    }

    async fn done(&mut self, done: Done) -> Result<()> {
        self.polls -= usize::from(!matches!(done, Done::Reply(_)));
        match done {
            Done::Reply(reply) => self.local.send(&reply).await?,
            Done::Detail(Some(detail)) => self.fetched.detail = Some(*detail),
            Done::Card(Some(card)) => self.fetched.card = Some(*card),
            Done::Tail(Some(tail)) => {
                if let Some(after) = self.tail.as_mut().and_then(|query| query.after.as_mut()) {
                    *after = tail.cursor;
                }
                self.local.send(&Reply::Tail(tail)).await?;
            }
            _ => {}
        }
        Ok(())
    }
}

/// The host decides, so of two answers exactly one wins. Nothing is queued for a host that is not there.
async fn operate(client: Client, mut operation: Operation, via: String) -> Result<Reply, String> {
    fn take_host<T: AsRef<str> + From<String>>(name: &mut T) -> Result<String, String> {
        let (host, own) =
            rename::split(name.as_ref()).map(|(host, own)| (host.to_owned(), own.to_owned()))?;
        *name = own.into();
        Ok(host)
    }
    let host = match &mut operation {
        Operation::Answer { pause, .. } => take_host(pause)?,
        Operation::Agent { agent, .. } => take_host(agent)?,
    };
    let offline = || {
        format!(
            "host {host} is offline, or there is none of that name; nothing was sent, and nothing is queued"
        )
    };
    let Ok(Reply::Done(ticket)) = wire::call(&client, &host, &Call::Ping).await else {
        return Err(offline());
    };
    match wire::call(
        &client,
        &host,
        &Call::Command {
            ticket,
            request: Request::Operate { operation, via },
        },
    )
    .await
    {
        Ok(Reply::Done(done)) => Ok(Reply::Done(format!("{host}: {done}"))),
        Ok(reply) => Ok(reply),
        Err(Unanswered::Absent) => Err(offline()),
        Err(Unanswered::Silent) => Err(format!(
            "host {host} did not reply. It has acted by now, or never will\nhelp: `dogwatch status` shows which"
        )),
    }
}
