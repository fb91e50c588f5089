//! How agents leave: at the operator's word, or to make room for new ones.

use std::collections::BTreeSet;

use super::session_life;
use crate::config::AgentSpec;
use crate::engine::agent::{Agent, Life};
use crate::engine::budgets::Budgets;
use crate::engine::causes::Verdicts;
use crate::engine::duty::Mode;
use crate::engine::outbox::Outbox;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::engine::runs::Runs;
use crate::engine::troubles::Troubles;
use crate::model::{AgentName, Origin, Span, Time, Verdict, WarningTopic, limits};

/// An agent that has only sent events, and never a run, is taken to be over after this much quiet.
const QUIET_FOR_GOOD: Span = Span::hours(1);

/// The owners that keep something for each agent.
pub struct Room<'a> {
    pub budgets: &'a mut Budgets,
    pub processes: &'a Processes,
    pub roster: &'a mut Roster,
    pub runs: &'a mut Runs,
    pub troubles: &'a mut Troubles,
    pub verdicts: &'a mut Verdicts,
    pub out: &'a mut Outbox,
}

impl Room<'_> {
    /// Removes an agent that the operator has forgotten, once its processes have gone.
    pub fn remove_if_forgotten(&mut self, name: &AgentName) {
        let life = self.roster.get(name).map(|it| it.lifecycle().life());

        if life == Some(Life::Forgotten) && !self.processes.has_any_of(name) {
            self.remove(name);
        }
    }

    /// Forgets as many of the stalest agents that are over as it takes for all of these to be listed.
    pub fn make_for(&mut self, names: &BTreeSet<&str>) {
        let is_new =
            |name: &&&str| self.roster.get(name).is_none() && AgentSpec::check_name(name).is_ok();

        let newcomers = names.iter().filter(is_new).count();
        let surplus = (self.roster.count() + newcomers).saturating_sub(limits::AGENTS);
        if newcomers == 0 || surplus == 0 {
            return;
        }

        let mut others: Vec<&Agent> = self.roster.all().collect();
        others.retain(|agent| !names.contains(agent.name().as_str()));
        others.sort_by_key(|agent| last_heard(agent));

        let leavers = others.into_iter().filter(|agent| self.may_leave(agent));
        let leavers: Vec<AgentName> = leavers.take(surplus).map(|it| it.name().clone()).collect();

        for name in leavers {
            self.remove(&name);
            self.troubles.clear_warning(WarningTopic::Agents);

            let text = format!("{name} was over, and was forgotten to make room for a new agent");
            self.out.note(None, text);
        }
    }

    fn may_leave(&self, agent: &Agent) -> bool {
        self.is_over(agent) && !self.needs_operator(agent) && !self.is_at_work(agent)
    }

    /// Whether nothing more is expected of it.
    fn is_over(&self, agent: &Agent) -> bool {
        let lifecycle = agent.lifecycle();

        match lifecycle.origin() {
            Origin::Config => lifecycle.life() == Life::Retired,
            Origin::Discovered => !lifecycle.is_listed() || self.out.mode() == Mode::Replay,
            Origin::Watch => false,
            Origin::Run => lifecycle.finished().is_some() || !lifecycle.is_enabled(),
            Origin::Seen => {
                let has_run = agent.health().history().effort.runs > 0;
                let is_quiet = self.out.now() - last_heard(agent) >= QUIET_FOR_GOOD;

                let has_work_left = agent.findings().summary().actionable > 0
                    || agent.metrics().goals_met() == Some(false);

                lifecycle.finished().is_some() || ((has_run || is_quiet) && !has_work_left)
            }
        }
    }

    /// Whether it has a pause, a hold, a fault or a session that the operator has yet to see to.
    fn needs_operator(&self, agent: &Agent) -> bool {
        let verdict = self.verdicts.of(agent.name()).verdict;

        !matches!(verdict, Verdict::Done | Verdict::Idle | Verdict::Working)
            || self.roster.keeps_session(agent.name())
            || session_life::is_your_turn(agent, self.runs, self.processes)
    }

    fn is_at_work(&self, agent: &Agent) -> bool {
        let name = agent.name();

        agent.is_busy()
            || self.roster.is_busy_with_run(name)
            || self.runs.current(name).is_some()
            || self.runs.wrapped().has_any_of(name)
            || self.processes.has_any_of(name)
    }

    fn remove(&mut self, name: &AgentName) {
        self.roster.remove(name, self.out.today());
        self.runs.forget_agent(name);
        self.budgets.close_for_run(name);
        self.verdicts.forget_agent(name);
    }
}

fn last_heard(agent: &Agent) -> Time {
    let last_event_at = agent.health().last_event_at();

    last_event_at.unwrap_or(agent.lifecycle().first_seen())
}
