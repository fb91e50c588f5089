//! A subscription: connected, and connected again with backoff, until its controls are dropped.

use std::convert::Infallible;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep, sleep_until};

use super::backoff::{Backoff, PROBATION};
use super::control::{Control, Inbox};
use super::feed::{FeedState, OpenFeed};
use super::outgoing::Outgoing;
use super::source_link::SourceLink;
use crate::config::{Feed, Subscription};
use crate::engine::{Input, Link, Source};
use crate::model::{AgentName, Problem, Question};
use crate::protocol::Setup;
use crate::supervisor::hub::Hub;
use crate::supervisor::tails::TailWriter;
use crate::transport::Frame;

/// What a subscription starts with.
pub struct SubscriptionPlan {
    pub agent: AgentName,
    pub subscription: Subscription,
    /// Where the last one left off.
    pub cursor: Option<String>,
    /// What the pauses ask that the last one left open.
    pub left_open: Vec<Question>,
    pub max_frame: usize,
    /// Where lines go that are not events.
    pub noise: TailWriter,
}

/// Follows an agent until the other end of `inbox` is dropped.
pub async fn subscribe(plan: SubscriptionPlan, inbox: Inbox, hub: Arc<Hub>) {
    let mut task = SubscriptionTask::new(plan, inbox, hub);
    let Err(Unsubscribed) = task.run().await;

    let SubscriptionTask { link, inbox, .. } = task;
    link.abandon(inbox, "its subscription was closed");
}

/// The subscription's controls were dropped.
struct Unsubscribed;

struct SubscriptionTask {
    hub: Arc<Hub>,
    agent: AgentName,
    subscription: Subscription,
    cursor: Option<String>,
    max_frame: usize,
    link: SourceLink,
    inbox: Inbox,
    backoff: Backoff,
    /// Failures since it last worked. Only the first is logged.
    failures: u64,
}

impl SubscriptionTask {
    fn new(plan: SubscriptionPlan, inbox: Inbox, hub: Arc<Hub>) -> Self {
        let setup = Setup {
            frames: plan.subscription.frames.clone(),
            ..Setup::default()
        };
        let mut link = SourceLink::new(
            hub.clone(),
            Source::Subscription(plan.agent.clone()),
            plan.subscription.protocol,
            setup,
            plan.max_frame,
            plan.noise,
        );
        link.translate_with(plan.subscription.filter.as_ref(), &inbox);

        for question in &plan.left_open {
            link.recall(question);
        }

        Self {
            hub,
            agent: plan.agent,
            subscription: plan.subscription,
            cursor: plan.cursor,
            max_frame: plan.max_frame,
            link,
            inbox,
            backoff: Backoff::new(),
            failures: 0,
        }
    }

    async fn run(&mut self) -> Result<Infallible, Unsubscribed> {
        let subscription = self.subscription.clone();

        loop {
            let cursor = self.cursor.clone();
            let opening = OpenFeed::open(&subscription, cursor.as_deref(), self.max_frame);

            match self.take_orders_during(opening).await? {
                Ok(connection) => self.serve(connection).await?,
                Err(rebuff) => {
                    self.report_failure(&rebuff.problem);
                    self.backoff.record_refusal(rebuff.retry_after);
                }
            }

            // Looking for a file troubles no server.
            if let Feed::File(_) = subscription.feed {
                self.backoff.reset_delay();
            }

            let delay = self.backoff.next_delay();
            self.take_orders_during(sleep(delay)).await?;
        }
    }

    /// Waits for `work`. An answer that comes between connections is kept for the next.
    async fn take_orders_during<T>(
        &mut self,
        work: impl Future<Output = T>,
    ) -> Result<T, Unsubscribed> {
        tokio::pin!(work);

        loop {
            tokio::select! {
                biased;
                control = self.inbox.next() => self.obey(control)?,
                done = &mut work => return Ok(done),
            }
        }
    }

    fn obey(&mut self, control: Control) -> Result<(), Unsubscribed> {
        match control {
            Control::Order(order) => {
                self.link.obey(order);
                Ok(())
            }
            Control::End(_) => Err(Unsubscribed),
        }
    }

    /// Serves one connection, and reports how it ended.
    async fn serve(&mut self, connection: OpenFeed) -> Result<(), Unsubscribed> {
        let opened_at = Instant::now();
        let is_websocket = matches!(connection, OpenFeed::WebSocket { .. });
        let mut error = self.exchange_frames(connection).await?;

        // A server may close after each answer, and a poll of an event stream may find nothing.
        if is_websocket && !self.link.has_heard_frame() {
            error.get_or_insert_with(|| Problem::new("the server closed it, and sent nothing"));
        }

        match error {
            Some(_) => self.backoff.record_break(opened_at.elapsed()),
            None => self.backoff.record_close(opened_at.elapsed()),
        }

        if let Some(problem) = error
            && self.backoff.is_suspicious()
        {
            self.report_failure(&problem.within("each connection breaks at once"));
        } else {
            tracing::debug!(agent = %self.agent, "a subscription's connection ended");
            self.report(Link::Down);
        }

        Ok(())
    }

    /// Passes frames both ways until the connection ends. Returns its error if it broke.
    async fn exchange_frames(
        &mut self,
        mut connection: OpenFeed,
    ) -> Result<Option<Problem>, Unsubscribed> {
        let mut probation_ends = None;
        if self.backoff.is_suspicious() {
            probation_ends = Some(Instant::now() + PROBATION);
        } else {
            self.report_up();
        }

        self.open_conversation(&mut connection).await;

        loop {
            if let Some(outgoing) = self.link.take_outgoing() {
                self.send(outgoing, &mut connection).await;
            }

            let file_fault = connection.file_fault().cloned();
            let state = self.wait(&mut connection, &mut probation_ends).await?;

            if connection.file_fault() != file_fault.as_ref() {
                self.report_file(connection.file_fault());
            }

            if let Some(time) = connection.reconnection_time() {
                self.backoff.set_reconnection_time(time);
            }

            self.translate(&mut connection).await?;

            let cursor = self.advance_cursor(&connection);
            self.link.flush(cursor).await;

            match state {
                FeedState::Open => tokio::task::yield_now().await,
                FeedState::Closed => return Ok(None),
                FeedState::Broken(problem) => return Ok(Some(problem)),
            }
        }
    }

    /// Sends what opens a connection, and then what was kept since the last one.
    async fn open_conversation(&mut self, connection: &mut OpenFeed) {
        let kept = self.link.take_outgoing();

        self.link.start();
        let opening = self.link.take_outgoing();

        for outgoing in [opening, kept].into_iter().flatten() {
            self.send(outgoing, connection).await;
        }
    }

    /// Waits for a control, the end of probation or some frames, and takes whichever comes.
    async fn wait(
        &mut self,
        connection: &mut OpenFeed,
        probation_ends: &mut Option<Instant>,
    ) -> Result<FeedState, Unsubscribed> {
        let lull = self.link.lull();
        let telling = self.link.next_telling();
        let mut receive = |frame: Frame<'_>| self.link.receive(frame);

        tokio::select! {
            biased;
            control = self.inbox.next() => self.obey(control)?,
            Some(()) = OptionFuture::from(probation_ends.map(sleep_until)) => {
                *probation_ends = None;
                self.report_up();
            }
            state = connection.read(&mut receive) => return Ok(state),
            () = lull.passed() => self.link.end_lull(),
            () = telling.reached() => {}
        }

        Ok(FeedState::Open)
    }

    /// Waits until the filter is done with what has been read. Orders and answers go on meanwhile.
    async fn translate(&mut self, connection: &mut OpenFeed) -> Result<(), Unsubscribed> {
        while self.link.is_translating() {
            tokio::select! {
                biased;
                control = self.inbox.next() => self.obey(control)?,
                () = self.link.hear_translated() => {}
            }

            if let Some(outgoing) = self.link.take_outgoing() {
                self.send(outgoing, connection).await;
            }

            // A cursor stands for the whole of a read, so its events are stored together with it.
            if connection.cursor().is_none() || self.link.is_overfull() {
                self.link.flush(None).await;
            } else if self.link.is_translating() {
                self.link.flush_losses().await;
            }
        }

        Ok(())
    }

    /// Takes up the connection's cursor, and returns it if it has moved.
    fn advance_cursor(&mut self, connection: &OpenFeed) -> Option<String> {
        let cursor = connection.cursor()?;
        if self.cursor.as_ref() == Some(&cursor) {
            return None;
        }

        self.cursor = Some(cursor.clone());
        Some(cursor)
    }

    async fn send(&mut self, mut outgoing: Outgoing, connection: &mut OpenFeed) {
        for frame in std::mem::take(&mut outgoing.frames) {
            if let Err(problem) = connection.send(frame, &self.subscription).await {
                return outgoing.report_failed(&problem.to_string(), &self.hub);
            }
        }

        outgoing.report_written(&self.hub);
    }

    fn report_file(&mut self, fault: Option<&Problem>) {
        match fault {
            Some(problem) => self.report_failure(problem),
            None => self.report_up(),
        }
    }

    fn report_up(&mut self) {
        let failures = std::mem::take(&mut self.failures);
        if failures > 0 {
            tracing::info!(agent = %self.agent, failures, "a subscription works again");
        }

        self.report(Link::Up);
    }

    fn report_failure(&mut self, problem: &Problem) {
        // The problem may quote a server's reply, so only the verdict holds it.
        if self.failures == 0 {
            tracing::warn!(agent = %self.agent, "a subscription failed, and is being retried");
        }
        self.failures += 1;

        let why = self.hub.secrets().mask(&problem.to_string());
        self.report(Link::Failed(why));
    }

    fn report(&self, link: Link) {
        self.hub.input(Input::Connection(self.agent.clone(), link));
    }
}
