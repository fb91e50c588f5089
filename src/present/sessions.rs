//! What an operator is told about going on with an agent's session.

use crate::api::ListedSession;
use crate::config::Task;
use crate::engine::{Agent, Engine, Reopening, SessionWriter};
use crate::model::{AgentName, BreakKind, Identity, Problem, Protocol, Remedy, SessionId};
use crate::present::entries;

/// What has come of asking for the agent's session in a new process. `None` means that it will be known soon.
pub fn reopening(engine: &Engine, name: &AgentName) -> Option<Result<String, Problem>> {
    let called_off = || {
        Err(Problem::new(format!(
            "{name} was stopped before it could go on"
        )))
    };

    let Some(agent) = engine.roster().get(name) else {
        return Some(called_off());
    };
    let session = agent.session();
    let id = session.id().cloned().unwrap_or_default();

    let result = match session.reopening() {
        Reopening::NotAsked => called_off(),
        Reopening::Asked if engine.is_closing() => called_off(),
        Reopening::Asked => return delay(agent, engine),
        Reopening::Launched => return None,
        Reopening::Opened => Ok(sent(agent)),
        Reopening::Missed(asked_for) => Err(missed(name, asked_for, &id)),
        Reopening::InUse(writer) => Err(session_in_use(name, &id, agent.spec().own_task(), writer)),
        Reopening::Refused => {
            let why = session.row().refusal.as_deref().unwrap_or_default();
            let help = Remedy::with_command("", "start --fresh", name, " begins a new session");

            Err(
                Problem::new(format!("{name} could not go on with session {id}: {why}"))
                    .with_help(help.to_string()),
            )
        }
    };

    Some(result)
}

fn sent(agent: &Agent) -> String {
    let name = agent.name();

    let mut text = match agent.session().id() {
        Some(id) => format!("sent to {name}, in session {id}"),
        None => format!("sent to {name}"),
    };

    let unset = agent.recipe().lacking().useful;
    if !unset.is_empty() {
        text += &format!(
            "; its `run` also had {}, which it now lacks (to mend that, set them, then `stop` and `say`)",
            unset.join(", ")
        );
    }

    text
}

fn missed(name: &AgentName, asked_for: &SessionId, began: &SessionId) -> Problem {
    Problem::new(format!(
        "{name} did not go on with session {asked_for}: it is in {began}, and was told there"
    ))
    .with_help("a command of your own must pass on the arguments that are added to it")
}

/// Why a run that the operator has asked for will not start soon, if it will not.
fn delay(agent: &Agent, engine: &Engine) -> Option<Result<String, Problem>> {
    let name = agent.name();
    let kept = |until: String| Some(Ok(format!("{name} will be told in its next run, {until}")));

    if !agent.wants_to_run() && !agent.job().is_before_run() {
        let what = format!("the run of {name} was turned away, so it was not told");

        return Some(Err(
            Problem::new(what).with_help("`dogwatch status` says why")
        ));
    }

    if let Some(cause) = engine.judgement(name).budget_hindrance()
        && (engine.budgets().claim_of(name).is_some() || cause.rank().is_fault())
    {
        return kept(format!("but: {}", entries::cause_sentence(cause)));
    }

    if engine.pauses().is_at_gate(name) {
        return kept("once you have answered its pause".to_owned());
    }

    let helper = engine
        .processes()
        .helper_of(name)
        .filter(|it| it.is_running())?;

    let helper_name = helper.purpose().helper_name()?;

    if agent.job().is_before_run() {
        kept(format!("if its `{helper_name}` lets that start"))
    } else {
        kept(format!("after its `{helper_name}`"))
    }
}

/// Gives a program's refusal of a session the advice that suits `run --session`.
pub fn not_adopted(refusal: Problem) -> Problem {
    refusal.with_help("check the id, and run this in the folder where that session was begun")
}

pub fn still_reopening(name: &AgentName) -> String {
    format!("{name} has not opened its session yet, and will be told when it has")
}

pub fn session_in_use(
    name: &AgentName,
    session: &SessionId,
    task: Option<&Task>,
    writer: &SessionWriter,
) -> Problem {
    let mut help = "quit that one first: two writers would spoil the session".to_owned();

    let is_codex = task.is_some_and(|task| task.protocol == Protocol::Codex);
    if is_codex && matches!(writer, SessionWriter::Process(_)) {
        help += ". If its terminal has gone, wait a minute: that process is then the daemon of all your Codex terminals, and lets go by itself";
    }

    Problem::new(format!("session {session} of {name} is open in {writer}")).with_help(help)
}

/// The sessions that `discover` has on show.
pub fn listed_sessions(engine: &Engine) -> Vec<ListedSession> {
    let listed = |agent: &Agent| {
        Some(ListedSession {
            agent: agent.name().clone(),
            session: agent.session().id()?.clone(),
            pid: agent.attendance()?.liveness().pid(),
        })
    };

    engine.roster().listed().filter_map(listed).collect()
}

/// Says how to go on with a discovered session, whose process is not ours.
pub fn not_ours(engine: &Engine, name: &AgentName) -> Problem {
    let problem = Problem::new(format!("{name} runs in a terminal of its own"));

    match engine.roster().get(name).and_then(command_to_adopt) {
        Some(command) => problem.with_help(format!(
            "type there; or quit it, and go on from here with `{command}`"
        )),
        None => problem.with_help("type there"),
    }
}

fn command_to_adopt(agent: &Agent) -> Option<String> {
    let program = agent.attendance()?.program();
    let session = shlex::try_quote(agent.session().id()?).ok()?;
    let run = format!("dogwatch run {program} --session {session}");

    match &agent.session().identity().cwd {
        Some(cwd) => Some(format!("cd {} && {run}", shlex::try_quote(cwd).ok()?)),
        None => Some(run),
    }
}

pub fn interrupted(engine: &Engine, name: &AgentName) -> String {
    let agent = engine.roster().get(name);

    if agent.is_some_and(|it| it.spec().until.is_some() || it.spec().max_runs.is_some()) {
        format!("interrupted {name}; its loop goes on, unless you `stop` it")
    } else {
        format!("interrupted {name}; `say` goes on in the same session")
    }
}

pub fn not_interrupted(name: &AgentName) -> Problem {
    let help = Remedy::with_command("", "stop", name, " ends its process");

    Problem::new(format!(
        "{name} has been asked to end its turn, and has not yet"
    ))
    .with_help(help.to_string())
}

/// A sentence for each conversation that a shutdown is about to end, with the way to go on.
pub fn farewells(engine: &Engine) -> Vec<String> {
    let agents = engine.roster().listed();

    agents.filter_map(|agent| farewell(agent, engine)).collect()
}

fn farewell(agent: &Agent, engine: &Engine) -> Option<String> {
    let name = agent.name();
    if agent.session().has_unsaid() {
        return Some(format!(
            "{name} had not yet been told what you last said; say it again"
        ));
    }

    let has_process = engine
        .processes()
        .work_of(name)
        .is_some_and(|it| it.is_running());
    let is_at_limit = agent.session().broken_by(BreakKind::Limit).is_some();
    let is_conversation = agent.spec().conversation || agent.resumable_session().is_some();

    if !is_conversation || !(has_process || (is_at_limit && agent.lifecycle().is_enabled())) {
        return None;
    }

    let is_in_turn = engine
        .runs()
        .current(name)
        .is_some_and(|it| it.is_underway());
    let (state, break_kind) = if is_in_turn {
        ("is cut off in mid-turn", Some(BreakKind::Restart))
    } else if is_at_limit {
        ("was waiting for a limit to lift", Some(BreakKind::Limit))
    } else {
        ("was waiting for your next prompt", None)
    };

    let Some(session) = agent.resumable_session() else {
        return Some(format!(
            "{name} {state}, and has no session that can be continued"
        ));
    };

    let continue_after = &agent.spec().continuity.continue_after;
    let way = if break_kind.is_some_and(|kind| continue_after.contains(&kind)) {
        "it goes on by itself after `dogwatch up`".to_owned()
    } else {
        Remedy::with_command("", "say", name, " with a prompt goes on with it").to_string()
    };

    Some(format!("{name} {state}, in session {session}; {way}"))
}

/// A session on one line: its id, its folder and branch, its model and its task.
pub fn describe_session(id: &SessionId, identity: &Identity) -> String {
    let Identity {
        cwd,
        branch,
        model,
        task,
    } = identity;

    let mut parts = vec![id.as_str()];
    parts.extend(
        [cwd, branch, model, task]
            .into_iter()
            .flatten()
            .map(String::as_str),
    );

    parts.join(" · ")
}

/// The end of a message, on one line. That is where it asks what to do next.
pub fn closing_words(message: &str) -> String {
    const SHOWN_BYTES: usize = 300;

    let line = message.split_whitespace().collect::<Vec<&str>>().join(" ");
    let start = line.ceil_char_boundary(line.len().saturating_sub(SHOWN_BYTES));

    if start == 0 {
        line
    } else {
        format!("…{}", &line[start..])
    }
}
