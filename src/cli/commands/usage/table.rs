//! `usage` as a table.

use std::path::Path;

use crate::cli::error::CommandResult;
use crate::cli::output::{self, Ink};
use crate::cli::text_table::{Cell, FigureTable};
use crate::config::Prices;
use crate::model::{Amount, Environment, USD, words};
use crate::text;
use crate::usage::{Grouping, UsageKey, UsageRow, UsageSum};

/// Prints the rows, and their total.
pub fn print(rows: &[UsageRow], grouping: Grouping, env: &Environment) -> CommandResult {
    let total: UsageSum = rows.iter().map(|row| row.sum).sum();
    let label = |row: &UsageRow| Cell::plain(text::visible(&name_of(&row.key, grouping, env)));

    let heading = match grouping {
        Grouping::Day => "DAY",
        Grouping::Model => "MODEL",
        Grouping::Program => "PROGRAM",
        // A path needs the room of the four kinds of token.
        Grouping::Project => {
            let table = FigureTable {
                headings: ["PROJECT", "TOKENS", "COST", "COMMITS"],
            };
            let cells = |row| project_cells(label(row), &row.sum, row.commits);

            // One commit may be in several projects, so they have no total.
            let [name, tokens, cost, _] = project_cells(Cell::plain("Total"), &total, None);

            return table.print(
                rows.iter().map(cells),
                [name, tokens, cost, Cell::plain("")],
            );
        }
    };

    let table = FigureTable {
        headings: [heading, "INPUT", "OUTPUT", "CACHE READ", "WRITE", "COST"],
    };
    let cells = |row| token_cells(label(row), &row.sum);

    table.print(
        rows.iter().map(cells),
        token_cells(Cell::plain("Total"), &total),
    )
}

/// Prints what the figures rest on, given when their period began.
pub fn print_notes(start: &str) -> CommandResult {
    let notes = format!(
        "\nSince {start}. Costs are by the API, not by a subscription.\nBuilt-in prices: {}.",
        Prices::SOURCE
    );

    output::line(&Ink::Dim.paint(&notes))
}

fn token_cells(label: Cell, sum: &UsageSum) -> [Cell; 6] {
    [
        label,
        count_cell(sum.tokens.fresh_input()),
        count_cell(sum.tokens.output),
        count_cell(sum.tokens.cached),
        count_cell(sum.tokens.cache_writes.total()),
        cost_cell(sum),
    ]
}

fn project_cells(label: Cell, sum: &UsageSum, commits: Option<u64>) -> [Cell; 4] {
    let commits = commits.map(|count| count.to_string());

    [
        label,
        count_cell(sum.tokens.total()),
        cost_cell(sum),
        Cell::optional(commits.as_deref()),
    ]
}

fn count_cell(tokens: u64) -> Cell {
    Cell::plain(words::compact(Amount::count(tokens)))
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
