//! What a run that is ending is charged, or is marked with, for spend that it did not report.

use super::metering::Metering;
use super::spending::{self, Account};
use crate::engine::agent::Agent;
use crate::engine::budgets::Budgets;
use crate::engine::outbox::Outbox;
use crate::engine::runs::{OpenRun, Runs};
use crate::model::{RunRow, Spend, SpendGap, TOKENS, USD};
use crate::protocol;

/// Whether some of what a run reported may never have reached us.
#[derive(Clone, Copy, PartialEq)]
pub enum LostReports {
    None,
    /// A crash ended it.
    Possible,
}

/// Charges what the agent's open run reserved and did not report. Where no reservation stands in for
/// dollars that are not known, they stay unknown.
pub fn settle(
    agent: &mut Agent,
    lost: LostReports,
    budgets: &mut Budgets,
    runs: &mut Runs,
    out: &mut Outbox,
) {
    let Some(run) = runs.current(agent.name()) else {
        return;
    };
    let Some(row) = runs.get(run.id()).cloned() else {
        return;
    };

    let has_reported = row.spend.contains_key(USD) || row.spend.contains_key(TOKENS);
    let is_unreported = !has_reported && may_have_used_a_model(agent, run, lost);

    let owed = unreported_reservation(&row, lost);
    let account = Account {
        budgets: row.budgets,
        run: Some(row.id),
        charged_at: out.now(),
    };
    spending::book_declared(agent, &owed, &account, budgets, runs, out);

    let mut metering = Metering {
        at: out.now(),
        agent,
        budgets,
        runs,
        out,
        account,
    };
    if owed.contains_key(USD) {
        metering.close_gap();
    } else if is_unreported {
        metering.open_gap(SpendGap::NothingReported);
    }

    // A run that was cut short might have reported its dollars yet.
    if let Some(row) = runs.get(row.id)
        && row.ok == Some(true)
        && row.gap.is_some()
    {
        budgets.record_gap(row);
        agent.findings_mut().invalidate_summary();
    }
}

fn may_have_used_a_model(agent: &Agent, run: &OpenRun, lost: LostReports) -> bool {
    match lost {
        LostReports::None => run.has_used_a_model(),
        // What was known of the run may have gone with the last supervisor.
        LostReports::Possible => {
            let mut tasks = agent.spec().work();
            let pays_a_model = tasks.any(|(_, task)| protocol::spec(task.protocol).pays_a_model());

            pays_a_model && run.heard_at() > run.started_at()
        }
    }
}

/// The whole reservation in each unit in which nothing was reported, and the rest of it where some
/// of the spend may be missing.
fn unreported_reservation(row: &RunRow, lost: LostReports) -> Spend {
    let mut owed = Spend::new();

    for (unit, reserved) in &row.reserved {
        let may_be_short = lost == LostReports::Possible || (unit == USD && row.gap.is_some());

        let amount = match row.spend.get(unit) {
            None => *reserved,
            Some(reported) if may_be_short => *reserved - *reported,
            Some(_) => continue,
        };

        if amount.is_positive() {
            owed.insert(unit.clone(), amount);
        }
    }

    owed
}
