//! Asks a loop's `until`, and does what its answer calls for.

use super::ending;
use crate::engine::agent::{Agent, Depth};
use crate::engine::alarm::Alarm;
use crate::engine::effect::{Purpose, UntilFailure};
use crate::engine::exit::Status;
use crate::engine::outbox::{Change, Outbox};
use crate::engine::pauses::Pauses;
use crate::engine::processes::{EndedProcess, ProcessErrand, Processes};
use crate::model::{EndedBy, Fact, Finish, SessionState, UntilResult, UntilState};

/// Takes the next step with the `until` of an agent that has nothing else in hand.
pub fn advance(
    agent: &mut Agent,
    pauses: &mut Pauses,
    processes: &mut Processes,
    alarm: &Alarm,
    out: &mut Outbox,
) {
    let spec = agent.spec().clone();

    if let Some(running) = agent.goal().running() {
        let is_outdated = spec.until.as_ref() != Some(running);

        if is_outdated && let Some(process) = processes.helper_of_mut(agent.name()) {
            ending::end(process, EndedBy::Operator, pauses, out);
        }
        return;
    }

    let Some(until) = &spec.until else {
        return agent.goal_mut().forget_until();
    };

    if let Some(pass) = agent.goal().awaiting_pins().cloned() {
        return confirm(agent, pass, out);
    }
    if agent.lifecycle().is_stopped() || !agent.goal().is_due(alarm) {
        return;
    }

    if agent.goal().is_owed() {
        agent.compare_pins();
    }
    if agent.lacks_until() {
        return;
    }

    let settings = spec.settings.clone();
    let errand = ProcessErrand::command(Purpose::Until, "until", until.clone(), settings);

    processes.start_errand(errand.of(agent.name()), out);
    agent.goal_mut().begin(until.clone());
}

/// Takes in the end of the agent's `until` command.
pub fn ended(agent: &mut Agent, ended: &EndedProcess, out: &mut Outbox) {
    let now = out.now();
    let result = |state, how| UntilResult {
        at: now,
        state,
        how,
        output: ended.printed().to_owned(),
    };

    if agent.probes().awaits_own_work() && ended.describe_lack().is_some() {
        return conclude(agent, result(UntilState::Fails, ended.how()), out);
    }
    if let Some(how) = ended.breakage(now) {
        return conclude(agent, result(UntilState::Broken, how), out);
    }
    if ended.was_stopped() || ended.exit().status == Status::Lost {
        return agent.goal_mut().interrupt();
    }
    if !ended.succeeded() {
        let how = ended.how_and_where();
        return conclude(agent, result(UntilState::Fails, how), out);
    }

    let pass = result(UntilState::Holds, ended.how());

    // A goal that was proven stays so, whatever the operator has since done to the pinned files.
    if agent.spec().pins.is_empty() || agent.goal().is_met() {
        conclude(agent, pass, out);
    } else {
        agent.goal_mut().await_pins(pass);
        agent.request_probe(Depth::Files);
    }
}

/// What the agent's next run is told of its `until`, if that last failed.
pub fn failure_for_next_run(agent: &Agent, out: &Outbox) -> Option<UntilFailure> {
    let until = agent.spec().until.as_ref()?;
    let last = agent.goal().last_if(UntilState::Fails)?;

    Some(UntilFailure {
        command: out.mask().hide(until.show()),
        how: last.how.clone(),
        output: last.output.clone(),
    })
}

/// Keeps a result, live or from a log. One that holds ends the loop, whatever its last run met.
pub fn record(agent: &mut Agent, result: UntilResult) {
    // Time for which its goal held is not time without progress.
    if agent.goal().is_met() {
        agent.health_mut().begin_afresh(result.at);
    }

    agent.goal_mut().record(result);

    if agent.goal().is_met() && !agent.lifecycle().is_stopped() {
        agent.finish(Finish::Until);
        agent.timetable_mut().cancel();
        agent.health_mut().clear_failure();
        agent.health_mut().clear_holdup();
        agent.session_mut().set_state(SessionState::Nothing);
    }
}

/// Takes a pass for what it is worth, given the pinned files as they were before it and after.
fn confirm(agent: &mut Agent, mut pass: UntilResult, out: &mut Outbox) {
    if agent.goal().changed_pins().is_empty() {
        agent.compare_pins();
    }
    if !agent.goal().changed_pins().is_empty() {
        pass.state = UntilState::Unproven;
    }

    conclude(agent, pass, out);
}

fn conclude(agent: &mut Agent, result: UntilResult, out: &mut Outbox) {
    let was_owed = agent.goal().is_owed();
    let state = result.state;

    log(agent, &result, out);
    record(agent, result);

    if state == UntilState::Fails && agent.lifecycle().finished() == Some(Finish::Until) {
        take_up_again(agent);
    }

    // Its last run may have left it failing already, and giving up is news all the same.
    if was_owed && agent.has_given_up() {
        agent.notified_mut().forget_verdict();
        out.announce(Change::Verdict(agent.name().clone()));
    }
}

/// Logs a result, unless it only says that the check is still broken.
fn log(agent: &Agent, result: &UntilResult, out: &mut Outbox) {
    let was_broken = agent.goal().last_if(UntilState::Broken).is_some();
    if was_broken && result.state == UntilState::Broken {
        return;
    }

    let fact = Fact::Until {
        state: result.state,
        how: result.how.clone(),
        output: result.quote(),
    };
    out.fact(agent.name(), fact);
}

/// Starts a loop afresh, because its goal no longer holds.
fn take_up_again(agent: &mut Agent) {
    agent.lifecycle_mut().unfinish();
    agent.reset_failures();

    if agent.spec().schedule.is_none() {
        agent.timetable_mut().want();
    }
}
