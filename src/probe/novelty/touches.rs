//! The files that the latest changes touched.

use std::collections::{BTreeMap, VecDeque};

use super::file::{ChangedFile, Touch};
use super::sequences::Fingerprint;
use crate::model::limits;

/// What each of the last [`limits::RECENT_CHANGES`] changes did, by the names of its files.
#[derive(Default)]
pub struct Touches {
    latest_first: VecDeque<BTreeMap<Fingerprint, Touch>>,
}

impl Touches {
    /// Returns the recent touches of a file, the latest first.
    pub fn of(&self, file: &ChangedFile) -> Vec<&Touch> {
        let name = file.name();
        let changes = self.latest_first.iter();

        changes.filter_map(|change| change.get(&name)).collect()
    }

    /// Records one change.
    pub fn record(&mut self, files: &[ChangedFile]) {
        let touches = files.iter().map(|file| (file.name(), file.touch()));

        self.latest_first.push_front(touches.collect());
        self.latest_first.truncate(limits::RECENT_CHANGES);
    }
}
