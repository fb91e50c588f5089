//! Callers whose reply depends on what an agent's program makes of their command.

use std::time::{Duration, Instant};

use crate::api::{Reply, RunRequest};
use crate::engine::Reopening;
use crate::model::{AgentName, Operation, Problem, RunId, Verb};
use crate::present;
use crate::supervisor::caller::Caller;
use crate::supervisor::driver::Driver;

/// How long the program has to open a session. Gemini CLI takes a third of it on a busy machine.
const OPENING_PATIENCE: Duration = Duration::from_secs(45);

/// The same where it has no prompt, since Claude Code then speaks only to refuse.
const UNPROMPTED_PATIENCE: Duration = Duration::from_secs(5);

/// How long it has to end its turn.
const INTERRUPT_PATIENCE: Duration = Duration::from_secs(10);

/// Who forgot an agent whose session could not be adopted, for the log.
const FORGOTTEN_BY: &str = "run --session";

/// What a caller waits for.
pub enum SessionWait {
    /// That the session has been opened, for its `say`.
    Say,
    /// The same, for its `run --session`.
    Adoption(AdoptionWait),
    /// That this run is over.
    Interrupt(RunId),
}

pub struct AdoptionWait {
    patience: Duration,
    /// The agents that had the session already.
    earlier_holders: Vec<AgentName>,
}

impl SessionWait {
    /// What the caller of a `run` that is about to be taken on must wait for, if anything.
    pub fn for_run(request: &RunRequest, driver: &Driver) -> Option<Self> {
        let session = request.session.as_ref()?;

        let agents = driver.engine().roster().in_session(session);
        let holders = agents.filter(|agent| agent.lifecycle().is_listed());

        let patience = match request.prompt {
            Some(_) => OPENING_PATIENCE,
            None => UNPROMPTED_PATIENCE,
        };

        Some(Self::Adoption(AdoptionWait {
            patience,
            earlier_holders: holders.map(|agent| agent.name().clone()).collect(),
        }))
    }
}

struct SessionWaiter {
    agent: AgentName,
    caller: Caller,
    wait: SessionWait,
    deadline: Instant,
}

#[derive(Default)]
pub struct AwaitedSessions {
    waiters: Vec<SessionWaiter>,
}

impl AwaitedSessions {
    pub fn add(&mut self, agent: AgentName, caller: Caller, wait: SessionWait) {
        let patience = match &wait {
            SessionWait::Say => OPENING_PATIENCE,
            SessionWait::Adoption(adoption) => adoption.patience,
            SessionWait::Interrupt(_) => INTERRUPT_PATIENCE,
        };

        self.waiters.push(SessionWaiter {
            agent,
            caller,
            wait,
            deadline: Instant::now() + patience,
        });
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.waiters.iter().map(|waiter| waiter.deadline).min()
    }

    /// Replies to each caller whose wait is over.
    pub fn keep_informed(&mut self, driver: &mut Driver) {
        self.waiters.retain(|waiter| {
            let Some(reply) = waiter.reply(driver) else {
                return true;
            };

            waiter.caller.reply(reply);
            false
        });
    }
}

impl SessionWaiter {
    fn reply(&self, driver: &mut Driver) -> Option<Reply> {
        let is_overdue = Instant::now() >= self.deadline;
        let engine = driver.engine();

        match &self.wait {
            SessionWait::Say => match present::reopening(engine, &self.agent) {
                None if is_overdue => Some(Reply::Done(present::still_reopening(&self.agent))),
                result => result.map(Reply::from),
            },
            SessionWait::Adoption(adoption) => match present::reopening(engine, &self.agent) {
                None if !is_overdue => None,
                Some(Err(problem)) if adoption.earlier_holders.contains(&self.agent) => {
                    Some(Reply::Refused(problem))
                }
                Some(Err(problem)) => Some(Reply::Refused(self.give_up(problem, driver))),
                Some(Ok(_)) | None => Some(Reply::Started {
                    agent: self.agent.clone(),
                }),
            },
            SessionWait::Interrupt(run) => {
                let is_open = engine
                    .runs()
                    .get(*run)
                    .is_some_and(|it| it.ended_at.is_none());

                if !is_open {
                    Some(Reply::Done(present::interrupted(engine, &self.agent)))
                } else if is_overdue {
                    Some(Reply::Refused(present::not_interrupted(&self.agent)))
                } else {
                    None
                }
            }
        }
    }

    /// An agent that never had its session leaves no row behind. Returns what its caller is told.
    fn give_up(&self, problem: Problem, driver: &mut Driver) -> Problem {
        let agent = driver.engine().roster().get(&self.agent);

        let problem = match agent.map(|it| it.session().reopening()) {
            Some(Reopening::Refused) => present::not_adopted(problem),
            Some(Reopening::InUse(_)) => problem,
            Some(
                Reopening::NotAsked
                | Reopening::Asked
                | Reopening::Launched
                | Reopening::Opened
                | Reopening::Missed(_),
            )
            | None => return problem,
        };

        let forget = Operation::Agent {
            agent: self.agent.clone(),
            verb: Verb::Forget,
        };

        // It is refused only if the agent has gone already.
        let _ = driver.operate(forget, FORGOTTEN_BY);

        problem
    }
}
