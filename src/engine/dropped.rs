//! Why an event that could be read was not applied.

use super::refusal::PauseLimit;
use crate::model::{FindingId, Skip, SkipSubject, limits};

/// An event went over a bound, or clashed with another. It counts as a skipped line.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Dropped {
    #[error("{}", .0.why_cancelled())]
    Pause(#[from] PauseLimit),

    #[error("metric `{0}` was dropped: an agent has at most {most}", most = limits::METRICS_PER_AGENT)]
    Metric(String),

    #[error("finding `{0}` was dropped: an agent has at most {most} that are pending", most = limits::FINDINGS_PER_AGENT)]
    Finding(FindingId),

    #[error("spend in `{0}` was dropped: an agent has at most {most} units", most = limits::UNITS_PER_AGENT)]
    Spend(String),

    #[error("budget `{0}` was dropped: an agent keeps at most {most}", most = limits::BUDGETS_PER_AGENT)]
    Budget(String),

    #[error("scanners {first} and {second} give the id `{id}` different actions; {first}'s stands")]
    ScannersClash {
        first: String,
        second: String,
        id: FindingId,
    },
}

impl From<Dropped> for Skip {
    fn from(dropped: Dropped) -> Self {
        let subject = if matches!(dropped, Dropped::Pause(_)) {
            SkipSubject::Pause
        } else {
            SkipSubject::Other
        };

        Self {
            why: dropped.to_string(),
            subject,
        }
    }
}
