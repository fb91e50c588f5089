//! The public JSON of `status --json`. Fields may be added, and never removed.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::agent_line::AgentDay;
use super::entries::{AgentEntry, BudgetEntry, CheckEntry, FindingEntry, MetricEntry, RunEntry};
use super::pause::PauseEntry;
use crate::model::{AgentName, Amount, Calendar, Spend, SpendMarks, Time, Verdict};

/// The state of every agent at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// `None` while no supervisor runs.
    pub supervisor: Option<SupervisorEntry>,
    pub now: Time,
    pub calendar: Calendar,
    pub agents: Vec<AgentEntry>,
    pub pauses: Vec<PauseEntry>,
    pub findings: Vec<FindingEntry>,
    pub budgets: Vec<BudgetEntry>,
    pub metrics: Vec<MetricEntry>,
    pub runs: Vec<RunEntry>,
    pub checks: Vec<CheckEntry>,
    /// Trouble that belongs to no one agent.
    pub warnings: Vec<String>,
    /// Only the snapshot of a whole fleet has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetEntry>,
    /// Only what a host sends to its fleet has these. No command prints them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub days: BTreeMap<AgentName, AgentDay>,
}

impl Snapshot {
    /// Makes each remedy's command name its agent as a fleet does: `host/agent`.
    pub fn qualify_remedies(&mut self, host: &str) {
        for agent in &mut self.agents {
            for cause in &mut agent.causes {
                cause.remedy.qualify(host);
            }
        }
    }

    /// Returns whether an agent waits or is at fault, a check fails, or the fleet cannot all be seen.
    pub fn needs_attention(&self) -> bool {
        let mut verdicts = self.agents.iter().map(|agent| agent.verdict);
        let an_agent_needs_it = verdicts.any(Verdict::needs_attention);
        let a_check_fails = self.checks.iter().any(|check| check.ok == Some(false));
        let a_host_is_missing = self.fleet.as_ref().is_some_and(FleetEntry::lacks_a_host);

        an_agent_needs_it || a_check_fails || a_host_is_missing
    }
}

/// The supervisor that made a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SupervisorEntry {
    pub pid: u32,
}

/// A fleet's hosts, and its totals over all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FleetEntry {
    pub hosts: Vec<HostEntry>,
    pub spend_today: Spend,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
    /// Today's change in the metrics of each name.
    pub change_today: BTreeMap<String, Amount>,
}

impl FleetEntry {
    /// Returns whether a host is offline or could go unmissed, or there is none at all.
    fn lacks_a_host(&self) -> bool {
        self.hosts.is_empty() || self.hosts.iter().any(|host| !host.online || host.unstored)
    }
}

/// One host of a fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostEntry {
    pub name: String,
    pub online: bool,
    /// Whether it takes answers and commands from the fleet.
    pub control: bool,
    pub seen_at: Time,
    /// How far its clock is ahead of this machine's. Its times in the snapshot are corrected by that.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub clock_offset_seconds: i64,
    /// Whether the server fails to store its summary, so that it would vanish if it died.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unstored: bool,
}

fn is_zero(seconds: &i64) -> bool {
    *seconds == 0
}
