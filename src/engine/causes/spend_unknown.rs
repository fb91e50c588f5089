//! A budget cannot hold, because the agent's spend is not known in its unit.

use super::case::Case;
use super::rule::Evidence;
use crate::config::Task;
use crate::engine::budgets::{Lack, Unmeasurable};
use crate::model::{RunRow, SpendGap};
use crate::protocol::{self, SpendUnits};

/// A budget counts a unit in which the agent's spend cannot be known, or was not.
pub fn spend_unknown(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for (action, task) in case.agent.spec().work() {
        if let Some(unmeasurable) = case.budgets.unmeasurable(case.agent.name(), task) {
            found.push(unmeasurable_task(action, task, unmeasurable));
        }
    }

    if found.is_empty() {
        found.extend(uncounted_spend(case).or_else(|| uncounted_run(case)));
    }

    found
}

fn unmeasurable_task(action: Option<&str>, task: &Task, unmeasurable: Unmeasurable) -> Evidence {
    let Unmeasurable { budget, unit, lack } = unmeasurable;
    let who = action.unwrap_or("it");

    match lack {
        Lack::Unit => {
            let protocol = task.protocol;
            let text = format!("{budget} counts {unit}, which {who} cannot report over {protocol}");

            Evidence::new(text, "Set a `cost` for each run.")
        }
        Lack::Dollars(gap) => {
            let why = describe(&gap, who);
            let text = format!("{budget} counts {unit}, and cannot hold: {why}");

            Evidence::new(text, remedy_for(&gap))
        }
    }
}

/// A warning of today's latest run that cost a dollar budget an unknown amount.
fn uncounted_run(case: &Case) -> Option<Evidence> {
    let now = case.now();
    let is_of_today = |run: &&RunRow| {
        case.calendar.day_of(run.ended_at.unwrap_or(now)) == case.calendar.day_of(now)
    };

    let runs = case.runs.of_agent(case.agent.name());
    let (run, gap, budget) = runs.take_while(is_of_today).find_map(|run| {
        let gap = run.gap.as_ref()?;

        Some((run, gap, case.budgets.unmet_in_dollars(run)?))
    })?;

    let why = describe(gap, "it");
    let text = format!(
        "{budget} leaves out the cost of run {}, and so cannot hold: {why}",
        run.id
    );

    Some(Evidence::new(text, remedy_for(gap)).into_warning())
}

fn describe(gap: &SpendGap, who: &str) -> String {
    match gap {
        SpendGap::UnpricedModel { model } => format!("{who} uses {model}, whose price is unknown"),
        SpendGap::UnnamedModel => format!("{who} does not say which model it uses"),
        SpendGap::NothingReported => format!("{who} reported neither tokens nor dollars"),
    }
}

fn remedy_for(gap: &SpendGap) -> String {
    match gap {
        SpendGap::UnpricedModel { model } => {
            format!(
                "Give its `input` and `output` in [prices.{model:?}], or set a `cost` for each run."
            )
        }
        SpendGap::UnnamedModel => {
            "Give --model in its `args`, or set a `price` for its tokens or a `cost` for each run."
                .to_owned()
        }
        SpendGap::NothingReported => "Set a `cost`, which is charged for such a run.".to_owned(),
    }
}

/// A native agent may report any unit, so a budget that none of its spend has reached is only a
/// suspicion.
fn uncounted_spend(case: &Case) -> Option<Evidence> {
    let agent = case.agent;
    let reported = agent.tallies().units().next()?;

    let chooses_its_units = |task: &Task| {
        let spend = &protocol::spec(task.protocol).spend;

        *spend == SpendUnits::AgentsChoice && task.settings.cost.is_empty()
    };
    if case.run().is_some() || !agent.spec().work().all(|(_, task)| chooses_its_units(task)) {
        return None;
    }

    agent.spec().settings.budgets.iter().find_map(|name| {
        let unit = &case.budgets.get(name)?.unit;
        if agent.tallies().units().any(|it| it == unit) {
            return None;
        }

        let text = format!(
            "{name} counts {unit}, but it has reported spend only in {reported}, \
             so that budget limits nothing"
        );
        Some(Evidence::new(text, "Use one unit for both, or set a `cost`.").into_warning())
    })
}
