//! Store first, act second. And what is still done, and what is refused, while the store fails.

use super::*;
use crate::engine::{Delivery, Effect, Exit, Order, Purpose, Status};

/// Under a flood, events are stored at least this often. A pause may have to wait for that much to be written.
const BATCH_TIME: Duration = Duration::from_millis(2);
/// How long `up` and `run` wait for their first looks and spawns.
const SETTLING_TIME: Duration = Duration::from_secs(2);
const PRUNE_EVERY: Duration = Duration::from_secs(60);
const RETRY_EVERY: Duration = Duration::from_secs(1);
const MOST_CARRIED: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Committed,
    /// It promises that something was stored, so a failed commit turns it into a refusal.
    Stored,
    Settled(Instant),
}

impl When {
    pub fn settled() -> Self {
        Self::Settled(Instant::now() + SETTLING_TIME)
    }
}

#[derive(Default)]
pub struct Commits {
    replies: Vec<(Caller, Reply, When)>,
    last_at: Option<Instant>,
    prune_at: Option<Instant>,
    /// While the store fails: its error, when it was last tried, and what no row would write again.
    fault: Option<(String, Instant)>,
    carried: Changes,
}

impl Commits {
    pub fn reply(&mut self, caller: Caller, reply: Reply, when: When) {
        self.replies.push((caller, reply, when));
    }

    pub fn deadline(&self) -> Option<Instant> {
        let settling = self.replies.iter().filter_map(|(.., when)| {
            if let When::Settled(at) = when {
                Some(*at)
            } else {
                None
            }
        });
        settling
            .chain(self.prune_at.filter(|_| self.fault.is_none()))
            .min()
    }

    pub fn is_failing(&self) -> bool {
        self.fault.is_some()
    }
}

impl Supervisor {
    pub(super) fn is_commit_due(&self) -> bool {
        self.engine.is_urgent()
            || self
                .commits
                .last_at
                .is_none_or(|at| at.elapsed() >= BATCH_TIME)
    }

    /// Performing an effect can give the engine more to store, so this goes round until nothing waits.
    pub(super) fn commit(&mut self) {
        loop {
            let (changes, effects) = self.engine.take();
            if !changes.rows.pauses.is_empty() {
                self.viewers.hurry();
            }
            let failure = self.write(changes).err();
            for effect in effects {
                match &failure {
                    Some(error) => self.perform_unstored(effect, error),
                    None => self.perform(effect),
                }
            }
            self.send_replies(failure.as_deref());
            if !self.engine.is_urgent() {
                break;
            }
        }
        self.commits.last_at = Some(Instant::now());
        self.do_chores();
    }

    fn write(&mut self, mut changes: Changes) -> Result<(), String> {
        if changes == Changes::default() {
            return Ok(());
        }
        let carried = std::mem::take(&mut self.commits.carried);
        changes.tallies.extend(carried.tallies);
        changes.forgotten.extend(carried.forgotten);
        let Err(error) = self.store.commit(&changes) else {
            self.checkpoint_if_due(&changes);
            return Ok(());
        };
        let error = error.root_cause().to_string();
        changes.tallies.truncate(MOST_CARRIED);
        self.commits.carried = Changes {
            tallies: changes.tallies,
            forgotten: changes.forgotten,
            ..Changes::default()
        };
        self.commits.fault = Some((
            error.clone(),
            self.commits
                .fault
                .as_ref()
                .map_or_else(Instant::now, |(_, tried_at)| *tried_at),
        ));
        self.step(Input::StoreFailed {
            error: error.clone(),
            unstored: changes.log.len() as u64,
        });
        Err(error)
    }

    /// Nothing is resumed, and no budget drawn on, without its record. Everything else goes on.
    fn perform_unstored(&mut self, effect: Effect, error: &str) {
        let is_resumed = |pause: &PauseId| {
            crate::present::pause(&self.engine, *pause).is_some_and(|it| {
                it.decision == Some(Decision::Resume) && it.state == PauseState::Answered
            })
        };
        match effect {
            Effect::Tell(_, Order::Answer { pause, .. }) | Effect::Closed { pause, .. }
                if is_resumed(&pause) =>
            {
                self.step(Input::Delivery(pause, Delivery::Unstored));
            }
            Effect::Launch(launch)
                if launch.purpose == Purpose::Work && !launch.task.settings.budgets.is_empty() =>
            {
                let status = Status::Unstarted(format!("its cost could not be recorded ({error})"));
                self.hub.send(Message::Ended(
                    launch.id,
                    Exit {
                        status,
                        ..Exit::default()
                    },
                ));
            }
            effect => self.perform(effect),
        }
    }

    fn send_replies(&mut self, failure: Option<&str>) {
        let is_settled = self.unsettled == 0 && !self.engine.is_urgent();
        let is_ready = |(.., when): &mut (Caller, Reply, When)| !matches!(when, When::Settled(at) if !is_settled && *at > Instant::now());
        for (caller, reply, when) in self.commits.replies.extract_if(.., is_ready) {
            let refusal = failure.filter(|_| when == When::Stored).map(|error| {
                Problem::new(format!("it could not be stored: {error}"))
                    .with_help("free space in the state folder")
            });
            caller.reply(refusal.map_or(reply, Reply::Refused));
        }
    }

    fn do_chores(&mut self) {
        if let Some((_, tried_at)) = &mut self.commits.fault {
            // A small write may fit where a real one would not.
            let trial = || {
                self.store
                    .set_bookmark("trial", &self.clocks.0.to_string().repeat(4_096))
                    .and_then(|()| self.store.set_bookmark("trial", ""))
            };
            if tried_at.elapsed() >= RETRY_EVERY {
                *tried_at = Instant::now();
                if trial().is_ok() {
                    self.commits.fault = None;
                    self.step(Input::StoreRecovered);
                }
            }
            return;
        }
        self.keep_tails_if_due();
        if *self
            .commits
            .prune_at
            .get_or_insert_with(|| Instant::now() + RETRY_EVERY)
            <= Instant::now()
        {
            let config = self.engine.config();
            let has_more = self
                .store
                .prune(self.now() - config.retention, &config.calendar)
                .unwrap_or(false);
            let rest = PRUNE_EVERY
                .min(config.retention.to_std().unwrap_or_default())
                .max(RETRY_EVERY);
            self.commits.prune_at =
                Some(Instant::now() + if has_more { 5 * BATCH_TIME } else { rest });
        }
    }
}
