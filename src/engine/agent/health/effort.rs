//! Since when an agent has been at work with nothing to show.

use crate::engine::uptime::Uptime;
use crate::model::{Effort, Span, Time};

/// Steps within this part of `spin_after` of an outcome only wrap that piece of work up.
const WRAP_UP_DIVISOR: i32 = 8;

/// An agent that takes up work late in `spin_after` is given this part of it to show something.
const LATE_START_DIVISOR: i32 = 4;

/// How long after an outcome an agent's steps are not yet a new attempt.
pub fn wrap_up_time(spin_after: Span) -> Span {
    spin_after / WRAP_UP_DIVISOR
}

/// Records work at `at`. After a rest of longer than `spin_after`, that begins a new stretch.
pub fn record(effort: &mut Effort, at: Time, spin_after: Span, uptime: &Uptime) {
    let since = *effort.since.get_or_insert(at);
    let rested_from = effort.last.unwrap_or(since).max(since);

    if at > uptime.awake_deadline(rested_from, spin_after) {
        effort.since = Some(at);
        effort.stretches += 1;
    } else if rested_from <= since + wrap_up_time(spin_after) {
        let most_already_used = spin_after - spin_after / LATE_START_DIVISOR;
        effort.since = Some(since.max(at - most_already_used));
    }

    effort.last = effort.last.max(Some(at));
}

/// Moves the start of the present stretch on by a wait, but not past `latest`.
pub fn postpone(effort: &mut Effort, by: Span, latest: Time) {
    if let Some(since) = &mut effort.since {
        *since = (*since + by).min(latest);
    }
}
