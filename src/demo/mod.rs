//! The demo's config, its two weeks of history, and its stand-in agents.

mod agents;

use std::io;
use std::path::{Path, PathBuf};

pub use agents::act;
use serde_json::{Value, json};

use crate::model::{Span, Time};

pub const SUBCOMMAND: &str = "__demo";
const CONFIG: &str = include_str!("../../assets/demo.toml");

/// Writes the demo's files, and returns the path of its config.
pub fn set_up(folder: &Path, program: &Path) -> io::Result<PathBuf> {
    let path = folder.join("demo.toml");
    let command = format!(
        "{}, \"{SUBCOMMAND}\"",
        Value::from(program.to_string_lossy())
    );
    std::fs::write(&path, CONFIG.replace("\"DEMO\"", &command))?;
    std::fs::write(
        folder.join("progress.json"),
        r#"{"reviewed": ["fractions"], "generated": 57}"#,
    )?;
    std::fs::write(
        folder.join("rules.md"),
        "Label first. Close only duplicates.\n",
    )?;
    Ok(path)
}

/// Events of the last fourteen days, oldest first.
pub fn history(now: Time) -> Vec<String> {
    const FIXED: [u32; 14] = [2, 4, 3, 0, 1, 6, 8, 5, 7, 3, 0, 9, 11, 7];
    const TRIAGED: [u32; 14] = [14, 22, 19, 25, 31, 8, 6, 27, 33, 29, 36, 12, 24, 38];
    const GENERATED: [u32; 14] = [0, 0, 0, 0, 0, 16, 38, 57, 57, 57, 57, 57, 57, 57];
    let mut lines = Vec::new();
    let mut add = |agent: &str, at: Time, mut event: Value| {
        (event["agent"], event["ts"]) = (agent.into(), json!(at));
        lines.push(event.to_string());
    };
    let mut day = |at: Time, fixed: u32, triaged: u32, generated: u32, reviewed: bool| {
        add(
            "coder",
            at,
            json!({"type": "spend", "amount": 0.4 + f64::from(fixed) * 0.83}),
        );
        add(
            "coder",
            at,
            json!({"type": "metric", "name": "tests fixed", "add": fixed}),
        );
        add(
            "coder",
            at,
            json!({"type": "metric", "name": "commits", "add": fixed.div_ceil(3)}),
        );
        add(
            "triage",
            at,
            json!({"type": "spend", "amount": f64::from(triaged) * 0.04}),
        );
        add(
            "triage",
            at,
            json!({"type": "metric", "name": "triaged", "add": triaged}),
        );
        add(
            "tutor",
            at,
            json!({"type": "metric", "name": "generated", "value": generated}),
        );
        add(
            "tutor",
            at,
            json!({"type": "metric", "name": "reviewed", "value": u32::from(reviewed)}),
        );
    };
    for place in 0..14 {
        day(
            now - Span::days(14 - place as i64),
            FIXED[place],
            TRIAGED[place],
            GENERATED[place],
            place >= 9,
        );
    }
    day(now - Span::seconds(1), 4, 12, 57, true);
    lines
}
