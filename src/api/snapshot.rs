//! The public JSON of `status --json` and its slices. Fields may be added, never removed.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fate::Fate;
use crate::model::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FleetEntry {
    pub hosts: Vec<HostEntry>,
    /// Over all hosts: today's spend in each unit, and today's change in the metrics of each name.
    pub spend_today: Spend,
    pub change_today: std::collections::BTreeMap<String, Amount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostEntry {
    pub name: String,
    pub online: bool,
    pub control: bool,
    pub seen_at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SupervisorEntry {
    pub pid: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentEntry {
    pub name: AgentName,
    pub verdict: Verdict,
    pub causes: Vec<Cause>,
    pub spend_today: Spend,
    pub skipped: u64,
    pub last_skip: Option<String>,
    /// A few words on what it is doing.
    pub doing: String,
    pub held: bool,
    pub configured: bool,
    /// Whether it has anything by which progress can be judged.
    pub measured: bool,
    pub last_event_at: Option<Time>,
    pub last_progress_at: Option<Time>,
    pub since_progress: SinceProgress,
}

/// What has gone in since the last real outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SinceProgress {
    pub since: Time,
    pub runs: u64,
    pub steps: u64,
    pub spend: Spend,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PauseEntry {
    pub id: String,
    pub agent: AgentName,
    pub resume_token: Value,
    pub reason: Option<String>,
    pub message: Option<String>,
    pub detail: Option<String>,
    pub options: Vec<String>,
    pub input: Option<Value>,
    pub risky: bool,
    pub opened_at: Time,
    pub expires_at: Option<Time>,
    pub closed_at: Option<Time>,
    pub state: PauseState,
    pub why: Option<String>,
    pub decision: Option<Decision>,
    pub note: Option<String>,
    pub option: Option<String>,
    pub by: Option<String>,
    pub answerable: bool,
    /// Its source has not been heard from since a disconnection, so it may no longer wait.
    pub unconfirmed: bool,
}

impl PauseEntry {
    pub fn is_open(&self) -> bool {
        self.state == PauseState::Open
    }

    /// What it asks, on one line.
    pub fn headline(&self) -> String {
        let detail = self
            .detail
            .as_deref()
            .and_then(|detail| detail.lines().next());
        let parts: Vec<&str> = [self.message.as_deref().or(self.reason.as_deref()), detail]
            .into_iter()
            .flatten()
            .collect();
        if parts.is_empty() {
            "paused".into()
        } else {
            words::line(&parts.join(" "), 200)
        }
    }

    /// Returns what has become of it.
    pub fn ending(&self) -> Fate {
        Fate {
            state: self.state,
            why: self.why.clone(),
            decision: self.decision,
            by: self.by.clone(),
        }
    }

    /// Says how it ended, and at whose hand.
    pub fn fate(&self) -> String {
        self.ending().to_string()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingEntry {
    pub agent: AgentName,
    pub id: FindingId,
    pub action: String,
    pub target: Option<String>,
    pub title: Option<String>,
    pub priority: Amount,
    pub state: FindingState,
    pub attempts: u32,
    pub not_before: Option<Time>,
    pub why: Option<String>,
    pub queued_at: Time,
    pub handled_at: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BudgetEntry {
    pub name: String,
    pub unit: Option<String>,
    pub window: Option<String>,
    pub limit: Amount,
    pub used: Option<Amount>,
    pub reserved: Amount,
    pub headroom: Option<Amount>,
    pub frees_at: Option<Time>,
    pub runs_out_at: Option<Time>,
    /// The agent that keeps this budget itself.
    pub agent: Option<AgentName>,
    /// What the next action or run costs, how many such the headroom buys, and when one next fits.
    pub next_cost: Option<Amount>,
    pub buys: Option<i64>,
    pub next_fits_at: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MetricEntry {
    pub agent: AgentName,
    pub name: String,
    pub value: Option<Amount>,
    pub goal: Option<Amount>,
    pub better: Better,
    pub today: Option<Amount>,
    pub yesterday: Option<Amount>,
    pub week: Option<Amount>,
    pub changed_at: Option<Time>,
    pub first_at: Option<Time>,
    pub to_goal: Option<Amount>,
    /// The week's spend for each unit of the week's gain.
    pub cost_per_outcome: Spend,
}

impl MetricEntry {
    pub fn flat_for(&self, now: Time) -> Option<Span> {
        self.changed_at.or(self.first_at).map(|since| now - since)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunEntry {
    pub id: RunId,
    pub agent: AgentName,
    pub finding: Option<FindingId>,
    pub pid: Option<u32>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    pub ok: Option<bool>,
    pub summary: Option<String>,
    pub spend: Spend,
    pub exit_code: Option<i32>,
    pub ended_by: Option<EndedBy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckEntry {
    pub name: String,
    pub ok: Option<bool>,
    pub detail: Option<String>,
    pub agent: Option<AgentName>,
    pub checked_at: Option<Time>,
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

    pub fn needs_attention(&self) -> bool {
        self.agents
            .iter()
            .any(|agent| agent.verdict.needs_attention())
            || self.checks.iter().any(|check| check.ok == Some(false))
            || self
                .fleet
                .as_ref()
                .is_some_and(|it| it.hosts.is_empty() || it.hosts.iter().any(|host| !host.online))
    }
}

/// The worst fault among these agents' causes.
pub fn worst_cause<'a>(agents: impl Iterator<Item = (&'a str, &'a [Cause])>) -> Option<Diagnosis> {
    let firsts = agents.filter_map(|(name, causes)| Some((name, causes.first()?)));
    let worst = firsts
        .filter(|(_, cause)| cause.rank().is_fault())
        .min_by_key(|(_, cause)| cause.rank());
    worst.map(|(name, cause)| Diagnosis {
        agent: Some(name.into()),
        cause: cause.clone(),
    })
}
