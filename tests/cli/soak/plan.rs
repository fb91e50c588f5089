//! What happens in one round, drawn by seeded dice.

use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::fault::Fault;

const MOST_FAULTS: u64 = 2;
const MOST_CENTS: u64 = 999;

/// The latest that an ending comes. About as long as an answer and an emit take.
const LATEST_ENDING_MICROSECONDS: u64 = 40_000;

#[derive(Debug)]
pub struct Plan {
    pub faults: Vec<Fault>,
    pub decision: Decision,
    /// What is emitted as spend.
    pub cents: u64,
    pub ending: Ending,
    /// From the moment at which the answer and the spend are sent.
    pub ending_after: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Resume,
    Cancel,
}

impl Decision {
    /// Returns its command, which is also its word in an answer and in the log.
    pub fn word(self) -> &'static str {
        match self {
            Self::Resume => "resume",
            Self::Cancel => "cancel",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    GoOn,
    Down,
    KillSupervisor,
    KillKeeper,
    KillBoth,
    /// The state folder is taken away, and with it all that was stored.
    RemoveFolder,
}

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64, home: u64) -> Self {
        let words = [seed, home, 0, 0].map(u64::to_le_bytes);

        Self(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            words.as_flattened(),
        ))
    }

    pub fn next_plan(&mut self) -> Plan {
        use Ending::{Down, GoOn, KillBoth, KillKeeper, KillSupervisor, RemoveFolder};

        let mut faults = Vec::new();
        for _ in 0..self.up_to(MOST_FAULTS) {
            faults.push(self.one_of(Fault::ALL));
        }
        faults.sort();
        faults.dedup();

        Plan {
            faults,
            decision: self.one_of(&[Decision::Resume, Decision::Resume, Decision::Cancel]),
            cents: 1 + self.up_to(MOST_CENTS),
            ending: self.one_of(&[
                GoOn,
                GoOn,
                GoOn,
                Down,
                Down,
                KillSupervisor,
                KillSupervisor,
                KillSupervisor,
                KillKeeper,
                KillKeeper,
                KillBoth,
                KillBoth,
                KillBoth,
                RemoveFolder,
            ]),
            ending_after: Duration::from_micros(self.up_to(LATEST_ENDING_MICROSECONDS)),
        }
    }

    fn up_to(&mut self, most: u64) -> u64 {
        self.0.next_u64() % (most + 1)
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }
}
