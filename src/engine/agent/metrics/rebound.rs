//! Tells a metric's progress from a rebound, which only wins back what it had just lost.
//!
//! A gain is progress if it beats the best, follows a refill or a reset, or is part of a steady
//! climb. docs/progress.md has examples.

use crate::model::{Amount, Better, Climb, Gain, Ground, MetricStanding, Time};

/// A score's record is noise if less than this share of the gain that set it lies beyond the best.
const HAIRS_BREADTH: f64 = 0.01;

/// A count that has fallen to this share of its best has been reset.
const RESET_SHARE: f64 = 0.5;

/// A value that differs from the best by more than this share is on a new level.
const NEW_LEVEL: f64 = 0.25;

/// Noise often gives two gains in a row, and seldom this many.
const STEADY_GAINS: u32 = 3;

/// A climb that changes the value by this share is steady even over ground that was lost before.
const TALL_CLIMB: f64 = 0.1;

/// What a change is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merit {
    Progress,
    Rebound,
    Setback,
}

/// Judges a metric's change to a different value, and brings its standing up to date.
pub fn judge(
    standing: &mut MetricStanding,
    better: Better,
    from: Amount,
    to: Amount,
    at: Time,
) -> Merit {
    if !is_past(to, from, better) {
        lose_ground(standing, to, better);
        return Merit::Setback;
    }

    let gain = Gain { from, to };
    let is_flapping = standing.last_gain.replace(gain) == Some(gain);

    // A queue that is emptied has been worked, however often the same load comes.
    let is_emptied = to == Amount::ZERO && is_count(gain, standing.best);
    if is_flapping && !is_emptied {
        return Merit::Rebound;
    }

    if is_record(gain, standing.best, better) || is_new_start(gain, standing.best, better) {
        *standing = MetricStanding {
            last_gain: Some(gain),
            ..MetricStanding::new(to, at)
        };
        return Merit::Progress;
    }

    climb(standing, gain, better)
}

fn is_record(gain: Gain, best: Amount, better: Better) -> bool {
    let margin = (gain.to - best).to_f64().abs();
    let size = (gain.to - gain.from).to_f64().abs();
    let is_noise = !is_count(gain, best) && margin < size * HAIRS_BREADTH;

    is_past(gain.to, best, better) && !is_noise
}

/// Whether the best is no longer the measure: a backlog has refilled, a counter has been reset, or
/// a score is now on another level.
fn is_new_start(gain: Gain, best: Amount, better: Better) -> bool {
    let is_better_nearer_zero = !is_past(gain.to, Amount::ZERO, better);
    let was_reset = gain.from.to_f64().abs() <= best.to_f64().abs() * RESET_SHARE;

    if is_count(gain, best) && (is_better_nearer_zero || was_reset) {
        return true;
    }

    share_apart(gain.to, best) > NEW_LEVEL
}

/// Adds a gain that is short of the best to the climb, or begins one with it.
fn climb(standing: &mut MetricStanding, gain: Gain, better: Better) -> Merit {
    let Some(mut climb) = standing.climb else {
        standing.climb = Some(Climb {
            first: gain.to,
            foothold: gain.from,
            peak: gain.to,
            gains: 1,
            is_steady: false,
        });
        return Merit::Rebound;
    };

    if !is_past(gain.to, climb.peak, better) {
        return Merit::Rebound;
    }

    climb.foothold = climb.peak;
    climb.peak = gain.to;
    climb.gains = climb.gains.saturating_add(1);

    let is_tall = share_apart(climb.first, climb.peak) >= TALL_CLIMB;
    if climb.gains >= STEADY_GAINS && (is_tall || has_left_the_noise(climb, standing)) {
        climb.is_steady = true;
    }
    standing.climb = Some(climb);

    if climb.is_steady {
        Merit::Progress
    } else {
        Merit::Rebound
    }
}

/// Whether a climb is where no rebound has been, and the metric has ranged over twice its swing.
fn has_left_the_noise(climb: Climb, standing: &MetricStanding) -> bool {
    let is_on_old_ground = standing
        .lost_ground
        .is_some_and(|it| it.contains(climb.peak));
    let range = ground_with(climb, standing).width();

    !is_on_old_ground && range > standing.swing + standing.swing
}

/// Takes in a setback to this value. That ends the climb, if it undoes more than its latest gain.
fn lose_ground(standing: &mut MetricStanding, value: Amount, better: Better) {
    let Some(climb) = standing.climb else {
        return;
    };

    standing.swing = standing.swing.max(better.gain(climb.peak - value));

    if is_past(climb.foothold, value, better) {
        standing.lost_ground = Some(ground_with(climb, standing));
        standing.climb = None;
    }
}

/// The ground that this climb and the lost ones have covered.
fn ground_with(climb: Climb, standing: &MetricStanding) -> Ground {
    let own = Ground::between(climb.first, climb.peak);

    standing.lost_ground.map_or(own, |lost| lost.join(own))
}

/// Whether `value` is better than `mark`.
fn is_past(value: Amount, mark: Amount, better: Better) -> bool {
    better.gain(value - mark).is_positive()
}

/// Whether the metric counts things, as far as these values show.
fn is_count(gain: Gain, best: Amount) -> bool {
    gain.from.is_whole() && gain.to.is_whole() && best.is_whole()
}

/// The distance between two values, as a share of the one that is further from zero.
fn share_apart(one: Amount, other: Amount) -> f64 {
    if one == other {
        return 0.0;
    }

    let (one, other) = (one.to_f64(), other.to_f64());

    (one - other).abs() / one.abs().max(other.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the values at which a series made progress.
    fn progress_in(better: Better, series: &[f64]) -> Vec<f64> {
        let amount = |value| Amount::from_f64(value).unwrap();
        let mut standing = MetricStanding::new(amount(series[0]), Time::UNIX_EPOCH);
        let mut progress = Vec::new();

        for pair in series.windows(2).filter(|pair| pair[0] != pair[1]) {
            let (from, to) = (amount(pair[0]), amount(pair[1]));

            if judge(&mut standing, better, from, to, Time::UNIX_EPOCH) == Merit::Progress {
                progress.push(pair[1]);
            }
        }

        progress
    }

    /// Checks a series, and its mirror image in the other direction.
    #[track_caller]
    fn assert_progress(better: Better, series: &[f64], expected: &[f64]) {
        let mirror = |values: &[f64]| values.iter().map(|value| -value).collect::<Vec<_>>();
        let opposite = match better {
            Better::Up => Better::Down,
            Better::Down => Better::Up,
        };

        assert_eq!(progress_in(better, series), expected);
        assert_eq!(progress_in(opposite, &mirror(series)), mirror(expected));
    }

    #[test]
    fn a_score_that_bounces_below_its_best_makes_none() {
        let score = [60.23, 60.75, 60.61, 59.23, 59.99, 59.9, 59.23, 59.6, 59.99];
        assert_progress(Better::Up, &score, &[60.75]);

        let loss = [0.3, 0.35, 0.32, 0.36, 0.31, 0.35, 0.3, 0.29];
        assert_progress(Better::Down, &loss, &[0.29]);

        let tests_passing = [100., 95., 97., 99., 95., 97., 99., 96., 100., 101.];
        assert_progress(Better::Up, &tests_passing, &[101.]);
    }

    #[test]
    fn a_backlog_that_is_worked_down_makes_progress_however_high_it_refills() {
        let backlog = [10., 2., 20., 19., 30., 12., 900., 899., 950., 940.];

        assert_progress(Better::Down, &backlog, &[2., 19., 12., 899., 940.]);
    }

    #[test]
    fn a_backlog_of_fractions_makes_progress_after_each_large_refill() {
        let gigabytes = [0.5, 20.3, 10.1, 0.7, 18.2, 9.4, 1.5];

        assert_progress(Better::Down, &gigabytes, &[10.1, 0.7, 9.4, 1.5]);
    }

    #[test]
    fn flapping_between_two_values_counts_once_at_most() {
        assert_progress(Better::Down, &[6., 5., 6., 5., 6., 5.], &[5.]);
        assert_progress(Better::Up, &[0., 1., 0., 1., 0., 1.], &[1.]);
        assert_progress(Better::Up, &[80.5, 40.5, 45.5, 40.5, 45.5], &[45.5]);
    }

    #[test]
    fn a_queue_makes_progress_each_time_it_is_emptied() {
        assert_progress(Better::Down, &[5., 0., 5., 0., 5., 0.], &[0., 0., 0.]);
    }

    #[test]
    fn a_counter_that_is_reset_makes_progress_from_its_first_step() {
        let counter = [40., 0., 1., 2., 0., 38., 3., 35.];

        assert_progress(Better::Up, &counter, &[1., 2., 38., 35.]);
    }

    #[test]
    fn a_score_on_a_new_level_is_judged_by_its_best_there() {
        let score = [184., 42.15, 42.72, 42.3, 42.5, 44.81];

        assert_progress(Better::Up, &score, &[42.72, 44.81]);
    }

    #[test]
    fn a_steady_climb_below_the_best_counts_from_its_third_gain() {
        let score = [60.75, 55., 55.5, 55.3, 56., 55.8, 56.6, 56.4, 56.9];

        assert_progress(Better::Up, &score, &[56.6, 56.9]);
    }

    #[test]
    fn a_short_climb_over_the_same_ground_counts_only_the_first_time() {
        let wave = [59.23, 59.4, 59.6, 59.8, 59.99];
        let score = [&[60.75][..], &wave, &wave, &wave].concat();

        assert_progress(Better::Up, &score, &[59.8, 59.99]);
    }

    #[test]
    fn a_tall_climb_counts_every_time() {
        let share_done = [100., 80., 85., 90., 95., 80., 85., 90., 95.];

        assert_progress(Better::Up, &share_done, &[95., 95.]);
    }

    #[test]
    fn a_wild_reading_sets_no_unbeatable_best() {
        assert_progress(Better::Up, &[60.1, 6000., 60.2, 60.3], &[6000., 60.3]);
        assert_progress(Better::Down, &[2.97, 0., 2.96, 2.95], &[0., 2.95]);
    }

    #[test]
    fn a_score_that_comes_back_from_a_crash_makes_none() {
        assert_progress(Better::Up, &[60.75, 0., 59.9, 59.2, 0., 59.5], &[]);
    }

    #[test]
    fn a_record_by_a_hairs_breadth_of_its_bounce_is_noise() {
        let score = [60.75, 59.2, 60.751, 59.3, 60.752, 59.1, 60.9];

        assert_progress(Better::Up, &score, &[60.9]);
    }

    #[test]
    fn small_gains_with_no_bounce_are_progress() {
        let loss = [2.968938, 2.968937, 2.968936];
        assert_progress(Better::Down, &loss, &[2.968937, 2.968936]);

        assert_progress(Better::Up, &[1000., 800., 1001.], &[1001.]);
    }

    /// Returns scores that are spread evenly between 59.23 and 59.99, the same each time.
    fn noise() -> impl Iterator<Item = f64> {
        // Park and Miller's generator.
        const MODULUS: u64 = (1 << 31) - 1;
        let states = std::iter::successors(Some(1), |state| Some(state * 48_271 % MODULUS));

        states.map(|state| 59.23 + 0.76 * state as f64 / MODULUS as f64)
    }

    #[test]
    fn noise_below_the_best_seldom_passes_for_progress_once_it_has_shown_its_swing() {
        let mut noise = noise();
        let mut misjudged_at_first = 0;
        let mut misjudged_later = 0;

        for _series in 0..1000 {
            let mut score = vec![60.75];
            score.extend(noise.by_ref().take(200));

            let at_first = progress_in(Better::Up, &score[..=10]).len();
            let in_all = progress_in(Better::Up, &score).len();
            misjudged_at_first += usize::from(at_first > 0);
            misjudged_later += usize::from(in_all > at_first);
        }

        assert!(misjudged_at_first < 170, "{misjudged_at_first} of 1,000");
        assert!(misjudged_later < 20, "{misjudged_later} of 1,000");
    }
}
