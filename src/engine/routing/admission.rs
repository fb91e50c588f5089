//! Whether an agent may start a run now: by its failures, its waits and its budgets.

use super::raising::raise;
use crate::engine::agent::{Agent, Plan};
use crate::engine::alarm::Alarm;
use crate::engine::budgets::{Budgets, Need};
use crate::engine::gates::GateQuestion;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::runs::Runs;
use crate::engine::troubles::Troubles;
use crate::model::Fact;

/// What the budgets say to a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Admission {
    Fits,
    Waits,
}

/// The owners that can hold a run back.
pub struct Admitter<'a> {
    pub agent: &'a Agent,
    pub budgets: &'a mut Budgets,
    pub pauses: &'a mut Pauses,
    pub runs: &'a Runs,
    pub troubles: &'a Troubles,
    pub alarm: &'a Alarm,
    pub out: &'a mut Outbox,
}

impl Admitter<'_> {
    /// Whether neither its failures, nor its backoff, nor its provider holds the agent back.
    pub fn may_start(&self) -> bool {
        !self.has_failed_too_often() && self.has_waited()
    }

    /// Whether it has reached `pause_after.failures`: that of the action that failed, or its own.
    fn has_failed_too_often(&self) -> bool {
        let agent = self.agent;
        let failed = agent.health().failed_finding();

        let settings = match failed.and_then(|id| agent.findings().get(id)) {
            Some(finding) => agent.settings_of_action(&finding.action),
            None => &agent.spec().settings,
        };

        let most = settings.pause_after.failures;
        most.is_some_and(|most| agent.timetable().failures() >= most)
    }

    /// Asks the operator about an agent that has failed too often.
    pub fn pause_if_failing(&mut self) {
        if !self.has_failed_too_often() {
            return;
        }

        let agent = self.agent;
        let count = agent.timetable().failures();
        let failure = agent.health().history().failure.as_ref();
        let last = failure.map(|failure| failure.what.as_str());

        let question = if agent.spec().scanners().next().is_some() {
            GateQuestion::failed_actions(count, last)
        } else {
            GateQuestion::failed_runs(count, last)
        };
        raise(agent, question, self.pauses, self.out);
    }

    /// Whether its backoff, its wait for its provider and its stay in the human's reserve are over.
    pub fn has_waited(&self) -> bool {
        let backoff_ends = self.agent.timetable().not_before();
        let next_try = self.agent.health().next_try();

        let reserve = &self.agent.spec().reserve;
        let reserved = self.agent.own_budgets().in_reserve(reserve, self.out.now());

        let free_at = backoff_ends
            .max(next_try)
            .max(reserved.map(|it| it.frees_at));
        free_at.is_none_or(|at| self.alarm.has_passed(at))
    }

    pub fn lacks_room(&self, need: &Need) -> bool {
        let name = self.agent.name();
        let shortfall = self
            .budgets
            .shortfall(name, need, self.runs, self.out.now());

        shortfall.is_some()
    }

    /// Asks for room for a run now. If there is none, the agent joins the line, which is logged.
    pub fn ask_for_room(&mut self, plan: &Plan) -> Admission {
        let need = plan.need();

        // No budget is drawn on without a record of it.
        if self.troubles.store_fault().is_some() && !need.budgets.is_empty() {
            return Admission::Waits;
        }

        let name = self.agent.name();
        let now = self.out.now();
        let Some(shortfall) = self.budgets.shortfall(name, need, self.runs, now) else {
            return Admission::Fits;
        };

        if self.budgets.claim_of(name).is_none() {
            let finding = plan.finding().cloned();
            let why = format!(
                "{} has no room in its {} window",
                shortfall.budget, shortfall.window
            );
            self.out.fact(name, Fact::Refused { finding, why });
        }

        self.budgets.join_line(name, need);
        if let Some(at) = shortfall.frees_at {
            self.alarm.ring_at(at);
        }

        Admission::Waits
    }
}
