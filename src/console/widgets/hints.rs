//! Hints: a key, and a word or two on what it does.

use super::row::Row;
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::keys::Keys;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::theme::{ACCENT, PLAIN};
use crate::model::Verdict;

/// The blank cells between two hints.
const GAP: &str = "  ";

#[derive(Clone, Copy, PartialEq)]
pub struct Hint {
    command: KeyCommand,
    label: &'static str,
}

pub fn hint(command: KeyCommand, label: &'static str) -> Hint {
    Hint { command, label }
}

/// Returns a row of the hints that fit in `width`. A command that has no key has no hint.
pub fn hint_row(hints: &[Hint], keys: &Keys, width: usize) -> Row {
    let mut row = Row::new();

    for hint in hints {
        let Some(key) = keys.first(hint.command) else {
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
    let guarded = |command, label| hint(KeyCommand::Guarded(command), label);

    let Some(agent) = selected::agent(scene.view()) else {
        return Vec::new();
    };
    if scene.may_act().is_err() {
        return Vec::new();
    }
    if agent.discovered {
        return vec![hint(KeyCommand::NewAgent, "new agent")];
    }

    let has_folder = agent.identity.cwd.is_some();
    let is_in_turn = matches!(
        agent.verdict,
        Verdict::Active | Verdict::Working | Verdict::Stalled
    );

    let offers = [
        (true, hint(KeyCommand::Instruct, "reply")),
        (
            agent.resumable && is_in_turn && !agent.your_turn,
            guarded(GuardedCommand::Interrupt, "interrupt"),
        ),
        (agent.resumable, guarded(GuardedCommand::Attach, "attach")),
        (has_folder, guarded(GuardedCommand::Diff, "diff")),
        (agent.held, guarded(GuardedCommand::Hold, "release")),
        (true, hint(KeyCommand::NewAgent, "new agent")),
        (
            !agent.held && !agent.resumable,
            guarded(GuardedCommand::Hold, "hold"),
        ),
        (true, guarded(GuardedCommand::Stop, "stop")),
    ];

    let offered = offers.into_iter().filter(|(is_offered, _)| *is_offered);

    offered.map(|(_, hint)| hint).collect()
}
