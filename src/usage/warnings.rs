//! What the sums leave out, and why.

use super::collection::LogCollection;
use super::rows::Grouping;
use super::summary::LogSummary;
use super::tally::UsageTally;
use crate::model::{Problem, limits, words};
use crate::text::Masker;

/// Returns a warning for each kind of thing that could not be read.
pub fn reading_warnings(collection: &LogCollection) -> Vec<Problem> {
    let mut warnings = unreadable_files(collection);

    if let Some((count, place)) = skipped(collection, |summary| summary.bad_lines) {
        let lines = words::count(count, "bad or half-written line");

        warnings.push(Problem::new(format!("skipped {lines} in {place}")));
    }

    if let Some((count, place)) = skipped(collection, |summary| summary.unknown_records) {
        let records = words::count(count, "record");
        let what = format!("skipped {records} of an unknown format in {place}");

        warnings.push(Problem::new(what).with_help("a newer dogwatch may know the format"));
    }

    if let Some(error) = &collection.index_fault {
        let problem = Problem::new(format!("cannot save the index: {error}"))
            .with_help("the figures are right; to get them faster, give a writable --state-dir");

        warnings.push(problem);
    }

    warnings
}

/// Returns a warning for each model that has no price, with the config key that sets one.
pub fn price_warnings(tally: &UsageTally, masker: &Masker) -> Vec<Problem> {
    let mut rows = tally.rows_by(Grouping::Model);
    rows.retain(|row| row.sum.dollars().is_none());

    let warnings = rows.iter().map(|row| match &row.key.model {
        Some(model) => unknown_price(&masker.mask(model)),
        None => Problem::new("some replies name no model, so their price is unknown"),
    });

    first_few(warnings, "unpriced model")
}

fn unknown_price(model: &str) -> Problem {
    // A string of JSON is one of TOML too.
    let key = serde_json::Value::from(model);

    Problem::new(format!("the price of {key} is unknown")).with_help(format!(
        "set `input` and `output` under [prices.{key}] in the config"
    ))
}

fn unreadable_files(collection: &LogCollection) -> Vec<Problem> {
    let warnings = collection
        .unreadable
        .iter()
        .map(|(path, error)| Problem::new(format!("cannot read {}: {error}", path.display())));

    first_few(warnings, "unreadable file")
}

/// Returns how many things were skipped in all logs, and words for where.
fn skipped(collection: &LogCollection, count_in: fn(&LogSummary) -> u64) -> Option<(u64, String)> {
    let mut paths = Vec::new();
    let mut total = 0;

    for log in &collection.logs {
        let count = count_in(&log.summary);

        if count > 0 {
            paths.push(&log.file.path);
            total += count;
        }
    }

    let first = paths.iter().min()?.display();
    let place = match paths.len() {
        1 => first.to_string(),
        logs => format!("{logs} logs, such as {first}"),
    };

    Some((total, place))
}

/// Keeps the first warnings of one kind, and counts the rest.
pub(super) fn first_few(
    mut warnings: impl ExactSizeIterator<Item = Problem>,
    noun: &str,
) -> Vec<Problem> {
    let mut kept: Vec<_> = warnings.by_ref().take(limits::USAGE_WARNINGS).collect();

    if warnings.len() > 0 {
        let rest = words::count(warnings.len(), &format!("more {noun}"));

        kept.push(Problem::new(format!("and {rest}")));
    }

    kept
}
