//! What a rule may look at.

use crate::engine::agent::Agent;
use crate::engine::alarm::Alarm;
use crate::engine::budgets::{Budgets, Need, Shortfall};
use crate::engine::checks::Checks;
use crate::engine::duty::Duty;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Process, Processes};
use crate::engine::runs::{OpenRun, Runs};
use crate::engine::troubles::Troubles;
use crate::engine::uptime::Uptime;
use crate::model::{Calendar, CheckRow, HealthHistory, Span, Time, words};

/// One agent, and everything around it, read-only.
///
/// A rule asks about time through the alarm, so that it is judged again when its answer changes.
pub struct Case<'a> {
    pub agent: &'a Agent,
    pub budgets: &'a Budgets,
    pub checks: &'a Checks,
    pub pauses: &'a Pauses,
    pub processes: &'a Processes,
    pub runs: &'a Runs,
    pub troubles: &'a Troubles,
    pub uptime: &'a Uptime,
    pub calendar: &'a Calendar,
    pub duty: Duty,
    pub alarm: &'a Alarm,
}

impl Case<'_> {
    pub fn now(&self) -> Time {
        self.alarm.now()
    }

    pub fn history(&self) -> &HealthHistory {
        self.agent.health().history()
    }

    /// The agent's open run.
    pub fn run(&self) -> Option<&OpenRun> {
        self.runs.current(self.agent.name())
    }

    /// The agent's run, if it should be getting on: it owes a result, and nothing holds it.
    pub fn busy_run(&self) -> Option<&OpenRun> {
        if self.is_excused() {
            return None;
        }

        self.run()
            .filter(|run| run.is_underway() && !run.is_between_turns())
    }

    /// The agent's own process, or that of its action.
    pub fn process(&self) -> Option<&Process> {
        self.processes.work_of(self.agent.name())
    }

    pub fn spin_after(&self) -> Span {
        self.agent.spec().settings.spin_after
    }

    /// Whether `span` of waking time has passed since then.
    pub fn has_lasted(&self, since: Time, span: Span) -> bool {
        self.alarm
            .has_passed(self.uptime.awake_deadline(since, span))
    }

    /// How long ago that was, in words.
    pub fn age(&self, since: Time) -> String {
        words::age(self.now() - since)
    }

    /// A moment, as a person would say it now.
    pub fn clock(&self, at: Time) -> String {
        self.calendar.clock(at, self.now())
    }

    /// Whether it has made progress within `spin_after`.
    pub fn has_moved_lately(&self) -> bool {
        let moved_at = self.history().moved_at;

        moved_at.is_some_and(|at| !self.has_lasted(at, self.spin_after()))
    }

    /// Whether progress is expected of it: it does more than audit, and has not met its goal.
    pub fn owes_outcomes(&self) -> bool {
        let agent = self.agent;
        let has_met_goal = agent.goal().is_met() || agent.metrics().has_met_own_goals();

        !agent.spec().settings.audit && !has_met_goal
    }

    pub fn is_waiting(&self) -> bool {
        self.pauses.is_waiting(self.agent.name())
    }

    /// Whether it is paused, frozen, held or stopped, so that nothing is expected of it.
    pub fn is_excused(&self) -> bool {
        let lifecycle = self.agent.lifecycle();

        lifecycle.is_held()
            || lifecycle.is_stopped()
            || self.is_waiting()
            || self.pauses.is_frozen_at_gate(self.agent.name())
    }

    /// Whether its config is in force. Under a live supervisor that takes a start.
    pub fn is_supervised(&self) -> bool {
        self.agent.lifecycle().is_enabled() || !self.duty.is_live()
    }

    pub fn is_own_check(&self, check: &str) -> bool {
        self.checks.agent_of(check) == Some(self.agent.name())
    }

    /// The failing checks that bear on the agent.
    pub fn failing_checks(&self) -> impl Iterator<Item = &CheckRow> {
        self.checks
            .failing()
            .filter(|check| self.is_own_check(&check.name))
    }

    /// The limit that would keep such a run of the agent's waiting longest.
    pub fn shortfall(&self, need: &Need) -> Option<Shortfall> {
        self.budgets
            .shortfall(self.agent.name(), need, self.runs, self.now())
    }
}
