//! The part of a view that is about the selected agent.

use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::entries::{AgentEntry, BudgetEntry, FindingEntry, MetricEntry, RunEntry};
use super::window::Window;
use crate::model::{AgentName, Amount, SpendMarks};

/// Everything about the selected agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub agent: AgentEntry,
    pub metrics: Vec<Series>,
    pub budgets: Vec<BudgetEntry>,
    pub burn: Vec<Burn>,
    pub findings: Window<FindingEntry>,
    /// How many of its findings ask for work.
    pub actionable: usize,
    /// How many of its findings are only reports.
    pub reports: usize,
    /// The latest is first.
    pub runs: Vec<RunEntry>,
    /// The latest is last.
    pub activity: Vec<Activity>,
}

/// A metric, with its recent days.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub metric: MetricEntry,
    /// The change on each day, ending today.
    pub days: Vec<Amount>,
}

/// Spend in one unit, by the agent and those that share a budget with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burn {
    pub unit: String,
    /// The spend on each day, ending today.
    pub days: Vec<Amount>,
    /// The largest is first.
    pub today_by_agent: Vec<Spender>,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
}

/// An agent, and what it has spent. In JSON it is a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(AgentName, Amount)", into = "(AgentName, Amount)")]
pub struct Spender {
    pub agent: AgentName,
    pub amount: Amount,
}

impl From<(AgentName, Amount)> for Spender {
    fn from((agent, amount): (AgentName, Amount)) -> Self {
        Self { agent, amount }
    }
}

impl From<Spender> for (AgentName, Amount) {
    fn from(spender: Spender) -> Self {
        (spender.agent, spender.amount)
    }
}
