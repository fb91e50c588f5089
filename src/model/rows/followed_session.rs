//! What is stored of a session that `discover` has listed.

use std::collections::BTreeMap;

use crate::model::aliases::Time;
use crate::model::ids::SessionId;

/// For each of a session's logs, by its file's name, how many records have been taken in.
pub type LogPositions = BTreeMap<String, u64>;

/// How far a session has been followed. It outlives its row, so that nothing is billed twice.
#[derive(Clone, Debug, PartialEq)]
pub struct FollowedSessionRow {
    pub session: SessionId,
    pub positions: LogPositions,
    pub updated_at: Time,
}
