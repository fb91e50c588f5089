//! What plain commands print. Colour is stripped unless a terminal is reading.

use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::Outcome;
use crate::model::Verdict;
use crate::text;

pub const PLAIN: &str = "";
pub const BOLD: &str = "1";
pub const DIM: &str = "2";
pub const RED: &str = "31";
pub const GREEN: &str = "32";
pub const YELLOW: &str = "33";
pub const MAGENTA: &str = "35";

pub fn verdict_colour(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Waiting => MAGENTA,
        Verdict::Held | Verdict::Throttled => YELLOW,
        Verdict::Working => GREEN,
        verdict if verdict.is_fault() => RED,
        _ => PLAIN,
    }
}

pub fn paint(text: &str, colour: &str) -> String {
    if colour.is_empty() {
        text.into()
    } else {
        format!("\x1b[{colour}m{text}\x1b[0m")
    }
}

/// A line that is ours, or has been made safe.
pub fn line(text: &str) -> Outcome {
    Ok(anstream::stdout().write_all(format!("{text}\n").as_bytes())?)
}

/// Text for a script to read as it is, and for a terminal without its controls.
pub fn verbatim(text: &str) -> Outcome {
    let text = if io::stdout().is_terminal() {
        text::visible(text)
    } else {
        text.into()
    };
    Ok(io::stdout()
        .write_all(format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)).as_bytes())?)
}

pub fn warn(message: &str) {
    let lines: Vec<_> = message.lines().map(text::plain).collect();
    let _ = writeln!(io::stderr(), "dogwatch: {}", lines.join("\n"));
}

pub fn json(value: &impl Serialize) -> Outcome {
    let mut json = serde_json::to_vec_pretty(value).map_err(io::Error::from)?;
    json.push(b'\n');
    Ok(io::stdout().write_all(&json)?)
}

pub type Cell = (String, &'static str);

pub fn cell(text: impl ToString) -> Cell {
    (text.to_string(), PLAIN)
}

/// Aligned columns. On a terminal, the last is cut to fit. `empty` stands in for a table with no rows.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
    empty: &str,
) -> Outcome {
    let safe = |row: [Cell; N]| row.map(|(text, colour)| (text::plain(&text).into_owned(), colour));
    let rows: Vec<[Cell; N]> = std::iter::once(headings.map(|heading| (heading.into(), DIM)))
        .chain(rows.into_iter().map(safe))
        .collect();
    if rows.len() == 1 {
        return line(empty);
    }
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| text::width(&row[column].0))
            .max()
            .unwrap_or(0)
    });
    let screen = io::stdout()
        .is_terminal()
        .then(|| crossterm::terminal::size().ok())
        .flatten()
        .filter(|(columns, _)| *columns > 0);
    let room = screen.map_or(usize::MAX, |(columns, _)| {
        usize::from(columns)
            .saturating_sub(widths[..N - 1].iter().sum::<usize>() + 2 * N - 2)
            .max(20)
    });
    let show = |row: &[Cell; N]| {
        let fitted = |column: usize| {
            if column + 1 < N {
                text::pad(&row[column].0, widths[column])
            } else {
                text::fit(&row[column].0, room)
            }
        };
        (0..N)
            .map(|column| paint(&fitted(column), row[column].1))
            .collect::<Vec<_>>()
            .join("  ")
            .trim_end()
            .to_owned()
    };
    line(&rows.iter().map(show).collect::<Vec<_>>().join("\n"))
}
