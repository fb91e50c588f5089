//! How a run turned out, judged by its result and by how its process ended.

use super::refusal::{ProviderRefusal, RunReach};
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
    /// Its provider would not serve it. The work is still owed, and the agent is not at fault.
    Refused(ProviderRefusal, RunReach),
    /// The work is still owed, once its budget has room.
    OutOfBudget,
    /// An operator or a crash ended it, so it says nothing of the agent.
    Stopped,
}

impl RunResult {
    /// What became of the work, given the `fault` that the run's result named.
    pub fn outcome(&self, fault: Option<Fault>) -> RunOutcome {
        match self {
            Self::Succeeded => RunOutcome::Succeeded,
            Self::Failed(_) if fault == Some(Fault::Auth) => RunOutcome::Blocked,
            Self::Failed(_) => RunOutcome::Failed,
            Self::Refused(refusal, _) => refusal.run_outcome(),
            Self::OutOfBudget => RunOutcome::Deferred,
            Self::Stopped => RunOutcome::Stopped,
        }
    }
}

/// What is known of a run as it ends, beside how its process did.
pub struct RunEvidence {
    /// Its result, if it has given one.
    pub outcome: Option<Outcome>,
    pub reach: RunReach,
    /// The refusal that it was still retrying through.
    pub retrying: Option<ProviderRefusal>,
}

impl RunEvidence {
    /// The fault that its result named.
    pub fn fault(&self) -> Option<Fault> {
        fault_of(self.outcome.as_ref())
    }

    /// The error of its model on which its process gave up: one that it printed, or was retrying.
    pub fn last_error(&self, ended: &EndedProcess) -> Option<Outcome> {
        if !ended.gave_up() {
            return None;
        }

        let printed = ended.exit().printed_error.as_deref().cloned();
        printed.or_else(|| self.retrying.as_ref().map(ProviderRefusal::as_result))
    }

    /// The refusal that its result or its exit code tells of, or in which its time ran out.
    pub fn refusal(&self, ended: &EndedProcess) -> Option<ProviderRefusal> {
        let outcome = self.outcome.as_ref();

        if let Some(refusal) = outcome.and_then(ProviderRefusal::in_result) {
            return Some(refusal);
        }
        if has_succeeded(outcome, ended) {
            return None;
        }

        if ended.exit().status == Status::Code(TRY_LATER) {
            let said = outcome.and_then(|outcome| outcome.summary.clone());
            let what = said.unwrap_or_else(|| ended.describe());

            return Some(ProviderRefusal::rate_limit(what));
        }

        if ended.process().ended_by() == Some(EndedBy::Timeout) {
            return self.retrying.clone();
        }

        None
    }
}

/// Everything that is kept of a run's end.
#[derive(Clone, Debug)]
pub struct RunEnd {
    pub at: Time,
    pub result: RunResult,
    pub outcome: RunOutcome,
    pub ended_by: EndedBy,
    /// None where it is not known how the work went.
    pub ok: Option<bool>,
    pub exit_code: Option<i32>,
    pub summary: Option<String>,
}

impl RunEnd {
    /// The end of a run that has given a result, and whose process is not ours or goes on.
    pub fn by_result(outcome: &Outcome, reach: RunReach, at: Time) -> Self {
        let result = if let Some(refusal) = ProviderRefusal::in_result(outcome) {
            RunResult::Refused(refusal, reach)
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
            outcome: result.outcome(outcome.fault),
            result,
            ended_by: EndedBy::Exit,
            exit_code: None,
            summary: summary_of(outcome),
        }
    }

    /// The end of a run whose process has gone. `is_out_of_budget` is asked only if that matters.
    pub fn by_exit(
        evidence: &RunEvidence,
        ended: &EndedProcess,
        is_out_of_budget: impl FnOnce() -> bool,
        at: Time,
    ) -> Self {
        let outcome = evidence.outcome.as_ref();
        let ended_by = Self::cause(outcome, ended);
        let was_interrupted = fault_of(outcome) == Some(Fault::Interrupted);

        let result = if let Some(refusal) = evidence.refusal(ended) {
            RunResult::Refused(refusal, evidence.reach)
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
        let mut summary = outcome.and_then(summary_of);

        // That it was interrupted does not say why.
        let has_no_reason = summary.is_none() || (ended_by == EndedBy::Budget && was_interrupted);
        if outcome.is_none()
            && let RunResult::Failed(what) = &result
        {
            summary = Some(what.clone());
        } else if has_no_reason && !ok {
            summary = Some(ended.describe());
        }

        let outcome = if ended_by == EndedBy::Crash && !ok {
            RunOutcome::CutOff
        } else {
            result.outcome(fault_of(outcome))
        };

        Self {
            at,
            result,
            outcome,
            ended_by,
            ok: Some(ok),
            exit_code: ended.exit().status.code(),
            summary,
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
        let outcome = if ended_by == EndedBy::Crash {
            RunOutcome::CutOff
        } else {
            RunOutcome::Stopped
        };

        Self {
            at,
            result: RunResult::Stopped,
            outcome,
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

        let outcome = if row.ok == Some(true) {
            RunOutcome::Succeeded
        } else {
            RunOutcome::CutOff
        };

        Self {
            outcome,
            ok: Some(row.ok.unwrap_or(false)),
            summary: Some(summary.to_owned()),
            ..Self::unknown(EndedBy::Crash, at)
        }
    }
}

fn fault_of(outcome: Option<&Outcome>) -> Option<Fault> {
    outcome?.fault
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

fn summary_of(outcome: &Outcome) -> Option<String> {
    if outcome.ok {
        outcome.summary.clone()
    } else {
        outcome.reason()
    }
}

fn reported_failure(outcome: &Outcome) -> String {
    failure_reported_as(outcome.reason().as_deref())
}

/// What a run did that gave this reason for its own failure.
pub fn failure_reported_as(reason: Option<&str>) -> String {
    format!("reported failure ({})", reason.unwrap_or("no summary"))
}
