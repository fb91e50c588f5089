//! Aligned columns, for the commands that list things.

use super::error::CommandResult;
use super::output::{self, Ink};
use crate::text;

/// What parts one column from the next.
const GAP: &str = "  ";

/// The last column keeps this width however narrow the terminal is, so that it still says something.
const NARROWEST_LAST_COLUMN: usize = 20;

/// The same goes for the names in a table of figures.
const NARROWEST_NAMES: usize = 12;

/// One value in a table, without any controls that it had.
pub struct Cell {
    text: String,
    ink: Ink,
}

impl Cell {
    pub fn new(text: impl ToString, ink: Ink) -> Self {
        Self {
            text: text::plain(&text.to_string()).into_owned(),
            ink,
        }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(text, Ink::Plain)
    }

    /// Returns the text, or a dash if it is empty.
    pub fn or_dash(text: &str) -> Self {
        if text.is_empty() {
            Self::plain("-")
        } else {
            Self::plain(text)
        }
    }

    /// Returns the text, or a dash if it is absent or empty.
    pub fn optional(text: Option<&str>) -> Self {
        Self::or_dash(text.unwrap_or_default())
    }
}

/// A table of `N` columns.
pub struct TextTable<const N: usize> {
    pub headings: [&'static str; N],
    /// What is printed in the place of a table with no rows.
    pub when_empty: &'static str,
}

impl<const N: usize> TextTable<N> {
    /// Prints the headings and the rows. On a terminal, the last column is cut to fit.
    pub fn print(&self, rows: impl IntoIterator<Item = [Cell; N]>) -> CommandResult {
        let mut rows: Vec<[Cell; N]> = rows.into_iter().collect();
        if rows.is_empty() {
            return output::line(self.when_empty);
        }

        rows.insert(0, self.headings.map(|heading| Cell::new(heading, Ink::Dim)));

        let padded_widths: Vec<usize> = (0..N - 1).map(|column| widest(&rows, column)).collect();
        let last_width = room_beside(&padded_widths).map(|room| room.max(NARROWEST_LAST_COLUMN));

        let lines: Vec<String> = rows
            .iter()
            .map(|row| format_row(row, &padded_widths, last_width))
            .collect();

        output::line(&lines.join("\n"))
    }
}

/// Prints a column of names, columns of figures that are aligned on the right, and their total.
/// On a terminal, names lose their middle to fit.
pub fn print_figures<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
    total: [Cell; N],
) -> CommandResult {
    let mut all = vec![headings.map(|heading| Cell::new(heading, Ink::Dim))];
    all.extend(rows);
    all.push(total.map(|cell| Cell::new(cell.text, Ink::Bold)));

    let figure_widths: Vec<usize> = (1..N).map(|column| widest(&all, column)).collect();
    let room = room_beside(&figure_widths).unwrap_or(usize::MAX);
    let name_width = widest(&all, 0).min(room.max(NARROWEST_NAMES));

    let lines: Vec<String> = all
        .iter()
        .map(|row| format_figures(row, name_width, &figure_widths))
        .collect();

    output::line(&lines.join("\n"))
}

fn format_figures(row: &[Cell], name_width: usize, figure_widths: &[usize]) -> String {
    let name = text::pad(&text::fit_ends(&row[0].text, name_width), name_width);
    let mut line = row[0].ink.paint(&name);

    for (cell, width) in row[1..].iter().zip(figure_widths) {
        line += GAP;
        line += &" ".repeat(width - text::width(&cell.text));
        line += &cell.ink.paint(&cell.text);
    }

    line.trim_end().to_owned()
}

fn widest<const N: usize>(rows: &[[Cell; N]], column: usize) -> usize {
    let widths = rows.iter().map(|row| text::width(&row[column].text));

    widths.max().unwrap_or(0)
}

/// Returns the width that the terminal has left beside these columns. A pipe has no limit.
fn room_beside(widths: &[usize]) -> Option<usize> {
    let used: usize = widths.iter().map(|width| width + GAP.len()).sum();

    Some(output::terminal_width()?.saturating_sub(used))
}

fn format_row(row: &[Cell], padded_widths: &[usize], last_width: Option<usize>) -> String {
    let mut parts = Vec::new();

    for (column, cell) in row.iter().enumerate() {
        let fitted = match (padded_widths.get(column), last_width) {
            (Some(&width), _) => text::pad(&cell.text, width),
            (None, Some(width)) => text::fit(&cell.text, width),
            (None, None) => cell.text.clone(),
        };

        parts.push(cell.ink.paint(&fitted));
    }

    parts.join(GAP).trim_end().to_owned()
}
