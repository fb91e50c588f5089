//! `usage --json`.

use serde::Serialize;

use crate::cli::error::CommandResult;
use crate::cli::output;
use crate::model::Amount;
use crate::usage::{Grouping, UsageKey, UsageRow};

#[derive(Serialize)]
struct UsageJson<'a> {
    #[serde(flatten)]
    key: &'a UsageKey,
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
    usd: Option<Amount>,
    /// The part that has a price, where only a part has.
    #[serde(skip_serializing_if = "Option::is_none")]
    usd_known: Option<Amount>,
}

#[derive(Serialize)]
struct ProjectJson<'a> {
    #[serde(flatten)]
    usage: UsageJson<'a>,
    commits: Option<u64>,
}

pub fn print(rows: &[UsageRow], grouping: Option<Grouping>) -> CommandResult {
    if grouping == Some(Grouping::Project) {
        output::json(&Vec::from_iter(rows.iter().map(project_json)))
    } else {
        output::json(&Vec::from_iter(rows.iter().map(usage_json)))
    }
}

fn usage_json(row: &UsageRow) -> UsageJson<'_> {
    let tokens = row.sum.tokens;
    let usd = row.sum.dollars();

    let usd_known = if usd.is_none() && row.sum.known_dollars.is_positive() {
        Some(row.sum.known_dollars)
    } else {
        None
    };

    UsageJson {
        key: &row.key,
        input: tokens.fresh_input(),
        output: tokens.output,
        cache_read: tokens.cached,
        cache_write: tokens.cache_writes.total(),
        usd,
        usd_known,
    }
}

fn project_json(row: &UsageRow) -> ProjectJson<'_> {
    ProjectJson {
        usage: usage_json(row),
        commits: row.commits,
    }
}
