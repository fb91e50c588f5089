//! The table of an agent's findings, with those that its summary has yet to hear of.

use std::collections::BTreeSet;
use std::mem;

use crate::engine::table::Table;
use crate::model::{Changes, FindingId, FindingRow};

#[derive(Default)]
pub struct FindingRows {
    table: Table<FindingId, FindingRow>,
    /// Those that have been added, changed or removed since they were last taken.
    touched: BTreeSet<FindingId>,
}

impl FindingRows {
    pub fn load(stored: Vec<FindingRow>) -> Self {
        let mut rows = Self::default();

        for row in stored {
            rows.touched.insert(row.id.clone());
            rows.table.load(row.id.clone(), row);
        }

        rows
    }

    pub fn table(&self) -> &Table<FindingId, FindingRow> {
        &self.table
    }

    /// Adds or replaces a finding.
    pub fn insert(&mut self, row: FindingRow) {
        self.touched.insert(row.id.clone());
        self.table.insert(row.id.clone(), row);
    }

    /// The finding to be changed, if there is one.
    pub fn edit(&mut self, id: &str) -> Option<&mut FindingRow> {
        let row = self.table.edit(id)?;
        self.touched.insert(row.id.clone());

        Some(row)
    }

    pub fn edit_all(&mut self) -> impl Iterator<Item = &mut FindingRow> {
        self.touch_all();

        self.table.edit_all()
    }

    pub fn remove_all(&mut self, ids: Vec<FindingId>) {
        self.touched.extend(ids.iter().cloned());
        self.table.remove_all(ids);
    }

    pub fn touch_all(&mut self) {
        self.touched.extend(self.table.keys_where(|_| true));
    }

    pub fn take_touched(&mut self) -> BTreeSet<FindingId> {
        mem::take(&mut self.touched)
    }

    pub fn mark_all_changed(&mut self) {
        self.table.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.table
            .save(&mut changes.rows.findings, &mut changes.removed.findings);
    }
}
