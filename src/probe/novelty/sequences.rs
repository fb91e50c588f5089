//! Text as the set of its three-word sequences, so that order, case, layout and punctuation do not matter.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

const WORDS_IN_A_SEQUENCE: usize = 3;

/// From here on Unicode has Chinese and Japanese, which put no spaces between words.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// A short hash. A collision makes one sequence in thousands look familiar, which changes no verdict.
pub type Fingerprint = u32;

/// What becomes of numbers, dates, times and ids: of any word with a digit in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    Kept,
    Dropped,
}

/// The distinct sequences of a text. One of fewer than three words is one sequence.
#[derive(Clone, Default, PartialEq)]
pub struct Sequences {
    sorted: Vec<Fingerprint>,
}

impl Sequences {
    pub fn of(text: &str, numbers: Numbers) -> Self {
        let words = words_of(text, numbers);
        let length = words.len().clamp(1, WORDS_IN_A_SEQUENCE);

        let mut sorted: Vec<Fingerprint> = words.windows(length).map(fingerprint).collect();
        sorted.sort_unstable();
        sorted.dedup();

        Self { sorted }
    }

    pub fn len(&self) -> usize {
        self.sorted.len()
    }

    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Fingerprint> {
        self.sorted.iter().copied()
    }

    /// Returns a few of those that `other` lacks. They are in order of hash, and so from all over the text.
    pub fn sample_without(&self, other: &Self) -> Self {
        const SAMPLE: usize = 32;

        let own = self.iter().filter(|sequence| !other.contains(*sequence));

        Self {
            sorted: own.take(SAMPLE).collect(),
        }
    }

    /// Whether `other` has more than half of these.
    pub fn are_mostly_in(&self, other: &Self) -> bool {
        let shared = self.iter().filter(|sequence| other.contains(*sequence));

        shared.count() * 2 > self.len()
    }

    fn contains(&self, sequence: Fingerprint) -> bool {
        self.sorted.binary_search(&sequence).is_ok()
    }
}

/// Returns what is the same for texts that differ only in their numbers.
pub fn wording(text: &str) -> Fingerprint {
    fingerprint(words_of(text, Numbers::Dropped))
}

pub fn fingerprint(value: impl Hash) -> Fingerprint {
    FixedState::default().hash_one(value) as Fingerprint
}

fn words_of(text: &str, numbers: Numbers) -> Vec<Fingerprint> {
    let lower_case = text.to_lowercase();
    let mut words = Vec::new();

    for letters in lower_case.split(|letter: char| !letter.is_alphanumeric()) {
        for word in letters.split_inclusive(|letter| letter >= FIRST_IDEOGRAPH) {
            if numbers == Numbers::Kept || !word.contains(char::is_numeric) {
                words.push(fingerprint(word));
            }
        }
    }

    words
}
