//! A diff in colour, with each line's number before it.

use super::diff::{DiffLine, DiffLineKind, DiffedChange};
use super::row::Row;
use crate::console::theme::{ACCENT, BAD, GOOD, PLAIN, QUIET};
use crate::text;

/// The cells of a line's sign, and of the space on each side of it.
const SIGN_WIDTH: usize = 3;

/// Returns the rows of these lines, wrapped, with their hidden characters spelt out.
///
/// `name_file` gives the name under which a file's path is shown.
pub fn rows(lines: &[DiffLine], width: usize, name_file: impl Fn(&str) -> &str) -> Vec<Row> {
    let highest = lines.iter().filter_map(|line| line.number).max();
    let digits = highest.map_or(0, |number| number.to_string().len());

    let mut rows = Vec::new();
    for line in lines {
        let shown = text::visible(line.text);

        let (sign, style) = match line.kind {
            DiffLineKind::Added => ('+', GOOD),
            DiffLineKind::Removed => ('-', BAD),
            DiffLineKind::Context => (' ', PLAIN),
            DiffLineKind::Gap => {
                rows.push(Row::new().number("…", digits, QUIET));
                continue;
            }
            DiffLineKind::File(change) => {
                rows.extend(file_row(name_file(&shown), change).wrapped(width));
                continue;
            }
            DiffLineKind::Other => {
                rows.extend(Row::of(&shown, ACCENT).wrapped(width));
                continue;
            }
        };

        let mut number = line.number.map(|it| it.to_string()).unwrap_or_default();
        for part in text::wrap(&shown, width.saturating_sub(digits + SIGN_WIDTH)) {
            let gutter = Row::new().number(&number, digits, QUIET);

            rows.push(gutter.add(&format!("{sign} {part}"), style));
            number.clear();
        }
    }

    rows
}

fn file_row(name: &str, change: DiffedChange) -> Row {
    let row = Row::of(name, ACCENT.bold());

    match change {
        DiffedChange::Edited => row,
        DiffedChange::Created => row.add(" (new file)", GOOD),
        DiffedChange::Deleted => row.add(" (deleted)", BAD),
    }
}

/// Returns a path relative to a folder, if it plainly lies inside it, and otherwise as it is.
pub fn relative<'a>(path: &'a str, folder: Option<&str>) -> &'a str {
    let inside = folder.and_then(|folder| path.strip_prefix(folder)?.strip_prefix('/'));

    match inside {
        Some(inside) if inside.split('/').all(|part| !matches!(part, "" | "..")) => inside,
        Some(_) | None => path,
    }
}
