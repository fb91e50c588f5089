//! How a run turned out, judged by its result and by how its process ended.

use crate::engine::exit::Status;
use crate::engine::processes::EndedProcess;
use crate::model::{EndedBy, Fault, Outcome, RunOutcome, RunRow, Time};
use crate::protocol;

/// EX_TEMPFAIL: a rate limit, not a failure.
const TRY_LATER: i32 = 75;

/// How a run turned out.
#[derive(Clone, Debug, PartialEq)]
pub enum RunResult {
    Succeeded,
    /// It counts against the agent. The text goes on from "its run".
    Failed(String),
    /// The work is still owed, and nobody is at fault. The text is what the agent said.
    RateLimited(String),
    /// The work is still owed, once its budget has room.
    OutOfBudget,
    /// An operator or a crash ended it, so it says nothing of the agent.
    Stopped,
}

/// Everything that is kept of a run's end.
#[derive(Clone, Debug)]
pub struct RunEnd {
    pub at: Time,
    pub result: RunResult,
    pub ended_by: EndedBy,
    /// None where it is not known how the work went.
    pub ok: Option<bool>,
    pub exit_code: Option<i32>,
    pub summary: Option<String>,
}

impl RunEnd {
    /// The end of a run that has given a result, and whose process is not ours or goes on.
    pub fn by_result(outcome: &Outcome, at: Time) -> Self {
        let said = outcome.summary.clone();

        let result = if asks_to_wait(outcome) {
            RunResult::RateLimited(said.unwrap_or_else(no_reason_to_wait))
        } else if outcome.ok {
            RunResult::Succeeded
        } else if outcome.fault == Some(Fault::Interrupted) {
            RunResult::Stopped
        } else {
            RunResult::Failed(reported_failure(outcome))
        };

        Self {
            at,
            ok: Some(result == RunResult::Succeeded),
            result,
            ended_by: EndedBy::Exit,
            exit_code: None,
            summary: outcome.summary.clone(),
        }
    }

    /// The end of a run whose process has gone. `is_out_of_budget` is asked only if that matters.
    pub fn by_exit(
        outcome: Option<&Outcome>,
        ended: &EndedProcess,
        is_out_of_budget: impl FnOnce() -> bool,
        at: Time,
    ) -> Self {
        let ended_by = Self::cause(outcome, ended);
        let was_interrupted = fault_of(outcome) == Some(Fault::Interrupted);

        let result = if let Some(what) = reason_to_wait(outcome, ended) {
            RunResult::RateLimited(what)
        } else if has_succeeded(outcome, ended) {
            RunResult::Succeeded
        } else if ended_by == EndedBy::Operator || (ended_by == EndedBy::Exit && was_interrupted) {
            RunResult::Stopped
        } else if ended_by == EndedBy::Budget && is_out_of_budget() {
            RunResult::OutOfBudget
        } else {
            RunResult::Failed(describe_failure(outcome, ended))
        };

        let ok = result == RunResult::Succeeded;
        let mut summary = outcome.and_then(|outcome| outcome.summary.clone());
        if summary.is_none() && !ok {
            summary = Some(ended.describe());
        }

        Self {
            at,
            result,
            ended_by,
            ok: Some(ok),
            exit_code: ended.exit().status.code(),
            summary,
        }
    }

    /// What became of the work.
    pub fn outcome(&self) -> RunOutcome {
        if self.ok == Some(true) {
            return RunOutcome::Succeeded;
        }
        if self.ended_by == EndedBy::Crash {
            return RunOutcome::CutOff;
        }

        match self.result {
            RunResult::Succeeded => RunOutcome::Succeeded,
            RunResult::Failed(_) => RunOutcome::Failed,
            RunResult::RateLimited(_) | RunResult::OutOfBudget => RunOutcome::Deferred,
            RunResult::Stopped => RunOutcome::Stopped,
        }
    }

    /// What ended a run whose process has gone.
    pub fn cause(outcome: Option<&Outcome>, ended: &EndedProcess) -> EndedBy {
        let status = &ended.exit().status;

        if let Status::Unstarted(_) = status {
            EndedBy::SpawnError
        } else if *status == Status::Lost {
            EndedBy::Crash
        } else if fault_of(outcome) == Some(Fault::Budget) {
            EndedBy::Budget
        } else {
            ended.process().ended_by().unwrap_or(EndedBy::Exit)
        }
    }

    /// The end of a run that we stop following, with no word of how it went.
    pub fn unknown(ended_by: EndedBy, at: Time) -> Self {
        Self {
            at,
            result: RunResult::Stopped,
            ended_by,
            ok: None,
            exit_code: None,
            summary: None,
        }
    }

    /// The end of a run whose process went with the last supervisor. A result that was in stands.
    pub fn by_crash(row: &RunRow, at: Time) -> Self {
        let summary = row.summary.as_deref();
        let summary = summary.unwrap_or("cut off when the supervisor died");

        Self {
            ok: Some(row.ok.unwrap_or(false)),
            summary: Some(summary.to_owned()),
            ..Self::unknown(EndedBy::Crash, at)
        }
    }
}

fn fault_of(outcome: Option<&Outcome>) -> Option<Fault> {
    outcome?.fault
}

fn asks_to_wait(outcome: &Outcome) -> bool {
    outcome.retry_after.is_some() || outcome.fault == Some(Fault::RateLimit)
}

fn no_reason_to_wait() -> String {
    "the agent asked to wait".to_owned()
}

/// What the agent said of its rate limit, if its result or its exit code tells of one.
fn reason_to_wait(outcome: Option<&Outcome>, ended: &EndedProcess) -> Option<String> {
    let said = outcome.and_then(|outcome| outcome.summary.clone());

    if outcome.is_some_and(asks_to_wait) {
        return Some(said.unwrap_or_else(no_reason_to_wait));
    }

    if ended.exit().status == Status::Code(TRY_LATER) && !has_succeeded(outcome, ended) {
        return Some(said.unwrap_or_else(|| ended.describe()));
    }

    None
}

/// A result decides. Without one the exit does, unless the protocol owes a result.
fn has_succeeded(outcome: Option<&Outcome>, ended: &EndedProcess) -> bool {
    match outcome {
        Some(outcome) => outcome.ok,
        None => ended.succeeded() && !protocol::spec(ended.process().protocol()).owes_result,
    }
}

fn describe_failure(outcome: Option<&Outcome>, ended: &EndedProcess) -> String {
    let exit = ended.describe();

    match outcome {
        Some(outcome) => format!("{} and {exit}", reported_failure(outcome)),
        None if ended.exit().status.is_success() => format!("gave no result and {exit}"),
        None => exit,
    }
}

fn reported_failure(outcome: &Outcome) -> String {
    let summary = outcome.summary.as_deref().unwrap_or("no summary");

    format!("reported failure ({summary})")
}
