//! Has the standing rules answer the pauses that they have not been asked about.

use crate::config::Config;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::roster::Roster;
use crate::engine::standing_rules::StandingRules;
use crate::engine::troubles::StoreFault;
use crate::model::{Amount, Decision, PauseId, TallyKind, words};
use crate::rules::RuleAnswer;

/// The most of a rule's subject that goes into the name of who answered.
const SUBJECT_BYTES: usize = 60;

/// The owners that a rule's answer touches.
pub struct Ruler<'a> {
    pub config: &'a Config,
    pub rules: &'a mut StandingRules,
    pub pauses: &'a mut Pauses,
    pub roster: &'a mut Roster,
    pub store_fault: Option<&'a StoreFault>,
    pub out: &'a mut Outbox,
}

impl Ruler<'_> {
    /// It comes before agents are judged and notices sent, so a pause that a rule answers never waits.
    pub fn answer_new_pauses(&mut self) {
        let Some(asked_until) = self.rules.begin_asking(self.pauses.last_id()) else {
            return;
        };

        let mut answers = Vec::new();
        for pause in self.pauses.open().filter(|pause| pause.id > asked_until) {
            let agent = self.config.agent(&pause.agent).map(AsRef::as_ref);
            let rulebook = self.rules.rulebook(agent, self.out.now());

            answers.extend(rulebook.answer(pause).map(|answer| (pause.id, answer)));
        }

        for (pause, answer) in answers {
            self.give(pause, &answer);
        }
    }

    /// An answer that is refused, as a resume is while the store fails, leaves the pause to the operator.
    fn give(&mut self, pause: PauseId, answer: &RuleAnswer) {
        let by = self.name_rules(answer);

        let given = self
            .pauses
            .answer_by_rule(pause, answer, &by, self.store_fault, self.out);
        let Some(agent) = given else {
            return;
        };

        let now = self.out.now();
        for rule in &answer.rules {
            self.rules.record_use(*rule, now);
        }

        let kind = match answer.decision {
            Decision::Resume => TallyKind::RuleResumed,
            Decision::Cancel => TallyKind::RuleCancelled,
        };
        if let Some(agent) = self.roster.edit_quietly(&agent) {
            let tallies = agent.tallies_mut();
            tallies.add(kind, &by, Amount::count(1_u64), now, self.out);
        }
    }

    /// Names the rules with what they say, since the record outlives them: `rule 3 (cargo test)`.
    fn name_rules(&self, answer: &RuleAnswer) -> String {
        let rules = answer.rules.iter().filter_map(|id| self.rules.get(*id));
        let names = rules.map(|rule| {
            let subject = words::clip(&rule.terms.subject.to_string(), SUBJECT_BYTES);

            format!("rule {} ({subject})", rule.id)
        });

        names.collect::<Vec<_>>().join(" and ")
    }
}
