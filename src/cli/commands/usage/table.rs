//! `usage` as a table.

use std::path::Path;

use crate::cli::error::CommandResult;
use crate::cli::output::{self, Ink};
use crate::cli::text_table::{Cell, print_figures};
use crate::config::Prices;
use crate::model::{Amount, Environment, USD, words};
use crate::text;
use crate::usage::{Grouping, UsageKey, UsageRow, UsageSum};

/// Prints the rows, and their total.
pub fn print(rows: &[UsageRow], grouping: Grouping, env: &Environment) -> CommandResult {
    let heading = grouping.as_str().to_uppercase();
    let total: UsageSum = rows.iter().map(|row| row.sum).sum();
    let name = |row: &UsageRow| Cell::plain(text::visible(&name_of(&row.key, grouping, env)));

    // A path needs the room that the four kinds of token would take.
    if grouping == Grouping::Project {
        let cells = |row| project_cells(name(row), &row.sum, commits_cell(row));

        // One commit may be in several projects, so commits have no total.
        return print_figures(
            [&heading, "TOKENS", "COST", "COMMITS"],
            rows.iter().map(cells),
            project_cells(Cell::plain("Total"), &total, Cell::plain("")),
        );
    }

    print_figures(
        [&heading, "INPUT", "OUTPUT", "CACHE READ", "WRITE", "COST"],
        rows.iter().map(|row| token_cells(name(row), &row.sum)),
        token_cells(Cell::plain("Total"), &total),
    )
}

/// Prints what the figures rest on, given when their period began.
pub fn print_notes(start: &str) -> CommandResult {
    let notes = format!(
        "\nSince {start}. Costs are at API prices, whatever your plan.\nBuilt-in prices: {}.",
        Prices::SOURCE
    );

    output::line(&Ink::Dim.paint(&notes))
}

fn token_cells(name: Cell, sum: &UsageSum) -> [Cell; 6] {
    [
        name,
        count_cell(sum.tokens.fresh_input()),
        count_cell(sum.tokens.output),
        count_cell(sum.tokens.cached),
        count_cell(sum.tokens.cache_writes.total()),
        cost_cell(sum),
    ]
}

fn project_cells(name: Cell, sum: &UsageSum, commits: Cell) -> [Cell; 4] {
    [
        name,
        count_cell(sum.tokens.total()),
        cost_cell(sum),
        commits,
    ]
}

fn commits_cell(row: &UsageRow) -> Cell {
    Cell::optional(row.commits.map(|count| count.to_string()).as_deref())
}

/// Thousands are always `k`, since in a column `89934` looks like more than `247k`.
fn count_cell(tokens: u64) -> Cell {
    match tokens {
        1_000..100_000 => Cell::plain(format!("{:.1}k", tokens as f64 / 1e3)),
        _ => Cell::plain(words::compact(Amount::count(tokens))),
    }
}

fn cost_cell(sum: &UsageSum) -> Cell {
    let known = words::quantity(sum.known_dollars, USD);

    if sum.dollars().is_some() {
        Cell::plain(known)
    } else if sum.known_dollars.is_positive() {
        Cell::new(format!("{known} + unknown"), Ink::Yellow)
    } else {
        Cell::new("unknown", Ink::Yellow)
    }
}

fn name_of(key: &UsageKey, grouping: Grouping, env: &Environment) -> String {
    let name = match grouping {
        Grouping::Day => key.day.map(|day| day.to_string()),
        Grouping::Project => key.project.as_deref().map(|path| from_home(path, env)),
        Grouping::Model => key.model.as_ref().map(|model| model.to_string()),
        Grouping::Program => key.program.map(|program| program.to_string()),
    };

    name.unwrap_or_else(|| "(not recorded)".to_owned())
}

/// Returns a path with `~` for the home folder.
fn from_home(path: &str, env: &Environment) -> String {
    let home = env.get("HOME").filter(|home| !home.is_empty());

    match home.and_then(|home| Path::new(path).strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()),
        None => path.to_owned(),
    }
}
