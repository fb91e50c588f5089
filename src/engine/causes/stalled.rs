//! A run is alive, and going nowhere.

use super::case::Case;
use super::rule::Evidence;
use crate::config::{Program, Task};
use crate::engine::agent::TurnMoment;
use crate::engine::processes::{PIPE_BLOCKED, Process};
use crate::model::{Remedy, SkipSubject, Span, words};

/// What comes sooner than this after a run's last work is part of that work.
const CHATTER_AFTER: Span = Span::seconds(1);

const UNANNOUNCED_PAUSE: &str = "It may be waiting on a pause that it never announced: \
                                 check that it sends `pause` before it waits for the resume.";

/// Its process reads stdin, and has announced no pause.
pub fn stdin_wait(case: &Case) -> Vec<Evidence> {
    let Some(reader) = busy_process(case).and_then(|it| it.stall().stdin_reader()) else {
        return Vec::new();
    };

    let text = format!("{reader} is waiting on stdin for an answer that it never asked for.");
    let remedy = "Have it print and flush a `pause` event before it reads. \
                  If it needs no input, use protocol = \"text\".";

    vec![Evidence::new(with_unread_pause(text, case), remedy)]
}

/// A process in its tree writes to a pipe that nobody reads.
pub fn pipe_blocked(case: &Case) -> Vec<Evidence> {
    let Some(writer) = busy_process(case).and_then(|it| it.stall().blocked_writer()) else {
        return Vec::new();
    };

    vec![full_pipe(writer)]
}

/// The evidence that this process has long been blocked on a pipe.
pub fn full_pipe(writer: &str) -> Evidence {
    let text = format!(
        "{writer} is blocked writing to a full pipe, and nothing in its tree has moved for {}",
        words::age(PIPE_BLOCKED),
    );
    let remedy =
        "Its parent must read stdout and stderr at the same time, not one after the other.";

    Evidence::new(text, remedy)
}

/// Its run has shown no work for `silent_after`.
pub fn silent(case: &Case) -> Vec<Evidence> {
    let Some(run) = case.busy_run() else {
        return Vec::new();
    };
    if case
        .agent
        .attendance()
        .is_some_and(|it| !it.may_be_at_work())
    {
        return Vec::new();
    }
    // Its error says more.
    if run.error().is_some() {
        return Vec::new();
    }
    // It has said when it will try its model again.
    if run.is_retrying() && case.agent.health().holdup_at(case.now()).is_some() {
        return Vec::new();
    }
    if !case.has_lasted(run.worked_at(), case.agent.present_settings().silent_after) {
        return Vec::new();
    }

    let age = case.age(run.worked_at());
    let last_step = run.describe_last_step(case.calendar, case.now());

    let text = if run.heard_at() - run.worked_at() >= CHATTER_AFTER {
        format!("Its run has sent only status or stderr, and no work, for {age}. {last_step}")
    } else {
        format!("Its run has sent nothing for {age}. {last_step}")
    };
    let text = with_unread_pause(text, case);

    vec![Evidence::new(text, remedy_for_silence(case))]
}

fn remedy_for_silence(case: &Case) -> Remedy {
    if case.agent.attendance().is_some() {
        return "Look at its terminal: it may wait there for something that it has not logged."
            .into();
    }

    let turn = case.agent.turn();
    if case.process().is_none() || turn.is_foreign() {
        let other_reason = match turn.latest() {
            TurnMoment::Prompt if case.agent.takes_default_say_frame() => {
                " Or it did not understand our `say`: set `say_frame`."
            }
            TurnMoment::Reconnection => {
                " Or its turn went with the last connection: `say` starts another."
            }
            TurnMoment::Start
            | TurnMoment::Prompt
            | TurnMoment::Work
            | TurnMoment::Pause
            | TurnMoment::Answer
            | TurnMoment::Acknowledgement => "",
        };

        return format!("{UNANNOUNCED_PAUSE}{other_reason}").into();
    }

    let mut tasks = case.agent.spec().work();
    if tasks.any(|(_, task)| prints_only_at_the_end(task)) {
        let text = "Its command uses a non-streaming output mode, so it may be fine. \
                    Use stream-json, or raise silent_after.";
        return text.into();
    }

    let lead = "If it prints only at the end, raise silent_after. Otherwise ";
    Remedy::with_command(lead, "stop", case.agent.name(), ".")
}

/// Whether the user's command asks an agent program for its answer in one piece.
fn prints_only_at_the_end(task: &Task) -> bool {
    let Program::Command(command) = &task.program else {
        return false;
    };

    let line = command.show().replace('=', " ");
    let has_print_flag = line.contains(" -p") || line.contains(" --print");
    let is_print_mode = line.contains("claude") && has_print_flag;

    !line.contains("stream-json") && (is_print_mode || line.contains("--output-format"))
}

/// The process of a run that should be getting on.
fn busy_process<'a>(case: &'a Case) -> Option<&'a Process> {
    case.busy_run()?;

    case.process().filter(|process| process.is_running())
}

/// Adds the likely reason, where the agent's last skipped line was meant to be a pause.
fn with_unread_pause(text: String, case: &Case) -> String {
    match case.agent.skips().last() {
        Some(skip) if skip.subject == SkipSubject::Pause => {
            format!("{text} A pause of its own could not be read: {}", skip.why)
        }
        Some(_) | None => text,
    }
}
