//! The bottom row: a message, or else the keys that are of use just now.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};

use crate::api::{Playback, Seek};
use crate::console::key_command::KeyCommand;
use crate::console::messages::Toast;
use crate::console::panes::Panes;
use crate::console::scene::Scene;
use crate::console::theme::{self, ACCENT, PLAIN};
use crate::console::widgets::border::padded;
use crate::console::widgets::hints::{Hint, hint, hint_row};
use crate::console::widgets::row::{Row, put};
use crate::text;

/// From this width, there is room to say that leaving stops nothing.
const REASSURES_FROM: u16 = 120;

/// Draws a message over the footer. A long one takes the row above too, which is only ever a border or a summary.
pub fn draw_toast(toast: &Toast, footer: Rect, buffer: &mut Buffer) {
    let style = theme::tone_style(toast.tone).bold();
    let width = padded(footer).width;

    let whole = text::plain(&toast.text);
    let first = text::wrap(&whole, width.into()).next().unwrap_or_default();
    let rest = &whole[first.len()..];

    let mut rows = vec![Row::of(first, style)];
    let mut area = footer;
    if !rest.is_empty() && area.y > 0 {
        rows.push(Row::new().rest(rest, width, style));
        area.y -= 1;
        area.height += 1;
    }

    Clear.render(area, buffer);
    put(rows, padded(area), buffer);
}

/// Returns the focused pane's keys, and those that lead to all the others.
pub fn hints(scene: &Scene, panes: &mut Panes, width: u16) -> Row {
    let view = scene.view();
    let mut lead = Row::of(" ", PLAIN);
    let mut hints = Vec::new();

    if scene.focus.is_zoomed() {
        hints.push(hint(KeyCommand::Back, "back"));
    }

    if let Some(playback) = &view.replay {
        lead = lead.add(&describe_playback(playback), ACCENT);
        hints.extend(replay_hints());
    } else if scene.is_empty() {
        hints.push(hint(KeyCommand::NewAgent, "new agent"));
    } else {
        hints.extend(panes.get(scene.focus.pane()).hints(scene));
    }

    if !scene.focus.is_zoomed() && !scene.is_empty() {
        let general = [
            hint(KeyCommand::NextPane, "pane"),
            hint(KeyCommand::Zoom, "zoom"),
        ];
        let missing: Vec<Hint> = general
            .into_iter()
            .filter(|it| !hints.contains(it))
            .collect();

        hints.extend(missing);
    }

    // A demo, a replay and a fleet have a label, and no agents of this console's to keep running.
    let leave = if scene.options.label.is_none() && width >= REASSURES_FROM {
        "leave (agents keep running)"
    } else {
        "leave"
    };

    // These are given their room first.
    let last_hints = [
        hint(KeyCommand::Commands, "commands"),
        hint(KeyCommand::Help, "help"),
        hint(KeyCommand::Quit, leave),
    ];
    let last = hint_row(&last_hints, scene.keys(), width.into());
    let room = usize::from(width).saturating_sub(lead.width() + last.width() + 3);

    lead.join(hint_row(&hints, scene.keys(), room))
        .join_at_right(last, width.saturating_sub(1))
}

fn describe_playback(playback: &Playback) -> String {
    let state = if playback.playing {
        "playing"
    } else {
        "stopped"
    };

    format!(
        "{state} ×{} {}/{}  ",
        playback.speed, playback.position, playback.length
    )
}

fn replay_hints() -> Vec<Hint> {
    vec![
        hint(KeyCommand::Replay(Seek::Toggle), "play"),
        hint(KeyCommand::Replay(Seek::Step), "step"),
        hint(KeyCommand::Replay(Seek::NextMoment), "jump"),
        hint(KeyCommand::Replay(Seek::Faster), "faster"),
        hint(KeyCommand::Replay(Seek::Rewind), "rewind"),
    ]
}
