//! Text as the set of its three-word sequences, so that order, case, layout and punctuation do not matter.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

const WORDS_IN_A_SEQUENCE: usize = 3;

/// This many sequences stand for a text, to tell where it has gone.
const SAMPLE: usize = 32;

/// From here on Unicode has Chinese and Japanese, which put no spaces between words.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// Thai and its neighbours put none either, and spell with letters. Their words are cut at this size.
const LONGEST_WORD_BYTES: usize = 18;

/// A short hash. A collision makes one sequence in thousands look familiar, which changes no verdict.
pub type Fingerprint = u32;

/// What becomes of numbers, dates, times and ids: of any word with a digit in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    Kept,
    Dropped,
}

/// The words of a text, in lower case.
#[derive(Default)]
pub struct LowerWords {
    all: Vec<Fingerprint>,
    without_numbers: Vec<Fingerprint>,
}

impl LowerWords {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        let mut start = 0;

        let text = text.to_lowercase();
        for (at, character) in text.char_indices() {
            let is_in_word = character.is_alphanumeric();
            let ends_word = character >= FIRST_IDEOGRAPH
                || (!character.is_ascii() && at - start >= LONGEST_WORD_BYTES);
            if is_in_word && !ends_word {
                continue;
            }

            let next = at + character.len_utf8();
            let end = if is_in_word { next } else { at };

            words.push(&text[start..end]);
            start = next;
        }

        words.push(&text[start..]);
        words
    }

    pub fn sequences(&self, numbers: Numbers) -> Sequences {
        match numbers {
            Numbers::Kept => Sequences::of(&self.all),
            Numbers::Dropped => Sequences::of(&self.without_numbers),
        }
    }

    /// Returns what is the same for texts that differ only in their numbers.
    pub fn wording(&self) -> Fingerprint {
        fingerprint(&self.without_numbers)
    }

    fn push(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }

        let hash = fingerprint(word);
        self.all.push(hash);

        if !word.bytes().any(|byte| byte.is_ascii_digit()) {
            self.without_numbers.push(hash);
        }
    }
}

/// The distinct sequences of a text. One of fewer than three words is one sequence.
#[derive(Clone, Default, PartialEq)]
pub struct Sequences {
    sorted: Vec<Fingerprint>,
}

impl Sequences {
    fn of(words: &[Fingerprint]) -> Self {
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

    /// Returns those that `other` lacks.
    pub fn without(&self, other: &Self) -> Self {
        let own = self.iter().filter(|sequence| !other.contains(*sequence));

        Self {
            sorted: own.collect(),
        }
    }

    /// Returns a few. They are in order of hash, and so come from all over the text.
    pub fn sample(&self) -> Self {
        Self {
            sorted: self.iter().take(SAMPLE).collect(),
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

pub fn fingerprint(value: impl Hash) -> Fingerprint {
    FixedState::default().hash_one(value) as Fingerprint
}
