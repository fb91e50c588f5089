//! Damages valid input at random.

use std::env;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

/// Bytes that mean something to one of our parsers.
const ODD_BYTES: &[&[u8]] = &[
    b"\n",
    b"\"",
    b"\xff\xfe",
    b"\0",
    b"\x1b[",
    b"m",
    b"{",
    b"=",
    b"99999999999999",
    b"-",
    b"${",
    b"0",
    "汉".as_bytes(),
    b"999999y",
    b"18446744073709551615",
    b" ",
    b"\r",
    b"\t",
    b"\\",
    b"'",
    b"`",
    b"[",
    b"]",
    b"(",
    b")",
    b"}",
    b"<<",
    b">",
    b"*",
    b"#",
    b"|",
    b":",
    b",",
    b".",
    b"/",
    b"?",
    // Their lower cases are longer and shorter than they are.
    "İ".as_bytes(),
    "\u{212a}".as_bytes(),
    // A space, a digit and a mark that are not ASCII.
    "\u{a0}".as_bytes(),
    "٣".as_bytes(),
    "\u{301}".as_bytes(),
];

// Little damage at a time, so that most of an input is still understood.
const MOST_SPLICES: usize = 3;
const MOST_BYTES_REPLACED: usize = 3;
const MOST_FRAMES_DAMAGED: usize = 6;
/// The longest stretch that is left out, or repeated.
const LONGEST_STRETCH: usize = 24;
/// One log in this many is also damaged as bytes, and so is no longer JSON.
const BYTE_DAMAGE_ODDS: usize = 4;

enum Damage {
    Splice,
    LeaveOut,
    Repeat,
    CutShort,
}

/// Splices are the most common, because they leave the most to be understood.
const DAMAGES: &[Damage] = &[
    Damage::Splice,
    Damage::Splice,
    Damage::Splice,
    Damage::Splice,
    Damage::Splice,
    Damage::LeaveOut,
    Damage::Repeat,
    Damage::CutShort,
];

pub struct Mutator {
    rng: TestRng,
}

/// Runs `round` as often as `DOGWATCH_FUZZ_ROUNDS` says, or else `quick_rounds` times.
pub fn for_each_round(quick_rounds: usize, mut round: impl FnMut(&mut Mutator)) {
    let rounds = number_from_env("DOGWATCH_FUZZ_ROUNDS").unwrap_or(quick_rounds);
    let seed = number_from_env("DOGWATCH_FUZZ_SEED").unwrap_or(1);

    let mut mutator = Mutator {
        rng: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed as u8; 32]),
    };

    for _ in 0..rounds {
        round(&mut mutator);
    }
}

fn number_from_env(name: &str) -> Option<usize> {
    env::var(name).ok()?.parse().ok()
}

impl Mutator {
    /// Returns a number below `count`, or 0 if there is none.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count.max(1)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// Returns a JSON value at the edge of what some field can hold.
    pub fn odd_value(&mut self) -> Value {
        let odd = json!([
            null,
            true,
            "",
            "é👩‍💻汉\u{202e}\u{0}",
            "9999-12-31T23:59:59Z",
            "8999-12-31T23:59:59Z",
            -1,
            0,
            1e308,
            -1e18,
            9e12,
            u64::MAX,
            i64::MIN,
            [],
            [[]],
            {},
            "resets 99:99",
            "NaN"
        ]);

        self.pick(odd.as_array().unwrap()).clone()
    }

    /// Returns `bytes` with odd ones spliced in at a few places, or with a stretch left out or repeated.
    pub fn damage_bytes(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        for _ in 0..=self.below(MOST_SPLICES) {
            let start = self.below(bytes.len() + 1);
            let stretch = start..bytes.len().min(start + self.below(LONGEST_STRETCH));
            let replaced = start..bytes.len().min(start + self.below(MOST_BYTES_REPLACED + 1));

            match self.pick(DAMAGES) {
                Damage::Splice => {
                    bytes.splice(replaced, self.pick(ODD_BYTES).iter().copied());
                }
                Damage::LeaveOut => {
                    bytes.drain(stretch);
                }
                Damage::Repeat => {
                    bytes.splice(start..start, bytes[stretch].repeat(1 + self.below(3)));
                }
                Damage::CutShort => bytes.truncate(start),
            }
        }

        bytes
    }

    pub fn damage_text(&mut self, text: &str) -> Vec<u8> {
        self.damage_bytes(text.into())
    }

    /// Returns one of the samples, damaged, as a reader that mends bad bytes would see it.
    pub fn damage_one_of(&mut self, samples: &[impl AsRef<str>]) -> String {
        let sample = self.pick(samples).as_ref();

        String::from_utf8_lossy(&self.damage_text(sample)).into_owned()
    }

    /// Does the same half the time, for an input that gets nowhere unless it matches another.
    pub fn maybe_damage_one_of(&mut self, samples: &[impl AsRef<str>]) -> String {
        if self.below(2) == 0 {
            self.damage_one_of(samples)
        } else {
            self.pick(samples).as_ref().to_owned()
        }
    }

    /// Returns `frames` as JSON lines, with odd values in a few, and a few repeated out of order.
    pub fn damage_log(&mut self, frames: &[Value]) -> Vec<u8> {
        let mut frames = frames.to_vec();

        for _ in 0..=self.below(MOST_FRAMES_DAMAGED) {
            let place = self.below(frames.len());
            self.damage_value(&mut frames[place]);

            let repeated = self.pick(&frames).clone();
            frames.insert(place, repeated);
        }

        let text: String = frames.iter().map(|frame| format!("{frame}\n")).collect();

        if self.below(BYTE_DAMAGE_ODDS) == 0 {
            self.damage_text(&text)
        } else {
            text.into_bytes()
        }
    }

    /// Puts an odd value in place of `value`, or of something inside it. A string may be damaged instead.
    pub fn damage_value(&mut self, value: &mut Value) {
        if let Value::String(text) = value
            && self.below(2) == 0
        {
            *text = self.damage_one_of(&[&text]);
            return;
        }

        let children: Vec<&mut Value> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => Vec::new(),
        };
        let place = self.below(children.len() + 1);

        match children.into_iter().nth(place) {
            Some(child) => self.damage_value(child),
            None => *value = self.odd_value(),
        }
    }
}
