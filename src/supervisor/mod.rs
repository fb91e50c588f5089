//! Owns the engine and performs its effects.
//!
//! The main thread has the engine and the store, and takes one [`Message`] at a time. A second thread does all
//! waiting on pipes and sockets. Changes are committed first, and only then acted on.

mod checkpoint;
mod commit;
mod connection;
mod effects;
mod emission;
mod hub;
mod launch;
mod offline;
mod replay;
mod requests;
mod secrets;
mod sources;
mod start;
mod tails;
mod viewers;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use emission::spool;
pub use offline::Offline;
pub use replay::Replay;
pub use secrets::masker_for;
pub use start::{Options, Started, start};
use tokio::runtime::Handle;

use self::commit::Commits;
use self::connection::Caller;
use self::hub::{Hub, Message};
use self::launch::Children;
use self::sources::Controls;
use self::tails::Tails;
use self::viewers::Viewers;
use crate::api::*;
use crate::engine::{Engine, Input};
use crate::model::*;
use crate::os;
use crate::store::Store;

/// The loop wakes at least this often, so a longer gap means that we were stopped or asleep.
const LONGEST_REST: Duration = Duration::from_secs(1);
const AWAY_AFTER: Duration = Duration::from_millis(2_500);
const JUMP_AFTER: Span = Span::seconds(2);

pub struct Supervisor {
    engine: Engine,
    store: Store,
    hub: Arc<Hub>,
    runtime: Handle,
    /// What children inherit, and what `${VAR}` reads.
    env: Arc<Environment>,
    children: Children,
    subscriptions: BTreeMap<AgentName, Controls>,
    commits: Commits,
    checkpoints: checkpoint::Checkpoints,
    viewers: Viewers,
    tails: Tails,
    /// Scripts that wait in `ask`, by their keys, and callers that wait for an agent's result.
    askers: BTreeMap<String, Caller>,
    awaiting_result: BTreeMap<AgentName, Caller>,
    awaiting_name: Vec<(Box<RunRequest>, Caller)>,
    /// Looks and spawns that have been asked for and not heard of.
    unsettled: usize,
    closing: bool,
    /// The last reading of the wall clock, and of the one that nobody can set.
    clocks: (Time, Duration),
}

impl Supervisor {
    /// Serves until it has been shut down and every child is gone.
    fn run(&mut self, inbox: &Receiver<Message>) {
        while !(self.closing && self.engine.is_drained()) {
            let message = inbox.try_recv().or_else(|_| {
                self.commit();
                self.show();
                inbox.recv_timeout(self.rest())
            });
            self.read_clocks();
            match message {
                Ok(message) => self.handle(message),
                Err(RecvTimeoutError::Timeout) => self.wake(),
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if self.is_commit_due() {
                self.commit();
                self.show();
            }
            self.serve_freed_names();
        }
        self.commit();
    }

    fn now(&self) -> Time {
        self.clocks.0
    }

    fn step(&mut self, input: Input) {
        self.engine.step(input, self.now());
        self.viewers.mark_stale();
    }

    fn wake(&mut self) {
        self.step(Input::Wake);
    }

    fn rest(&self) -> Duration {
        let engine = self
            .engine
            .next_deadline()
            .map(|at| (at - os::now()).to_std().unwrap_or_default());
        let others = [self.viewers.deadline(), self.commits.deadline()]
            .into_iter()
            .flatten();
        others
            .map(|at| at.saturating_duration_since(Instant::now()))
            .chain(engine)
            .fold(LONGEST_REST, Duration::min)
    }

    fn read_clocks(&mut self) {
        let (wall, steady) = std::mem::replace(&mut self.clocks, (os::now(), os::since_boot()));
        let elapsed = self.clocks.1.saturating_sub(steady);
        let span = Span::from_std(elapsed).unwrap_or_default();
        let jump = self.now() - wall - span;
        if elapsed > AWAY_AFTER {
            let expected = if jump.abs() > JUMP_AFTER {
                wall + span
            } else {
                self.now()
            };
            self.engine.step(Input::Away { since: wall }, expected);
        }
        if jump.abs() > JUMP_AFTER {
            self.step(Input::ClockJumped(jump));
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Input(input) => self.step(input),
            Message::Seen(input) => {
                self.unsettled -= 1;
                self.step(input);
            }
            Message::Heard(source, batch, place) => {
                let events = batch.events.len();
                self.step(Input::Heard(source, batch));
                self.checkpoints.withhold_if_flood(events, place);
            }
            Message::Checkpointed => self.checkpoints.finished(),
            Message::Emitted(source, batch, place, caller) => {
                self.commits.reply(
                    caller,
                    Reply::Emitted {
                        skipped: batch.skipped.iter().map(|skip| skip.why.clone()).collect(),
                    },
                    commit::When::Stored,
                );
                self.handle(Message::Heard(source, batch, place));
            }
            Message::Request(request, caller) => self.serve(request, caller),
            Message::Left(client) => self.caller_left(client),
            Message::Keeper(Some(notice)) => self.keeper_said(notice),
            Message::Keeper(None) => self.keeper_died(),
            Message::Ended(id, exit) => self.child_ended(id, exit),
            Message::Reload => {
                let text = self
                    .reload(None)
                    .err()
                    .map(|error| format!("the config was not reloaded: {error}"));
                self.step(Input::Warning {
                    topic: WarningTopic::Reload,
                    text,
                });
            }
            Message::Shutdown => self.shut_down(),
        }
    }

    fn shut_down(&mut self) {
        if !std::mem::replace(&mut self.closing, true) {
            self.step(Input::Shutdown);
        }
    }
}
