//! The screen of a console with no agents.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::alerts::Alerts;
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::scene::Scene;
use crate::console::theme::{ACCENT, PLAIN, QUIET, STRONG};
use crate::console::widgets::border::{Border, padded};
use crate::console::widgets::row::{Row, paragraph, put};

/// A way to add an agent.
struct Way {
    title: &'static str,
    commands: &'static [&'static str],
}

const NEW_AGENT: &str = " to start Claude Code, Codex, Gemini CLI or Pi on a task.";
const DISCOVER: &str = " to list those that you run in other terminals (`dogwatch discover`).";
const NONE_FOUND: &str = "Those that you run in other terminals are listed too. None is going on.";

const WHAT_IS_READ: &str = "That reads their session logs, in ~/.claude, ~/.codex, ~/.gemini and \
                            ~/.pi, and no keys. It changes nothing there, and answers only if you do.";

const INTRODUCTION: &str =
    "From a shell, there are three ways to add one. It appears here at once.";

const WAYS: [Way; 3] = [
    Way {
        title: "Run one",
        commands: &[
            "dogwatch run claude \"fix the tests\"",
            "dogwatch run -- python agent.py",
        ],
    },
    Way {
        title: "Watch one that runs elsewhere",
        commands: &[
            "dogwatch watch ws://127.0.0.1:8000/ws",
            "dogwatch watch events.jsonl",
        ],
    },
    Way {
        title: "Keep them in a config",
        commands: &["dogwatch init, then dogwatch up"],
    },
];

/// Draws the first step, the other ways to add an agent, and any warnings.
pub fn draw(scene: &Scene, area: Rect, buffer: &mut Buffer) {
    let alerts = Alerts::of(scene, area.width);
    let [area, alerts_area] = Layout::vertical([Fill(1), Length(alerts.height())]).areas(area);
    alerts.draw(alerts_area, buffer);

    let inner = padded(Border::new("No agents yet", QUIET).draw(area, buffer));
    let mut rows = vec![Row::new()];

    rows.extend(offer(KeyCommand::NewAgent, NEW_AGENT, scene, inner.width));
    rows.extend(offer_of_discovery(scene, inner.width));

    rows.extend(paragraph(INTRODUCTION, inner.width, PLAIN));
    rows.push(Row::new());

    for way in WAYS {
        rows.push(Row::of(way.title, STRONG));
        for command in way.commands {
            rows.push(Row::of("  ", PLAIN).add(command, ACCENT));
        }
        rows.push(Row::new());
    }

    rows.push(Row::of("To look around first: dogwatch demo", QUIET));
    rows.push(Row::of(
        "To see where a past loop got stuck: dogwatch replay REPO",
        QUIET,
    ));

    put(rows, inner, buffer);
}

fn offer_of_discovery(scene: &Scene, width: u16) -> Vec<Row> {
    let mut rows = if scene.view().is_discovering {
        paragraph(NONE_FOUND, width, STRONG)
    } else {
        let discover = KeyCommand::Guarded(GuardedCommand::Discover);

        offer(discover, DISCOVER, scene, width)
    };

    if !rows.is_empty() {
        rows.extend(paragraph(WHAT_IS_READ, width, QUIET));
        rows.push(Row::new());
    }

    rows
}

/// Says what a key would do, unless it cannot be used here.
fn offer(command: KeyCommand, purpose: &str, scene: &Scene, width: u16) -> Vec<Row> {
    let (Some(key), Ok(())) = (scene.keys().first(command), scene.may_act()) else {
        return Vec::new();
    };

    let row = Row::of("Press ", STRONG)
        .add(&format!(" {key} "), ACCENT.bold().reversed())
        .add(purpose, STRONG);

    row.wrapped(width.into())
}
