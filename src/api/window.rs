//! The part of a long list that lies around a selection.

use serde::{Deserialize, Serialize};

/// A selection by id. Where the id is absent or gone, the row at `index` stands in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub id: Option<String>,
    pub index: usize,
}

impl Anchor {
    /// Returns the place in `all` of the selected item, or 0 if there are no items.
    pub fn place_in<I>(&self, all: &[I], has_id: impl Fn(&I, &str) -> bool) -> usize {
        let last = all.len().saturating_sub(1);
        let stand_in = self.index.min(last);

        let Some(id) = &self.id else {
            return stand_in;
        };

        // The item is usually where it was, which saves searching a long list for every frame.
        if all.get(stand_in).is_some_and(|item| has_id(item, id)) {
            return stand_in;
        }

        all.iter()
            .position(|item| has_id(item, id))
            .unwrap_or(stand_in)
    }
}

/// The rows around a selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window<T> {
    pub rows: Vec<T>,
    /// The place of the first row in the whole list.
    pub start: usize,
    /// The place of the selected row in the whole list.
    pub selected: usize,
    /// The length of the whole list.
    pub total: usize,
}

// A derived `Default` would ask for a default row too.
impl<T> Default for Window<T> {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            start: 0,
            selected: 0,
            total: 0,
        }
    }
}

impl<T> Window<T> {
    /// Makes a `row` of the selected item of `all`, and of up to `reach` items on each side of it.
    pub fn around<I>(
        all: &[I],
        anchor: &Anchor,
        reach: usize,
        has_id: impl Fn(&I, &str) -> bool,
        row: impl FnMut(&I) -> T,
    ) -> Self {
        let selected = anchor.place_in(all, has_id);

        let start = selected.saturating_sub(reach);
        let last_wanted = selected.saturating_add(reach);
        let end = last_wanted.saturating_add(1).min(all.len());

        Self {
            rows: all[start..end].iter().map(row).collect(),
            start,
            selected,
            total: all.len(),
        }
    }

    /// Returns the row at this place in the whole list, if the window holds it.
    pub fn get(&self, index: usize) -> Option<&T> {
        let place_in_window = index.checked_sub(self.start)?;

        self.rows.get(place_in_window)
    }

    /// Returns the selected row.
    pub fn current(&self) -> Option<&T> {
        self.get(self.selected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LETTERS: &[&str] = &["a", "b", "c", "d", "e"];

    fn around(all: &[&'static str], id: &str, index: usize, reach: usize) -> Window<&'static str> {
        let anchor = Anchor {
            id: Some(id.to_owned()),
            index,
        };

        Window::around(all, &anchor, reach, |item, id| *item == id, |item| *item)
    }

    #[test]
    fn a_selection_follows_its_row() {
        let window = around(LETTERS, "d", 0, 1);

        assert_eq!(window.current(), Some(&"d"));
        assert_eq!(window.rows, ["c", "d", "e"]);
        assert_eq!(window.get(1), None);
    }

    #[test]
    fn the_nearest_row_stands_in_for_one_that_has_gone() {
        assert_eq!(around(LETTERS, "gone", 1, 1).current(), Some(&"b"));
        assert_eq!(around(LETTERS, "gone", 9, 1).current(), Some(&"e"));
    }

    #[test]
    fn the_longest_reach_gives_the_whole_list() {
        assert_eq!(around(LETTERS, "c", 2, usize::MAX).rows, LETTERS);
    }

    #[test]
    fn an_empty_list_gives_an_empty_window() {
        assert_eq!(around(&[], "a", 3, 1), Window::default());
    }
}
