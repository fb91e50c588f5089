//! A document or a log that cannot be read.

use crate::model::{FileFault, Time};

/// A file's latest fault, and since when it has had one.
pub struct FileTrouble {
    pub fault: FileFault,
    pub since: Time,
}

impl FileTrouble {
    /// Returns the trouble of a file that had the one `before`, and has had `fault` since `since`.
    pub fn after(before: Option<&Self>, fault: FileFault, since: Time) -> Self {
        Self {
            fault,
            since: before.map_or(since, |trouble| trouble.since.min(since)),
        }
    }
}
