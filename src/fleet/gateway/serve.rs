//! Serves one console or command.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use async_nats::Client;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::MissedTickBehavior;

use super::command;
use super::discover::{Arrivals, Broadcasts};
use super::fetch::{self, HostReply, ScreenPart};
use super::screen::Screen;
use crate::api::{Query, Reply, Request, TailQuery};
use crate::fleet::local::Local;
use crate::fleet::merge::{self, Hosts, Shown};
use crate::fleet::wire::server::is_connected;
use crate::fleet::wire::subject::host_of;
use crate::model::{Period, Problem};
use crate::{link, os};

/// How often the selected agent's detail and stderr are fetched.
const POLL: Duration = Duration::from_millis(400);
/// A new selection is fetched at once only below this many fetches in flight, so that a held key floods no host.
const MOST_FETCHES: usize = 8;

/// Calls in flight. A host that is slow to reply holds up no other's news.
type PendingCalls<T> = FuturesUnordered<LocalBoxFuture<'static, T>>;

/// Serves the console at the other end of `stream`. It ends well when the server is lost, and with
/// an error when the console is.
pub async fn serve(
    client: Client,
    stream: UnixStream,
    hosts: Hosts,
    mut news: Broadcasts,
) -> io::Result<()> {
    let mut gateway = Gateway {
        client,
        console: Local::over(stream)?,
        hosts,
        screen: Screen::default(),
        commands: PendingCalls::new(),
        fetches: PendingCalls::new(),
    };
    gateway.console.send(&link::greeting()).await?;

    let mut ticks = tokio::time::interval(POLL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);

    // Losing the server is losing everything, which the console shows as such.
    while is_connected(&gateway.client) {
        tokio::select! {
            request = gateway.console.receive() => gateway.on_request(request?).await?,
            Some(heard) = news.next() => gateway.on_news(heard).await?,
            Some(reply) = gateway.commands.next() => gateway.reply(&reply).await?,
            Some(delivery) = gateway.fetches.next() => gateway.on_fetched(delivery).await?,
            _ = ticks.tick() => gateway.on_tick().await?,
        }
    }

    Ok(())
}

struct Gateway {
    client: Client,
    console: Local,
    hosts: Hosts,
    screen: Screen,
    commands: PendingCalls<Reply>,
    fetches: PendingCalls<Option<ScreenPart>>,
}

impl Gateway {
    async fn on_request(&mut self, request: Request) -> io::Result<()> {
        let reply = match request {
            // The console is this process, so it speaks our version.
            Request::Speak(_) => return Ok(()),
            Request::FollowView(query) => return self.follow_view(query).await,
            Request::FollowTail(query) => return self.follow_tail(query).await,
            Request::Operate { operation, via } => {
                let command = command::operate(self.client.clone(), operation, via);
                self.commands.push(command.boxed_local());
                return self.show().await;
            }
            Request::Snapshot | Request::Summary => self.snapshot(request).await,
            Request::Report(period) => self.report(period).await,
            Request::Tail(query) => fetch::tail(&self.client, query).await,
            Request::Down
            | Request::Up(_)
            | Request::Learn(_)
            | Request::Lend { .. }
            | Request::Attach(_)
            | Request::Reload(_)
            | Request::Run(_)
            | Request::Watch(_)
            | Request::Ask(_)
            | Request::ConfirmDelivery(_)
            | Request::Emit(_)
            | Request::Unspool
            | Request::PreviewChanges(_)
            | Request::SnapshotForFleet { .. }
            | Request::SummaryForFleet { .. }
            | Request::Seek(_)
            | Request::Warn { .. }
            | Request::HasWarning(_)
            | Request::Abandon
            | Request::Exec(_)
            | Request::Bookmark { .. } => {
                Reply::Refused(Problem::new("that cannot be done through the fleet"))
            }
        };

        self.reply(&reply).await
    }

    async fn follow_view(&mut self, query: Query) -> io::Result<()> {
        let is_first = !self.screen.follows_view();
        self.screen.follow_view(query);

        // First, since what is fetched depends on what the view selects.
        self.show().await?;

        if is_first || self.fetches.len() < MOST_FETCHES {
            self.start_fetches();
        }

        Ok(())
    }

    async fn follow_tail(&mut self, query: TailQuery) -> io::Result<()> {
        let is_first = !self.screen.follows_tail();
        self.screen.follow_tail(query);

        self.show().await?;

        if is_first {
            self.start_fetches();
        }

        Ok(())
    }

    /// Asks every online host for a snapshot or a summary. For the rest, what was last heard serves.
    async fn snapshot(&mut self, request: Request) -> Reply {
        for HostReply { host, reply } in self.ask_online_hosts(request).await {
            if let Reply::Snapshot(snapshot) = reply {
                self.hosts.hear_snapshot(&host, *snapshot, os::now());
            } else {
                tracing::warn!(host, "a host gave no snapshot, so its summary serves");
            }
        }

        Reply::Snapshot(Box::new(merge::snapshot(&self.hosts, os::now())))
    }

    async fn report(&self, period: Period) -> Reply {
        let mut reports = BTreeMap::new();

        for HostReply { host, reply } in self.ask_online_hosts(Request::Report(period)).await {
            if let Reply::Report(report) = reply {
                reports.insert(host, *report);
            } else {
                tracing::warn!(host, "a host gave no report");
            }
        }

        Reply::Report(Box::new(merge::report(&self.hosts, reports, os::now())))
    }

    async fn ask_online_hosts(&self, request: Request) -> Vec<HostReply> {
        fetch::from_each(&self.client, self.hosts.online_names(), request).await
    }

    async fn on_news(&mut self, heard: Arrivals) -> io::Result<()> {
        let now = os::now();
        let mut shown = Shown::Unchanged;

        match heard {
            Arrivals::Summaries(summaries) => {
                for summary in &summaries {
                    self.hosts
                        .hear_summary(host_of(&summary.subject), summary.into(), now);
                }
                shown = Shown::Changed;
            }
            Arrivals::Beats(beats) => {
                for beat in &beats {
                    if self.hosts.hear_beat(host_of(&beat.subject), now) == Shown::Changed {
                        shown = Shown::Changed;
                    }
                }
            }
        }

        // A large fleet beats hundreds of times a second, and a view for each would be all that we did.
        match shown {
            Shown::Changed => self.show().await,
            Shown::Unchanged => Ok(()),
        }
    }

    async fn on_fetched(&mut self, part: Option<ScreenPart>) -> io::Result<()> {
        match part {
            Some(ScreenPart::Detail(detail)) => self.screen.keep_detail(*detail),
            Some(ScreenPart::Card(card)) => self.screen.keep_card(*card),
            Some(ScreenPart::Tail(tail)) => {
                self.screen.move_past(&tail);
                self.console.send(&Reply::Tail(tail)).await?;
            }
            None => {}
        }

        self.show().await
    }

    async fn on_tick(&mut self) -> io::Result<()> {
        self.hosts.notice_silence(os::now());
        self.show().await?;

        if self.fetches.is_empty() {
            self.start_fetches();
        }

        Ok(())
    }

    fn start_fetches(&mut self) {
        for wanted in self.screen.wanted(&self.hosts) {
            let fetch = fetch::for_screen(self.client.clone(), wanted);
            self.fetches.push(fetch.boxed_local());
        }
    }

    async fn reply(&mut self, reply: &Reply) -> io::Result<()> {
        self.console.send(reply).await?;

        self.show().await
    }

    /// Sends the console its view, if it follows one and that has changed.
    async fn show(&mut self) -> io::Result<()> {
        match self.screen.next_view(&self.hosts, os::now()) {
            Some(view) => self.console.send(&Reply::View(Box::new(view))).await,
            None => Ok(()),
        }
    }
}
