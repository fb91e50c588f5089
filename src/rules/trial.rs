//! Tries new rules on past pauses.

use std::path::PathBuf;

use super::rulebook::Rulebook;
use crate::model::{Decision, PauseId, PauseRow, PauseState, RuleId, RuleTerms};

/// The id of the rules on trial. Real ones begin at 1.
const ON_TRIAL: RuleId = RuleId::new(0);

/// So many of the pauses that the operator answered otherwise are kept to be shown.
const EXAMPLES: usize = 3;

/// New rules beside those in force, and what they would have done to the pauses so far.
pub struct RuleTrial<'a> {
    rulebook: Rulebook<'a>,
    result: TrialResult,
}

/// What new rules would have done.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrialResult {
    /// All the pauses that were tried.
    pub pauses: usize,
    /// Those whose answer would have come of a new rule.
    pub answered: usize,
    /// Those of them that the operator answered the other way.
    pub contrary: usize,
    /// The first few of those.
    pub contrary_examples: Vec<PauseRow>,
    /// Those that the operator resumed only after editing their input.
    pub edited: usize,
    /// Those that are open, and would be answered at once.
    pub open: Vec<PauseId>,
}

impl<'a> RuleTrial<'a> {
    pub fn new(
        new: &'a [RuleTerms],
        in_force: impl IntoIterator<Item = (RuleId, &'a RuleTerms)>,
        guarded: &'a [PathBuf],
    ) -> Self {
        let new = new.iter().map(|terms| (ON_TRIAL, terms));

        Self {
            rulebook: Rulebook::new(new.chain(in_force), guarded),
            result: TrialResult::default(),
        }
    }

    pub fn try_on(&mut self, pause: &PauseRow) {
        let result = &mut self.result;
        result.pauses += 1;

        let answer = self.rulebook.answer(pause);
        let Some(answer) = answer.filter(|it| it.rules.contains(&ON_TRIAL)) else {
            return;
        };
        result.answered += 1;

        if pause.state == PauseState::Open {
            result.open.push(pause.id);
        }

        // A timeout's cancel and a rule's answer are not the operator's.
        if pause.state == PauseState::Expired || pause.rule.is_some() {
            return;
        }
        let Some(given) = &pause.answer else {
            return;
        };

        if given.decision != answer.decision {
            result.contrary += 1;

            if result.contrary_examples.len() < EXAMPLES {
                result.contrary_examples.push(pause.clone());
            }
        } else if given.decision == Decision::Resume && given.input.is_some() {
            result.edited += 1;
        }
    }

    pub fn finish(self) -> TrialResult {
        self.result
    }
}
