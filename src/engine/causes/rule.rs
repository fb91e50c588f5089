//! What a rule is, and what it has to say.

use super::case::Case;
use crate::engine::mask::Mask;
use crate::engine::observation::Observation;
use crate::model::{Cause, CauseCode, Remedy, Verdict};

/// Finds one cause. Each agent has its own copy of each rule.
///
/// A rule that needs no memory is a plain function. One that does is a type, which keeps what it
/// needs of its agent's observations, within a bound of its own. That memory goes with the
/// supervisor: what must outlive a restart belongs in the agent's `Health`, which is stored.
pub trait CauseRule: Send {
    /// Takes note of something that the agent did.
    fn observe(&mut self, _observation: &Observation) {}

    /// Returns what it finds wrong with the agent now.
    fn judge(&self, case: &Case) -> Vec<Evidence>;
}

impl<F: Fn(&Case) -> Vec<Evidence> + Send> CauseRule for F {
    fn judge(&self, case: &Case) -> Vec<Evidence> {
        self(case)
    }
}

/// What a rule has found, and what to do about it.
pub struct Evidence {
    text: String,
    remedy: Remedy,
    is_warning: bool,
}

impl Evidence {
    /// Evidence that gives its rule's verdict. A full stop is added if the text lacks one.
    pub fn new(text: impl Into<String>, remedy: impl Into<Remedy>) -> Self {
        let mut text: String = text.into();
        if !text.ends_with(['.', '!', '?', '…']) {
            text.push('.');
        }

        Self {
            text,
            remedy: remedy.into(),
            is_warning: false,
        }
    }

    /// The same evidence as only a warning, which gives no verdict.
    pub fn into_warning(self) -> Self {
        Self {
            is_warning: true,
            ..self
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The cause that it shows, masked.
    pub fn into_cause(mut self, code: CauseCode, verdict: Verdict, mask: &Mask) -> Cause {
        self.remedy.visit(mask);

        Cause {
            code,
            evidence: mask.hide(self.text),
            remedy: self.remedy,
            verdict: if self.is_warning { None } else { Some(verdict) },
        }
    }
}
