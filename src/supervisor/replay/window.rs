//! The part of a recording that is replayed.

use crate::model::Time;

/// From `since` to `until`, both included. An end that is `None` is the recording's own.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReplayWindow {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl ReplayWindow {
    pub fn begins_after(&self, at: Time) -> bool {
        self.since.is_some_and(|since| at < since)
    }

    pub fn ends_before(&self, at: Time) -> bool {
        self.until.is_some_and(|until| until < at)
    }
}
