//! Quantities, times and changes as a person reads them.

use super::{Amount, Span, Spend};

/// The largest unit alone, rounded down: `45s`, `12m`, `3h`, `5d`.
pub fn age(span: Span) -> String {
    match span.num_seconds().max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3_600 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3_600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// A setting as it would be written in the config.
pub fn setting(span: Span) -> String {
    humantime::format_duration(span.to_std().unwrap_or_default()).to_string()
}

/// Dollars to the cent, or finer while they are small. Other units in words.
pub fn quantity(amount: Amount, unit: &str) -> String {
    match unit {
        "usd" => dollars(amount),
        _ => format!("{} {unit}", compact(amount)),
    }
}

/// As [`quantity`], where the unit is already on show.
pub fn bare(amount: Amount, unit: &str) -> String {
    if unit == "usd" {
        dollars(amount)
    } else {
        compact(amount)
    }
}

fn dollars(amount: Amount) -> String {
    let small = amount.millionths().unsigned_abs() < 100_000 && amount.millionths() % 10_000 != 0;
    format!("${:.*}", if small { 4 } else { 2 }, amount.to_f64())
}

/// Exact up to five digits, then `123k` and `4.5M`.
pub fn compact(amount: Amount) -> String {
    let value = amount.to_f64();
    match value.abs() {
        ..1.0 => amount.to_string(),
        ..1e5 => Amount::from_f64((value * 100.0).round() / 100.0)
            .unwrap_or(amount)
            .to_string(),
        ..1e6 => format!("{:.0}k", value / 1e3),
        ..1e9 => format!("{:.1}M", value / 1e6),
        _ => format!("{:.1}G", value / 1e9),
    }
}

pub fn signed(amount: Amount) -> String {
    format!(
        "{}{}",
        if amount.is_positive() { "+" } else { "" },
        compact(amount)
    )
}

/// Every unit, dollars first.
pub fn spend(spend: &Spend) -> String {
    let mut parts: Vec<_> = spend.iter().collect();
    parts.sort_by_key(|(unit, _)| *unit != "usd");
    parts
        .iter()
        .map(|(unit, amount)| quantity(**amount, unit))
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn count<N: std::fmt::Display>(number: N, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    let unit = units
        .into_iter()
        .find(|(unit, _)| bytes >= *unit && bytes.is_multiple_of(*unit));
    unit.map_or_else(
        || count(bytes, "byte"),
        |(unit, name)| format!("{}{name}", bytes / unit),
    )
}

/// At most `bytes` of the text, with an ellipsis where more followed.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)])
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The text on one line, clipped.
pub fn line(text: &str, bytes: usize) -> String {
    clip(
        &clip(text.trim_start(), bytes * 4)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
        bytes,
    )
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness =
        |candidate: &str| strsim::jaro_winkler(&word.to_lowercase(), &candidate.to_lowercase());
    let scored = candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate));
    scored
        .filter(|(score, _)| *score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// A unified diff. The time limit only makes a huge one coarser.
pub fn diff(path: &str, old: &str, new: &str) -> String {
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_millis(200))
        .diff_lines(old, new);
    diff.unified_diff()
        .missing_newline_hint(false)
        .header(path, path)
        .to_string()
}
