//! A run that the model's provider would not serve.

use super::open_run::OpenRun;
use crate::model::{Fault, Holdup, HoldupKind, Outcome, RunOutcome, RunRow, Span, Time};

/// A run that tells of nothing, and lasts longer than this, may have worked unseen. It allows for
/// the minutes that agent programs spend on their own retries.
const LONGEST_IDLE_RUN: Span = Span::minutes(5);

/// Why a provider refused, and what the agent said of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ProviderRefusal {
    pub kind: HoldupKind,
    pub what: String,
}

/// How far a run had got when it was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunReach {
    /// It had spent nothing and done nothing, so it counts toward nothing.
    NotBegun,
    Begun,
}

impl ProviderRefusal {
    /// The refusal that a result tells of. A bare `retry_after` is a rate limit.
    pub fn in_result(outcome: &Outcome) -> Option<Self> {
        let kind = match outcome.fault.and_then(HoldupKind::of) {
            Some(kind) => kind,
            None if outcome.retry_after.is_some() => HoldupKind::RateLimit,
            None => return None,
        };

        let unexplained = match kind {
            HoldupKind::RateLimit => "the agent asked to wait",
            HoldupKind::Outage | HoldupKind::NoCredit => "the agent says so",
        };
        let what = outcome.summary.as_deref().unwrap_or(unexplained).to_owned();

        Some(Self { kind, what })
    }

    /// The refusal that the agent has been retrying through.
    pub fn behind(holdup: &Holdup) -> Self {
        Self {
            kind: holdup.kind,
            what: holdup.what.clone(),
        }
    }

    pub fn rate_limit(what: String) -> Self {
        Self {
            kind: HoldupKind::RateLimit,
            what,
        }
    }

    /// The result that would have told of it.
    pub fn as_result(&self) -> Outcome {
        let fault = match self.kind {
            HoldupKind::RateLimit => Fault::RateLimit,
            HoldupKind::Outage => Fault::ProviderDown,
            HoldupKind::NoCredit => Fault::OutOfCredit,
        };

        Outcome {
            summary: Some(self.what.clone()),
            fault: Some(fault),
            ..Outcome::default()
        }
    }

    /// What it makes of the run's work.
    pub fn run_outcome(&self) -> RunOutcome {
        match self.kind {
            HoldupKind::RateLimit | HoldupKind::Outage => RunOutcome::Deferred,
            HoldupKind::NoCredit => RunOutcome::Blocked,
        }
    }
}

impl RunReach {
    /// How far an open run has got by `at`.
    pub fn of(run: &OpenRun, row: &RunRow, at: Time) -> Self {
        let has_spent = row.spend.values().any(|amount| amount.is_positive());

        let tells_nothing = run.outcome().is_none() && !run.is_retrying();
        let may_have_worked = tells_nothing && at - run.started_at() > LONGEST_IDLE_RUN;

        if has_spent || run.has_used_a_tool() || may_have_worked {
            Self::Begun
        } else {
            Self::NotBegun
        }
    }
}
