//! The figures of a report. `report --json` prints them.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::agent_report::AgentReport;
use super::entries::{CheckEntry, FindingEntry};
use super::pause::PauseEntry;
use crate::model::{AgentName, Amount, Calendar, Diagnosis, Span, Spend, SpendMarks, Time, totals};

/// What happened in a period, and what needs attention at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub since: Time,
    pub until: Time,
    pub calendar: Calendar,
    pub deltas: Vec<Delta>,
    /// When anything last changed, if nothing did in this period.
    pub flat_since: Option<Time>,
    pub done: Vec<Count>,
    pub failed: Vec<Count>,
    pub spent: Vec<Count>,
    /// The pauses that standing rules resumed, by the rules that did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resumed_by_rules: Vec<Count>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cancelled_by_rules: Vec<Count>,
    /// The marks on the spend of each agent that has any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub spend_marks: BTreeMap<AgentName, SpendMarks>,
    /// The change in the metrics of each name, over all agents and hosts.
    pub total_change: BTreeMap<String, Amount>,
    /// The spend in each unit, over all agents and hosts.
    pub total_spend: Spend,
    pub reported: Vec<FindingEntry>,
    /// Findings on which work is still owed.
    pub waiting: Vec<FindingEntry>,
    pub pauses: Vec<PauseEntry>,
    /// The worst is first.
    pub causes: Vec<Diagnosis>,
    pub checks: Vec<CheckEntry>,
    /// Each agent's work. A host of the first release sends none.
    #[serde(default)]
    pub agents: Vec<AgentReport>,
    /// Troubles that belong to no agent and no check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// When the supervisor was down or its machine asleep, the earliest first. Restarts are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub away: Vec<Downtime>,
    /// It is of a day that is over, and has the verdicts, causes and pauses of that day's end.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub past: bool,
    /// Where the period begins before `retention` does, the time from which its records are kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_since: Option<Time>,
    /// The period's earliest runs, changes and filings, which were too many to read.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unread: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Report {
    pub fn spend_marks_of(&self, agent: &str) -> SpendMarks {
        self.spend_marks.get(agent).copied().unwrap_or_default()
    }

    /// Returns the report with its two totals worked out from `deltas` and `spent`.
    pub fn with_totals(mut self) -> Self {
        let changes = self.deltas.iter().map(|delta| (&delta.name, delta.change));
        self.total_change = totals(changes);

        let spent = self.spent.iter().map(|spent| (&spent.name, spent.amount));
        self.total_spend = totals(spent);

        self
    }
}

/// A part of a report's period in which nothing was run or watched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Downtime {
    pub since: Time,
    pub until: Time,
    /// In a fleet, the host that was away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

impl Downtime {
    pub fn length(&self) -> Span {
        self.until - self.since
    }
}

/// How one metric changed in the period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delta {
    pub agent: AgentName,
    pub name: String,
    pub change: Amount,
    pub value: Option<Amount>,
    pub goal: Option<Amount>,
    /// The period's spend for each unit of its gain.
    pub cost_per_outcome: Spend,
    /// It is of a day before the agent was first measured, and was read from its repository.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub from_history: bool,
}

/// A period's total for one action or unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub agent: AgentName,
    pub name: String,
    pub amount: Amount,
}
