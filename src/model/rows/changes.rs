//! What passes between the engine and the store.

use super::RecipeRow;
use super::agent::{AgentRow, EventIds};
use super::budget::{LedgerRow, OwnBudgetRow};
use super::check::CheckRow;
use super::document::DocumentRow;
use super::finding::FindingRow;
use super::followed_log::FollowedLogRow;
use super::followed_session::FollowedSessionRow;
use super::meta::Meta;
use super::metric::MetricRow;
use super::milestone::{Filing, Milestone};
use super::notice::{NoticeRow, PhoneNoticeRow};
use super::pause::PauseRow;
use super::pin::PinRow;
use super::rule::RuleRow;
use super::run::RunRow;
use super::session_total::SessionTotalRow;
use super::tally::{Tally, TimedTally};
use crate::model::fact::Logged;
use crate::model::ids::AgentName;

/// Some rows of each kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub meta: Option<Meta>,
    pub agents: Vec<AgentRow>,
    pub recipes: Vec<RecipeRow>,
    pub pauses: Vec<PauseRow>,
    pub rules: Vec<RuleRow>,
    pub findings: Vec<FindingRow>,
    pub metrics: Vec<MetricRow>,
    pub runs: Vec<RunRow>,
    pub ledgers: Vec<LedgerRow>,
    pub own_budgets: Vec<OwnBudgetRow>,
    pub pins: Vec<PinRow>,
    pub documents: Vec<DocumentRow>,
    pub followed_logs: Vec<FollowedLogRow>,
    pub checks: Vec<CheckRow>,
    pub session_totals: Vec<SessionTotalRow>,
    pub followed_sessions: Vec<FollowedSessionRow>,
    pub notices: Vec<NoticeRow>,
    pub phone_notices: Vec<PhoneNoticeRow>,
}

/// What a supervisor starts from.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    pub rows: Rows,
    /// The totals of the latest days.
    pub days: Vec<Tally>,
    /// The end of the log, for the activity feeds.
    pub recent: Vec<Logged>,
    /// Each agent's latest event ids.
    pub event_ids: Vec<EventIds>,
}

/// What one transaction writes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// Rows that are new or have changed.
    pub rows: Rows,
    pub removed: Rows,
    /// Agents dropped from the list, with everything but their history.
    pub forgotten: Vec<AgentName>,
    pub tallies: Vec<TimedTally>,
    pub event_ids: Vec<EventIds>,
    pub milestones: Vec<Milestone>,
    pub filings: Vec<Filing>,
    pub log: Vec<Logged>,
    /// It must reach the disk before anything acts on it.
    pub durable: bool,
}
