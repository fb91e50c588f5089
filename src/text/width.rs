//! Cuts text at graphemes, and measures it in a terminal's cells.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Returns how many cells the text takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }
}

/// Returns the text if it fits in `cells`, and otherwise its start and an ellipsis.
pub fn fit(text: &str, cells: usize) -> String {
    if fits(text, cells) {
        return text.to_owned();
    }

    match cells.checked_sub(1) {
        Some(before_ellipsis) => format!("{}…", start_that_fits(text, before_ellipsis)),
        None => String::new(),
    }
}

/// Returns the text if it fits in `cells`, and otherwise its start, an ellipsis and more of its end.
pub fn fit_ends(text: &str, cells: usize) -> String {
    if width(text) <= cells {
        return text.to_owned();
    }

    let start = fit(text, cells.div_ceil(3));
    let mut room = cells.saturating_sub(width(&start));
    let mut end = text.len();

    for (place, grapheme) in text.grapheme_indices(true).rev() {
        let Some(left) = room.checked_sub(width(grapheme)) else {
            break;
        };

        room = left;
        end = place;
    }

    start + &text[end..]
}

/// Returns the text cut or filled to exactly `cells`.
pub fn pad(text: &str, cells: usize) -> String {
    let fitted = fit(text, cells);
    let spare_cells = cells.saturating_sub(width(&fitted));

    fitted + &" ".repeat(spare_cells)
}

/// Breaks one line into rows, after a space where there is one. No character is dropped, and an empty line is one row.
pub fn wrap(line: &str, cells: usize) -> impl Iterator<Item = &str> {
    let mut remaining = Some(line);

    std::iter::from_fn(move || {
        let text = remaining.take()?;
        let (row, rest) = text.split_at(first_row_length(text, cells));

        if !rest.is_empty() {
            remaining = Some(rest);
        }

        Some(row)
    })
}

/// Returns the length in bytes of the text's first row.
fn first_row_length(text: &str, cells: usize) -> usize {
    let mut row = start_that_fits(text, cells);

    // A row takes at least one grapheme, however narrow it is, so that wrapping ends.
    if row.is_empty() {
        row = text.graphemes(true).next().unwrap_or_default();
    }

    if row.len() == text.len() {
        return row.len();
    }

    // Breaking at a space in the first half would leave most of the row empty.
    match row.rfind(' ') {
        Some(space) if space > row.len() / 2 => space + 1,
        _ => row.len(),
    }
}

fn fits(text: &str, cells: usize) -> bool {
    let is_short_ascii = text.len() <= cells && text.is_ascii();

    is_short_ascii || start_that_fits(text, cells).len() == text.len()
}

/// Returns the longest start of the text that fits in `cells`.
fn start_that_fits(text: &str, cells: usize) -> &str {
    let mut used_cells = 0;

    for (index, grapheme) in text.grapheme_indices(true) {
        used_cells += grapheme.width();

        if used_cells > cells {
            return &text[..index];
        }
    }

    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_text_is_cut_at_graphemes_for_every_width() {
        let text = format!("a{}", "汉👩‍💻".repeat(200));

        for cells in 0..=200 {
            assert_eq!(width(&pad(&text, cells)), cells);
            assert!(width(&fit_ends(&text, cells)) <= cells);
            assert!(!fit(&text, cells).contains("\u{200d}…"));
            assert_eq!(wrap(&text, cells).collect::<String>(), text);
            assert!(wrap(&text, cells).all(|row| width(row) <= cells.max(2)));
        }
    }

    #[test]
    fn a_row_ends_after_a_space_unless_that_wastes_half_of_it() {
        let rows = |line| wrap(line, 8).collect::<Vec<_>>();

        assert_eq!(rows("fix it today"), ["fix it ", "today"]);
        assert_eq!(rows("a longerword"), ["a longer", "word"]);
        assert_eq!(rows(""), [""]);
    }
}
