//! Today's change in the metric that says most about an agent.

use crate::api::DayChange;
use crate::engine::{Agent, Engine};
use crate::model::{Amount, COMMITS, MetricRow};
use crate::present::days::today;

/// How much a metric says. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    has_own_goal: bool,
    has_moved_today: bool,
    source: MetricProvenance,
}

/// Where a metric comes from. A later one says more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MetricProvenance {
    Repository,
    TaskFile,
    Own,
}

pub fn change(agent: &Agent, engine: &Engine) -> Option<DayChange> {
    let today = today(engine);
    let mut best: Option<(Weight, &MetricRow, Amount)> = None;

    for row in agent.metrics().all() {
        let Some(source) = source_of(row, agent) else {
            continue;
        };

        let change = agent.tallies().change_on(&row.name, today);
        let change = change.unwrap_or_default();
        let weight = Weight {
            has_own_goal: source == MetricProvenance::Own && row.goal.is_some(),
            has_moved_today: change != Amount::ZERO,
            source,
        };

        if best.as_ref().is_none_or(|(most, ..)| weight > *most) {
            best = Some((weight, row, change));
        }
    }

    let (_, row, change) = best?;

    Some(DayChange {
        metric: row.name.clone(),
        change,
        better: row.better,
    })
}

/// Returns `None` for a metric that has not been read, or that the agent is not judged by.
fn source_of(row: &MetricRow, agent: &Agent) -> Option<MetricProvenance> {
    if row.value.is_none() {
        None
    } else if row.counts_tasks() {
        Some(MetricProvenance::TaskFile)
    } else if !row.counts_git() {
        Some(MetricProvenance::Own)
    } else if row.name == COMMITS && agent.metrics().are_all_inferred() {
        Some(MetricProvenance::Repository)
    } else {
        None
    }
}
