//! The bottom row: a message, or else the keys that are of use just now.

use super::hints::{Hint, hint, hint_row};
use super::row::Row;
use super::scene::ConsoleScene;
use crate::api::{Playback, Seek, View};
use crate::console::action::{Action, GuardedAction};
use crate::console::focus::Focus;
use crate::console::pane::Pane;
use crate::console::selected;
use crate::console::theme::{self, ACCENT, PLAIN};

/// From this width, there is room to say that leaving stops nothing.
const REASSURES_FROM: u16 = 110;

/// Returns the footer. An overlay shows its own keys, so under one there are no hints.
pub fn row(scene: &ConsoleScene, width: u16) -> Row {
    let mut lead = Row::of(" ", PLAIN);

    if let Some(toast) = scene.toast {
        return lead.rest(&toast.text, width, theme::tone_style(toast.tone).bold());
    }
    if scene.overlay.is_some() {
        return Row::new();
    }

    let mut hints = match &scene.view.replay {
        Some(playback) => {
            lead = lead.add(&describe_playback(playback), ACCENT);
            replay_hints()
        }
        None => pane_hints(scene.view, scene.focus),
    };
    if !scene.focus.is_zoomed() {
        hints.push(hint(Action::Zoom, "zoom"));
    }

    // A demo, a replay and a fleet have a label, and no agents of this console's to keep running.
    let leave = if scene.options.label.is_none() && width >= REASSURES_FROM {
        "leave (agents keep running)"
    } else {
        "leave"
    };

    // Help and leaving are given their room first.
    let keys = &scene.options.keys;
    let last_hints = [hint(Action::Help, "help"), hint(Action::Quit, leave)];
    let last = hint_row(&last_hints, keys, width.into());
    let room = usize::from(width).saturating_sub(lead.width() + last.width());

    lead.join(hint_row(&hints, keys, room)).join(last)
}

fn describe_playback(playback: &Playback) -> String {
    let state = if playback.playing {
        "playing"
    } else {
        "paused"
    };

    format!(
        "{state} ×{} {}/{}  ",
        playback.speed, playback.position, playback.length
    )
}

fn replay_hints() -> Vec<Hint> {
    vec![
        hint(Action::Replay(Seek::Toggle), "play"),
        hint(Action::Replay(Seek::Step), "step"),
        hint(Action::Replay(Seek::NextMoment), "jump"),
        hint(Action::Replay(Seek::Faster), "faster"),
        hint(Action::Replay(Seek::Rewind), "rewind"),
    ]
}

fn pane_hints(view: &View, focus: &Focus) -> Vec<Hint> {
    let mut hints = if focus.is_zoomed() {
        vec![hint(Action::Back, "back")]
    } else {
        vec![hint(Action::NextPane, "pane")]
    };

    match focus.pane() {
        Pane::Agents => {
            if !focus.is_zoomed() {
                hints.push(hint(Action::Open, "explain"));
            }
            hints.extend(agent_hints(view));
            hints.push(hint(Action::Filter, "filter"));
        }
        Pane::Pause => hints.extend([
            hint(Action::Down, "next pause"),
            hint(Action::Copy, "copy"),
            hint(Action::PageDown, "scroll"),
        ]),
        Pane::Findings => hints.extend([
            hint(Action::Filter, "filter"),
            hint(Action::Sort, "sort"),
            hint(Action::Guarded(GuardedAction::Retry), "retry"),
            hint(Action::Guarded(GuardedAction::Dismiss), "dismiss"),
        ]),
        Pane::Stderr => hints.extend([
            hint(Action::Filter, "search"),
            hint(Action::Wrap, "wrap"),
            hint(Action::Bottom, "follow"),
            hint(Action::Left, "earlier run"),
        ]),
        Pane::Deltas | Pane::Budgets | Pane::Activity | Pane::Runs => {
            hints.extend(agent_hints(view));
        }
    }

    hints
}

/// Returns the hints for taking over the selected agent.
fn agent_hints(view: &View) -> [Hint; 3] {
    let is_held = selected::agent(view).is_some_and(|agent| agent.held);
    let hold = if is_held { "release" } else { "hold" };

    [
        hint(Action::Instruct, "instruct"),
        hint(Action::Guarded(GuardedAction::Hold), hold),
        hint(Action::Guarded(GuardedAction::Stop), "stop"),
    ]
}
