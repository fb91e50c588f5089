//! Whether a change to a repository was new work.

use serde::{Deserialize, Serialize};

/// One commit, or what one look found uncommitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasuredChange {
    /// The commit's full id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The first few of its files. An empty commit has none.
    pub files: Vec<String>,
    pub worth: Worth,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Worth {
    New,
    Nothing,
    /// It brings nothing, and throws away this many of the latest changes that were new.
    TakesBack(u32),
}
