//! A run is alive, and going nowhere.

use super::*;
use crate::config::{Program, Task};
use crate::engine::process::{PIPE_BLOCKED, Process, STDIN_WAIT};
use crate::engine::runs::OpenRun;

impl Case<'_> {
    fn expectant_run(&self) -> Option<&OpenRun> {
        self.agent
            .run
            .as_ref()
            .filter(|run| run.is_underway() && !self.is_excused())
    }

    fn unread_pause(&self) -> String {
        let skip = self
            .agent
            .row
            .last_skip
            .as_ref()
            .filter(|_| self.agent.row.last_skip_subject == SkipSubject::Pause);
        skip.map_or(String::new(), |skip| {
            format!(" A pause of its own could not be read: {skip}")
        })
    }

    fn process_stuck_for(&self, span: Span) -> Option<&Process> {
        self.expectant_run()?;
        self.world
            .processes
            .get(&self.agent.process?)
            .filter(|process| process.is_running() && process.stall.lasted(span))
    }
}

pub fn stdin_wait(case: &Case) -> Vec<Said> {
    let reader = case
        .process_stuck_for(STDIN_WAIT)
        .and_then(|process| process.stall.sight.stdin_reader.as_ref());
    Vec::from_iter(reader.map(|reader| {
        said(
            format!("{reader} is waiting on stdin for an answer that it never asked for.{}", case.unread_pause()),
            "Have it print and flush a `pause` event before it reads. If it needs no input, use protocol = \"text\".",
        )
    }))
}

pub fn pipe_blocked(case: &Case) -> Vec<Said> {
    let writer = case
        .process_stuck_for(PIPE_BLOCKED)
        .and_then(|process| process.stall.sight.blocked_writer.as_ref());
    Vec::from_iter(writer.map(|writer| {
        said(
            format!(
                "{writer} is blocked writing to a full pipe, and nothing in its tree has moved for {}",
                words::age(PIPE_BLOCKED)
            ),
            "Its parent must read stdout and stderr at the same time, not one after the other.",
        )
    }))
}

pub fn silent(case: &Case) -> Vec<Said> {
    let (agent, patience) = (case.agent, case.agent.settings_now().silent_after);
    let Some(run) = case
        .expectant_run()
        .filter(|run| case.has_lasted(run.heard_at, patience))
    else {
        return Vec::new();
    };
    let remedy = match agent.process {
        None => "It may be waiting on a pause that it never announced: check that it sends `pause` before it waits.".into(),
        Some(_) if agent.spec.work().any(|(_, task)| prints_only_at_the_end(task)) => {
            "Its command uses a non-streaming output mode, so it may be fine. Use stream-json, or raise silent_after.".into()
        }
        Some(_) => Remedy::with_command("If it prints only at the end, raise silent_after. Otherwise ", "stop", &agent.name, "."),
    };
    vec![said(
        format!(
            "Its run has sent nothing for {}. {}{}",
            case.age(run.heard_at),
            run.last_step_in_words(case.world),
            case.unread_pause()
        ),
        remedy,
    )]
}

fn prints_only_at_the_end(task: &Task) -> bool {
    let Program::Command(command) = &task.program else {
        return false;
    };
    let line = command.show().replace('=', " ");
    let is_print_mode =
        line.contains("claude") && (line.contains(" -p") || line.contains(" --print"));
    !line.contains("stream-json") && (is_print_mode || line.contains("--output-format"))
}
