//! What the store has of a stretch of time, as a report reads it.

use anyhow::Result;
use rusqlite::Connection;

use super::tables::{filings, milestones, runs};
use crate::model::{Milestone, MilestoneKind, PastFiling, PastRun, Stretch, limits};

/// Reads one stretch. Each visit goes from the latest record back, and returns how many earlier
/// ones it left unread.
pub struct StoredPast<'a> {
    db: &'a Connection,
    stretch: Stretch,
}

impl<'a> StoredPast<'a> {
    pub(super) fn new(db: &'a Connection, stretch: Stretch) -> Self {
        Self { db, stretch }
    }

    /// Visits the runs that were under way at any time in the stretch.
    pub fn visit_runs(&self, each: impl FnMut(PastRun)) -> Result<usize> {
        let most = limits::REPORT_RECORDS;

        Ok(runs::visit(self.db, self.stretch, most, each)?)
    }

    pub fn visit_changes(&self, each: impl FnMut(Milestone)) -> Result<usize> {
        let kind = MilestoneKind::Changed;
        let most = limits::REPORT_RECORDS;

        Ok(milestones::visit(self.db, kind, self.stretch, most, each)?)
    }

    pub fn visit_filings(&self, each: impl FnMut(PastFiling)) -> Result<usize> {
        let most = limits::REPORT_RECORDS;

        Ok(filings::visit(self.db, self.stretch, most, each)?)
    }

    /// Returns the agent's last milestone of one kind by the stretch's end, however much earlier.
    pub fn last(&self, agent: &str, kind: MilestoneKind) -> Result<Option<Milestone>> {
        let until = self.stretch.until;

        Ok(milestones::last_before(self.db, agent, kind, until)?)
    }
}
