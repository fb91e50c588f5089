//! The selected agent's feed, and each entry's input and output.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::border::{Border, draw_placeholder, padded};
use super::explanation::NO_PAUSE;
use super::list::{ListMark, places_in_view};
use super::row::{Row, paragraph, put, put_scrolled};
use super::times;
use crate::api::{Activity, Tone, View};
use crate::console::focus::Focus;
use crate::console::pane::Pane;
use crate::console::selected;
use crate::console::theme::{self, ACCENT, PLAIN, QUIET, STRONG};

const NO_ACTIVITY: &str = "Nothing yet. Steps, messages and results appear here.";

/// The row of the screen under the header. A feed that starts there has the card's room.
const FIRST_BODY_ROW: u16 = 1;
/// The width of a time to the second.
const TIME_WIDTH: usize = 8;
/// The width of all but the longest label.
const LABEL_WIDTH: usize = 7;

pub fn draw(view: &View, focus: &Focus, mut border: Border, area: Rect, buffer: &mut Buffer) {
    let has_cards_room = !focus.is_zoomed() && area.y <= FIRST_BODY_ROW;
    if has_cards_room && view.pauses.total == 0 {
        border = border.with_note(NO_PAUSE.to_owned());
    }
    let inner = border.draw(area, buffer);

    let entries = selected::feed(view);
    let Some(latest) = entries.len().checked_sub(1) else {
        return draw_placeholder(NO_ACTIVITY, inner, buffer);
    };
    let chosen = latest.saturating_sub(focus.cursor_in(Pane::Activity));

    let rows = places_in_view(chosen, entries.len(), inner.height).map(|place| {
        let fill = |row| add_entry(row, &entries[place], view, inner.width);

        if focus.is_on(Pane::Activity) {
            ListMark::FocusedAt(chosen).row(place, fill)
        } else {
            fill(Row::of(" ", PLAIN))
        }
    });
    put(rows, inner, buffer);
}

/// Adds an entry's time, label and text to a row.
pub fn add_entry(row: Row, entry: &Activity, view: &View, width: u16) -> Row {
    let date_of = |at| view.calendar.local(at).date();
    let when = if date_of(entry.at) == date_of(view.now) {
        times::to_the_second(entry.at, view)
    } else {
        format!("{} ago", times::since(entry.at, view))
    };

    let style = theme::tone_style(entry.tone);
    let label_style = if entry.tone == Tone::Plain {
        ACCENT
    } else {
        style
    };

    row.cell(&when, TIME_WIDTH, QUIET)
        .word(&entry.label, LABEL_WIDTH, label_style)
        .rest(&entry.text, width, style)
}

/// Draws the entry at the cursor in full.
pub fn draw_details(
    view: &View,
    cursor: usize,
    scroll: &mut usize,
    area: Rect,
    buffer: &mut Buffer,
) {
    let Some(entry) = selected::feed_entry(view, cursor) else {
        return;
    };

    let title = format!(
        "{} at {}",
        entry.label,
        times::to_the_minute(entry.at, view)
    );
    let inner = padded(Border::new(title, QUIET).draw(area, buffer));

    let mut rows = paragraph(&entry.text, inner.width, theme::tone_style(entry.tone));
    for part in &entry.parts {
        rows.extend([Row::new(), Row::of(&part.name, STRONG)]);
        rows.extend(paragraph(&part.text, inner.width, PLAIN));
    }

    put_scrolled(rows, scroll, inner, buffer);
}
