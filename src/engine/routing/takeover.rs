//! A session's way into the operator's terminal, and back.

use crate::engine::agent::Agent;
use crate::engine::duty::Duty;
use crate::engine::effect::Effect;
use crate::engine::outbox::Outbox;
use crate::engine::processes::Processes;
use crate::engine::refusal::CommandRefusal;
use crate::engine::roster::Roster;
use crate::engine::runs::{self, Runs};
use crate::model::{Fact, HandWork, Origin, SessionId, SessionState};
use crate::protocol;

/// Says why no new process could go on with the agent's session, if none could.
pub fn check_can_reopen(agent: &Agent) -> Result<(), CommandRefusal> {
    if let Some(task) = agent.spec().own_task() {
        task.check_can_continue()
            .map_err(CommandRefusal::NotResumable)?;
    }

    if agent.resumable_session().is_none() {
        return Err(CommandRefusal::NoSession);
    }

    check_variables(agent)
}

/// Refuses an agent that has not been lent all that its `run` cannot do without.
pub fn check_variables(agent: &Agent) -> Result<(), CommandRefusal> {
    let needed = agent.recipe().lacking().needed;

    if needed.is_empty() {
        Ok(())
    } else {
        Err(CommandRefusal::LacksVariables(needed))
    }
}

/// Says why the agent's session could not be opened in a terminal, if it could not.
pub fn check_can_attach(agent: &Agent) -> Result<(), CommandRefusal> {
    let has_terminal = agent.spec().own_task().is_some_and(|task| {
        protocol::spec(task.protocol).known_program().is_some() && task.stock_program().is_some()
    });

    if !has_terminal {
        return Err(CommandRefusal::NoTerminal);
    }

    check_can_reopen(agent)
}

/// Hands an attached agent's session to its terminal, once our own process has gone.
pub fn hand_over_if_due(agent: &mut Agent, processes: &Processes, duty: Duty, out: &mut Outbox) {
    if duty.acts()
        && processes.work_of(agent.name()).is_none()
        && let Some(since) = agent.lifecycle_mut().hand_over()
    {
        let agent = agent.name().clone();

        out.effect(Effect::HandOver { agent, since });
    }
}

/// Returns the first of what may have been done in an agent's terminal that was no other agent's doing.
pub fn own_work(
    name: &str,
    works: Vec<HandWork>,
    roster: &Roster,
    runs: &Runs,
) -> Option<HandWork> {
    let own = roster.get(name)?.session().id();

    let is_anothers = |session: &SessionId| {
        let session = Some(session);

        // `discover` lists what is begun in that terminal, as it does any other session.
        let mut others = roster.all().filter(|agent| {
            agent.name().as_str() != name && agent.lifecycle().origin() != Origin::Discovered
        });

        others.any(|agent| {
            agent.session().id() == session
                || runs
                    .of_agent(agent.name())
                    .any(|run| run.session.as_ref() == session)
        })
    };

    works
        .into_iter()
        .find(|work| Some(&work.session) == own || !is_anothers(&work.session))
}

/// Takes a session back from the terminal. If nothing was done there, it is as it was.
pub fn take_back(agent: &mut Agent, work: Option<HandWork>, out: &mut Outbox) {
    agent.lifecycle_mut().take_back();
    agent.session_mut().check_again();
    agent.health_mut().record_activity(out.now());

    if let Some(work) = work {
        record_work(agent, work);
    }

    let session = agent.session().id().cloned();
    out.fact(agent.name(), Fact::TakenBack { session });
}

fn record_work(agent: &mut Agent, work: HandWork) {
    let message = runs::excerpt(&work.last_message);

    agent.session_mut().take_back(work.session);
    agent.session_mut().set_last_message(message);

    // The operator has seen to it, but a loop that is to go on by itself still does.
    if agent.spec().conversation {
        agent.await_operator();
        agent.lifecycle_mut().unfinish();
        agent.health_mut().clear_failure();
    } else if agent.break_to_continue().is_none() {
        agent.session_mut().set_state(SessionState::Nothing);
    }
}
