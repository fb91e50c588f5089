//! When each commit of a history is taken to have been made.

use crate::model::{Span, Time};

/// A commit that is dated this long after both the present and its parent was made by a wrong clock.
const BEYOND_BELIEF: Span = Span::days(365);

/// Returns a time for each of these committer's times, never before the last. None rests on a later commit.
pub fn in_order(committed: impl Iterator<Item = Time>, now: Time) -> Vec<Time> {
    let mut times: Vec<Time> = Vec::new();

    for at in committed {
        let taken = match times.last() {
            None => at,
            Some(&last) if at > last.max(now) + BEYOND_BELIEF => last,
            Some(&last) => at.max(last),
        };

        times.push(taken);
    }

    times
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ordered_days(days: &[i64]) -> Vec<i64> {
        let time = |day: i64| Time::UNIX_EPOCH + Span::days(day);
        let times = in_order(days.iter().copied().map(time), time(100));

        let day = |at: Time| (at - Time::UNIX_EPOCH).num_days();
        times.into_iter().map(day).collect()
    }

    #[test]
    fn a_commit_dated_before_its_parent_has_its_parents_time() {
        assert_eq!(ordered_days(&[5, 7, 0, 7, 6, 8]), [5, 7, 7, 7, 7, 8]);
    }

    #[test]
    fn one_from_the_far_future_does_not_drag_the_rest_there() {
        assert_eq!(ordered_days(&[5, 9_000, 6]), [5, 5, 6]);
    }

    #[test]
    fn a_history_that_is_all_in_the_future_keeps_its_times() {
        assert_eq!(ordered_days(&[9_000, 9_001]), [9_000, 9_001]);
    }
}
