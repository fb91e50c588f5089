//! Lends each route the owners that it passes news between, and no others.

use super::chores::Chores;
use super::commands::Commands;
use super::gate_answers;
use super::hearing::Hearing;
use super::installer::Installer;
use super::intake::Intake;
use super::job_end::JobEnd;
use super::news::NewsSources;
use super::notifier::Notifier;
use super::ruling::Ruler;
use super::run_life::RunLife;
use super::starter::Starter;
use super::wrapping::Wrapping;
use crate::config::Config;
use crate::engine::agent::Agent;
use crate::engine::alarm::Alarm;
use crate::engine::budgets::Budgets;
use crate::engine::causes::{Case, Verdicts};
use crate::engine::checks::Checks;
use crate::engine::discoveries::Discoveries;
use crate::engine::duty::Duty;
use crate::engine::emissions::Emissions;
use crate::engine::notices::Notices;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::{GateAnswered, Pauses};
use crate::engine::processes::Processes;
use crate::engine::refusal::Refusal;
use crate::engine::reports::Reports;
use crate::engine::roster::Roster;
use crate::engine::runs::Runs;
use crate::engine::session_totals::SessionTotals;
use crate::engine::standing_rules::StandingRules;
use crate::engine::troubles::Troubles;
use crate::engine::uptime::Uptime;
use crate::engine::wall_clocks::WallClocks;
use crate::model::AgentName;

/// Every owner, borrowed for one call. Only what goes down several routes in turn is given this.
pub struct Router<'a> {
    pub config: &'a Config,
    pub duty: Duty,
    pub budgets: &'a mut Budgets,
    pub checks: &'a mut Checks,
    pub discoveries: &'a mut Discoveries,
    pub emissions: &'a mut Emissions,
    pub notices: &'a mut Notices,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub reports: &'a mut Reports,
    pub roster: &'a mut Roster,
    pub rules: &'a mut StandingRules,
    pub runs: &'a mut Runs,
    pub session_totals: &'a mut SessionTotals,
    pub troubles: &'a mut Troubles,
    pub uptime: &'a mut Uptime,
    pub verdicts: &'a mut Verdicts,
    pub wall_clocks: &'a mut WallClocks,
    pub out: &'a mut Outbox,
}

impl Router<'_> {
    pub fn hearing(&mut self) -> Hearing<'_> {
        Hearing {
            config: self.config,
            duty: self.duty,
            budgets: self.budgets,
            checks: self.checks,
            discoveries: self.discoveries,
            emissions: self.emissions,
            notices: self.notices,
            pauses: self.pauses,
            processes: self.processes,
            roster: self.roster,
            runs: self.runs,
            session_totals: self.session_totals,
            troubles: self.troubles,
            uptime: self.uptime,
            verdicts: self.verdicts,
            wall_clocks: self.wall_clocks,
            out: self.out,
        }
    }

    pub fn installer(&mut self) -> Installer<'_> {
        Installer {
            config: self.config,
            duty: self.duty,
            roster: self.roster,
            pauses: self.pauses,
            out: self.out,
        }
    }

    pub fn intake(&mut self, name: &str) -> Option<Intake<'_>> {
        Some(Intake {
            agent: self.roster.edit_and_wake(name, self.out)?,
            budgets: self.budgets,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            uptime: self.uptime,
            out: self.out,
        })
    }

    pub fn run_life(&mut self, name: &str) -> Option<RunLife<'_>> {
        Some(RunLife {
            agent: self.roster.edit_and_wake(name, self.out)?,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        })
    }

    pub fn wrapping(&mut self, name: &str) -> Option<Wrapping<'_>> {
        Some(Wrapping {
            agent: self.roster.edit_and_wake(name, self.out)?,
            runs: self.runs,
            uptime: self.uptime,
            out: self.out,
        })
    }

    pub fn starter<'a>(&'a mut self, name: &str, alarm: &'a Alarm) -> Option<Starter<'a>> {
        Some(Starter {
            agent: self.roster.edit_quietly(name)?,
            budgets: self.budgets,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            troubles: self.troubles,
            uptime: self.uptime,
            duty: self.duty,
            alarm,
            out: self.out,
        })
    }

    pub fn job_end(&mut self, name: &str) -> Option<JobEnd<'_>> {
        Some(JobEnd {
            agent: self.roster.edit_and_wake(name, self.out)?,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            duty: self.duty,
            out: self.out,
        })
    }

    pub fn commands(&mut self, name: &str) -> Option<Commands<'_>> {
        Some(Commands {
            agent: self.roster.edit_and_wake(name, self.out)?,
            budgets: self.budgets,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            out: self.out,
        })
    }

    pub fn commands_for_listed(&mut self, name: &AgentName) -> Result<Commands<'_>, Refusal> {
        let listed = self
            .commands(name)
            .filter(|it| it.agent.lifecycle().is_listed());

        listed.ok_or_else(|| Refusal::NoSuchAgent(name.clone()))
    }

    pub fn chores(&mut self) -> Chores<'_> {
        Chores {
            config: self.config,
            duty: self.duty,
            checks: self.checks,
            processes: self.processes,
            reports: self.reports,
            troubles: self.troubles,
            uptime: self.uptime,
            out: self.out,
        }
    }

    pub fn ruler(&mut self) -> Ruler<'_> {
        Ruler {
            config: self.config,
            rules: self.rules,
            pauses: self.pauses,
            roster: self.roster,
            store_fault: self.troubles.store_fault(),
            out: self.out,
        }
    }

    pub fn notifier(&mut self) -> Notifier<'_> {
        Notifier {
            config: self.config,
            duty: self.duty,
            notices: self.notices,
            processes: self.processes,
            troubles: self.troubles,
            sources: NewsSources {
                roster: self.roster,
                checks: self.checks,
                pauses: self.pauses,
                runs: self.runs,
                verdicts: self.verdicts,
            },
            out: self.out,
        }
    }

    pub fn case<'a>(&'a self, agent: &'a Agent, alarm: &'a Alarm) -> Case<'a> {
        Case {
            agent,
            budgets: self.budgets,
            checks: self.checks,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            troubles: self.troubles,
            uptime: self.uptime,
            calendar: &self.config.calendar,
            duty: self.duty,
            alarm,
        }
    }

    pub fn send_first_say(&mut self, name: &AgentName) {
        // Unless it can be stored as said, the next supervisor would say it again.
        if self.troubles.store_fault().is_none()
            && let Some(mut commands) = self.commands(name)
        {
            commands.send_first_say();
        }
    }

    pub fn pass_gate(&mut self, answered: GateAnswered) {
        if let Some(job_end) = self.job_end(&answered.agent) {
            gate_answers::pass_gate(job_end, &answered);
        }
    }

    pub fn wake_all(&mut self) {
        self.roster.wake_all(self.out);
    }
}
