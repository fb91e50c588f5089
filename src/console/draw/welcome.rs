//! The screen of a console with no agents.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::alerts;
use super::border::{Border, padded};
use super::row::{Row, put};
use crate::api::View;
use crate::console::theme::{ACCENT, PLAIN, QUIET, STRONG};

/// A way to add an agent.
struct Way {
    title: &'static str,
    commands: &'static [&'static str],
}

const INTRODUCTION: &str = "There are three ways to add an agent. It appears here at once.";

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

/// Draws the ways to add an agent, and then any warnings.
pub fn draw(view: &View, area: Rect, buffer: &mut Buffer) {
    let inner = padded(Border::new("No agents yet", QUIET).draw(area, buffer));
    let mut rows = vec![Row::new(), Row::of(INTRODUCTION, PLAIN), Row::new()];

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
    rows.push(Row::new());
    rows.extend(alerts::rows(view, inner.width));

    put(rows, inner, buffer);
}
