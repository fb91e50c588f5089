//! An agent's events of spend: who pays for each, and under which run.

use super::ending;
use super::metering::Metering;
use super::pricing::{self, Balance};
use super::spending::Account;
use crate::engine::agent::{Agent, LimitUpdate};
use crate::engine::budgets::Budgets;
use crate::engine::dropped::Dropped;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Process, Processes};
use crate::engine::runs::{OpenRun, Runs};
use crate::engine::uptime::Uptime;
use crate::model::{Amount, BudgetUpdate, EndedBy, ProcessId, RunRow, Spent, TOKENS, Time};

/// The owners that spend can reach.
pub struct SpendIntake<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub runs: &'a mut Runs,
    pub uptime: &'a Uptime,
    pub out: &'a mut Outbox,
}

impl SpendIntake<'_> {
    pub fn own_budget(&mut self, budget: &BudgetUpdate, at: Time) -> Result<(), Dropped> {
        let limit = self.agent.own_budgets_mut().update(budget.clone(), at)?;

        if limit == LimitUpdate::Changed {
            self.agent.findings_mut().invalidate_summary();
        }

        Ok(())
    }

    /// Books reported spend, and ends a process that its budgets cannot let go on. `source` is the
    /// process that reported it.
    pub fn spent(
        &mut self,
        spent: &Spent,
        at: Time,
        source: Option<ProcessId>,
    ) -> Result<(), Dropped> {
        self.agent.tallies().check_room_for(&spent.unit)?;
        self.agent.record_effort(at, self.uptime);

        if let Some(cost) = spent.logged_cost {
            self.metering_at(at).book_logged(spent, cost);
            return Ok(());
        }

        // A process pays for what it reports, even under another agent's name.
        let payer = source.or(self.work_process().map(Process::id));

        // Our own child has spent it just now, whatever its clock says.
        let charged_at = match source {
            Some(_) => self.out.now(),
            None => at,
        };
        let account = self.account_of(payer, charged_at);

        let metering = Metering {
            agent: self.agent,
            budgets: self.budgets,
            runs: self.runs,
            out: self.out,
            account,
            at,
        };
        let process = payer.and_then(|id| self.processes.get_mut(id));

        if pricing::book(metering, spent, process.as_deref()) == Balance::CannotGoOn
            && let Some(process) = process
            && process.is_running()
        {
            ending::end(process, EndedBy::Budget, self.pauses, self.out);
        }

        Ok(())
    }

    /// Charges the run that was open at that time, since a log may be read after a run has ended.
    fn metering_at(&mut self, at: Time) -> Metering<'_> {
        let was_open =
            |run: &&RunRow| run.started_at <= at && run.ended_at.is_none_or(|it| at <= it);
        let run = self.runs.of_agent(self.agent.name()).find(was_open);

        Metering {
            account: Account {
                budgets: Vec::new(),
                run: run.map(|run| run.id),
                charged_at: at,
            },
            agent: self.agent,
            budgets: self.budgets,
            runs: self.runs,
            out: self.out,
            at,
        }
    }

    /// Books the tokens of a whole turn. It has ended, so nothing is stopped for them.
    pub fn book_total_tokens(&mut self, amount: Amount, at: Time) -> Result<(), Dropped> {
        self.agent.tallies().check_room_for(TOKENS)?;

        // Tokens with no price would block a process that its dollar budget has let run so far.
        let payer = self.work_process().map(Process::id);
        let may_be_priced = payer.is_none() || self.agent.present_settings().price.is_some();

        let mut metering = Metering {
            account: self.account_of(payer, at),
            agent: self.agent,
            budgets: self.budgets,
            runs: self.runs,
            out: self.out,
            at,
        };

        if may_be_priced {
            let spent = Spent {
                amount,
                unit: TOKENS.into(),
                ..Spent::default()
            };
            pricing::book(metering, &spent, None);
        } else {
            metering.charge(TOKENS, amount);
        }

        Ok(())
    }

    fn account_of(&self, payer: Option<ProcessId>, charged_at: Time) -> Account {
        let own_run = self.runs.current(self.agent.name()).map(OpenRun::id);

        let Some(process) = payer.and_then(|id| self.processes.get(id)) else {
            return Account {
                budgets: self.agent.spec().settings.budgets.clone(),
                run: own_run,
                charged_at,
            };
        };

        let is_own_work = self.work_process().map(Process::id) == payer;
        let run = if is_own_work {
            own_run
        } else {
            process.first_run()
        };

        Account {
            budgets: process.settings().budgets.clone(),
            run,
            charged_at,
        }
    }

    fn work_process(&self) -> Option<&Process> {
        self.processes.work_of(self.agent.name())
    }
}
