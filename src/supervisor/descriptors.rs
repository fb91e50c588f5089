//! Who may have the last descriptors. Agents stop short of them first, and then consoles, so that
//! commands always get through.

use crate::model::Problem;
use crate::os;

/// What a child or a subscription must leave free: for consoles, commands, probes and the store.
const LEFT_BY_AGENTS: usize = 48;

/// What a lasting connection must leave free.
const LEFT_BY_CONNECTIONS: usize = 24;

/// How many of those may go to quick commands at once. The rest are the supervisor's own.
pub const BRIEF_CONNECTIONS: usize = 12;

/// One probe may be under way for each so many descriptors of the limit. It takes about five.
const DESCRIPTORS_PER_PROBE: u64 = 40;

/// Returns how many probes of one kind the limit leaves room for at once.
pub fn probes_at_once() -> usize {
    let probes = os::open_file_limit() / DESCRIPTORS_PER_PROBE;

    usize::try_from(probes).unwrap_or(usize::MAX).max(2)
}

/// Fails if another child or subscription would eat into the reserve.
pub fn check_room_for_agent() -> Result<(), Problem> {
    if os::has_free_descriptors(LEFT_BY_AGENTS) {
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
        "the supervisor is close to its limit of {limit} open files; \
         raise `ulimit -n`, then run `dogwatch down` and `dogwatch up`"
    ))
}
