//! What crosses the socket and the fleet: requests, replies, views and the snapshot.
//!
//! The JSON of everything here is pinned by the golden encodings in `tests`.

mod activity;
mod agent_line;
mod agent_report;
mod detail;
mod emission;
mod entries;
mod exec;
mod fate;
mod history;
mod pause;
mod printout;
mod query;
mod reply;
mod report;
mod request;
mod rule;
mod snapshot;
mod tail;
#[cfg(test)]
mod tests;
mod timeline;
mod view;
mod window;

pub use activity::{Activity, ActivityKind, ActivityPart, CallProgress, Tone};
pub use agent_line::{AgentDay, AgentLine, DayChange, Hour, YOUR_TURN};
pub use agent_report::{
    AgentReport, ChangesReport, CommitReport, FindingReport, FindingsReport, LastWords, RunCount,
    Shortlist, UntilReport, UntilTry,
};
pub use detail::{Burn, Detail, Series, Spender};
pub use emission::{Emission, UnsentLine};
pub use entries::{
    AgentEntry, BudgetEntry, CheckEntry, FindingEntry, MetricEntry, RunEntry, SinceProgress,
};
pub use exec::{ExecReport, ExecStart};
pub use fate::Fate;
pub use history::{BusyworkStretch, HistoryOverview};
pub use pause::{Card, PauseEntry, PauseLine, Subject};
pub use printout::Printout;
pub use query::{FeedQuery, FindingOrder, Query, contains};
pub use reply::{ListedSession, Reply, TerminalCommand};
pub use report::{Count, Delta, Downtime, Report};
pub use request::{AskRequest, AttachRequest, Request, RunRequest, Seek, UpRequest, WatchRequest};
pub use rule::{RuleEntry, RuleRequest, RuleState, TriedRules};
pub use snapshot::{FleetEntry, HostEntry, Snapshot, SupervisorEntry};
pub use tail::{Tail, TailQuery};
pub use timeline::{ReplayedSnapshot, TimelineEntry};
pub use view::{OtherAgents, Playback, TurnLine, View};
pub use window::{Anchor, Window};
