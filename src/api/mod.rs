//! What crosses the socket and the fleet: requests, replies, views and the snapshot.

mod fate;
mod request;
mod snapshot;
mod view;

#[allow(unused_imports)] // SHIM
pub use fate::Fate;
pub use request::{Count, Delta, Emission, Reply, Report, Request, RunRequest, Seek, UnsentLine};
pub use snapshot::{
    AgentEntry, BudgetEntry, CheckEntry, FindingEntry, FleetEntry, HostEntry, MetricEntry,
    PauseEntry, RunEntry, SinceProgress, Snapshot, SupervisorEntry, worst_cause,
};
pub use view::{
    Activity, AgentLine, Anchor, Burn, Card, Detail, FindingOrder, PauseLine, Playback, Query,
    Series, Subject, Tail, TailQuery, Tone, View, Window, contains,
};
