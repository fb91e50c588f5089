//! What `[notify]` has been told of an agent.

use std::collections::BTreeMap;

use crate::engine::jump::Jump;
use crate::model::{Span, Time, Verdict};

/// A limit that is hit again and again is told of this often.
const QUIET_AFTER_LIMIT: Span = Span::hours(4);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LimitKind {
    /// A rate limit, or a budget that the agent keeps itself.
    Provider,
    Budget,
    Reserve,
}

/// A limit that holds an agent back.
pub struct HeldBy {
    pub kind: LimitKind,
    pub lifts_at: Option<Time>,
}

/// The last notice of one kind of limit.
struct ToldLimit {
    at: Time,
    /// When it was to lift. If that was not known, this is `at`.
    lifts_at: Time,
    is_in_force: bool,
}

impl ToldLimit {
    /// Whether the notice says enough of a limit that is met now.
    fn covers(&self, limit: &HeldBy, now: Time) -> bool {
        let is_recent = now < self.lifts_at.max(self.at + QUIET_AFTER_LIMIT);
        let lasts_far_longer = limit.lifts_at > Some(self.lifts_at + QUIET_AFTER_LIMIT);

        (self.is_in_force || is_recent) && !lasts_far_longer
    }
}

/// The last verdict and the last limits of which a notice went.
pub struct Notified {
    verdict: Option<Verdict>,
    limits: BTreeMap<LimitKind, ToldLimit>,
}

impl Notified {
    pub fn load(verdict: Option<Verdict>) -> Self {
        Self {
            verdict,
            limits: BTreeMap::new(),
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
    }

    pub fn set_verdict(&mut self, verdict: Verdict) {
        self.verdict = Some(verdict);
    }

    /// Has its next verdict told of, even if that is the same as the last.
    pub fn forget_verdict(&mut self) {
        self.verdict = None;
    }

    /// Moves its times with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        for told in self.limits.values_mut() {
            jump.follow([&mut told.at, &mut told.lifts_at]);
        }
    }

    /// Records the limits that hold the agent back now. Returns whether any is news.
    pub fn record_limits(&mut self, limits: &[HeldBy], now: Time) -> bool {
        let mut is_news = false;

        for limit in limits {
            let told = self.limits.get(&limit.kind);
            if told.is_some_and(|it| it.covers(limit, now)) {
                continue;
            }

            let told = ToldLimit {
                at: now,
                lifts_at: limit.lifts_at.unwrap_or(now),
                is_in_force: true,
            };
            self.limits.insert(limit.kind, told);
            is_news = true;
        }

        for (kind, told) in &mut self.limits {
            told.is_in_force = limits.iter().any(|limit| limit.kind == *kind);
        }

        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_news_if_it_is_of_another_kind_or_far_longer() {
        let hour = |count| Time::default() + Span::hours(count);
        let mut notified = Notified::load(None);
        let mut is_news = |at, kind, lifts_at| {
            let lifts_at = Some(hour(lifts_at));

            notified.record_limits(&[], hour(at));
            notified.record_limits(&[HeldBy { kind, lifts_at }], hour(at))
        };

        assert!(is_news(0, LimitKind::Provider, 1));
        assert!(!is_news(1, LimitKind::Provider, 2));
        assert!(is_news(2, LimitKind::Budget, 3));
        assert!(is_news(3, LimitKind::Provider, 72));
        assert!(!is_news(50, LimitKind::Provider, 72));
        assert!(is_news(73, LimitKind::Provider, 74));
    }
}
