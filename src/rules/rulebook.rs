//! Decides what a set of rules answers to a pause.

use std::borrow::Cow;
use std::path::PathBuf;

use super::obstacle::RuleObstacle;
use super::parts::{self, CallPart};
use super::subject::SubjectMatcher;
use crate::model::{Decision, PauseRow, Route, RuleId, RuleTerms};

/// The rules that are in force, ready to be asked.
pub struct Rulebook<'a> {
    rules: Vec<ListedRule<'a>>,
    /// The files that no rule lets an agent edit.
    guarded: &'a [PathBuf],
}

struct ListedRule<'a> {
    id: RuleId,
    terms: &'a RuleTerms,
    subject: Cow<'a, SubjectMatcher>,
}

/// What the rules answer, and which of them do.
#[derive(Debug, PartialEq)]
pub struct RuleAnswer {
    pub decision: Decision,
    /// One for a cancel. A resume may need one for each part of the call.
    pub rules: Vec<RuleId>,
}

impl<'a> Rulebook<'a> {
    /// Of two rules that say the same, the earlier one answers.
    pub fn new(
        rules: impl IntoIterator<Item = (RuleId, &'a RuleTerms)>,
        guarded: &'a [PathBuf],
    ) -> Self {
        let list = |(id, terms): (RuleId, &'a RuleTerms)| ListedRule {
            id,
            terms,
            subject: Cow::Owned(SubjectMatcher::new(&terms.subject)),
        };

        Self {
            rules: rules.into_iter().map(list).collect(),
            guarded,
        }
    }

    /// Does the same with matchers that outlive it, so that no glob is compiled twice.
    pub fn with_matchers(
        rules: impl IntoIterator<Item = (RuleId, &'a RuleTerms, &'a SubjectMatcher)>,
        guarded: &'a [PathBuf],
    ) -> Self {
        let list = |(id, terms, matcher)| ListedRule {
            id,
            terms,
            subject: Cow::Borrowed(matcher),
        };

        Self {
            rules: rules.into_iter().map(list).collect(),
            guarded,
        }
    }

    /// Returns the rules' answer, unless the pause is left to the operator. A cancel beats a resume.
    pub fn answer(&self, pause: &PauseRow) -> Option<RuleAnswer> {
        self.cancel(pause).or_else(|| self.resume(pause))
    }

    /// Returns the parts of a pause's call that no rule allows yet.
    pub(super) fn unallowed_parts(&self, pause: &PauseRow) -> Result<Vec<CallPart>, RuleObstacle> {
        let mut parts = parts::to_allow(pause, self.guarded)?;
        parts.retain(|part| self.rule_for(part, Decision::Resume, pause).is_none());

        Ok(parts)
    }

    fn cancel(&self, pause: &PauseRow) -> Option<RuleAnswer> {
        let call = pause.question.tool_call.as_deref()?;
        if pause.route == Route::Nowhere || !self.has_any(Decision::Cancel, pause) {
            return None;
        }

        let parts = parts::to_cancel(call);
        let rule = parts
            .iter()
            .find_map(|part| self.rule_for(part, Decision::Cancel, pause))?;

        Some(RuleAnswer {
            decision: Decision::Cancel,
            rules: vec![rule],
        })
    }

    fn resume(&self, pause: &PauseRow) -> Option<RuleAnswer> {
        if !self.has_any(Decision::Resume, pause) {
            return None;
        }

        let mut rules = Vec::new();
        for part in parts::to_allow(pause, self.guarded).ok()? {
            let rule = self.rule_for(&part, Decision::Resume, pause)?;

            if !rules.contains(&rule) {
                rules.push(rule);
            }
        }

        Some(RuleAnswer {
            decision: Decision::Resume,
            rules,
        })
    }

    fn has_any(&self, decision: Decision, pause: &PauseRow) -> bool {
        self.rules.iter().any(|rule| rule.is_for(decision, pause))
    }

    fn rule_for(&self, part: &CallPart, decision: Decision, pause: &PauseRow) -> Option<RuleId> {
        let mut rules = self.rules.iter();
        let rule = rules.find(|rule| rule.is_for(decision, pause) && rule.subject.matches(part))?;

        Some(rule.id)
    }
}

impl ListedRule<'_> {
    /// Whether it gives this decision, to this pause's agent.
    fn is_for(&self, decision: Decision, pause: &PauseRow) -> bool {
        let has_agent = if self.terms.agents.is_empty() {
            is_from_our_own(&pause.route)
        } else {
            self.terms.agents.contains(&pause.agent)
        };

        self.terms.decision == decision && has_agent
    }
}

/// Whether a pause comes from something that we started, whatever name it gives.
fn is_from_our_own(route: &Route) -> bool {
    match route {
        Route::Process(_) => true,
        Route::Subscription(_)
        | Route::Asker(_)
        | Route::Daemon
        | Route::Gate(_)
        | Route::Nowhere => false,
    }
}
