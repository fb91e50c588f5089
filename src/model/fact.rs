//! What the supervisor itself writes in the log, beside the agents' events.

use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::aliases::Time;
use super::amount::{Amount, Spend};
use super::answer::Decision;
use super::cause::Cause;
use super::change_details::ChangeDetails;
use super::event::Fault;
use super::ids::{AgentName, FindingId, RunId};
use super::measured_change::MeasuredChange;
use super::named::named;
use super::packed;
use super::protocol::Protocol;
use super::rows::UntilState;
use super::spend_marks::{SpendGap, SpendMarks};
use super::states::{EndedBy, FindingState, PauseState, RunOutcome};
use super::verdict::Verdict;
use super::{BreakKind, SessionId};

/// Event types that begin with this are refused from live sources.
pub const FACT_PREFIX: &str = "dogwatch.";

/// Something that the supervisor did or saw. Its JSON is public, and stored logs hold it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Fact {
    /// The supervisor started.
    #[serde(rename = "dogwatch.started")]
    Started { version: String },

    /// The supervisor was shut down.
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
        /// It is a command that `exec` runs, so other runs of its agent may overlap with it.
        #[serde(default, skip_serializing_if = "Not::not")]
        wrapped: bool,
    },

    /// A run was given its agent's own prompt. What an operator says is a [`Fact::Operator`].
    #[serde(rename = "dogwatch.prompt")]
    Prompt {
        text: String,
        /// The name of the file that it was read from.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        file: Option<String>,
    },

    #[serde(rename = "dogwatch.run_ended")]
    RunEnded {
        run: RunId,
        ok: Option<bool>,
        ended_by: EndedBy,
        exit_code: Option<i32>,
        summary: Option<String>,
        spend: Spend,
        #[serde(flatten)]
        spend_marks: SpendMarks,
        /// Whether it counts against the agent: a stop or a rate limit does not.
        failed: bool,
        /// Logs of format 1 and 2 have none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        outcome: Option<RunOutcome>,
        /// The fault that its result named, or the error on which it gave up with none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fault: Option<Fault>,
    },

    /// A run that ended as a success was failed by its `after` command.
    #[serde(rename = "dogwatch.audit_failed")]
    AuditFailed { run: RunId, why: String },

    /// A loop's `until` was tried.
    #[serde(rename = "dogwatch.until")]
    Until {
        state: UntilState,
        how: String,
        /// Its last few lines.
        output: String,
    },

    /// A run goes on in a session that an earlier one left.
    #[serde(rename = "dogwatch.continued")]
    Continued {
        session: Option<SessionId>,
        /// What had broken the earlier run off, if it goes on by itself.
        after: Option<BreakKind>,
    },

    /// A session has come back from the operator's terminal, perhaps as another.
    #[serde(rename = "dogwatch.taken_back")]
    TakenBack { session: Option<SessionId> },

    /// `discover` has listed a session as this agent.
    #[serde(rename = "dogwatch.discovered")]
    Discovered {
        session: SessionId,
        program: Protocol,
    },
    /// That session is off the list.
    #[serde(rename = "dogwatch.unlisted")]
    Unlisted { why: String },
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
        #[serde(serialize_with = "packed::field::serialize")]
        input: Option<Value>,
        by: Option<String>,
        /// The standing rule that answered it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rule: Option<String>,
    },

    /// A standing rule was added or removed.
    #[serde(rename = "dogwatch.rule")]
    Rule {
        id: String,
        change: RuleChange,
        decision: Decision,
        subject: String,
        agents: Vec<AgentName>,
        until: Option<Time>,
        by: String,
    },

    /// A schedule caught up once, for ticks that it had missed.
    #[serde(rename = "dogwatch.tick")]
    Tick { missed: u64 },

    /// The queue chose a finding to work on.
    #[serde(rename = "dogwatch.picked")]
    Picked { finding: FindingId, action: String },

    /// The budgets had room for a run.
    #[serde(rename = "dogwatch.admitted")]
    Admitted {
        finding: Option<FindingId>,
        cost: Spend,
    },

    /// A run or a scan was turned away: by a budget, by its gate or by the operator.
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

    /// An agent's repository changed.
    #[serde(rename = "dogwatch.changed")]
    Changed {
        run: Option<RunId>,
        commits: u64,
        files: Vec<String>,
        #[serde(flatten)]
        details: ChangeDetails,
        /// What each change was worth, for an agent that is judged by its repository.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        measured: Option<Vec<MeasuredChange>>,
    },

    /// Spend that the agent did not report: a reservation, or priced tokens.
    #[serde(rename = "dogwatch.charged")]
    Charged {
        amount: Amount,
        unit: String,
        /// It is an estimate or, if negative, takes back estimates that have been replaced.
        #[serde(default, skip_serializing_if = "Not::not")]
        estimated: bool,
    },

    /// The agent has spent dollars whose number is not known.
    #[serde(rename = "dogwatch.spend_unknown")]
    SpendUnknown {
        #[serde(flatten)]
        gap: SpendGap,
    },

    /// An operator did something to an agent.
    #[serde(rename = "dogwatch.operator")]
    Operator {
        did: OperatorAction,
        text: Option<String>,
        by: String,
    },

    /// A subscription was lost, or, without an `error`, made.
    #[serde(rename = "dogwatch.connection")]
    Connection { error: Option<String> },

    /// A health check passed or failed.
    #[serde(rename = "dogwatch.check")]
    Check {
        name: String,
        ok: bool,
        detail: String,
    },

    /// A line from an agent could not be used.
    #[serde(rename = "dogwatch.skipped")]
    Skipped { why: String },

    /// The judgement on an agent changed.
    #[serde(rename = "dogwatch.verdict")]
    Verdict {
        verdict: Verdict,
        causes: Vec<Cause>,
    },

    /// Anything else that is worth a line, for people only.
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
        Interrupt = "interrupt",
        Attach = "attach",
    }
}

named! {
    /// What became of a standing rule.
    RuleChange {
        Added = "added",
        Removed = "removed",
    }
}

/// One line of the log, before it has its `seq`.
#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    pub at: Time,
    pub agent: Option<AgentName>,
    pub json: Arc<str>,
}
