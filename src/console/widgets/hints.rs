//! Hints: a key, and a word or two on what it does.

use super::row::Row;
use crate::console::action::{Action, GuardedAction};
use crate::console::keys::Keys;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::theme::{ACCENT, PLAIN};
use crate::model::Verdict;

/// The blank cells between two hints.
const GAP: &str = "  ";

#[derive(Clone, Copy, PartialEq)]
pub struct Hint {
    action: Action,
    label: &'static str,
}

pub fn hint(action: Action, label: &'static str) -> Hint {
    Hint { action, label }
}

/// Returns a row of the hints that fit in `width`. An action that has no key has no hint.
pub fn hint_row(hints: &[Hint], keys: &Keys, width: usize) -> Row {
    let mut row = Row::new();

    for hint in hints {
        let Some(key) = keys.first(hint.action) else {
            continue;
        };

        let gap = if row.width() == 0 { "" } else { GAP };
        let next = Row::of(gap, PLAIN).join(key_row(key, hint.label));

        if row.width() + next.width() <= width {
            row = row.join(next);
        }
    }

    row
}

/// Returns a row of keys that the config cannot change, each with what it does.
pub fn fixed_hint_row(hints: &[(&str, &str)]) -> Row {
    let mut row = Row::new();

    for (key, label) in hints {
        let gap = if row.width() == 0 { "" } else { GAP };

        row = row.add(gap, PLAIN).join(key_row(key, label));
    }

    row
}

fn key_row(key: &str, label: &str) -> Row {
    Row::of(key, ACCENT.bold()).add(&format!(" {label}"), PLAIN)
}

/// Returns the hints for what can be done to the selected agent as it stands, the most useful first.
pub fn agent_hints(scene: &Scene) -> Vec<Hint> {
    let guarded = |action, label| hint(Action::Guarded(action), label);

    let Some(agent) = selected::agent(scene.view()) else {
        return Vec::new();
    };
    if scene.may_act().is_err() {
        return Vec::new();
    }
    if agent.discovered {
        return vec![hint(Action::NewAgent, "new agent")];
    }

    let has_folder = agent.identity.cwd.is_some();
    let is_in_turn = matches!(
        agent.verdict,
        Verdict::Active | Verdict::Working | Verdict::Stalled
    );

    let offers = [
        (true, hint(Action::Instruct, "reply")),
        (
            agent.resumable && is_in_turn && !agent.your_turn,
            guarded(GuardedAction::Interrupt, "interrupt"),
        ),
        (agent.resumable, guarded(GuardedAction::Attach, "attach")),
        (has_folder, guarded(GuardedAction::Diff, "diff")),
        (agent.held, guarded(GuardedAction::Hold, "release")),
        (true, hint(Action::NewAgent, "new agent")),
        (
            !agent.held && !agent.resumable,
            guarded(GuardedAction::Hold, "hold"),
        ),
        (true, guarded(GuardedAction::Stop, "stop")),
    ];

    let offered = offers.into_iter().filter(|(is_offered, _)| *is_offered);

    offered.map(|(_, hint)| hint).collect()
}
