//! The vocabulary that every other module speaks: ids, amounts, events and rows.

mod aliases;
mod amount;
mod answer;
mod button;
mod calendar;
mod call_state;
mod cause;
mod cause_code;
mod change_details;
mod clip;
mod document;
mod event;
mod fact;
mod file_edit;
mod found_session;
mod frames;
mod free_name;
mod ids;
pub mod lenient;
pub mod limits;
mod live;
mod log_stretch;
pub mod loose_json;
mod measured_change;
mod named;
mod number;
mod observation;
mod operation;
mod own_plan;
pub mod packed;
mod past_commit;
mod past_spend;
pub(crate) mod problem; // `named!` names it from wherever it is used.
mod protocol;
mod remedy;
mod rows;
mod similar_names;
mod skip;
mod spend_marks;
mod states;
mod store_failure;
mod tail_line;
#[cfg(test)]
mod tests;
mod tool_call;
mod verdict;
mod visitor;
mod wall_clock;
mod warning;
pub mod words;
mod wrapped;
mod zone;

pub use aliases::{Environment, Object, Span, Time};
pub use amount::{Amount, PERCENT, Spend, TOKENS, USD, totals};
pub use answer::{Answer, Decision};
pub use button::{ButtonSecret, DrawnSecrets};
pub use calendar::{Calendar, Period};
pub use call_state::CallState;
pub use cause::{Cause, Diagnosis};
pub use cause_code::CauseCode;
pub use change_details::{ChangeDetails, CommitNote, FileStat};
pub use document::{
    DocumentEntry, DocumentReading, FileFault, FileFaultKind, FileStamp, FileWatchId, FindingKey,
};
pub use event::{
    Better, Body, BudgetUpdate, CacheWrites, CarryOver, Cost, DATA_PREFIX, Event, Fault,
    FindingText, FindingUpdate, LoggedCost, ModelError, Outcome, PLAN, Question, Reading,
    RunningTotal, Spent, Step, TASK, TASKS_DONE, Tokens, ToolServer, ToolServerState,
    WRITTEN_AGENT, WRITTEN_TS, token_text, written_name,
};
pub use fact::{FACT_PREFIX, Fact, Logged, OperatorAction, RuleChange};
pub use file_edit::{CellChange, FileChange, FileContent, FileEdit, Replacement, UnreadableFile};
pub use found_session::{FoundSession, Liveness, TerminalState};
pub use frames::Frames;
pub use free_name::{first_free, name_for_folder};
pub use ids::{
    AgentName, FindingId, ModelName, PauseId, ProcessId, RuleId, RunId, SessionId, ThreadId,
};
pub use live::{LiveNews, PrintedLines, SpokenPiece};
pub use log_stretch::{DatedLine, ErrorLine, LogStretch};
pub use measured_change::{MeasuredChange, Worth};
pub(crate) use named::named;
pub use observation::{
    ConfigPart, CredentialFault, Flaw, GitChange, HandWork, MetricProbe, NotFound, PathKind,
    PinnedFile, ProbeResult, RepositoryLook, TreeSample,
};
pub use operation::{MidTurn, Operation, Verb};
pub use own_plan::{KeptPlanStep, OwnPlan, PlanChange, PlanStep, PlanStepState};
pub use past_commit::PastCommit;
pub use past_spend::{PastSpend, ProgramInFolder, SpendHistory};
pub use problem::Problem;
pub use protocol::Protocol;
pub use remedy::Remedy;
pub use rows::{
    Absence, AgentRow, Asked, BarrenWork, COMMITS, Changes, Charge, CheckRow, Climb, Denied,
    Effort, EventIds, FILES_CHANGED, Failure, FindingRow, Finish, Gain, Gate, GoalRow, Ground,
    HealthHistory, Holdup, HoldupKind, LedgerRow, Meta, MetricOrigin, MetricRow, MetricStanding,
    Misplaced, Origin, OwnBudgetRow, PauseRow, PinRow, REPORT, Repeat, Route, Rows, RunRow, Saved,
    ServerDown, SessionTotalRow, Setback, Tally, TallyKind, TickStart, TimedTally, Unmoved,
    UntilResult, UntilState, Watch, WatchOptions,
};
pub use rows::{
    AskedWait, KnownButton, Matter, NoticeRow, PhoneNoticeRow, ReportText, ServiceMarks,
};
pub use rows::{Break, BreakKind, Identity, SessionPrompt, SessionRow, SessionState};
pub use rows::{DayRow, Hindrance, HourRow, LatestFault};
pub use rows::{DocumentRow, ErrorStreak, FollowedLogRow, LogGap, LogPlace};
pub use rows::{Filing, Milestone, MilestoneKind, PastFiling, PastRun, Stretch};
pub use rows::{FollowedSessionRow, LogPositions};
pub use rows::{LimitKind, ToldCause, ToldLimit, ToldRow};
pub use rows::{Recipe, RecipeRow, RecipeVariables};
pub use rows::{RuleRow, RuleSource, RuleSubject, RuleTerms};
pub use similar_names::{SimilarNames, is_invisible, likeness};
pub use skip::{Skip, SkipSubject};
pub use spend_marks::{SpendGap, SpendMarks};
pub use states::{EndedBy, FindingState, PauseState, RunOutcome};
pub use store_failure::StoreFailure;
pub use tail_line::TailLine;
pub use tool_call::{ResolvedEdit, ToolAction, ToolCall};
pub use verdict::Verdict;
pub use visitor::{MASK, TextVisitor};
pub use wall_clock::WallClock;
pub use warning::WarningTopic;
pub use wrapped::{WrappedEnd, WrappedProcess};
pub use zone::Zone;
