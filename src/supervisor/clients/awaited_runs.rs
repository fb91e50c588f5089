//! Callers of `run`: those that wait for a result, and those that wait for a name to come free.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Printout, Reply, RunRequest};
use crate::model::{AgentName, Operation, Outcome, PauseId, Problem, RunId, Verb, Verdict};
use crate::present::{self, entries};
use crate::supervisor::caller::{Caller, ClientId};
use crate::supervisor::driver::Driver;

/// Who stopped a run whose caller gave it up, for the log.
const STOPPED_BY: &str = "run --wait";

/// A `run` whose name is still held by another.
pub struct DeferredRun {
    pub request: Box<RunRequest>,
    pub caller: Caller,
}

/// A caller of `run --wait`, and what it has been told.
struct RunWaiter {
    caller: Caller,
    told_pauses: BTreeSet<PauseId>,
    is_told_of_stall: bool,
    has_printout: bool,
}

#[derive(Default)]
pub struct AwaitedRuns {
    waiters: BTreeMap<AgentName, RunWaiter>,
    /// Oldest first.
    deferred: Vec<DeferredRun>,
}

impl AwaitedRuns {
    pub fn await_result(&mut self, agent: AgentName, caller: Caller) {
        let waiter = RunWaiter {
            caller,
            told_pauses: BTreeSet::new(),
            is_told_of_stall: false,
            has_printout: false,
        };

        self.waiters.insert(agent, waiter);
    }

    /// Gives what a plain program printed to whoever waits for it.
    pub fn pass_on(&mut self, agent: &AgentName, printout: Printout) {
        if let Some(waiter) = self.waiters.get_mut(agent) {
            waiter.has_printout = true;
            waiter.caller.reply(Reply::Printed(printout));
        }
    }

    /// Gives a run's outcome to whoever waits for it.
    pub fn finish(&mut self, agent: AgentName, run: RunId, outcome: Box<Outcome>, driver: &Driver) {
        let Some(waiter) = self.waiters.remove(&agent) else {
            return;
        };

        let row = driver.engine().runs().get(run);
        let has_spoken = row.is_some_and(|row| row.last_words.is_some());
        let is_empty = outcome.output.is_null() && outcome.summary.is_none();
        if outcome.ok && is_empty && has_spoken && !waiter.has_printout {
            waiter.caller.reply(Reply::Notice(format!(
                "no `result` had any output, so none is printed\n\
                 help: see `dogwatch tail {agent} --run {run}` and `dogwatch events --agent {agent}`, \
                 or use `run text`"
            )));
        }

        waiter.caller.reply(Reply::Finished {
            agent,
            run,
            outcome,
        });
    }

    /// Whether a `run --wait` names an agent whose result another caller waits for, and so is to follow it.
    pub fn is_behind_another(&self, request: &RunRequest) -> bool {
        let name = request.name.as_ref();

        request.wait && name.is_some_and(|name| self.waiters.contains_key(name))
    }

    pub fn defer(&mut self, request: Box<RunRequest>, caller: Caller) {
        if self.is_behind_another(&request)
            && let Some(name) = &request.name
        {
            let notice = format!("`{name}` is in use by another `run --wait`; this one follows it");
            caller.reply(Reply::Notice(notice));
        }

        self.deferred.push(DeferredRun { request, caller });
    }

    /// Takes the oldest deferred run whose name has come free.
    pub fn take_due(&mut self, driver: &Driver) -> Option<DeferredRun> {
        let place = self.deferred.iter().position(|run| {
            !self.is_behind_another(&run.request) && !is_being_cleared(&run.request, driver)
        })?;

        Some(self.deferred.remove(place))
    }

    /// Stops a client's run, or drops one that has not begun. It is told when that is done.
    pub fn abandon(&mut self, client: ClientId, driver: &mut Driver) {
        for run in self
            .deferred
            .extract_if(.., |run| run.caller.id() == client)
        {
            run.caller.reply(never_began());
        }

        for (agent, waiter) in &self.waiters {
            if waiter.caller.id() != client {
                continue;
            }

            let stop = Operation::Agent {
                agent: agent.clone(),
                verb: Verb::Stop,
            };
            // It is refused only if the agent has been forgotten, which stops it too.
            let _ = driver.operate(stop, STOPPED_BY);
        }
    }

    /// Tells each caller what its run waits for, or that no result will come. Every effect must
    /// have been performed, since one may be a result.
    pub fn keep_informed(&mut self, driver: &Driver) {
        self.waiters.retain(|agent, waiter| {
            if !driver.engine().roster().is_busy_with_run(agent) {
                waiter.caller.reply(never_began());
                return false;
            }

            waiter.tell_of_pauses(agent, driver);
            waiter.tell_of_stall(agent, driver);
            true
        });
    }
}

impl RunWaiter {
    fn tell_of_pauses(&mut self, agent: &AgentName, driver: &Driver) {
        let engine = driver.engine();

        for row in engine.pauses().open().filter(|row| row.agent == *agent) {
            if self.told_pauses.insert(row.id)
                && let Some(pause) = present::pause(engine, row.id)
            {
                self.caller
                    .reply(Reply::Notice(entries::pause_notice(&pause)));
            }
        }
    }

    fn tell_of_stall(&mut self, agent: &AgentName, driver: &Driver) {
        let judgement = driver.engine().judgement(agent);
        let is_stalled = judgement.verdict == Verdict::Stalled;

        if is_stalled
            && !self.is_told_of_stall
            && let Some(cause) = judgement.causes.first()
        {
            let notice = format!("{agent} is stalled: {}", entries::cause_sentence(cause));
            self.caller.reply(Reply::Notice(notice));
        }
        self.is_told_of_stall = is_stalled;
    }
}

/// Returns whether a `run` names an agent that is still being cleared away.
///
/// `run --wait` returns at the result, so a script's next `run` can come before the last has gone.
pub fn is_being_cleared(request: &RunRequest, driver: &Driver) -> bool {
    let name = request.name.as_ref();

    name.is_some_and(|name| driver.engine().is_winding_down(name))
}

fn never_began() -> Reply {
    Reply::Refused(Problem::new("the run was stopped before it began"))
}
