//! The loop rule: a run's steps bring nothing new.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashMap;

use crate::model::{Span, Step, Time, lenient, words};

const SAME_IN_A_ROW: u32 = 4;
const STALE_IN_A_ROW: u32 = 7;
const REMEMBERED: u64 = 256;
/// The same call repeated this slowly is polling.
const POLLING_GAP: Span = Span::seconds(30);
const WAITING_WORDS: &[&str] = &["sleep", "wait", "poll"];
/// Of a long text, this much at each end is compared.
const COMPARED_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

#[derive(Default)]
pub struct StepWatch {
    count: u64,
    /// The count at which each recent step last came.
    seen: HashMap<u64, u64>,
    last_at: Option<Time>,
    same: u32,
    stale: u32,
    latest: String,
}

impl StepWatch {
    pub fn see(&mut self, step: &Step, at: Time) {
        let (input, output) = (lenient::prose(&step.input), lenient::prose(&step.output));
        let is_slow = self
            .last_at
            .replace(at)
            .is_some_and(|last| at - last >= POLLING_GAP);
        // With neither input nor output, there is no telling one step from another.
        if input.is_empty() && output.is_empty() {
            return;
        }
        let mut hasher = DefaultHasher::new();
        step.tool.hash(&mut hasher);
        hash_steady(&input, Side::Input, &mut hasher);
        hash_steady(&output, Side::Output, &mut hasher);
        let steps_ago = self.remember(hasher.finish());
        let is_stale =
            steps_ago.is_some() && !is_slow && !declares_wait(&step.tool) && !declares_wait(&input);
        self.same = if is_stale && steps_ago == Some(1) {
            self.same + 1
        } else {
            1
        };
        self.stale = if is_stale { self.stale + 1 } else { 0 };
        if is_stale {
            self.latest = format!("{} {}", step.tool, words::line(&input, 80));
        }
    }

    /// How many steps ago this one last came, if it was recently.
    fn remember(&mut self, print: u64) -> Option<u64> {
        self.count += 1;
        if self.count.is_multiple_of(REMEMBERED) {
            self.seen.retain(|_, then| self.count - *then <= REMEMBERED);
        }
        self.seen
            .insert(print, self.count)
            .map(|then| self.count - then)
            .filter(|ago| *ago <= REMEMBERED)
    }

    pub fn evidence(&self) -> Option<String> {
        let latest = self.latest.trim();
        match (self.same, self.stale) {
            (SAME_IN_A_ROW.., _) => Some(format!(
                "`{latest}` gave the same result {} times in a row.",
                self.same
            )),
            (_, STALE_IN_A_ROW..) => Some(format!(
                "Its last {} steps all repeat earlier ones, most recently `{latest}`.",
                self.stale
            )),
            _ => None,
        }
    }

    pub fn excuse(&mut self) {
        (self.same, self.stale) = (0, 0);
    }
}

fn declares_wait(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| WAITING_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Hashes the text without the numbers that change by themselves. Other numbers stay: a count may show progress.
fn hash_steady(text: &str, side: Side, hasher: &mut impl Hasher) {
    let bytes = text.as_bytes();
    if bytes.len() > 2 * COMPARED_BYTES {
        hash_steady(
            &text[..text.floor_char_boundary(COMPARED_BYTES)],
            side,
            hasher,
        );
        return hash_steady(
            &text[text.ceil_char_boundary(bytes.len() - COMPARED_BYTES)..],
            side,
            hasher,
        );
    }
    let mut done = 0;
    while let Some(start) = bytes[done..]
        .iter()
        .position(u8::is_ascii_digit)
        .map(|at| done + at)
    {
        let is_numeric = |byte: &&u8| byte.is_ascii_digit() || b".:-".contains(byte);
        let is_address = bytes[start..].starts_with(b"0x");
        let length = match is_address {
            true => {
                2 + bytes[start + 2..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_hexdigit())
                    .count()
            }
            false => bytes[start..].iter().take_while(is_numeric).count(),
        };
        let (before, number, after) = (
            &bytes[done..start],
            &text[start..start + length],
            &bytes[start + length..],
        );
        hasher.write(before);
        let is_pointer = is_address && length >= 10;
        if !is_pointer
            && !changes_by_itself(
                before,
                number.trim_end_matches(['.', ':', '-']),
                after,
                side,
            )
        {
            hasher.write(number.as_bytes());
        }
        done = start + length;
    }
    hasher.write(&bytes[done..]);
    hasher.write_u8(0xFF);
}

fn changes_by_itself(before: &[u8], number: &str, after: &[u8], side: Side) -> bool {
    const LABELS: &[&str] = &[
        "pid",
        "ppid",
        "process",
        "elapsed",
        "duration",
        "took",
        "time",
        "timestamp",
        "uptime",
        "ms",
        "ts",
    ];
    const UNITS: &[&str] = &[
        "ns", "us", "ms", "s", "sec", "secs", "second", "seconds", "m", "min", "mins", "minute",
        "minutes", "h",
    ];
    let is_one_of = |word: Option<&[u8]>, words: &[&str]| {
        word.is_some_and(|word| {
            words
                .iter()
                .any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
        })
    };
    let label_end = before.len()
        - before
            .iter()
            .rev()
            .take_while(|byte| b" =:\"#".contains(byte))
            .count();
    let label = before[..label_end]
        .rsplit(|byte| !byte.is_ascii_alphabetic())
        .next();
    let unit = after
        .strip_prefix(b" ")
        .unwrap_or(after)
        .split(|byte| !byte.is_ascii_alphabetic())
        .next();
    let shape = |separator: char| {
        number
            .split(separator)
            .map(|part| part.split(['.', '-']).next().map_or(0, str::len))
            .collect::<Vec<_>>()
    };
    // `main.rs:12:34` is a place, not a time.
    let is_clock =
        number.contains(':') && !before.ends_with(b":") && matches!(shape(':')[..], [1 | 2, 2, ..]);
    let is_date = number.contains('-') && shape('-') == [4, 2, 2];
    let is_epoch = number.starts_with('1')
        && matches!(
            number.split('.').next().map(str::len),
            Some(10 | 13 | 16 | 19)
        );
    // A date or a long number that the agent passes is what it works on.
    let is_stamp = (is_date || is_epoch) && side == Side::Output;
    is_clock || is_stamp || is_one_of(label, LABELS) || is_one_of(unit, UNITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loops(gap: i64, steps: impl IntoIterator<Item = (String, String)>) -> bool {
        let mut watch = StepWatch::default();
        (0..).zip(steps).any(|(number, (input, output))| {
            let step = Step {
                tool: "shell".into(),
                input: input.into(),
                output: output.into(),
                ok: None,
            };
            watch.see(&step, Time::default() + Span::seconds(number * gap));
            watch.evidence().is_some()
        })
    }

    fn repeated(input: &str, output: &str, times: u32) -> Vec<(String, String)> {
        (10..10 + times)
            .map(|number| (input.into(), output.replace('N', &number.to_string())))
            .collect()
    }

    #[test]
    fn times_durations_and_pids_do_not_hide_a_loop() {
        for output in [
            "failed",
            "2026-01-15T10:00:NZ failed",
            "failed in 0.Ns",
            "pid N died",
            "took N ms",
            "at 17684712N",
            "<x at 0x7f3a9c00N>",
        ] {
            assert!(loops(1, repeated("make", output, 4)), "{output}");
            assert!(!loops(1, repeated("make", output, 3)), "{output}");
        }
    }

    #[test]
    fn a_count_that_moves_is_progress() {
        for output in [
            "N tests failed in 1.5s",
            "processed N/90",
            "N%",
            "main.rs:N:10: error",
            "N steps left",
        ] {
            assert!(!loops(1, repeated("make", output, 20)), "{output}");
        }
    }

    #[test]
    fn working_through_dates_or_ids_is_progress() {
        for input in ["backfill 2026-01-N", r#"{"order_id":17000000N}"#] {
            assert!(
                !loops(
                    1,
                    (10..30).map(|n| (input.replace('N', &n.to_string()), "ok".into()))
                ),
                "{input}"
            );
        }
    }

    #[test]
    fn polling_is_not_a_loop() {
        assert!(!loops(1, repeated("sleep 1; job-status", "running", 20)));
        assert!(!loops(60, repeated("job-status", "running", 20)));
    }

    #[test]
    fn a_cycle_is_a_loop_and_fresh_edits_are_not() {
        assert!(loops(
            1,
            (0..10).map(|number| (format!("step {}", number % 3), "no".into()))
        ));
        let edit_and_check = |number| {
            [
                (format!("edit {number}"), "ok".into()),
                ("cargo check".into(), "ok".into()),
            ]
        };
        assert!(!loops(1, (0..30).flat_map(edit_and_check)));
    }
}
