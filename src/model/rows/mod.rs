//! What is stored, as plain data. Only `store` knows how a row is laid out on disk.

mod agent;
mod budget;
mod changes;
mod check;
mod day;
mod document;
mod finding;
mod followed_log;
mod followed_session;
mod goal;
mod health;
mod meta;
mod metric;
mod milestone;
mod notice;
mod pause;
mod pin;
mod recipe;
mod rule;
mod run;
mod session;
mod session_total;
mod standing;
mod tally;

pub use agent::{AgentRow, EventIds, Finish, Origin, Watch, WatchOptions};
pub use budget::{Charge, LedgerRow, OwnBudgetRow};
pub use changes::{Changes, Rows, Saved};
pub use check::CheckRow;
pub use day::{DayRow, Hindrance, HourRow, LatestFault};
pub use document::DocumentRow;
pub use finding::{FindingRow, REPORT};
pub use followed_log::{ErrorStreak, FollowedLogRow, LogGap, LogPlace};
pub use followed_session::{FollowedSessionRow, LogPositions};
pub use goal::{GoalRow, UntilResult, UntilState};
pub use health::{
    Asked, BarrenWork, Denied, Effort, Failure, HealthHistory, Holdup, HoldupKind, Misplaced,
    Repeat, ServerDown, TickStart, Unmoved,
};
pub use meta::{Absence, Meta, Setback};
pub use metric::{COMMITS, FILES_CHANGED, MetricOrigin, MetricRow};
pub use milestone::{Filing, Milestone, MilestoneKind, PastFiling, PastRun, Stretch};
pub use notice::{
    AskedWait, KnownButton, LimitKind, Matter, NoticeRow, PhoneNoticeRow, ReportText, ServiceMarks,
    ToldCause, ToldLimit, ToldRow,
};
pub use pause::{Gate, PauseRow, Route};
pub use pin::PinRow;
pub use recipe::{Recipe, RecipeRow, RecipeVariables};
pub use rule::{RuleRow, RuleSource, RuleSubject, RuleTerms};
pub use run::RunRow;
pub use session::{Break, BreakKind, Identity, SessionPrompt, SessionRow, SessionState};
pub use session_total::SessionTotalRow;
pub use standing::{Climb, Gain, Ground, MetricStanding};
pub use tally::{Tally, TallyKind, TimedTally};
