//! What is left in one window of a budget, and what that means for the work ahead.

use super::ledger;
use super::need::LEAST_AMOUNT;
use crate::config::BudgetWindow;
use crate::engine::runs::Runs;
use crate::model::{Amount, LedgerRow, Time};

/// One window of a budget, as it stands now.
pub struct Headroom<'a> {
    ledger: &'a LedgerRow,
    window: BudgetWindow,
    limit: Amount,
    used: Amount,
    reserved: Amount,
    now: Time,
}

impl<'a> Headroom<'a> {
    pub(super) fn new(
        ledger: &'a LedgerRow,
        window: BudgetWindow,
        limit: Amount,
        runs: &Runs,
        now: Time,
    ) -> Self {
        let mut headroom = Self {
            ledger,
            window,
            limit,
            used: Amount::ZERO,
            reserved: Amount::ZERO,
            now,
        };

        if window == BudgetWindow::Run {
            let open_runs = runs.drawing_on(&ledger.name);
            let dearest = open_runs
                .filter_map(|run| run.spend.get(&ledger.unit))
                .max();
            headroom.used = dearest.copied().unwrap_or_default();
        } else {
            headroom.used = ledger::used(ledger, window, now);
            headroom.reserved = ledger::reserved(ledger, runs);
        }

        headroom
    }

    pub fn unit(&self) -> &str {
        &self.ledger.unit
    }

    pub fn window(&self) -> BudgetWindow {
        self.window
    }

    pub fn limit(&self) -> Amount {
        self.limit
    }

    /// What has been charged. For a limit on each run, it is the spend of the dearest open run.
    pub fn used(&self) -> Amount {
        self.used
    }

    pub fn reserved(&self) -> Amount {
        self.reserved
    }

    pub fn left(&self) -> Amount {
        (self.limit - self.used - self.reserved).max(Amount::ZERO)
    }

    /// When anything that is used next drops out of the window.
    pub fn frees_at(&self) -> Option<Time> {
        ledger::frees_at(self.ledger, self.window, LEAST_AMOUNT, self.now)
    }

    /// When a day's or a month's room will be gone at the present rate, if that is before it frees.
    pub fn runs_out_at(&self) -> Option<Time> {
        if !matches!(self.window, BudgetWindow::Day | BudgetWindow::Month) {
            return None;
        }

        let frees_at = self.frees_at()?;
        ledger::runs_out_at(self.ledger, self.left(), self.now).filter(|at| *at < frees_at)
    }

    /// When there is next room for a run of this cost.
    pub fn fits_at(&self, cost: Amount) -> Option<Time> {
        if cost > self.limit {
            return None;
        }
        if cost <= self.left() {
            return Some(self.now);
        }

        let lacking = self.used + self.reserved + cost - self.limit;
        ledger::frees_at(self.ledger, self.window, lacking, self.now)
    }
}
