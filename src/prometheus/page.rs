//! The gauges. What is unknown has no sample.

use std::collections::BTreeSet;

use super::exposition::{Exposition, Sample};
use crate::api::{AgentEntry, BudgetEntry, CheckEntry, MetricEntry, Snapshot};
use crate::model::{Amount, Time, Verdict};

/// Returns the text of `/metrics`.
pub fn page(snapshot: &Snapshot) -> String {
    let mut page = Exposition::default();

    let open_pauses = snapshot.pauses.iter().filter(|pause| pause.is_open());
    page.gauge(
        "pauses_open",
        "Pauses that wait for an answer.",
        [Sample::new(open_pauses.count() as f64)],
    );

    add_agents(&mut page, &snapshot.agents);
    add_budgets(&mut page, &snapshot.budgets);
    add_metrics(&mut page, &snapshot.metrics);

    page.gauge(
        "check_ok",
        "1 if the check passes.",
        snapshot.checks.iter().filter_map(check_sample),
    );

    page.into_text()
}

fn add_agents(page: &mut Exposition, agents: &[AgentEntry]) {
    page.gauge(
        "agent_verdict",
        "1 for the agent's verdict, and 0 for the others.",
        agents.iter().flat_map(verdict_samples),
    );

    let mut by_name: Vec<&AgentEntry> = agents.iter().collect();
    by_name.sort_by_key(|agent| &agent.name);
    page.gauge(
        "agent_cause",
        "1 for each cause that holds.",
        by_name.into_iter().flat_map(cause_samples),
    );

    page.gauge(
        "spend_today",
        "Spend since the day began.",
        agents.iter().flat_map(spend_samples),
    );

    let last_event = |agent: &AgentEntry| Some(time_sample(agent, agent.last_event_at?));
    page.gauge(
        "last_event_timestamp_seconds",
        "When the agent was last heard.",
        agents.iter().filter_map(last_event),
    );

    let measured = agents.iter().filter(|agent| agent.measured);
    page.gauge(
        "last_progress_timestamp_seconds",
        "When a metric last moved the right way, or else when the agent was first seen.",
        measured.map(|agent| time_sample(agent, agent.since_progress.since)),
    );
}

fn add_budgets(page: &mut Exposition, budgets: &[BudgetEntry]) {
    let headroom = |budget: &BudgetEntry| Some(budget_sample(budget, budget.headroom?));
    page.gauge(
        "budget_headroom",
        "What is left in a budget's window.",
        budgets.iter().filter_map(headroom),
    );

    let limit = |budget: &BudgetEntry| budget_sample(budget, budget.limit);
    page.gauge(
        "budget_limit",
        "The limit of a budget's window.",
        budgets.iter().map(limit),
    );
}

fn add_metrics(page: &mut Exposition, metrics: &[MetricEntry]) {
    let value = |metric: &MetricEntry| Some(metric_sample(metric, metric.value?));
    page.gauge(
        "metric_value",
        "A metric's total.",
        metrics.iter().filter_map(value),
    );

    let today = |metric: &MetricEntry| Some(metric_sample(metric, metric.today?));
    page.gauge(
        "metric_today",
        "A metric's change since the day began.",
        metrics.iter().filter_map(today),
    );

    let goal = |metric: &MetricEntry| Some(metric_sample(metric, metric.goal?));
    page.gauge(
        "metric_goal",
        "A metric's goal.",
        metrics.iter().filter_map(goal),
    );
}

fn agent_sample(agent: &AgentEntry, value: f64) -> Sample {
    Sample::new(value).label("agent", &agent.name)
}

fn verdict_samples(agent: &AgentEntry) -> impl Iterator<Item = Sample> {
    Verdict::ALL.iter().map(|verdict| {
        let holds = agent.verdict == *verdict;
        agent_sample(agent, holds.into()).label("verdict", verdict.as_str())
    })
}

/// Returns one sample for each code, though an agent may have several causes with one code.
fn cause_samples(agent: &AgentEntry) -> impl Iterator<Item = Sample> {
    let codes: BTreeSet<&str> = agent
        .causes
        .iter()
        .map(|cause| cause.code.as_str())
        .collect();

    codes
        .into_iter()
        .map(|code| agent_sample(agent, 1.0).label("code", code))
}

fn spend_samples(agent: &AgentEntry) -> impl Iterator<Item = Sample> {
    let spend = agent.spend_today.iter();

    spend.map(|(unit, amount)| agent_sample(agent, amount.to_f64()).label("unit", unit))
}

fn time_sample(agent: &AgentEntry, at: Time) -> Sample {
    agent_sample(agent, at.timestamp() as f64)
}

fn budget_sample(budget: &BudgetEntry, amount: Amount) -> Sample {
    Sample::new(amount.to_f64())
        .label("budget", &budget.name)
        .label_if_any("window", budget.window.as_deref())
        .label_if_any("unit", budget.unit.as_deref())
        .label_if_any("agent", budget.agent.as_deref())
}

fn metric_sample(metric: &MetricEntry, amount: Amount) -> Sample {
    Sample::new(amount.to_f64())
        .label("agent", &metric.agent)
        .label("metric", &metric.name)
}

fn check_sample(check: &CheckEntry) -> Option<Sample> {
    let passes = check.ok?;

    Some(Sample::new(passes.into()).label("check", &check.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_is_the_one_that_the_first_release_served_for_the_same_snapshot() {
        let snapshot = include_str!("../../tests/goldens/prometheus/snapshot.json");
        let served = include_str!("../../tests/goldens/prometheus/metrics.txt");

        assert_eq!(page(&serde_json::from_str(snapshot).unwrap()), served);
    }
}
