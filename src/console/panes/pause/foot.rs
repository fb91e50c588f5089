//! What stays at the foot of a card, however it is cut or scrolled.

use super::content;
use super::drafts::Draft;
use crate::api::PauseEntry;
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::scene::Scene;
use crate::console::theme::{ACCENT, ASK, BAD, CAUTION, QUIET, STRONG};
use crate::console::widgets::hints::{Hint, hint, hint_row};
use crate::console::widgets::row::{Row, paragraph};
use crate::model::words;
use crate::present::entries;
use crate::protocol::QUESTION;
use crate::text;

const UNCONFIRMED: &str = "Unconfirmed: its connection dropped, so it may no longer wait.";

/// Returns the note that has been written, and any doubt about whether an answer can be given.
pub fn remarks(pause: &PauseEntry, draft: &Draft, width: u16) -> Vec<Row> {
    let mut rows = Vec::new();

    if let Some(note) = &draft.note {
        rows.push(Row::of("note: ", QUIET).rest(note, width, ACCENT));
    }
    if pause.unconfirmed {
        rows.push(Row::new().rest(UNCONFIRMED, width, CAUTION));
    }
    if pause.is_open() && !pause.answerable {
        rows.extend(paragraph(
            pause.why.as_deref().unwrap_or("unanswerable"),
            width,
            CAUTION,
        ));
    }

    rows
}

/// Returns what has been chosen, for a card whose options may be out of sight.
pub fn choices(pause: &PauseEntry, draft: &Draft, width: u16) -> Vec<Row> {
    let mut lines = Vec::new();

    if pause.multiple {
        lines.extend(content::option(pause, draft, draft.cursor));
    }

    let chosen: Vec<&str> = draft.chosen_among(pause).map(String::as_str).collect();
    if !chosen.is_empty() {
        lines.push(format!("chosen: {}", chosen.join(", ")));
    }

    let shown = text::visible(&lines.join("\n"));

    shown
        .lines()
        .flat_map(|line| paragraph(line, width, ACCENT))
        .collect()
}

/// Says how much of the pause is below, and which key shows it. It repeats that the pause is risky, since
/// that row may be out of sight.
pub fn more(pause: &PauseEntry, rows_below: usize, scene: &Scene) -> Row {
    let row = Row::of(if pause.risky { "▲ risky  " } else { "" }, BAD.bold());
    if rows_below == 0 {
        return row.add("That is all of it.", QUIET);
    }

    let key = if scene.focus.is_zoomed() {
        hint(KeyCommand::PageDown, "more")
    } else if scene.may_act().is_ok() && pause.answerable {
        hint(KeyCommand::RESUME, "shows it all")
    } else {
        hint(KeyCommand::Zoom, "in pane 2 shows it all")
    };

    row.add(
        &format!("↓ {}  ", words::count(rows_below, "more line")),
        ASK,
    )
    .join(hint_row(&[key], scene.keys(), usize::MAX))
}

/// Returns the keys that answer a pause, or why none does.
pub fn keys(pause: &PauseEntry, resume: &'static str, scene: &Scene, width: u16) -> Row {
    if !pause.is_open() {
        return Row::of(&entries::pause_fate(pause), STRONG);
    }
    if let Err(refusal) = scene.may_act() {
        return Row::of(&refusal.to_string(), QUIET);
    }
    if !pause.answerable {
        return Row::of("It cannot be answered from here.", QUIET);
    }

    hint_row(
        &answer_hints(pause, resume, scene),
        scene.keys(),
        width.into(),
    )
}

fn answer_hints(pause: &PauseEntry, resume: &'static str, scene: &Scene) -> Vec<Hint> {
    let mut hints = vec![
        hint(KeyCommand::RESUME, resume),
        hint(KeyCommand::CANCEL, "cancel"),
        hint(KeyCommand::Note, "note"),
    ];

    if pause.input.is_some() {
        hints.push(hint(KeyCommand::Edit, "edit"));
    }

    let choosing = if pause.options.is_empty() {
        Vec::new()
    } else if pause.multiple {
        vec![
            hint(KeyCommand::Choose, "select"),
            hint(KeyCommand::Right, "move"),
        ]
    } else {
        vec![hint(KeyCommand::Choose, "option")]
    };

    // A question is answered by choosing first.
    let place = if pause.reason.as_deref() == Some(QUESTION) {
        0
    } else {
        hints.len()
    };
    hints.splice(place..place, choosing);

    if scene.view().pauses.total > 1 {
        hints.push(hint(KeyCommand::NextPause, "next"));
    }
    if pause.tool.is_some() && !pause.risky {
        hints.push(hint(
            KeyCommand::Guarded(GuardedCommand::ProposeRule),
            "always",
        ));
    }

    hints
}
