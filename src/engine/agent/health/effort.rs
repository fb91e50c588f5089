//! Since when an agent has been at work with nothing to show, and whether that is too long.

use crate::engine::alarm::Alarm;
use crate::engine::uptime::Uptime;
use crate::model::{Effort, HealthHistory, Span, Time};

/// Steps within this part of `spin_after` of an outcome only wrap that piece of work up.
const WRAP_UP_DIVISOR: i32 = 8;

/// An agent that takes up work late in `spin_after` is given this part of it to show something.
const LATE_START_DIVISOR: i32 = 4;

/// An agent that has worked within this last part of `spin_after` is still at it when that ends.
const STILL_AT_IT_DIVISOR: i32 = 8;

/// An agent that has worked through this part of `spin_after` has tried, even if it then rests.
const HAS_TRIED_DIVISOR: i32 = 2;

/// Stretches of work with no outcome, after which that is a habit.
const BARREN_STRETCHES: u32 = 2;

/// How long an agent may work with no outcome.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    pub spin_after: Span,
    /// Only waking time counts.
    pub uptime: &'a Uptime,
}

impl Patience<'_> {
    fn ends(self, since: Time) -> Time {
        self.uptime.awake_deadline(since, self.spin_after)
    }
}

/// Whether it has worked for too long with no outcome. Neither a rest nor more work undoes that.
pub fn is_barren(history: &HealthHistory, patience: Patience, alarm: &Alarm) -> bool {
    if has_kept_at_it(&history.effort, patience, alarm) {
        return true;
    }

    match history.effort.barren_under {
        // The operator may answer the alarm by allowing more time.
        Some(spin_after) => patience.spin_after <= spin_after,
        None => is_barren_by_habit(history, patience, alarm),
    }
}

/// Whether its present stretch has lasted for `spin_after`. One that ended early raises no alarm.
fn has_kept_at_it(effort: &Effort, patience: Patience, alarm: &Alarm) -> bool {
    let (Some(since), Some(last)) = (effort.since, effort.last) else {
        return false;
    };

    let Patience { spin_after, uptime } = patience;
    let nearly_all = spin_after - spin_after / STILL_AT_IT_DIVISOR;
    let long_enough = spin_after / HAS_TRIED_DIVISOR;

    let is_still_at_it = last > uptime.awake_deadline(since, nearly_all);
    let has_tried = effort
        .first
        .is_some_and(|first| last > uptime.awake_deadline(first, long_enough));

    (is_still_at_it || has_tried) && alarm.has_passed(patience.ends(since))
}

/// Whether stretch after stretch has made nothing. The present one gets its time.
fn is_barren_by_habit(history: &HealthHistory, patience: Patience, alarm: &Alarm) -> bool {
    let Some(since) = history.effort.since else {
        return false;
    };

    // `stretches` leaves out the first, which was barren too unless it made the last outcome.
    let mut barren = history.effort.stretches;
    if history.moved_at.is_none() {
        barren += 1;
    }

    barren > BARREN_STRETCHES
        || (barren == BARREN_STRETCHES && alarm.has_passed(patience.ends(since)))
}

/// Records work at `at`. After a rest of longer than `spin_after`, that begins a new stretch.
pub fn record(history: &mut HealthHistory, at: Time, patience: Patience) {
    // The events of one batch share their time, and the first has said it all.
    if history.effort.last == Some(at) && history.effort.first.is_some() {
        return;
    }

    // A new stretch has its own clock, so what the last one showed is kept first.
    keep_finding(history, at, patience);

    let has_worked_before = history.effort.last.is_some() || history.moved_at.is_some();
    let spin_after = patience.spin_after;
    let wrap_up = spin_after / WRAP_UP_DIVISOR;
    let is_wrapping_up = history.moved_at.is_some_and(|moved| at <= moved + wrap_up);
    let effort = &mut history.effort;

    let since = start_clock(effort, at);
    let rested_from = effort.last.unwrap_or(since).max(since);

    if at > patience.ends(rested_from) {
        effort.since = Some(at);
        effort.first = None;
        effort.stretches += u32::from(has_worked_before);
    } else if rested_from <= since + wrap_up {
        let most_already_used = spin_after - spin_after / LATE_START_DIVISOR;
        effort.since = Some(since.max(at - most_already_used));
    }

    if !is_wrapping_up {
        effort.first.get_or_insert(at);
    }

    effort.last = effort.last.max(Some(at));
    keep_finding(history, at, patience);
}

/// Stores whether it is barren at `at`.
fn keep_finding(history: &mut HealthHistory, at: Time, patience: Patience) {
    if is_barren(history, patience, &Alarm::new(at)) {
        let before = history.effort.barren_under;
        history.effort.barren_under = before.max(Some(patience.spin_after));
    } else if history.effort.barren_under.take().is_some() {
        // Its stretches were parted by the shorter `spin_after`.
        history.effort.stretches = 0;
    }
}

/// Starts its time without progress, unless that has begun. Returns when its present stretch did.
pub fn start_clock(effort: &mut Effort, at: Time) -> Time {
    let since = *effort.since.get_or_insert(at);
    effort.flat_since.get_or_insert(since);

    since
}

/// Starts its time without progress again. What it has put in since its last outcome stays on show.
pub fn restart_clock(effort: &mut Effort, at: Time) {
    effort.flat_since = Some(at);
    effort.flat_before = Span::zero();
    effort.since = Some(at);
    effort.first = None;
    effort.stretches = 0;
    effort.barren_under = None;
}

/// Moves its time without progress on by a wait, but not past `latest`.
pub fn postpone(effort: &mut Effort, by: Span, latest: Time) {
    let later = |at: Time| (at + by).min(latest);

    effort.flat_since = effort.flat_since.map(later);
    effort.since = effort.since.map(later);
    effort.first = effort.first.map(later);
    effort.last = effort.last.max(effort.last.map(later));
}
