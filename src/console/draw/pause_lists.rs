//! The lists that go with the zoomed card: every open pause, and the history of decisions.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::border::{Border, padded};
use super::list::{ListMark, items_in_view};
use super::row::{Row, put};
use super::times;
use crate::api::{PauseLine, View};
use crate::console::theme::{ACCENT, BAD, PLAIN, QUIET, STRONG};

/// The width of most ages: `45m`.
const AGE_WIDTH: usize = 3;
/// Puts a decided pause's second row under its agent, past a time of day.
const PAST_TIME: &str = "      ";

pub fn draw_open(view: &View, area: Rect, buffer: &mut Buffer) {
    let inner = Border::new("Open, oldest first", QUIET).draw(area, buffer);
    let mark = ListMark::FocusedAt(view.pauses.selected);

    let shown = items_in_view(&view.pauses, inner.height);
    let rows = shown.iter().map(|pause| {
        mark.row(pause.place, |row| {
            add_open(row, pause.item, view, inner.width)
        })
    });

    put(rows, inner, buffer);
}

fn add_open(row: Row, pause: &PauseLine, view: &View, width: u16) -> Row {
    let timing = times::of_pause(pause.opened_at, pause.expires_at, view);
    let mut row = row
        .number(&timing, AGE_WIDTH, QUIET)
        .add(&format!("{} ", pause.agent), STRONG);

    if pause.risky {
        row = row.add("risky ", BAD);
    }

    row.rest(&pause.headline, width, PLAIN)
}

pub fn draw_decided(view: &View, area: Rect, buffer: &mut Buffer) {
    let inner = padded(Border::new("Decided", QUIET).draw(area, buffer));

    let pauses = view.decided.iter();
    let rows = pauses.flat_map(|pause| decided_rows(pause, view, inner.width));

    put(rows, inner, buffer);
}

/// Returns one row on how a pause ended, and one on what it asked.
fn decided_rows(pause: &PauseLine, view: &View, width: u16) -> [Row; 2] {
    let when = times::to_the_minute(pause.closed_at.unwrap_or(view.now), view);
    let ending = Row::of(&when, QUIET)
        .add(&format!(" {} ", pause.agent), STRONG)
        .rest(&pause.fate, width, PLAIN);

    let mut request = Row::of(PAST_TIME, PLAIN);
    if let Some(note) = &pause.note {
        request = request.add(&format!("\"{note}\" "), ACCENT);
    }

    [ending, request.rest(&pause.headline, width, QUIET)]
}
