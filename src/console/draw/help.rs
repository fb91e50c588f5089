//! The list of keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};

use super::border::{Border, padded};
use super::row::{Row, put_scrolled};
use crate::api::View;
use crate::console::bindings::{self, BindingGroup};
use crate::console::keys::Keys;
use crate::console::theme::{ACCENT, PLAIN, STRONG};

/// Two columns fit on a screen of 80. Each ends with a gap, which the last can do without.
const COLUMN_WIDTH: u16 = 39;
const COLUMN_GAP: u16 = 2;
/// A column is filled to this height, if there is room, before the next one starts.
const FULL_COLUMN: usize = 20;
const KEYS_WIDTH: usize = 8;

/// Draws the keys over the panes, in as many columns as fit.
pub fn draw(keys: &Keys, view: &View, scroll: &mut usize, area: Rect, buffer: &mut Buffer) {
    Clear.render(area, buffer);
    let note = "any key closes; j and k scroll".to_owned();
    let inner = padded(
        Border::new("Keys", ACCENT)
            .with_note(note)
            .draw(area, buffer),
    );

    let mut rows = Vec::new();
    for group in bindings::GENERAL_GROUPS {
        rows.extend(group_rows(group, keys));
    }
    if view.replay.is_some() {
        rows.extend(group_rows(&bindings::REPLAY, keys));
    }

    let room = usize::from(inner.height);
    let columns = ((inner.width + COLUMN_GAP) / COLUMN_WIDTH).max(1);
    let column_height = rows
        .len()
        .div_ceil(columns.into())
        .max(room.min(FULL_COLUMN));

    *scroll = (*scroll).min(column_height.saturating_sub(room));

    let mut column_area = Rect {
        width: COLUMN_WIDTH,
        ..inner
    };
    for column in rows.chunks(column_height) {
        // The last column may be short, and then stops scrolling before the others.
        let mut column_scroll = *scroll;
        let visible = column_area.intersection(inner);
        put_scrolled(column.to_vec(), &mut column_scroll, visible, buffer);

        column_area.x += COLUMN_WIDTH;
    }
}

fn group_rows(group: &BindingGroup, keys: &Keys) -> Vec<Row> {
    let mut rows = vec![Row::of(group.title, STRONG)];

    for binding in group.bindings {
        let listed = match keys.all(binding.action) {
            [first, _, .., last] => format!("{first}-{last}"),
            few => few.join(" "),
        };

        let row = Row::new().cell(&listed, KEYS_WIDTH, ACCENT);
        rows.push(row.add(binding.help, PLAIN));
    }

    rows
}
