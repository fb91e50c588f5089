//! Quantities, times and changes as a person reads them.

use std::fmt::Display;
use std::time::Duration;

use super::aliases::Span;
use super::amount::{Amount, Spend, USD};
pub use super::clip::{CUT_MARK, clip};
use super::similar_names;
use super::spend_marks::SpendMarks;

const CENT: Amount = Amount::from_millionths(10_000);
/// Below ten cents, a fraction of a cent is worth showing.
const SMALL_DOLLARS: Amount = Amount::from_millionths(100_000);

/// Ages are given in hours up to this, since `1d` could mean anything up to 47 hours.
const AGE_IN_DAYS_FROM: Span = Span::days(2);

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// [`line()`] looks at this many times the bytes that it keeps. That allows for runs of spaces, and bounds its
/// work on a huge text.
const LINE_LOOKAHEAD: usize = 4;

/// A word less like a candidate than this, by Jaro-Winkler, is no slip for it.
const LEAST_LIKENESS: f64 = 0.7;

/// After this, a diff is finished coarsely.
const DIFF_TIME_LIMIT: Duration = Duration::from_millis(200);

/// Returns a span in its largest unit alone, rounded down: `45s`, `12m`, `3h`, `5d`.
pub fn age(span: Span) -> String {
    let span = span.max(Span::zero());

    if span < Span::minutes(1) {
        format!("{}s", span.num_seconds())
    } else if span < Span::hours(1) {
        format!("{}m", span.num_minutes())
    } else if span < AGE_IN_DAYS_FROM {
        format!("{}h", span.num_hours())
    } else {
        format!("{}d", span.num_days())
    }
}

/// Returns a span as it would be written in the config.
pub fn setting(span: Span) -> String {
    let duration = span.to_std().unwrap_or_default();

    humantime::format_duration(duration).to_string()
}

/// Returns an amount with its unit: `$1.50`, `12 calls`.
pub fn quantity(amount: Amount, unit: &str) -> String {
    if unit == USD {
        dollars(amount)
    } else {
        format!("{} {unit}", compact(amount))
    }
}

/// Returns an amount as [`quantity`] does, for a place where the unit is already on show: `$1.50`, `12`.
pub fn bare(amount: Amount, unit: &str) -> String {
    if unit == USD {
        dollars(amount)
    } else {
        compact(amount)
    }
}

/// Returns dollars to the cent, or finer while they are small.
fn dollars(amount: Amount) -> String {
    let is_small = -SMALL_DOLLARS < amount && amount < SMALL_DOLLARS;
    let is_whole_cents = amount.millionths() % CENT.millionths() == 0;

    if is_small && !is_whole_cents {
        format!("${:.4}", amount.to_f64())
    } else {
        format!("${:.2}", amount.to_f64())
    }
}

/// Returns a number in few digits: exactly below 1, to two decimals up to five digits, then `123k` and `4.5M`.
pub fn compact(amount: Amount) -> String {
    let value = amount.to_f64();

    match value.abs() {
        ..1.0 => amount.to_string(),
        ..1e5 => to_two_decimals(amount).to_string(),
        ..1e6 => format!("{:.0}k", value / 1e3),
        ..1e9 => format!("{:.1}M", value / 1e6),
        _ => format!("{:.1}G", value / 1e9),
    }
}

fn to_two_decimals(amount: Amount) -> Amount {
    let hundredths = (amount.to_f64() * 100.0).round();

    Amount::from_f64(hundredths / 100.0).unwrap_or(amount)
}

/// Returns a change with its sign: `+3`, `0`, `-1.5`.
pub fn signed(amount: Amount) -> String {
    let plus = if amount.is_positive() { "+" } else { "" };

    format!("{plus}{}", compact(amount))
}

/// Returns the spend in every unit, dollars first: `$1.50, 12 calls`.
pub fn spend(spend: &Spend) -> String {
    marked_spend(spend, SpendMarks::default())
}

/// Returns spend as [`spend`] does, with what is not sure of it: `~$1.50`, `$1.50 + unknown`,
/// `cost unknown, 900 tokens`.
pub fn marked_spend(spend: &Spend, marks: SpendMarks) -> String {
    let mut parts = Vec::from_iter(marked_dollars(spend.get(USD).copied(), marks));

    // The mark of an estimate goes on the dollars, if there are any.
    let has_dollars = spend.get(USD).is_some_and(|it| it.is_positive());
    let about = if has_dollars { "" } else { about(marks) };

    for (unit, amount) in spend {
        if unit != USD {
            parts.push(format!("{about}{}", quantity(*amount, unit)));
        }
    }

    parts.join(", ")
}

/// Returns dollars with their marks, or `None` if there are none and none are missing.
pub fn marked_dollars(amount: Option<Amount>, marks: SpendMarks) -> Option<String> {
    let figure = |amount| format!("{}{}", about(marks), dollars(amount));

    match amount {
        _ if !marks.is_unknown => amount.map(figure),
        Some(known) if known.is_positive() => Some(format!("{} + unknown", figure(known))),
        _ => Some("cost unknown".to_owned()),
    }
}

/// Returns what goes before a figure with these marks: `~` for an estimate, and else nothing.
pub fn about(marks: SpendMarks) -> &'static str {
    if marks.is_estimated { "~" } else { "" }
}

/// Returns a number and its noun, in the plural unless the number is 1: `2 runs`.
pub fn count<N: Display>(number: N, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };

    format!("{number} {noun}{plural}")
}

/// Returns a size in the largest unit that gives it exactly: `16MiB`, `1000 bytes`.
pub fn size(bytes: u64) -> String {
    for (unit, name) in [(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")] {
        if bytes >= unit && bytes.is_multiple_of(unit) {
            return format!("{}{name}", bytes / unit);
        }
    }

    count(bytes, "byte")
}

/// Returns bytes as lower-case hexadecimal.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns the text on one line, clipped to `bytes`.
pub fn line(text: &str, bytes: usize) -> String {
    let start = clip(text.trim_start(), bytes * LINE_LOOKAHEAD);
    let mut line = String::with_capacity(start.len());

    for word in start.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }

    if line.len() > bytes {
        clip(&line, bytes)
    } else {
        line
    }
}

/// Returns the candidate that `word` is most likely a slip for. Of two that are as likely, it is the later.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = similar_names::likeness(word);
    let mut nearest = None;
    let mut best_likeness = 0.0;

    for candidate in candidates {
        let likeness = strsim::jaro_winkler(&word, &similar_names::likeness(candidate));
        if likeness > LEAST_LIKENESS && likeness >= best_likeness {
            nearest = Some(candidate);
            best_likeness = likeness;
        }
    }

    nearest
}

/// Returns a unified diff. The time limit only makes a huge one coarser.
pub fn diff(path: &str, old: &str, new: &str) -> String {
    let diff = similar::TextDiff::configure()
        .timeout(DIFF_TIME_LIMIT)
        .diff_lines(old, new);

    diff.unified_diff()
        .missing_newline_hint(false)
        .header(path, path)
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(value: f64) -> Amount {
        Amount::from_f64(value).unwrap()
    }

    #[test]
    fn an_age_is_rounded_down_to_its_largest_unit() {
        assert_eq!(age(Span::seconds(-5)), "0s");
        assert_eq!(age(Span::milliseconds(59_999)), "59s");
        assert_eq!(age(Span::seconds(3_599)), "59m");
        assert_eq!(age(Span::hours(47)), "47h");
        assert_eq!(age(Span::hours(48)), "2d");
    }

    #[test]
    fn small_dollars_show_fractions_of_a_cent() {
        assert_eq!(dollars(amount(0.0123)), "$0.0123");
        assert_eq!(dollars(amount(0.05)), "$0.05");
        assert_eq!(dollars(amount(0.1234)), "$0.12");
    }

    #[test]
    fn a_large_number_is_shortened() {
        assert_eq!(compact(amount(0.123456)), "0.123456");
        assert_eq!(compact(amount(99_999.126)), "99999.13");
        assert_eq!(compact(amount(123_456.0)), "123k");
        assert_eq!(compact(amount(-4_500_000.0)), "-4.5M");
        assert_eq!(compact(amount(2e9)), "2.0G");
    }

    #[test]
    fn spend_names_dollars_first() {
        let units = Spend::from([("calls".into(), amount(2.0)), ("usd".into(), amount(1.5))]);

        assert_eq!(spend(&units), "$1.50, 2 calls");
    }

    #[test]
    fn a_size_is_never_rounded() {
        assert_eq!(size(16 * MIB), "16MiB");
        assert_eq!(size(MIB + KIB), "1025KiB");
        assert_eq!(size(1_500), "1500 bytes");
        assert_eq!(size(0), "0 bytes");
    }

    #[test]
    fn a_line_has_single_spaces() {
        assert_eq!(line("\n  one\n\ttwo  three", 7), "one two…");
    }

    #[test]
    fn only_a_near_word_is_suggested() {
        assert_eq!(nearest("Tuter", ["coder", "tutor"]), Some("tutor"));
        assert_eq!(nearest(" Ｑ Ａ", ["qa", "qa2"]), Some("qa"));
        assert_eq!(nearest("night", ["coder", "tutor"]), None);
    }
}
