//! The engine's state as others see it.

use crate::api::{PauseEntry, Query, Report, Snapshot, View};
use crate::engine::Engine;
pub use crate::engine::Viewer;
use crate::model::{PauseId, Period, Tally};

/// Everything that `status --json` prints. `pid` is the supervisor's, if one runs.
pub fn snapshot(engine: &Engine, pid: Option<u32>) -> Snapshot {
    engine.snapshot(pid)
}

/// The snapshot without its findings, which are most of it.
pub fn summary(engine: &Engine, pid: Option<u32>) -> Snapshot {
    engine.summary(pid)
}

/// The rows that one console can show.
pub fn view(engine: &Engine, query: &Query, viewer: &mut Viewer) -> View {
    engine.view(query, viewer)
}

/// The figures of a period, given the store's totals for it.
pub fn report(engine: &Engine, period: Period, totals: &[Tally]) -> Report {
    engine.report(period, totals)
}

/// One pause, if it is open or among the latest to close.
pub fn pause(engine: &Engine, id: PauseId) -> Option<PauseEntry> {
    engine.pause(id)
}
