//! The files that the latest changes touched.

use std::collections::BTreeMap;

use super::file::{ChangedFile, Touch};
use super::sequences::Fingerprint;
use crate::model::limits;

/// The last touch of each file, for [`limits::RECENT_CHANGES`] changes.
#[derive(Default)]
pub struct Touches {
    changes: u64,
    by_name: BTreeMap<Fingerprint, NumberedTouch>,
}

struct NumberedTouch {
    change: u64,
    touch: Touch,
}

impl Touches {
    pub fn of(&self, file: &ChangedFile) -> Option<&Touch> {
        Some(&self.by_name.get(&file.name())?.touch)
    }

    /// Records one change.
    pub fn record(&mut self, files: &[ChangedFile]) {
        self.changes += 1;
        let change = self.changes;

        for file in files {
            let touch = file.touch_after(self.of(file));
            self.by_name
                .insert(file.name(), NumberedTouch { change, touch });
        }

        let is_recent = |it: &NumberedTouch| change - it.change < limits::RECENT_CHANGES as u64;
        self.by_name.retain(|_, it| is_recent(it));
    }
}
