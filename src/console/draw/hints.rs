//! Hints: a key, and a word or two on what it does.

use super::row::Row;
use crate::console::action::Action;
use crate::console::keys::Keys;
use crate::console::theme::{ACCENT, PLAIN};

/// The blank cells after each hint. The last hint's may run past the edge.
const GAP: &str = "  ";

#[derive(Clone, Copy)]
pub struct Hint {
    action: Action,
    label: &'static str,
}

pub fn hint(action: Action, label: &'static str) -> Hint {
    Hint { action, label }
}

/// Returns a row of the hints that fit in `width`. An action that has no key has no hint.
pub fn hint_row(hints: &[Hint], keys: &Keys, width: usize) -> Row {
    let mut row = Row::new();

    for hint in hints {
        let Some(key) = keys.first(hint.action) else {
            continue;
        };

        let next = Row::of(key, ACCENT.bold()).add(&format!(" {}{GAP}", hint.label), PLAIN);
        if row.width() + next.width() <= width + GAP.len() {
            row = row.join(next);
        }
    }

    row
}
