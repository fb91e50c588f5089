//! The files that the demo runs on.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The hidden subcommand with which dogwatch plays one of the demo's roles.
pub const SUBCOMMAND: &str = "__demo";

const CONFIG: &str = include_str!("../../assets/demo.toml");
/// What the config has in place of the start of each command.
const COMMAND_STAND_IN: &str = "\"DEMO\"";
const TUTOR_PROGRESS: &str = r#"{"reviewed": ["fractions"], "generated": 57}"#;
const TRIAGE_RULES: &str = "Label first. Close only duplicates.\n";

/// Writes the demo's files into `folder`, and returns the path of its config. `program` is the dogwatch binary.
pub fn set_up(folder: &Path, program: &Path) -> io::Result<PathBuf> {
    // A JSON string is a TOML string too.
    let quoted_program = Value::from(program.to_string_lossy());
    let command = format!("{quoted_program}, \"{SUBCOMMAND}\"");

    let config_path = folder.join("demo.toml");
    fs::write(&config_path, CONFIG.replace(COMMAND_STAND_IN, &command))?;
    fs::write(folder.join("progress.json"), TUTOR_PROGRESS)?;
    fs::write(folder.join("rules.md"), TRIAGE_RULES)?;

    Ok(config_path)
}
