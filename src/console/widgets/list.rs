//! Lists: which row is selected, which are in view, and how wide a column is.

use std::ops::Range;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::border::bordered_height;
use super::row::Row;
use crate::api::{Anchor, Window};
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::step::{self, Stepped};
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
    /// Returns the mark of a pane that shows its selected row only while it has the focus.
    pub fn if_focused(pane: PaneId, selected: usize, scene: &Scene) -> Self {
        if scene.focus.is_on(pane) {
            Self::FocusedAt(selected)
        } else {
            Self::Hidden
        }
    }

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

/// Returns the items of a window that are at these places.
pub fn items_in_view<T>(window: &Window<T>, places: Range<usize>) -> Vec<InView<'_, T>> {
    let mut items = Vec::new();

    for place in places {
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

/// Divides a zoomed pane between a list of this many rows and, below it, the selected row in full.
pub fn list_above_details(rows: usize, area: Rect) -> [Rect; 2] {
    let height = bordered_height(rows).min(area.height / 2);

    Layout::vertical([Length(height.max(bordered_height(1))), Fill(1)]).areas(area)
}

/// Returns an anchor on the row at `index`. It has no id if that row lies outside the window.
pub fn anchor_at<T>(index: usize, window: &Window<T>, id_of: impl Fn(&T) -> &str) -> Anchor {
    Anchor {
        id: window.get(index).map(|row| id_of(row).to_owned()),
        index,
    }
}

/// Moves a selection by this many rows.
pub fn move_anchor<T>(
    anchor: &mut Anchor,
    by: isize,
    window: &Window<T>,
    id_of: impl Fn(&T) -> &str,
) -> Stepped {
    let stepped = step::take(&mut anchor.index, by, window.total);
    *anchor = anchor_at(anchor.index, window, id_of);

    stepped
}
