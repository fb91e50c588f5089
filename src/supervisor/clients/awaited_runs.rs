//! Callers of `run`: those that wait for a result, and those that wait for a name to come free.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Printout, Reply, RunRequest};
use crate::engine::{Aside, Engine, Reopening};
use crate::model::{AgentName, Operation, Outcome, PauseId, Problem, RunId, Verb, Verdict};
use crate::present::{self, awaited, entries};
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
    /// The pauses that `ask` has raised inside its run, under any agent's name.
    asked_pauses: BTreeSet<PauseId>,
    told_pauses: BTreeSet<PauseId>,
    is_told_of_stall: bool,
    has_printout: bool,
    /// How many lines earlier runs of this name had skipped.
    skipped_before: u64,
    /// The latest run of a loop, whose end it waits for.
    last_run: Option<(RunId, Box<Outcome>)>,
}

#[derive(Default)]
pub struct AwaitedRuns {
    waiters: BTreeMap<AgentName, RunWaiter>,
    /// Oldest first.
    deferred: Vec<DeferredRun>,
}

impl AwaitedRuns {
    pub fn await_result(&mut self, agent: AgentName, caller: Caller, driver: &Driver) {
        let waiter = RunWaiter {
            caller,
            asked_pauses: BTreeSet::new(),
            told_pauses: BTreeSet::new(),
            is_told_of_stall: false,
            has_printout: false,
            last_run: None,
            skipped_before: count_skipped(&agent, driver.engine()),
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

    /// Says something to whoever waits for an agent's run.
    pub fn tell(&self, agent: &AgentName, notice: &str) {
        if let Some(waiter) = self.waiters.get(agent) {
            waiter.tell(notice.to_owned());
        }
    }

    /// Takes note of a pause that a process inside an agent's run waits on.
    pub fn record_ask(&mut self, agent: &AgentName, pause: PauseId) {
        if let Some(waiter) = self.waiters.get_mut(agent) {
            waiter.asked_pauses.insert(pause);
        }
    }

    /// Gives a run's outcome to whoever waits for it, and says first what that leaves out.
    pub fn finish(
        &mut self,
        agent: AgentName,
        run: RunId,
        outcome: Box<Outcome>,
        aside: Aside,
        driver: &Driver,
    ) {
        let engine = driver.engine();

        if has_until(&agent, engine) {
            if let Some(waiter) = self.waiters.get_mut(&agent) {
                waiter.last_run = Some((run, outcome));
            }
            return;
        }

        let Some(waiter) = self.waiters.remove(&agent) else {
            return;
        };

        let process = engine.processes().work_of(&agent);
        let is_still_printing = process.is_some_and(|it| it.settings().keeps_printout);

        if outcome.output.is_null() {
            waiter.tell_of_skips(&agent, engine);
        }

        if is_still_printing {
            waiter.tell(awaited::later_output(&agent, run));
        } else if outcome.ok && outcome.output.is_null() && outcome.summary.is_none() {
            waiter.tell_why_nothing_is_printed(&agent, run, aside, engine);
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
            if waiter.caller.id() == client {
                stop(agent, driver);
            }
        }
    }

    /// Tells each caller what its run waits for, or that no result will come. Every effect must
    /// have been performed, since one may be a result.
    pub fn keep_informed(&mut self, driver: &mut Driver) {
        self.waiters.retain(|agent, waiter| {
            let engine = driver.engine();

            let is_stuck = is_stuck(agent, engine);

            if is_stuck || !engine.roster().is_busy_with_run(agent) {
                waiter.caller.reply(waiter.last_reply(agent, engine));

                // Nothing may start later, with nobody waiting for it.
                if is_stuck {
                    stop(agent, driver);
                }

                return false;
            }

            waiter.tell_of_pauses(agent, driver);
            waiter.tell_of_stall(agent, driver);
            true
        });
    }
}

impl RunWaiter {
    fn tell(&self, notice: String) {
        self.caller.reply(Reply::Notice(notice));
    }

    /// What it is told when no more runs will come.
    fn last_reply(&self, name: &AgentName, engine: &Engine) -> Reply {
        let Some(agent) = engine.roster().get(name) else {
            return never_began();
        };

        if let (Reopening::InUse(writer), Some(session)) =
            (agent.session().reopening(), agent.session().id())
        {
            let task = agent.spec().own_task();

            return Reply::Refused(present::session_in_use(name, session, task, writer));
        }

        match &self.last_run {
            Some((run, outcome)) if agent.goal().is_met() => Reply::Finished {
                agent: name.clone(),
                run: *run,
                outcome: Box::new(Outcome {
                    ok: true,
                    ..Outcome::clone(outcome)
                }),
            },
            Some(_) | None => match awaited::why_no_result(engine.judgement(name)) {
                Some(problem) => Reply::Refused(problem),
                None if self.last_run.is_some() => {
                    Reply::Refused(Problem::new("the loop was stopped before its `until` held"))
                }
                None => never_began(),
            },
        }
    }

    fn tell_of_skips(&self, agent: &AgentName, engine: &Engine) {
        let count = count_skipped(agent, engine).saturating_sub(self.skipped_before);
        let last = engine.roster().get(agent).and_then(|it| it.skips().last());

        if count > 0
            && let Some(last) = last
        {
            self.tell(awaited::skipped_lines(count, last));
        }
    }

    /// Points to where a run's words went, if it had any.
    fn tell_why_nothing_is_printed(
        &self,
        agent: &AgentName,
        run: RunId,
        aside: Aside,
        engine: &Engine,
    ) {
        if self.has_printout {
            return;
        }

        let row = engine.runs().get(run);
        let has_spoken = row.is_some_and(|row| row.last_words.is_some());

        match aside {
            Aside::OtherFields => self.tell(awaited::unread_fields(agent)),
            Aside::Stderr => self.tell(awaited::no_output(agent, run)),
            Aside::Nothing if has_spoken => self.tell(awaited::no_output(agent, run)),
            Aside::Nothing => {}
        }
    }

    fn tell_of_pauses(&mut self, agent: &AgentName, driver: &Driver) {
        let engine = driver.engine();

        for row in engine.pauses().open() {
            let holds_up_run = row.agent == *agent || self.asked_pauses.contains(&row.id);

            if holds_up_run
                && self.told_pauses.insert(row.id)
                && let Some(pause) = present::pause(engine, row.id)
            {
                self.tell(entries::pause_notice(&pause));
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
            self.tell(notice);
        }
        self.is_told_of_stall = is_stalled;
    }
}

/// Returns whether a `run` names an agent, or the session of one, that is still being cleared away.
///
/// `run --wait` returns at the result, so a script's next `run` can come before the last has gone.
pub fn is_being_cleared(request: &RunRequest, driver: &Driver) -> bool {
    let engine = driver.engine();

    if request
        .name
        .as_ref()
        .is_some_and(|name| engine.is_winding_down(name))
    {
        return true;
    }

    let Some(session) = &request.session else {
        return false;
    };

    engine.roster().in_session(session).any(|agent| {
        engine.processes().work_of(agent.name()).is_some() && engine.is_winding_down(agent.name())
    })
}

fn stop(agent: &AgentName, driver: &mut Driver) {
    let stop = Operation::Agent {
        agent: agent.clone(),
        verb: Verb::Stop,
    };

    // It is refused only if the agent has been forgotten, which stops it too.
    let _ = driver.operate(stop, STOPPED_BY);
}

fn has_until(agent: &AgentName, engine: &Engine) -> bool {
    let agent = engine.roster().get(agent);

    agent.is_some_and(|it| it.spec().until.is_some())
}

/// Whether a budget or an `until` keeps the agent from starting a run, until somebody mends that.
fn is_stuck(name: &AgentName, engine: &Engine) -> bool {
    let is_at_rest = engine.roster().get(name).is_some_and(|agent| {
        let spec = agent.spec();
        let has_conditions = spec.until.is_some() || spec.budget.is_some();

        has_conditions && !agent.is_busy() && agent.probes().are_done()
    });

    is_at_rest && engine.judgement(name).is_at_dead_end()
}

fn count_skipped(agent: &AgentName, engine: &Engine) -> u64 {
    let agent = engine.roster().get(agent);

    agent.map_or(0, |agent| agent.skips().count())
}

fn never_began() -> Reply {
    Reply::Refused(Problem::new("the run was stopped before it began"))
}
