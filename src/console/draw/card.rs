//! The card of the selected pause.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::border::{Border, draw_placeholder, padded};
use super::hints::{Hint, hint, hint_row};
use super::row::{Below, Row, put, put_scrolled};
use super::scene::ConsoleScene;
use super::{activity, card_content, stderr, times};
use crate::api::{Card, PauseEntry, View};
use crate::console::action::{Action, GuardedAction};
use crate::console::drafts::Draft;
use crate::console::drawn::{CardFit, DrawnCard};
use crate::console::pane::PaneSize;
use crate::console::stderr_tail::LongLines;
use crate::console::theme::{ACCENT, ASK, BAD, CAUTION, QUIET, STRONG};
use crate::present::entries;
use crate::text;

const NO_PAUSE: &str = "Nothing is waiting on you. A pause appears here when an agent sends one, or a script runs `dogwatch ask`.";
const UNCONFIRMED: &str = "Unconfirmed: its connection dropped, so it may no longer wait.";

/// The lines of stderr under a zoomed pause.
const LEAD_UP_STDERR_LINES: usize = 5;

/// The most cells for the hint that there is more.
const WIDEST_MORE_HINT: usize = 30;
/// The cells of the bottom border that stay to the right of that hint.
const MORE_HINT_MARGIN: u16 = 3;

/// Draws the card. Returns what it shows, if that is an open pause with room for some of it.
pub fn draw(
    scene: &ConsoleScene,
    scroll: &mut usize,
    border: Border,
    area: Rect,
    buffer: &mut Buffer,
) -> Option<DrawnCard> {
    let Some(card) = &scene.view.card else {
        draw_placeholder(NO_PAUSE, border.draw(area, buffer), buffer);
        return None;
    };
    let pause = &card.pause;
    let draft = scene.drafts.get(pause);
    let inner = padded(border.with_note(note(pause, scene.view)).draw(area, buffer));

    let mut rows = card_content::rows(card, draft, scene.focus.size(), inner.width);
    let mut foot = foot_rows(scene, pause, draft, inner.width);

    let fit = if rows.len() <= body_and_foot(inner, &foot)[0].height.into() && !inner.is_empty() {
        CardFit::Whole
    } else {
        foot.splice(0..0, choice_rows(pause, draft, inner.width));
        CardFit::Cut
    };

    // The foot gives up its first rows before its last.
    let [body, foot_area] = body_and_foot(inner, &foot);
    let foot = foot.split_off(foot.len().saturating_sub(foot_area.height.into()));

    let below = match scene.focus.size() {
        PaneSize::Tiled => put_scrolled(rows, &mut 0, body, buffer),
        PaneSize::Zoomed => {
            rows.extend(lead_up_rows(scene, card, body.width));
            put_scrolled(rows, scroll, body, buffer)
        }
    };
    if below == Below::More && fit == CardFit::Cut {
        draw_more_hint(scene, pause, area, buffer);
    }
    put(foot, foot_area, buffer);

    if !pause.is_open() || body.is_empty() {
        return None;
    }

    Some(DrawnCard {
        pause: pause.id.clone(),
        fit,
    })
}

/// Divides the card. The foot leaves at least one row to the pause.
fn body_and_foot(inner: Rect, foot: &[Row]) -> [Rect; 2] {
    let foot_height = foot.len().min(inner.height.saturating_sub(1).into());

    Layout::vertical([Fill(1), Length(foot_height as u16)]).areas(inner)
}

/// Returns what has been chosen, for a card whose options may be out of sight.
fn choice_rows(pause: &PauseEntry, draft: &Draft, width: u16) -> Vec<Row> {
    let mut lines = Vec::new();

    if pause.multiple {
        lines.extend(card_content::option(pause, draft, draft.cursor));
    }

    let chosen: Vec<&str> = draft.chosen_among(pause).map(String::as_str).collect();
    if !chosen.is_empty() {
        lines.push(format!("chosen: {}", chosen.join(", ")));
    }

    let shown = text::visible(&lines.join("\n"));
    let rows = shown
        .lines()
        .flat_map(|line| text::wrap(line, width.into()));

    rows.map(|row| Row::of(row, ACCENT)).collect()
}

/// Returns an open pause's place among the others, and how long it has waited.
fn note(pause: &PauseEntry, view: &View) -> Option<String> {
    if !pause.is_open() {
        return None;
    }

    let number = view.pauses.selected + 1;
    let timing = times::of_pause(pause.opened_at, pause.expires_at, view);

    Some(format!(
        "{number} of {} · waiting {timing}",
        view.pauses.total
    ))
}

/// Returns the rows under a pause: the note that has been written, any doubt, and the keys.
fn foot_rows(scene: &ConsoleScene, pause: &PauseEntry, draft: &Draft, width: u16) -> Vec<Row> {
    let mut rows = Vec::new();

    if let Some(note) = &draft.note {
        rows.push(Row::of("note: ", QUIET).rest(note, width, ACCENT));
    }
    if pause.unconfirmed {
        rows.push(Row::new().rest(UNCONFIRMED, width, CAUTION));
    }
    rows.push(keys_row(scene, pause, draft, width));

    rows
}

/// Returns the keys that answer a pause, or why none does.
fn keys_row(scene: &ConsoleScene, pause: &PauseEntry, draft: &Draft, width: u16) -> Row {
    if !pause.is_open() {
        return Row::of(&entries::pause_fate(pause), STRONG);
    }
    if let Err(refusal) = scene.may_act {
        return Row::new().rest(&refusal.to_string(), width, QUIET);
    }
    if !pause.answerable {
        let why = pause.why.as_deref().unwrap_or("unanswerable");
        return Row::new().rest(why, width, CAUTION);
    }

    let hints = answer_hints(pause, draft, scene.view);

    hint_row(&hints, &scene.options.keys, width.into())
}

fn answer_hints(pause: &PauseEntry, draft: &Draft, view: &View) -> Vec<Hint> {
    let resume = if draft.is_armed {
        "again to resume"
    } else {
        "resume"
    };
    let mut hints = vec![
        hint(Action::Guarded(GuardedAction::Resume), resume),
        hint(Action::Guarded(GuardedAction::Cancel), "cancel"),
        hint(Action::Note, "note"),
    ];

    if pause.input.is_some() {
        hints.push(hint(Action::Edit, "edit"));
    }
    if pause.multiple && !pause.options.is_empty() {
        hints.push(hint(Action::Choose, "tick"));
        hints.push(hint(Action::Right, "move"));
    } else if !pause.options.is_empty() {
        hints.push(hint(Action::Choose, "option"));
    }
    if view.pauses.total > 1 {
        hints.push(hint(Action::NextPause, "next"));
    }

    hints
}

/// Says, in the bottom border, that the pause goes on and which key shows the rest.
///
/// It repeats that the pause is risky, since that row may be out of sight.
fn draw_more_hint(scene: &ConsoleScene, pause: &PauseEntry, area: Rect, buffer: &mut Buffer) {
    let more = match scene.focus.size() {
        PaneSize::Tiled => hint(Action::Guarded(GuardedAction::Resume), "shows it all"),
        PaneSize::Zoomed => hint(Action::PageDown, "more"),
    };
    let more = hint_row(&[more], &scene.options.keys, WIDEST_MORE_HINT);
    let warning = if pause.risky { " ▲ risky" } else { "" };
    let row = Row::of(warning, BAD.bold()).add(" … ", ASK).join(more);

    // A hint ends with two spaces, and one is enough here.
    let width = row.width() as u16 - 1;
    let in_border = Rect {
        x: area.right().saturating_sub(width + MORE_HINT_MARGIN),
        y: area.bottom().saturating_sub(1),
        width,
        height: 1,
    };

    put([row], in_border.intersection(area), buffer);
}

/// Returns the agent's last steps before the pause, and the end of its stderr.
fn lead_up_rows(scene: &ConsoleScene, card: &Card, width: u16) -> Vec<Row> {
    let mut rows = Vec::new();

    if !card.lead_up.is_empty() {
        rows.extend([Row::new(), Row::of("What led up to it", STRONG)]);
    }
    for entry in &card.lead_up {
        rows.push(activity::add_entry(Row::new(), entry, scene.view, width));
    }

    let lines = scene.stderr.last_lines(LEAD_UP_STDERR_LINES);
    if !lines.is_empty() {
        rows.extend([Row::new(), Row::of("Its stderr", STRONG)]);
    }
    for line in lines {
        rows.extend(stderr::line_rows(line, LongLines::Cut, scene.view, width));
    }

    rows
}
