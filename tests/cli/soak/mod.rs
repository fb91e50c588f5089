//! Seeded rounds of answers and spend under faults, each ended by a kill, a `down` or nothing.
//!
//! `DOGWATCH_SOAK_ROUNDS` says how many, `DOGWATCH_SOAK_LANES` how many homes are used at once, and
//! `DOGWATCH_SOAK_SEED` varies them. `DOGWATCH_SOAK_BINARY` is another `dogwatch` to try, such as a
//! release build.
//!
//! The seed fixes what is done and when it is meant to be done. How that falls among the
//! supervisor's own steps is up to the machine.

#![cfg(target_os = "linux")]

mod books;
mod fault;
mod plan;
mod site;
mod status;

use std::sync::atomic::{AtomicU64, Ordering};

use self::plan::Dice;
use self::site::Site;

const DEFAULT_ROUNDS: u64 = 24;
const DEFAULT_LANES: u64 = 3;

/// A home serves this many rounds, so that the log which each one checks stays short.
const ROUNDS_PER_HOME: u64 = 8;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Plays one home's rounds. What each one was is printed if it fails.
fn soak_home(seed: u64, number: u64, rounds: u64) {
    let mut dice = Dice::new(seed, number);
    let mut site = Site::new(format!("seed {seed}, home {number}"));

    for _ in 0..rounds {
        site.play(&dice.next_plan());
    }

    site.close();
}

#[test]
fn no_answer_is_lost_doubled_or_unasked_and_spend_is_exact_and_nothing_is_left() {
    let seed = setting("DOGWATCH_SOAK_SEED", 1);
    let rounds = setting("DOGWATCH_SOAK_ROUNDS", DEFAULT_ROUNDS);
    let next_home = AtomicU64::new(0);

    let lane = || {
        loop {
            let number = next_home.fetch_add(1, Ordering::Relaxed);
            let left = rounds.saturating_sub(number * ROUNDS_PER_HOME);
            if left == 0 {
                return;
            }

            soak_home(seed, number, left.min(ROUNDS_PER_HOME));
        }
    };

    std::thread::scope(|scope| {
        for _ in 0..setting("DOGWATCH_SOAK_LANES", DEFAULT_LANES) {
            scope.spawn(lane);
        }
    });
}
