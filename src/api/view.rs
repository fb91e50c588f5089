//! What the console asks for, and what it gets: only the rows that it can show.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::fate::Fate;
use super::snapshot::{AgentEntry, BudgetEntry, FindingEntry, MetricEntry, PauseEntry, RunEntry};
use crate::model::*;

/// A selection by id. Where the id is absent or gone, the row at `index` stands in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub id: Option<String>,
    pub index: usize,
}

named! {
    #[derive(Default)]
    FindingOrder { #[default] Queue = "queue", Age = "age", Name = "name", Attempts = "attempts" }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// Comes back in the view, which tells an answer to this query from one to an earlier query.
    pub serial: u64,
    /// Rows wanted on each side of a selection.
    pub reach: usize,
    pub agent: Anchor,
    pub agent_filter: String,
    pub pause: Anchor,
    pub finding: Anchor,
    pub finding_filter: String,
    pub finding_order: FindingOrder,
    /// Whether the console shows histories: decided pauses, runs, and whole inputs and outputs.
    pub deep: bool,
}

/// Whether a text passes a filter, whatever the case of either.
pub fn contains(text: &str, filter: &str) -> bool {
    filter.is_empty() || text.to_lowercase().contains(&filter.to_lowercase())
}

/// The rows around a selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window<T> {
    pub rows: Vec<T>,
    /// The place of the first row, and of the selected one, in the whole list.
    pub start: usize,
    pub selected: usize,
    pub total: usize,
}

impl<T> Default for Window<T> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            start: 0,
            selected: 0,
            total: 0,
        }
    }
}

impl<T> Window<T> {
    pub fn around<I>(
        all: &[I],
        anchor: &Anchor,
        reach: usize,
        has_id: impl Fn(&I, &str) -> bool,
        row: impl FnMut(&I) -> T,
    ) -> Self {
        let stand_in = anchor.index.min(all.len().saturating_sub(1));
        let selected = match anchor.id.as_deref() {
            Some(id) if !all.get(stand_in).is_some_and(|item| has_id(item, id)) => all
                .iter()
                .position(|item| has_id(item, id))
                .unwrap_or(stand_in),
            _ => stand_in,
        };
        let start = selected.saturating_sub(reach);
        let end = all
            .len()
            .min(selected.saturating_add(reach).saturating_add(1));
        Self {
            rows: all[start..end].iter().map(row).collect(),
            start,
            selected,
            total: all.len(),
        }
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.rows.get(index.checked_sub(self.start)?)
    }

    pub fn current(&self) -> Option<&T> {
        self.get(self.selected)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub serial: u64,
    pub now: Time,
    pub calendar: Calendar,
    pub verdicts: BTreeMap<Verdict, usize>,
    pub spend_today: Spend,
    pub worst: Option<Diagnosis>,
    pub warnings: Vec<String>,
    pub agents: Window<AgentLine>,
    /// The open pauses, oldest first.
    pub pauses: Window<PauseLine>,
    pub newest_pause: Option<PauseLine>,
    pub card: Option<Card>,
    /// Pauses no longer open, the latest first.
    pub decided: Vec<PauseLine>,
    pub detail: Option<Detail>,
    pub replay: Option<Playback>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentLine {
    pub name: AgentName,
    pub verdict: Verdict,
    pub doing: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PauseLine {
    pub id: String,
    pub agent: AgentName,
    pub headline: String,
    pub risky: bool,
    pub opened_at: Time,
    pub expires_at: Option<Time>,
    pub closed_at: Option<Time>,
    /// `ending` in words.
    pub fate: String,
    /// A host of an earlier version sends none.
    #[serde(default)]
    pub ending: Option<Fate>,
    pub note: Option<String>,
}

impl From<&PauseEntry> for PauseLine {
    fn from(pause: &PauseEntry) -> Self {
        Self {
            id: pause.id.clone(),
            agent: pause.agent.clone(),
            headline: pause.headline(),
            risky: pause.risky,
            opened_at: pause.opened_at,
            expires_at: pause.expires_at,
            closed_at: pause.closed_at,
            fate: pause.fate(),
            ending: Some(pause.ending()),
            note: pause.note.as_deref().map(|note| words::line(note, 200)),
        }
    }
}

/// The selected pause, with what led up to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub pause: PauseEntry,
    pub lead_up: Vec<Activity>,
    /// Whether its agent is held.
    pub is_held: bool,
    #[serde(default)]
    pub subject: Subject,
}

/// What a pause asks leave for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    ToolCall(ToolCall),
    /// Going on past one of dogwatch's own gates.
    Gate(Gate),
    /// Only its words say, or it comes from a host of an earlier version.
    #[default]
    Unstated,
}

/// Everything about the selected agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub agent: AgentEntry,
    pub metrics: Vec<Series>,
    pub budgets: Vec<BudgetEntry>,
    pub burn: Vec<Burn>,
    pub findings: Window<FindingEntry>,
    pub actionable: usize,
    pub reports: usize,
    pub runs: Vec<RunEntry>,
    pub activity: Vec<Activity>,
}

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
    pub days: Vec<Amount>,
    pub today_by_agent: Vec<(AgentName, Amount)>,
}

named! {
    Tone { Plain = "plain", Quiet = "quiet", Good = "good", Bad = "bad", Ask = "ask" }
}

/// One entry of an agent's feed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub at: Time,
    pub tone: Tone,
    pub label: String,
    pub text: String,
    /// Named parts, such as a step's input and output.
    pub parts: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playback {
    pub playing: bool,
    pub speed: u32,
    pub position: usize,
    pub length: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TailQuery {
    pub agent: AgentName,
    /// One run's stderr, in place of the agent's latest.
    pub run: Option<RunId>,
    pub lines: usize,
    /// Only what came after this cursor, and only whole lines.
    pub after: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tail {
    pub query: TailQuery,
    pub lines: Vec<TailLine>,
    pub cursor: u64,
}
