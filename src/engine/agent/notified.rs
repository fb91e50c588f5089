//! What `[notify]` has been told of an agent.

use crate::engine::jump::Jump;
use crate::model::{
    Cause, CauseCode, LimitKind, Span, Time, ToldCause, ToldLimit, ToldRow, Verdict,
};

/// A limit that is hit again and again is told of this often.
const QUIET_AFTER_LIMIT: Span = Span::hours(4);

/// A cause that comes back within this long is only flapping, and is no news.
const QUIET_AFTER_CAUSE: Span = Span::hours(4);

/// Of the causes that share a code, such as failing checks, this many are news one by one.
const CAUSES_OF_ONE_CODE: usize = 5;

/// A limit that holds an agent back.
pub struct HeldBy {
    pub kind: LimitKind,
    pub lifts_at: Option<Time>,
}

/// The last verdict, its causes, and the last limits of which a notice went.
pub struct Notified {
    verdict: Option<Verdict>,
    told: ToldRow,
}

impl Notified {
    pub fn load(verdict: Option<Verdict>, told: ToldRow) -> Self {
        Self { verdict, told }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
    }

    pub fn row(&self) -> &ToldRow {
        &self.told
    }

    /// Whether a verdict is worth a notice, given the one that was last told of.
    ///
    /// One that needs attention is, and so are the recovery from it and the end of the work. Busy and
    /// idle alternate all day.
    pub fn is_worth_telling(&self, verdict: Verdict) -> bool {
        if self.verdict == Some(verdict) {
            return false;
        }

        let needed_attention = self.verdict.is_some_and(Verdict::needs_attention);
        let is_recovery = needed_attention && verdict > Verdict::Spinning;

        verdict.needs_attention() || verdict == Verdict::Done || is_recovery
    }

    /// Notes which of the causes that were told of have gone. Returns those that are new under a
    /// verdict that is not.
    pub fn review_causes(
        &mut self,
        verdict: Verdict,
        causes: &[Cause],
        now: Time,
    ) -> Vec<CauseCode> {
        // An earlier version kept no causes, so none is known to be new.
        if self.verdict != Some(verdict) || self.told.causes.is_empty() {
            return Vec::new();
        }

        self.record_gone(causes, now);

        self.untold_causes(causes, now)
    }

    /// Notes the time for each cause that was told of, and is not among these.
    fn record_gone(&mut self, causes: &[Cause], now: Time) {
        let mut present = fault_codes(causes);

        for told in &mut self.told.causes {
            if is_remembered(told, now) && !take_one(&mut present, &told.code) {
                told.gone_at.get_or_insert(now);
            }
        }
    }

    /// Returns the causes that have not been told of, whatever the verdict.
    ///
    /// It notes none as gone, since a pause only hides some.
    pub fn untold_causes(&self, causes: &[Cause], now: Time) -> Vec<CauseCode> {
        // An earlier version kept no causes, so none is known to be new.
        if self.verdict.is_some_and(Verdict::is_fault) && self.told.causes.is_empty() {
            return Vec::new();
        }

        let mut untold = fault_codes(causes);

        for told in self.told.causes.iter().filter(|it| is_remembered(it, now)) {
            take_one(&mut untold, &told.code);
        }

        untold
    }

    /// Records that a verdict and its causes have been told of, or need not be.
    pub fn record_told(&mut self, verdict: Verdict, causes: &[Cause]) {
        // A fault behind a pause counts under its own verdict, and so is no news when the pause closes.
        let verdict = match causes.first().and_then(|cause| cause.verdict) {
            Some(worst) if verdict == Verdict::Waiting => worst,
            Some(_) | None => verdict,
        };

        if self.verdict.replace(verdict) != Some(verdict) {
            self.told.causes.clear();
        }

        let mut codes = fault_codes(causes);
        for told in &mut self.told.causes {
            if take_one(&mut codes, &told.code) {
                told.gone_at = None;
            }
        }

        for code in codes {
            let gone_at = None;
            self.told.causes.push(ToldCause { code, gone_at });
        }
    }

    /// Has its next verdict told of, even if that is the same as the last.
    pub fn forget_verdict(&mut self) {
        self.verdict = None;
    }

    /// Moves its times with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        for told in &mut self.told.limits {
            jump.follow([&mut told.at, &mut told.lifts_at]);
        }

        for told in &mut self.told.causes {
            jump.follow(&mut told.gone_at);
        }
    }

    /// Records the limits that hold the agent back now. Returns whether any is news.
    pub fn record_limits(&mut self, limits: &[HeldBy], now: Time) -> bool {
        let told_limits = &mut self.told.limits;
        let mut is_news = false;

        for limit in limits {
            if told_limits.iter().any(|told| covers(told, limit, now)) {
                continue;
            }

            told_limits.retain(|told| told.kind != limit.kind);
            told_limits.push(ToldLimit {
                kind: limit.kind,
                at: now,
                lifts_at: limit.lifts_at.unwrap_or(now),
                is_in_force: true,
            });
            is_news = true;
        }

        for told in told_limits {
            told.is_in_force = limits.iter().any(|limit| limit.kind == told.kind);
        }

        is_news
    }
}

/// Whether a cause that was told of would still be no news.
fn is_remembered(told: &ToldCause, now: Time) -> bool {
    told.gone_at.is_none_or(|at| now < at + QUIET_AFTER_CAUSE)
}

/// Whether an earlier notice says enough of a limit that is met now.
fn covers(told: &ToldLimit, limit: &HeldBy, now: Time) -> bool {
    let is_recent = now < told.lifts_at.max(told.at + QUIET_AFTER_LIMIT);
    let lasts_far_longer = limit.lifts_at > Some(told.lifts_at + QUIET_AFTER_LIMIT);

    told.kind == limit.kind && (told.is_in_force || is_recent) && !lasts_far_longer
}

/// The code of each cause that needs attention.
fn fault_codes(causes: &[Cause]) -> Vec<CauseCode> {
    let mut codes = Vec::new();

    for cause in causes.iter().filter(|it| it.needs_attention()) {
        if codes.iter().filter(|it| **it == cause.code).count() < CAUSES_OF_ONE_CODE {
            codes.push(cause.code.clone());
        }
    }

    codes
}

/// Takes a code out of a list once. Returns whether it was there.
fn take_one(codes: &mut Vec<CauseCode>, code: &CauseCode) -> bool {
    let Some(place) = codes.iter().position(|it| it == code) else {
        return false;
    };

    codes.remove(place);
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_news_if_it_is_of_another_kind_or_far_longer() {
        let hour = |count| Time::default() + Span::hours(count);
        let mut notified = Notified::load(None, ToldRow::default());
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
