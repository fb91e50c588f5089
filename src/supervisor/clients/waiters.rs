//! Callers that wait for something to happen: an answer, a result, or a name to come free.

use std::collections::BTreeMap;

use crate::api::{Reply, RunRequest};
use crate::model::{AgentName, Outcome, PauseId, RunId};
use crate::supervisor::caller::{Caller, CallerGone, ClientId};
use crate::supervisor::driver::Driver;

/// A `run` whose name is still held by the last one.
pub struct DeferredRun {
    pub request: Box<RunRequest>,
    pub caller: Caller,
}

/// A script or a hook that waits for its pause to close.
pub struct WaitingAsker {
    pub caller: Caller,
    /// Writing the answer to it does not deliver that.
    pub confirms_delivery: bool,
}

#[derive(Default)]
pub struct Waiters {
    /// Scripts that wait in `ask`, by their keys.
    askers: BTreeMap<String, WaitingAsker>,
    /// Callers of `run --wait`.
    awaiting_result: BTreeMap<AgentName, Caller>,
    deferred_runs: Vec<DeferredRun>,
}

impl Waiters {
    pub fn await_answer(&mut self, key: String, asker: WaitingAsker) {
        self.askers.insert(key, asker);
    }

    /// Tells an asker how its pause closed. One that is not connected is told when it comes back.
    pub fn answer(&mut self, key: &str, pause: PauseId, driver: &Driver) -> Result<(), CallerGone> {
        if let Some(asker) = self.askers.remove(key)
            && let Some(reply) = driver.closing_reply(pause)
        {
            if asker.confirms_delivery {
                asker.caller.reply(reply);
            } else {
                asker.caller.deliver(reply, pause)?;
            }
        }

        Ok(())
    }

    pub fn await_result(&mut self, agent: AgentName, caller: Caller) {
        self.awaiting_result.insert(agent, caller);
    }

    /// Gives a run's outcome to whoever waits for it.
    pub fn finish_run(&mut self, agent: AgentName, run: RunId, outcome: Box<Outcome>) {
        if let Some(caller) = self.awaiting_result.remove(&agent) {
            caller.reply(Reply::Finished {
                agent,
                run,
                outcome,
            });
        }
    }

    pub fn defer_run(&mut self, request: Box<RunRequest>, caller: Caller) {
        self.deferred_runs.push(DeferredRun { request, caller });
    }

    /// Takes the deferred runs whose names have come free.
    pub fn take_due_runs(&mut self, driver: &Driver) -> Vec<DeferredRun> {
        self.deferred_runs
            .extract_if(.., |run| !must_wait_for_name(&run.request, driver))
            .collect()
    }

    /// Forgets a client that has left, and returns the keys under which it was asking.
    pub fn remove(&mut self, client: ClientId) -> Vec<String> {
        self.deferred_runs.retain(|run| run.caller.id() != client);
        self.awaiting_result
            .retain(|_, caller| caller.id() != client);

        self.askers
            .extract_if(.., |_, asker| asker.caller.id() == client)
            .map(|(key, _)| key)
            .collect()
    }
}

/// Returns whether a `run` names an agent that is still being cleared away.
///
/// `run --wait` returns at the result, so a script's next `run` can come before the last has gone.
pub fn must_wait_for_name(request: &RunRequest, driver: &Driver) -> bool {
    let name = request.name.as_ref();

    name.is_some_and(|name| driver.engine().is_winding_down(name))
}
