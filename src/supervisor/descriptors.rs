//! Who may have the last descriptors. Children stop short of them first, and then consoles, so that
//! commands always get through.

use crate::model::Problem;
use crate::os;

/// What a child must leave free: for consoles, commands, probes and the store.
const LEFT_BY_CHILDREN: usize = 48;

/// What a lasting connection must leave free.
const LEFT_BY_CONNECTIONS: usize = 24;

/// How many of those may go to quick commands at once. The rest are the supervisor's own.
pub const BRIEF_CONNECTIONS: usize = 12;

/// Fails if another child would eat into the reserve.
pub fn check_room_for_child() -> Result<(), Problem> {
    if os::has_free_descriptors(LEFT_BY_CHILDREN) {
        Ok(())
    } else {
        Err(shortage())
    }
}

/// Returns whether a connection that has just been accepted may stay.
pub fn has_room_for_connection() -> bool {
    os::has_free_descriptors(LEFT_BY_CONNECTIONS)
}

/// Returns why something cannot be had that would keep a descriptor.
pub fn shortage() -> Problem {
    let limit = os::open_file_limit();

    Problem::new(format!(
        "the supervisor is close to its limit of {limit} open files"
    ))
    .with_help("raise `ulimit -n`, then run `dogwatch down` and `dogwatch up`")
}
