//! Small parts from which the fleet's tests build what a host would send.

use serde_json::json;

use super::wire::message::HostSummary;
use crate::api::{AgentEntry, MetricEntry, PauseEntry, Snapshot};
use crate::model::{Amount, PauseState, Span, Time, Verdict};

/// Returns the time that is this many seconds after a certain noon.
pub fn at(seconds: i64) -> Time {
    let noon: Time = "2026-03-02T12:00:00Z".parse().unwrap();

    noon + Span::seconds(seconds)
}

pub fn amount(whole: i64) -> Amount {
    serde_json::from_value(json!(whole)).unwrap()
}

/// Returns a configured agent that is working, and has spent $2 today.
pub fn agent(name: &str) -> AgentEntry {
    AgentEntry {
        name: name.into(),
        verdict: Verdict::Working,
        doing: "+1 today".into(),
        configured: true,
        spend_today: [("usd".to_owned(), amount(2))].into(),
        ..AgentEntry::default()
    }
}

/// Returns the metric `fixed`, which has changed by this much today.
pub fn metric(agent: &str, today: i64) -> MetricEntry {
    MetricEntry {
        agent: agent.into(),
        name: "fixed".into(),
        today: Some(amount(today)),
        ..MetricEntry::default()
    }
}

/// Returns a pause in which `coder` asks leave to run a command.
pub fn open_pause(id: u32, opened: i64) -> PauseEntry {
    let pause = json!({
        "id": id.to_string(),
        "agent": "coder",
        "resume_token": id,
        "reason": "approval",
        "message": "wants to run",
        "detail": "make",
        "options": [],
        "risky": false,
        "opened_at": at(opened),
        "state": "open",
        "answerable": true,
        "unconfirmed": false,
    });

    serde_json::from_value(pause).unwrap()
}

pub fn decided_pause(id: u32, closed: i64) -> PauseEntry {
    PauseEntry {
        state: PauseState::Delivered,
        closed_at: Some(at(closed)),
        answerable: false,
        ..open_pause(id, 0)
    }
}

pub fn snapshot_of(agents: impl IntoIterator<Item = AgentEntry>) -> Snapshot {
    Snapshot {
        now: at(0),
        agents: agents.into_iter().collect(),
        ..Snapshot::default()
    }
}

/// Returns the summary of a host that takes commands.
pub fn summary_of(snapshot: Snapshot) -> HostSummary {
    HostSummary {
        control: true,
        snapshot,
        clipped: Vec::new(),
        unstored: false,
    }
}
