//! What `[notify]` has been told of an agent.

use crate::model::{CauseCode, Span, Time, Verdict};

/// A limit that is hit again and again is told of this often.
const QUIET_AFTER_LIMIT: Span = Span::hours(4);

/// The last verdict and the last limit of which a notice went.
pub struct Notified {
    verdict: Option<Verdict>,
    limit: Option<(CauseCode, Time)>,
    is_at_limit: bool,
}

impl Notified {
    pub fn load(verdict: Option<Verdict>) -> Self {
        Self {
            verdict,
            limit: None,
            is_at_limit: false,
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

    /// Records the limit that holds the agent back now, if one does. Returns whether that is news.
    pub fn record_limit(&mut self, limit: Option<CauseCode>, now: Time) -> bool {
        let was_at_limit = self.is_at_limit;
        self.is_at_limit = limit.is_some();

        let Some(code) = limit else {
            return false;
        };

        let was_told_lately =
            |(told, at): &(CauseCode, Time)| *told == code && now < *at + QUIET_AFTER_LIMIT;

        let is_known = was_at_limit || self.limit.as_ref().is_some_and(was_told_lately);
        if !is_known {
            self.limit = Some((code, now));
        }

        !is_known
    }
}
