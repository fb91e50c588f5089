//! Serves one console or command.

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
use super::fetch::{self, ScreenPart};
use super::screen::Screen;
use crate::api::{Query, Reply, Request, TailQuery};
use crate::fleet::local::Local;
use crate::fleet::merge::{self, ClockReading, Hosts, Shown};
use crate::fleet::wire::denials::Denials;
use crate::fleet::wire::server::{Connection, is_connected};
use crate::model::{Period, Problem, Time};
use crate::supervisor::Clock;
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
    connection: Connection,
    stream: UnixStream,
    hosts: Hosts,
    mut news: Broadcasts,
) -> io::Result<()> {
    let mut gateway = Gateway {
        client: connection.client,
        denials: connection.denials,
        own_clock: Clock::read(),
        console: Local::over(stream)?,
        hosts,
        screen: Screen::default(),
        commands: PendingCalls::new(),
        fetches: PendingCalls::new(),
        clock_readings: PendingCalls::new(),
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
            Some(read) = gateway.clock_readings.next() => gateway.on_clock_read(read).await?,
            _ = ticks.tick() => gateway.on_tick().await?,
        }
    }

    Ok(())
}

struct Gateway {
    client: Client,
    denials: Denials,
    own_clock: Clock,
    console: Local,
    hosts: Hosts,
    screen: Screen,
    commands: PendingCalls<Reply>,
    fetches: PendingCalls<Option<ScreenPart>>,
    clock_readings: PendingCalls<Option<(String, ClockReading)>>,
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
            | Request::Discover(_)
            | Request::ListedSessions
            | Request::Rules(_)
            | Request::Ask(_)
            | Request::ConfirmDelivery(_)
            | Request::Emit(_)
            | Request::Unspool
            | Request::PreviewChanges(_)
            | Request::SnapshotForFleet { .. }
            | Request::SummaryForFleet { .. }
            | Request::PendingPauses(_)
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
        self.refresh_hosts(request).await;
        self.hosts.set_denial(self.denials.describe());

        Reply::Snapshot(Box::new(merge::snapshot(&self.hosts, os::now())))
    }

    async fn report(&mut self, period: Period) -> Reply {
        // A report does not say what its host's clock shows.
        self.refresh_hosts(Request::Summary).await;

        let reports = fetch::reports(&self.client, &self.hosts, period).await;

        Reply::Report(Box::new(merge::report(&self.hosts, reports, os::now())))
    }

    async fn refresh_hosts(&mut self, request: Request) {
        for fresh in fetch::snapshots(&self.client, &self.hosts, request).await {
            self.hosts.hear_clock(&fresh.host, fresh.reading);
            self.hosts
                .hear_snapshot(&fresh.host, fresh.snapshot, os::now());
        }
    }

    /// Returns the time, having allowed for any jump of our clock.
    fn now(&mut self) -> Time {
        if let Some(jump) = self.own_clock.advance_to(Clock::read()).jump {
            self.hosts.follow_our_clock(jump);
        }

        os::now()
    }

    async fn on_news(&mut self, heard: Arrivals) -> io::Result<()> {
        let now = self.now();
        let shown = heard.tell(&mut self.hosts, now);

        // A large fleet beats hundreds of times a second, and a view for each would be all that we did.
        match shown {
            Shown::Changed => self.show().await,
            Shown::Unchanged => Ok(()),
        }
    }

    async fn on_fetched(&mut self, part: Option<ScreenPart>) -> io::Result<()> {
        match part {
            Some(ScreenPart::Detail(detail)) => self.screen.keep_detail(*detail, &self.hosts),
            Some(ScreenPart::Card(card)) => self.screen.keep_card(*card, &self.hosts),
            Some(ScreenPart::Tail(tail)) => {
                self.screen.move_past(&tail);
                self.console.send(&Reply::Tail(tail)).await?;
            }
            None => {}
        }

        self.show().await
    }

    async fn on_clock_read(&mut self, read: Option<(String, ClockReading)>) -> io::Result<()> {
        if let Some((host, reading)) = read {
            self.hosts.hear_clock(&host, reading);
        }

        self.show().await
    }

    async fn on_tick(&mut self) -> io::Result<()> {
        let now = self.now();
        self.hosts.notice_silence(now);
        self.hosts.set_denial(self.denials.describe());

        self.read_doubted_clocks();
        self.show().await?;

        if self.fetches.is_empty() {
            self.start_fetches();
        }

        Ok(())
    }

    fn read_doubted_clocks(&mut self) {
        for host in self.hosts.take_doubted_clocks() {
            let client = self.client.clone();
            let read = async move {
                let reading = fetch::clock(&client, &host).await?;

                Some((host, reading))
            };

            self.clock_readings.push(read.boxed_local());
        }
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
        let now = self.now();

        match self.screen.next_view(&self.hosts, now) {
            Some(view) => self.console.send(&Reply::View(Box::new(view))).await,
            None => Ok(()),
        }
    }
}
