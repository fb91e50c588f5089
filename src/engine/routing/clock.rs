//! Time that passed without the supervisor, and time that only seems to have passed.

use crate::engine::budgets::Budgets;
use crate::engine::checks::Checks;
use crate::engine::outbox::Outbox;
use crate::engine::processes::Processes;
use crate::engine::uptime::Uptime;
use crate::model::{Absence, Fact, Span, Time};

/// Records that the supervisor was down or asleep from `since` until now.
pub fn was_away(since: Time, processes: &mut Processes, uptime: &mut Uptime, out: &mut Outbox) {
    let until = out.now();

    processes.skip_time(until - since);
    uptime.add_absence(Absence { from: since, until });
    out.general_fact(Fact::Away { since });
}

/// Follows a wall clock that was set, so that no budget refills or locks, and no process times out.
///
/// A pause's expiry and the end of a backoff are stored as times of day, and stay where they are.
pub fn was_set(
    by: Span,
    budgets: &mut Budgets,
    checks: &mut Checks,
    processes: &mut Processes,
    uptime: &mut Uptime,
    out: &mut Outbox,
) {
    budgets.follow_clock(by);
    checks.follow_clock(by);
    processes.skip_time(by);

    if by > Span::zero() {
        let until = out.now();
        let from = until - by;
        uptime.add_absence(Absence { from, until });
    }

    let text = format!("the clock was set by {} seconds", by.num_seconds());
    out.note(None, text);
}
