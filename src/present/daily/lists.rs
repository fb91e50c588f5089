//! Lists of a bounded length.

use crate::model::words;
use crate::present::document::{Phrase, TextRole};

/// Bytes of a subject, a title or a reason in a list.
const REMARK_BYTES: usize = 240;

/// Returns the first `most` items, and then a count of the rest of `total`.
pub fn shortened(items: impl IntoIterator<Item = Phrase>, most: usize, total: u64) -> Vec<Phrase> {
    let mut shown: Vec<Phrase> = items.into_iter().take(most).collect();

    let rest = total.saturating_sub(shown.len() as u64);
    if !shown.is_empty() {
        shown.extend(and_more(rest));
    }

    shown
}

/// Returns the first `most` items, and then a count of the rest.
pub fn first_of(items: impl ExactSizeIterator<Item = Phrase>, most: usize) -> Vec<Phrase> {
    let total = items.len() as u64;

    shortened(items, most, total)
}

/// Counts what a list leaves out, if it leaves out anything.
pub fn and_more(rest: u64) -> Option<Phrase> {
    if rest == 0 {
        return None;
    }

    Some(Phrase::new(TextRole::Aside, format!("and {rest} more")))
}

/// Returns an agent's text at a length that suits a list.
pub fn remark(text: &str) -> String {
    words::line(text, REMARK_BYTES)
}
