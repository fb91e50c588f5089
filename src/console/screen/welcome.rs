//! The screen of a console with no agents.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::alerts::Alerts;
use crate::console::action::Action;
use crate::console::scene::Scene;
use crate::console::theme::{ACCENT, PLAIN, QUIET, STRONG};
use crate::console::widgets::border::{Border, padded};
use crate::console::widgets::row::{Row, paragraph, put};

/// A way to add an agent.
struct Way {
    title: &'static str,
    commands: &'static [&'static str],
}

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

    if let Some(key) = scene.keys().first(Action::NewAgent)
        && scene.may_act().is_ok()
    {
        let first_step = Row::of("Press ", STRONG)
            .add(&format!(" {key} "), ACCENT.bold().reversed())
            .add(
                " to start Claude Code, Codex, Gemini CLI or Pi on a task.",
                STRONG,
            );

        rows.extend(first_step.wrapped(inner.width.into()));
        rows.push(Row::new());
    }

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
