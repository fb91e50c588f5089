//! The list of keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::console::bindings::{self, BindingGroup};
use crate::console::keys::Keys;
use crate::console::scene::Scene;
use crate::console::theme::{ACCENT, PLAIN, STRONG};
use crate::console::widgets::border::{Border, draw_foot, padded};
use crate::console::widgets::hints::fixed_hint_row;
use crate::console::widgets::row::Row;
use crate::console::widgets::scroll::Scroll;

/// Two columns fit on a screen of 80, with a space after the first.
const COLUMN_WIDTH: usize = 38;
const KEYS_WIDTH: usize = 8;

/// Draws the keys over the panes, in as many columns as fit. A group is never split.
pub fn draw(scene: &Scene, scroll: &mut Scroll, area: Rect, buffer: &mut Buffer) {
    let inner = padded(Border::new("Keys", ACCENT).draw(area, buffer));
    let column_count = (usize::from(inner.width) / COLUMN_WIDTH).max(1);
    let column_width = usize::from(inner.width) / column_count;

    let mut columns: Vec<Vec<Row>> = vec![Vec::new(); column_count];
    for group in bindings::groups_for(scene.view()) {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            shortest.extend(group_rows(group, scene.keys()));
            shortest.push(Row::new());
        }
    }

    let length = columns
        .iter()
        .map(Vec::len)
        .max()
        .unwrap_or(0)
        .saturating_sub(1);
    let rows: Vec<Row> = (0..length)
        .map(|place| {
            let cells = columns
                .iter()
                .map(|column| column.get(place).cloned().unwrap_or_default());

            cells.fold(Row::new(), |row, cell| {
                row.column(cell, column_width.saturating_sub(1))
            })
        })
        .collect();
    scroll.draw(&rows, inner, area, buffer);

    let keys: &[_] = if length > inner.height.into() {
        &[("j k", "scroll"), ("any other key", "closes")]
    } else {
        &[("any key", "closes")]
    };
    draw_foot(fixed_hint_row(keys), area, buffer);
}

fn group_rows(group: &BindingGroup, keys: &Keys) -> Vec<Row> {
    let mut rows = vec![Row::of(group.title, STRONG)];

    for binding in group.bindings {
        let listed = match keys.all(binding.command) {
            [first, _, .., last] => format!("{first}-{last}"),
            few => few.join(" "),
        };

        let row = Row::new().cell(&listed, KEYS_WIDTH, ACCENT);
        rows.push(row.add(binding.help, PLAIN));
    }

    rows
}
