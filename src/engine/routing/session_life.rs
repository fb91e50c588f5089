//! What a run's start, its events and its end mean for the agent's session.

use crate::config::{Prompt, Task};
use crate::engine::agent::{Agent, Plan, Reopening, Sequel};
use crate::engine::outbox::{Change, Outbox};
use crate::engine::processes::Processes;
use crate::engine::runs::{OpenRun, RunEnd, RunReach, RunResult, Runs};
use crate::model::{
    Break, BreakKind, Fact, HoldupKind, RunOutcome, RunRow, SessionId, SessionPrompt, SessionState,
    TerminalState, limits, words,
};
use crate::protocol;

/// Readies the agent's session for a run that is being launched. Returns the one to go on with.
pub fn launch(agent: &mut Agent, plan: &Plan, out: &mut Outbox) -> Option<SessionId> {
    let task = plan.task();
    let continued = plan.sequel().zip(agent.resumable_session().cloned());

    if let Some((sequel, _)) = &continued {
        agent.session_mut().launch_continuation();
        record_sequel(agent, sequel, out);
    } else {
        if let Some(last) = agent.break_to_continue() {
            let text = format!(
                "it goes on by itself after a {}, from its prompt: no session was kept",
                last.kind
            );

            out.note(Some(agent.name()), text);
        }

        let session = agent.session_mut();

        session.let_go();
        session.end_reopening();
        session.set_prompt(SessionPrompt::Own);
    }

    let identity = agent.session_mut().identity_mut();
    identity.cwd = Some(task.settings.cwd.display().to_string());

    if identity.model.is_none() {
        identity.model = task.program.model();
    }
    if identity.task.is_none() {
        identity.task = task_of(task, out);
    }

    continued.map(|(_, id)| id)
}

/// Logs that a run goes on with the agent's session, and remembers what it is told.
pub fn record_sequel(agent: &mut Agent, sequel: &Sequel, out: &mut Outbox) {
    let continued = Fact::Continued {
        session: agent.session().id().cloned(),
        after: sequel.break_kind(),
    };
    out.fact(agent.name(), continued);

    record_prompt(agent, sequel.prompt(), out);
}

/// Remembers what the agent has been told. A session's first prompt is its task.
pub fn record_prompt(agent: &mut Agent, mut prompt: SessionPrompt, out: &Outbox) {
    let session = agent.session_mut();

    if let SessionPrompt::Said(text) = &mut prompt {
        *text = out.mask().hide(text.clone());

        let task = &mut session.identity_mut().task;
        task.get_or_insert_with(|| words::line(text, limits::TASK));
    }

    session.set_prompt(prompt);
}

fn task_of(task: &Task, out: &Outbox) -> Option<String> {
    let text = match task.prompt.as_ref()? {
        Prompt::Text(text) => text.clone(),
        Prompt::File(path) => path.file_name()?.to_string_lossy().into_owned(),
    };

    Some(words::line(&out.mask().hide(text), limits::TASK))
}

/// Takes the program's word for which model the main agent uses.
pub fn record_model(agent: &mut Agent, model: Option<&str>, runs: &mut Runs) {
    if let Some(model) = model.filter(|name| !name.is_empty()) {
        agent.session_mut().identity_mut().model = Some(words::clip(model, limits::NAME));
    }

    identify_open_run(agent, runs);
}

/// Takes a probe's word for the branch. It is also the last run's, if the probe is the one after that.
pub fn record_branch(agent: &mut Agent, branch: Option<String>, runs: &mut Runs) {
    agent.session_mut().identity_mut().branch = branch;

    let is_of_run = agent.probes().lags_behind_run() || runs.current(agent.name()).is_some();
    let latest = runs.of_agent(agent.name()).next();

    if is_of_run
        && let Some(run) = latest.filter(|run| run.session.as_ref() == agent.session().id())
    {
        runs.identify(run.id, agent.session().row());
    }
}

/// Gives the agent's open run what is known of its session.
pub fn identify_open_run(agent: &Agent, runs: &mut Runs) {
    if let Some(id) = runs.current(agent.name()).map(OpenRun::id) {
        runs.identify(id, agent.session().row());
    }
}

/// Records what the session waits for, now that `run` is ending so.
pub fn run_ended(agent: &mut Agent, run: &RunRow, end: &RunEnd, out: &mut Outbox) {
    if run.last_words.is_some() {
        agent.session_mut().set_last_message(run.last_words.clone());
    }

    // The queue sees to an action, and a run that we only watch is not ours to continue.
    if run.tail.is_none() || run.finding.is_some() {
        return;
    }

    if *agent.session().reopening() == Reopening::Launched {
        reopening_ended(agent, end);
    }

    let state = state_after(agent, end);
    if state == SessionState::YourTurn && end.result == RunResult::Succeeded {
        out.announce(Change::YourTurn(agent.name().clone()));
    }

    agent.session_mut().set_state(state);
}

/// Takes the end of a run in which the program never said that it had opened the session.
fn reopening_ended(agent: &mut Agent, end: &RunEnd) {
    match &end.result {
        RunResult::Failed(what) if end.outcome != RunOutcome::CutOff => {
            let why = end.summary.clone().unwrap_or_else(|| what.clone());

            agent.session_mut().refuse(why);
        }
        RunResult::Failed(_)
        | RunResult::Succeeded
        | RunResult::Refused(..)
        | RunResult::OutOfBudget
        | RunResult::Stopped => agent.session_mut().end_reopening(),
    }
}

fn state_after(agent: &Agent, end: &RunEnd) -> SessionState {
    if agent.lifecycle().is_stopped() || agent.session().row().refusal.is_some() {
        return SessionState::Nothing;
    }

    match break_in(agent, end) {
        Some(last) => SessionState::Broken(last),
        None if agent.spec().conversation => SessionState::YourTurn,
        None => SessionState::Nothing,
    }
}

fn break_in(agent: &Agent, end: &RunEnd) -> Option<Break> {
    let was_never_prompted = agent.spec().conversation && agent.session().identity().task.is_none();

    let was_cut_off = end.outcome == RunOutcome::CutOff && !was_never_prompted;

    let (kind, prompt) = if let RunResult::Refused(refusal, reach) = &end.result
        && refusal.kind == HoldupKind::RateLimit
    {
        (BreakKind::Limit, prompt_after_limit(agent, *reach))
    } else if was_cut_off {
        (BreakKind::Restart, SessionPrompt::GoOn)
    } else {
        return None;
    };

    Some(Break {
        kind,
        at: end.at,
        prompt,
    })
}

/// A prompt that the program has not kept must be given again.
fn prompt_after_limit(agent: &Agent, reach: RunReach) -> SessionPrompt {
    let task = agent.spec().own_task();
    let sessions = task.and_then(|task| protocol::spec(task.protocol).sessions.as_ref());

    if reach == RunReach::NotBegun && sessions.is_none_or(|it| it.forgets_refused_prompt) {
        agent.session().prompt().clone()
    } else {
        SessionPrompt::GoOn
    }
}

/// Whether the agent is a conversation that waits for the operator's next prompt.
pub fn is_your_turn(agent: &Agent, runs: &Runs, processes: &Processes) -> bool {
    if let Some(attendance) = agent.attendance() {
        let is_between_turns = match attendance.liveness().state() {
            Some(TerminalState::Idle) => true,
            Some(TerminalState::InMenu | TerminalState::Untold) => {
                runs.current(agent.name()).is_none()
            }
            Some(TerminalState::Busy | TerminalState::Waiting(_)) | None => false,
        };

        return is_between_turns && agent.session().identity().task.is_some();
    }

    if !agent.spec().conversation {
        return false;
    }

    let lifecycle = agent.lifecycle();
    let process = processes.work_of(agent.name());

    let is_live = process.is_some_and(|it| it.is_running());
    let can_hear = is_live || agent.resumable_session().is_some();
    let is_free = !lifecycle.is_held() && lifecycle.finished().is_none();
    let is_about_to_run = !is_live && (agent.wants_to_run() || agent.job().is_before_run());
    if !can_hear || !is_free || is_about_to_run {
        return false;
    }

    match runs.current(agent.name()) {
        Some(run) => run.outcome().is_none() && !run.is_underway(),
        None => agent.session().row().state == SessionState::YourTurn,
    }
}
