//! The lists that go with the zoomed card: every open pause, and the history of decisions.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};

use crate::api::{PauseLine, View};
use crate::console::theme::{ACCENT, BAD, PLAIN, QUIET, STRONG};
use crate::console::widgets::border::{Border, bordered_height, padded};
use crate::console::widgets::list::{ListMark, items_in_view, places_in_view};
use crate::console::widgets::row::{Row, put};
use crate::console::widgets::times;

/// From this width, the lists are beside the card and not around it.
const BESIDE_FROM: u16 = 150;
const BESIDE_PERCENT: u16 = 33;
/// Around the card, each list has at most this fraction of the height.
const AROUND_DIVISOR: u16 = 6;
/// With no card, the lists have all but its border and its two rows.
const EMPTY_CARD_HEIGHT: u16 = 4;
const ROWS_PER_DECIDED: usize = 2;

/// The width of most ages: `45m`.
const AGE_WIDTH: usize = 3;
/// Puts a decided pause's second row under its agent, past a time of day.
const PAST_TIME: &str = "      ";

/// Draws the lists around the room for the card, and returns that room.
pub fn draw_around_card(view: &View, area: Rect, buffer: &mut Buffer) -> Rect {
    // A lone pause that is on the card needs no list.
    let is_lone = view.pauses.total == 1 && view.card.is_some();
    let open_rows = if is_lone { 0 } else { view.pauses.total };
    let decided_rows = view.decided.len() * ROWS_PER_DECIDED;

    let height = |rows: usize, most: u16| match rows.min(most.into()) {
        0 => Length(0),
        rows => Length(bordered_height(rows)),
    };

    let [open, card, decided] = if view.card.is_none() {
        let half = area.height.saturating_sub(EMPTY_CARD_HEIGHT) / 2;

        Layout::vertical([
            height(open_rows, half),
            Length(EMPTY_CARD_HEIGHT),
            height(decided_rows, area.height),
        ])
        .areas(area)
    } else if area.width >= BESIDE_FROM && open_rows + decided_rows > 0 {
        let [side, card] = Layout::horizontal([Percentage(BESIDE_PERCENT), Fill(1)]).areas(area);
        let [open, decided] =
            Layout::vertical([height(open_rows, side.height / 2), Fill(1)]).areas(side);

        [open, card, decided]
    } else {
        let most = area.height / AROUND_DIVISOR;
        let most_decided = most.saturating_sub(ROWS_PER_DECIDED as u16) / 2 * 2;

        Layout::vertical([
            height(open_rows, most),
            Fill(1),
            height(decided_rows, most_decided),
        ])
        .areas(area)
    };

    draw_open(view, open, buffer);
    draw_decided(view, decided, buffer);

    card
}

fn draw_open(view: &View, area: Rect, buffer: &mut Buffer) {
    let inner = Border::new("Open, oldest first", QUIET).draw(area, buffer);
    let mark = match view.card {
        Some(_) => ListMark::FocusedAt(view.pauses.selected),
        None => ListMark::Hidden,
    };

    let in_view = places_in_view(view.pauses.selected, view.pauses.total, inner.height);
    let shown = items_in_view(&view.pauses, in_view);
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

fn draw_decided(view: &View, area: Rect, buffer: &mut Buffer) {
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
