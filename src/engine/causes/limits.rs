//! Which limits and caps hold an agent back, for its notices.

use super::case::Case;
use super::verdicts::Judgement;
use super::{provider, throttled};
use crate::engine::agent::HeldBy;
use crate::model::{LimitKind, Verdict};

/// Returns each limit or cap that holds the agent back for now.
pub fn holding(judgement: &Judgement, case: &Case) -> Vec<HeldBy> {
    if judgement.verdict != Verdict::Throttled {
        return Vec::new();
    }

    let mut limits = Vec::new();
    let mut add = |kind, lifts_at| limits.push(HeldBy { kind, lifts_at });

    if let Some(limit) = provider::lasting_limit(case) {
        add(LimitKind::Provider, limit.until);
    } else if let Some(budget) = throttled::spent_own_budget(case) {
        add(LimitKind::Provider, budget.resets_at);
    }

    if throttled::configured_budget(case).is_some() {
        add(LimitKind::Budget, None);
    }
    if throttled::reserve(case).is_some() {
        add(LimitKind::Reserve, None);
    }

    limits
}
