//! What the supervisor itself writes in the log, beside the agents' events.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    AgentName, Amount, Cause, Decision, EndedBy, FindingId, FindingState, PauseState, RunId, Spend,
    Time, Verdict, named,
};

/// Event types that begin with this are refused from live sources.
pub const FACT_PREFIX: &str = "dogwatch.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Fact {
    #[serde(rename = "dogwatch.started")]
    Started { version: String },
    #[serde(rename = "dogwatch.stopped")]
    Stopped,
    /// From `since` until now, the supervisor was down or the machine asleep.
    #[serde(rename = "dogwatch.away")]
    Away { since: Time },
    #[serde(rename = "dogwatch.run_started")]
    RunStarted {
        run: RunId,
        finding: Option<FindingId>,
        reserved: Spend,
    },
    #[serde(rename = "dogwatch.run_ended")]
    RunEnded {
        run: RunId,
        ok: Option<bool>,
        ended_by: EndedBy,
        exit_code: Option<i32>,
        summary: Option<String>,
        spend: Spend,
        /// Whether it counts against the agent: a stop or a rate limit does not.
        failed: bool,
    },
    /// A pause changed state.
    #[serde(rename = "dogwatch.pause")]
    Pause {
        id: String,
        resume_token: Value,
        state: PauseState,
        why: Option<String>,
        decision: Option<Decision>,
        note: Option<String>,
        option: Option<String>,
        /// As the operator edited it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input: Option<Value>,
        by: Option<String>,
    },
    #[serde(rename = "dogwatch.tick")]
    Tick { missed: u64 },
    #[serde(rename = "dogwatch.picked")]
    Picked { finding: FindingId, action: String },
    #[serde(rename = "dogwatch.admitted")]
    Admitted {
        finding: Option<FindingId>,
        cost: Spend,
    },
    #[serde(rename = "dogwatch.refused")]
    Refused {
        finding: Option<FindingId>,
        why: String,
    },
    /// The queue moved a finding.
    #[serde(rename = "dogwatch.finding")]
    Finding {
        id: FindingId,
        state: FindingState,
        attempts: u32,
        why: Option<String>,
        not_before: Option<Time>,
    },
    #[serde(rename = "dogwatch.changed")]
    Changed {
        run: Option<RunId>,
        commits: u64,
        files: Vec<String>,
    },
    /// Spend that the agent did not report: a reservation, or priced tokens.
    #[serde(rename = "dogwatch.charged")]
    Charged { amount: Amount, unit: String },
    #[serde(rename = "dogwatch.operator")]
    Operator {
        did: OperatorAction,
        text: Option<String>,
        by: String,
    },
    #[serde(rename = "dogwatch.connection")]
    Connection { error: Option<String> },
    #[serde(rename = "dogwatch.check")]
    Check {
        name: String,
        ok: bool,
        detail: String,
    },
    #[serde(rename = "dogwatch.skipped")]
    Skipped { why: String },
    #[serde(rename = "dogwatch.verdict")]
    Verdict {
        verdict: Verdict,
        causes: Vec<Cause>,
    },
    #[serde(rename = "dogwatch.note")]
    Note { text: String },
}

named! {
    /// What an operator did to an agent.
    OperatorAction {
        Start = "start",
        Tick = "tick",
        Stop = "stop",
        Hold = "hold",
        Release = "release",
        Forget = "forget",
        Say = "say",
        Retry = "retry",
        Dismiss = "dismiss",
    }
}

/// One line of the log, before it has its `seq`.
#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    pub at: Time,
    pub agent: Option<AgentName>,
    pub json: Arc<str>,
}
