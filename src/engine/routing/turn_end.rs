//! The end of a turn that gives no result: by a word such as `done`, by the next turn, or in silence.

use super::run_life::RunLife;
use crate::engine::agent::{Depth, TurnMoment};
use crate::engine::alarm::Alarm;
use crate::engine::effect::Aside;
use crate::engine::processes::Processes;
use crate::engine::runs::{LastActivity, OpenRun, RunEnd};
use crate::engine::uptime::Uptime;
use crate::model::{EndedBy, Fault, Outcome, Span, Time};
use crate::protocol;

/// A turn that may be over is taken to be, after this much silence or `silent_after` if that is less.
const AFTER_LAST_WORD: Span = Span::seconds(30);

/// Whether the agent's open run lasts for one turn. Any other ends with its process, or with its log.
pub fn is_one_turn(life: &RunLife, processes: &Processes) -> bool {
    let name = life.agent.name();
    let Some(run) = life.runs.current(name) else {
        return false;
    };

    match processes.work_of(name) {
        Some(process) => life.agent.spec().conversation && process.is_running(),
        None => !run.is_ended_by_log(),
    }
}

/// Whether the last thing in the turn was a pause, and that was cancelled.
pub fn follows_cancel(life: &RunLife) -> bool {
    if life.agent.turn().latest() != TurnMoment::Pause {
        return false;
    }

    let own = life
        .pauses
        .all()
        .filter(|it| it.agent == *life.agent.name());
    let answer = own.last().and_then(|pause| pause.answer.as_ref());

    answer.is_some_and(|answer| !answer.resumes())
}

/// The result of a turn that was cancelled.
pub fn cancelled() -> Outcome {
    stopped_because("cancelled")
}

/// A result that is neither a success nor a failure.
fn stopped_because(why: &str) -> Outcome {
    Outcome {
        summary: Some(why.to_owned()),
        fault: Some(Fault::Interrupted),
        ..Outcome::default()
    }
}

/// Ends the turn that an error, a cancel, an answer or a broken connection has left open, now that
/// the next begins.
pub fn make_way(life: &mut RunLife, processes: &Processes, at: Time) {
    let name = life.agent.name();
    if !is_one_turn(life, processes) || life.pauses.is_waiting(name) {
        return;
    }

    let failure = life.runs.current(name).and_then(OpenRun::failure_by_error);

    if let Some(outcome) = failure.or_else(|| outcome_if_nothing_follows(life)) {
        end_with(life, &outcome, at);
    } else if life.agent.turn().latest() == TurnMoment::Reconnection {
        life.end(RunEnd::unknown(EndedBy::Crash, at));
    }
}

/// Ends a turn whose silence is no stall, since it follows an error, a cancel or an answer.
pub fn end_if_over(life: &mut RunLife, processes: &Processes, uptime: &Uptime, alarm: &Alarm) {
    let name = life.agent.name();
    let Some(run) = life.runs.current(name) else {
        return;
    };
    if life.pauses.is_waiting(name) || life.agent.lifecycle().is_held() {
        return;
    }

    let silent_after = life.agent.present_settings().silent_after;
    let has_rested = |span| alarm.has_passed(uptime.awake_deadline(run.worked_at(), span));

    // A step may still follow an error, for as long as one may follow anything.
    if let Some(failure) = run.failure_by_error() {
        if is_one_turn(life, processes) && has_rested(silent_after) {
            end_with(life, &failure, alarm.now());
        }
        return;
    }

    let Some(outcome) = outcome_if_nothing_follows(life) else {
        return;
    };
    if !has_rested(AFTER_LAST_WORD.min(silent_after)) {
        return;
    }

    if is_one_turn(life, processes) {
        end_with(life, &outcome, alarm.now());
    } else if life.agent.turn().is_streamed()
        && let Some(run) = life.runs.current_mut(name)
    {
        run.record_end_of_turn();
    }
}

/// How the turn has come out, if it may be over.
fn outcome_if_nothing_follows(life: &RunLife) -> Option<Outcome> {
    let run = life.runs.current(life.agent.name())?;
    let is_in_tool = matches!(run.last_activity(), LastActivity::InTool { .. });

    let subscription = life.agent.spec().subscription();
    if subscription.is_some_and(|it| protocol::spec(it.protocol).owes_result) {
        return None;
    }

    match life.agent.turn().latest() {
        TurnMoment::Pause if follows_cancel(life) => Some(cancelled()),
        TurnMoment::Answer if !is_in_tool => Some(Outcome {
            ok: true,
            ..Outcome::default()
        }),
        TurnMoment::Acknowledgement => Some(stopped_because("it gave no answer")),
        TurnMoment::Start
        | TurnMoment::Prompt
        | TurnMoment::Work
        | TurnMoment::Pause
        | TurnMoment::Answer
        | TurnMoment::Reconnection => None,
    }
}

fn end_with(life: &mut RunLife, outcome: &Outcome, at: Time) {
    life.record_streamed_message();
    life.runs
        .record_result(life.agent.name(), outcome, Aside::Nothing, at, life.out);

    life.end_by_result(at);
    life.agent.request_probe(Depth::FilesAndCommands);
    life.out.wake(life.agent.name());
}
