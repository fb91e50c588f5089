//! Lists: which rows are in view, how wide a column is, and the mark on the selected row.

use std::ops::Range;

use super::row::Row;
use crate::api::Window;
use crate::console::theme::ACCENT;
use crate::text;

/// The cells at the start of each row that are kept for the mark.
pub const MARK_WIDTH: usize = 2;

/// How a list shows its selected row.
#[derive(Clone, Copy)]
pub enum ListMark {
    Hidden,
    /// The row at this place is marked.
    At(usize),
    /// The row at this place is marked and stands out, since its list has the focus.
    FocusedAt(usize),
}

impl ListMark {
    /// Returns the row at `place`. `fill` adds its content after the mark.
    pub fn row(self, place: usize, fill: impl FnOnce(Row) -> Row) -> Row {
        let marked = || Row::of("▸ ", ACCENT);

        match self {
            Self::At(selected) if selected == place => fill(marked()),
            Self::FocusedAt(selected) if selected == place => fill(marked()).highlighted(),
            Self::Hidden | Self::At(_) | Self::FocusedAt(_) => fill(Row::of("  ", ACCENT)),
        }
    }
}

/// An item of a list, and its place in the whole list.
pub struct InView<'a, T> {
    pub place: usize,
    pub item: &'a T,
}

/// Returns the places of a list that are on screen, with the selected one kept in the middle.
pub fn places_in_view(selected: usize, total: usize, height: u16) -> Range<usize> {
    let height = usize::from(height);
    let last_start = total.saturating_sub(height);
    let start = selected.saturating_sub(height / 2).min(last_start);

    start..total.min(start + height)
}

/// Returns the items of a window that are on screen.
pub fn items_in_view<T>(window: &Window<T>, height: u16) -> Vec<InView<'_, T>> {
    let mut items = Vec::new();

    for place in places_in_view(window.selected, window.total, height) {
        if let Some(item) = window.get(place) {
            items.push(InView { place, item });
        }
    }

    items
}

/// Returns the width of the widest of these texts, up to `most`.
pub fn column_width(texts: impl IntoIterator<Item = impl AsRef<str>>, most: u16) -> usize {
    let widths = texts.into_iter().map(|text| text::width(text.as_ref()));

    widths.max().unwrap_or(0).min(most.into())
}
