//! What an operator is told of a request.

use super::entries;
use super::pauses;
use crate::engine::{AnswerRefusal, CommandRefusal, Done, Engine, Receipt, Refusal, Sending};
use crate::model::{AgentName, Decision, FindingId, MASK, Problem, limits, words};

/// What an operation did, or why it was refused.
pub fn operation_result(
    engine: &Engine,
    result: Result<Receipt, Refusal>,
) -> Result<String, Problem> {
    match result {
        Ok(done) => Ok(receipt(engine, done)),
        Err(refused) => Err(refusal(engine, refused)),
    }
}

fn receipt(engine: &Engine, receipt: Receipt) -> String {
    match receipt {
        Receipt::Answered {
            pause,
            agent,
            decision,
            sending,
        } => {
            let did = match decision {
                Decision::Resume => "resumed",
                Decision::Cancel => "cancelled",
            };
            let caveat = match sending {
                Sending::AtOnce => "",
                Sending::WhenConnected => "; it is not connected, so the answer goes when it is",
            };

            format!("{did} pause {pause} of {agent}{caveat}")
        }
        Receipt::Commanded {
            agent,
            done,
            hindrance,
        } => {
            let is_a_halt = matches!(done, Done::Stopped | Done::StoppedFollowing | Done::Held);
            let mut done = command_done(&agent, done);
            if is_a_halt && let Some(pids) = wrapped_pids(engine, &agent) {
                done += &format!("; what `exec` runs under its name goes on (pid {pids})");
            }

            match hindrance {
                Some(cause) => format!("{done}, but: {}", entries::cause_sentence(&cause)),
                None => done,
            }
        }
    }
}

/// The process ids of the agent's commands under `exec`, as `kill` takes them, if it has any.
fn wrapped_pids(engine: &Engine, agent: &AgentName) -> Option<String> {
    let runs = engine.runs().wrapped().of(agent);
    let processes = runs.filter_map(|(_, run)| run.process());
    let pids: Vec<String> = processes.map(|it| it.pid.to_string()).collect();

    if pids.is_empty() {
        return None;
    }
    Some(pids.join(" "))
}

fn command_done(agent: &AgentName, done: Done) -> String {
    match done {
        Done::Started => format!("started {agent}"),
        Done::StartedAfresh(left) => {
            format!("started {agent} afresh, from its first prompt; session {left} is left behind")
        }
        Done::TicksNow => format!("{agent} ticks now"),
        Done::TicksLater => format!("{agent} ticks when its present work is done"),
        Done::Stopped => format!("stopped {agent}"),
        Done::StoppedFollowing => {
            format!("stopped following {agent}; the agent itself is not ours to end")
        }
        Done::Held => format!("holding {agent}"),
        Done::MarkedHeld => {
            format!("marked {agent} as held; it is not our process, so it is not frozen")
        }
        Done::Released => format!("released {agent}"),
        Done::Forgotten => format!("forgot {agent}"),
        Done::ForgottenUntilReload => {
            format!("forgot {agent}; it is in the config, so a reload brings it back")
        }
        Done::Said => format!("sent to {agent}"),
        Done::Reopening => format!("{agent} will be told once it has opened its session"),
        Done::Interrupted => format!("asked {agent} to end its turn"),
        Done::CalledOff => {
            format!("{agent} will not go on by itself when its limit lifts; `say` goes on with it")
        }
        Done::Queued(id) => format!("`{id}` is queued"),
        Done::Dismissed(id) => format!("`{id}` is dismissed; `retry` brings it back"),
    }
}

/// Why a request was refused, and what to do about it.
pub fn refusal(engine: &Engine, refusal: Refusal) -> Problem {
    match refusal {
        Refusal::Answer(refusal) => answer_refusal(engine, refusal),
        Refusal::Command(agent, refusal) => command_refusal(engine, &agent, refusal),
        Refusal::NoSuchAgent(name) => no_such_listed_agent(engine, &name),
        Refusal::BadName(problem) => problem,
        Refusal::NameInUse(name) => Problem::new(format!("the name `{name}` is in use"))
            .with_help("choose another with --name"),
        Refusal::TooManyAgents => {
            Problem::new(format!("there are {} agents already", limits::AGENTS))
                .with_help("`dogwatch forget` some")
        }
        Refusal::ShuttingDown => Problem::new("the supervisor is shutting down"),
        Refusal::PauseUnknown => Problem::new("the pause is no longer known to the supervisor"),
        Refusal::PauseOverLimit(limit) => Problem::new(limit.why_cancelled()),
    }
}

fn answer_refusal(engine: &Engine, refusal: AnswerRefusal) -> Problem {
    let choose_from = |options: Vec<String>| format!("choose one of: {}", options.join(", "));

    match refusal {
        AnswerRefusal::NoSuchPause(id) => Problem::new(format!("there is no pause {id}"))
            .with_help("`dogwatch pauses` lists the open ones"),
        AnswerRefusal::ClosedLongAgo(id) => Problem::new(format!("pause {id} closed long ago")),
        AnswerRefusal::NotOpen(id) => match pauses::pause(engine, id) {
            Some(pause) => Problem::new(format!(
                "pause {id} is not open: {}",
                entries::pause_fate(&pause)
            )),
            None => Problem::new(format!("pause {id} is not open")),
        },
        AnswerRefusal::NoWayBack(id) => {
            let what = format!("pause {id} is unanswerable: its source has no way back");
            let help = "subscribe by WebSocket, or set `answer_url`; \
                        `dogwatch forget` drops the agent and its pauses";

            Problem::new(what).with_help(help)
        }
        AnswerRefusal::StoreFailing(error) => Problem::new(format!(
            "the resume could not be stored, and was not sent: the store is failing ({error})"
        ))
        .with_help(error.remedy()),
        AnswerRefusal::Uneditable(agent) => {
            Problem::new(format!("{agent}'s protocol cannot carry edited input"))
                .with_help("cancel with a note that says what to change")
        }
        AnswerRefusal::NoOptions => {
            Problem::new("this pause offers no options").with_help("use a note")
        }
        AnswerRefusal::NotAnOption { given, options } => {
            Problem::new(format!("`{given}` is not an option")).with_help(choose_from(options))
        }
        AnswerRefusal::TakesOneOption { options } => {
            Problem::new("this pause takes only one option").with_help(choose_from(options))
        }
        AnswerRefusal::NeedsAnswer { options } => {
            let help = if options.is_empty() {
                "give it as a note".to_owned()
            } else {
                choose_from(options)
            };

            Problem::new("this pause needs an answer").with_help(help)
        }
        AnswerRefusal::HoldsMask => Problem::new(format!("an edited value still holds {MASK}"))
            .with_help("leave that value as it was, or write it out in full"),
        AnswerRefusal::BadInput(problem) => problem,
    }
}

fn command_refusal(engine: &Engine, agent: &AgentName, refusal: CommandRefusal) -> Problem {
    match refusal {
        CommandRefusal::Held => {
            Problem::new(format!("{agent} is held")).with_help(format!("dogwatch release {agent}"))
        }
        CommandRefusal::CommandUnknown => {
            let what = format!("{agent} was begun by `run` under an earlier supervisor");

            Problem::new(what).with_help("`dogwatch run` it again")
        }
        CommandRefusal::NothingToRun => {
            Problem::new(format!("{agent} has nothing that dogwatch could run"))
        }
        CommandRefusal::RunningAlready => Problem::new(format!("{agent} is running already")),
        CommandRefusal::NotOursToStop => {
            let problem = Problem::new(format!(
                "dogwatch does not run {agent}, so it cannot stop it"
            ));

            match wrapped_pids(engine, agent) {
                Some(pids) => {
                    problem.with_help(format!("`exec` only watches; end it with `kill {pids}`"))
                }
                None => problem,
            }
        }
        CommandRefusal::TakesNoInstructions(protocol) => {
            Problem::new(format!("{agent} speaks {protocol}, which takes no prompts"))
        }
        CommandRefusal::NoWayBack => {
            Problem::new(format!("{agent} is not running, or has no open way back"))
        }
        CommandRefusal::Attached => {
            Problem::new(format!("the session of {agent} is open in a terminal"))
                .with_help("type there, or quit that program to hand it back")
        }
        CommandRefusal::NoSession => Problem::new(format!("{agent} has no session to go on with"))
            .with_help(format!("`dogwatch start {agent}` begins one")),
        CommandRefusal::NotResumable(problem) => {
            problem.within(format_args!("{agent} has no process"))
        }
        CommandRefusal::Discovered => super::sessions::not_ours(engine, agent),
        CommandRefusal::NoTerminal => no_terminal(engine, agent),
        CommandRefusal::LacksVariables(names) => lacks_variables(agent, &names),
        CommandRefusal::BudgetUsedUp => Problem::new(format!("{agent} has spent its --budget"))
            .with_help(
                "`dogwatch run` it again with a new one, and with --session for the same session",
            ),
        CommandRefusal::TooMuchUnsaid => {
            let most = words::size(limits::UNSAID as u64);

            Problem::new(format!(
                "no more than {most} is kept for {agent} until it has a process"
            ))
        }
        CommandRefusal::InTurn => Problem::new(format!("{agent} is in mid-turn")),
        CommandRefusal::NotInTurn => Problem::new(format!("{agent} is not in a turn")),
        CommandRefusal::AtGate => {
            Problem::new(format!("{agent} is frozen until its pause is answered"))
                .with_help("`dogwatch cancel` ends its run")
        }
        CommandRefusal::CannotBeInterrupted => {
            Problem::new(format!("{agent} has no way to be interrupted"))
                .with_help(format!("`dogwatch stop {agent}` ends its run"))
        }
        CommandRefusal::NoSuchFinding(id) => no_such_finding(engine, agent, &id),
        CommandRefusal::FindingRunning(id) => Problem::new(format!("`{id}` is running")),
        CommandRefusal::FindingBlocked { id, why } => {
            Problem::new(format!("`{id}` is blocked: {why}"))
        }
        CommandRefusal::StepOfPlan(id) => Problem::new(format!(
            "`{id}` is a step of {agent}'s own plan, which only it can change"
        ))
        .with_help(format!("tell it, with `dogwatch say {agent} TEXT`")),
        CommandRefusal::NotOurQueue(id) => Problem::new(format!(
            "{agent} works its own queue, so only it can retry `{id}`"
        )),
    }
}

fn lacks_variables(agent: &AgentName, names: &[String]) -> Problem {
    let names = names.join(", ");
    let what = format!("{agent} was begun with variables that are not set here: {names}");
    let help = "dogwatch stores no environment, so set them in this shell; \
        an empty value goes on without one";

    Problem::new(what).with_help(help)
}

/// Says that an agent cannot be attached, and what can be done in place of that.
fn no_terminal(engine: &Engine, name: &AgentName) -> Problem {
    let agent = engine.roster().get(name);
    let session = agent.and_then(|it| it.session().id());
    let is_resumable = agent.is_some_and(|it| it.resumable_session().is_some());

    let help = match session {
        Some(id) if is_resumable => format!(
            "`dogwatch say` goes on with it; or `dogwatch stop` it, and open session {id} in its program yourself"
        ),
        Some(id) => format!(
            "once it has ended, `dogwatch run PROTOCOL --session {id}` adopts a session of claude, codex, gemini or pi"
        ),
        None => {
            "`dogwatch say` sends it a prompt if it takes any, and `dogwatch tail` shows its output"
                .to_owned()
        }
    };

    Problem::new(format!(
        "dogwatch knows no terminal program that would open {name} as it is run"
    ))
    .with_help(help)
}

fn no_such_finding(engine: &Engine, name: &AgentName, id: &FindingId) -> Problem {
    let agent = engine.roster().get(name);
    let findings = agent.into_iter().flat_map(|agent| agent.findings().all());

    let help = match words::nearest(id, findings.map(|row| row.id.as_str())) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "see `dogwatch findings`".to_owned(),
    };

    Problem::new(format!("{name} has no finding `{id}`")).with_help(help)
}

/// Why there is no such agent, if there is none.
pub fn unknown_agent(engine: &Engine, name: &str) -> Option<Problem> {
    match engine.roster().get_listed(name) {
        Some(_) => None,
        None => Some(no_such_listed_agent(engine, name)),
    }
}

fn no_such_listed_agent(engine: &Engine, name: &str) -> Problem {
    let listed = engine.roster().listed();

    no_such_agent(name, listed.map(|agent| agent.name().as_str()))
}

/// Says that `name` is none of the `known` agents, and suggests the nearest.
pub fn no_such_agent<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Problem {
    let help = match words::nearest(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`dogwatch status` lists them".to_owned(),
    };

    Problem::new(format!("there is no agent `{name}`")).with_help(help)
}
