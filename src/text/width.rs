//! Cuts at graphemes and measures in cells.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }
}

/// The length in bytes of the longest start of `text` that fits in `cells`.
fn prefix(text: &str, cells: usize) -> usize {
    let mut used = 0;
    let overflow = text.grapheme_indices(true).find(|(_, grapheme)| {
        used += grapheme.width();
        used > cells
    });
    overflow.map_or(text.len(), |(at, _)| at)
}

/// The text if it fits, else its start and an ellipsis.
pub fn fit(text: &str, cells: usize) -> String {
    match cells {
        _ if (text.is_ascii() && text.len() <= cells) || prefix(text, cells) == text.len() => {
            text.to_owned()
        }
        0 => String::new(),
        _ => format!("{}…", &text[..prefix(text, cells - 1)]),
    }
}

/// Exactly `cells` wide.
pub fn pad(text: &str, cells: usize) -> String {
    let fitted = fit(text, cells);
    let missing = cells.saturating_sub(width(&fitted));
    fitted + &" ".repeat(missing)
}

/// Breaks one line into rows, after a space where there is one. No character is dropped.
pub fn wrap(line: &str, cells: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let hard = prefix(text, cells).max(text.graphemes(true).next().map_or(0, str::len));
        if hard == text.len() {
            return Some(text);
        }
        let end = text[..hard]
            .rfind(' ')
            .filter(|&space| space > hard / 2)
            .map_or(hard, |space| space + 1);
        rest = Some(&text[end..]);
        Some(&text[..end])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_text_is_cut_at_graphemes_for_every_width() {
        let text = format!("a{}", "汉👩‍💻".repeat(200));
        for cells in 0..=200 {
            assert_eq!(width(&pad(&text, cells)), cells);
            assert!(!fit(&text, cells).contains("\u{200d}…"));
            assert_eq!(wrap(&text, cells).collect::<String>(), text);
            assert!(wrap(&text, cells).all(|row| width(row) <= cells.max(2)));
        }
    }
}
