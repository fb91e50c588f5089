//! The files that the demo runs on.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::claude::{coder, docs, night};
use super::history::TODAY_BEGAN;
use super::repository;
use super::roles::SUBCOMMAND;
use crate::config::Config;
use crate::model::{Calendar, Time};

const CONFIG: &str = include_str!("../../assets/demo.toml");
/// What the config has in place of the start of each command.
const COMMAND_STAND_IN: &str = "\"DEMO\"";

const CONVERSATIONS: [&str; 2] = ["coder", "docs"];

/// A folder that an agent works in.
struct Project {
    name: &'static str,
    branch: &'static str,
    /// Each file's path and text.
    files: &'static [(&'static str, &'static str)],
}

const PORT: Project = Project {
    name: "port",
    branch: "main",
    files: &[
        ("PROMPT.md", night::PROMPT),
        (night::TODO_FILE, night::TODO),
    ],
};

const PROJECTS: [Project; 5] = [
    Project {
        name: "shop",
        branch: coder::BRANCH,
        files: &[(coder::TEST_FILE, include_str!("../../assets/demo/login.rs"))],
    },
    PORT,
    Project {
        name: "site",
        branch: "main",
        files: &[(docs::CHANGELOG_FILE, docs::CHANGELOG)],
    },
    Project {
        name: "edu",
        branch: "main",
        files: &[(
            "progress.json",
            r#"{"reviewed": ["fractions"], "generated": 57}"#,
        )],
    },
    Project {
        name: "helpdesk",
        branch: "main",
        files: &[("rules.md", "Label first. Close only duplicates.\n")],
    },
];

/// The night loop's repository begins with this many of its rewordings, for the next to be measured against.
const PAST_REWORDINGS: usize = 5;

/// Writes the demo's files into `folder`, and returns the path of its config. `program` is the dogwatch binary.
pub fn set_up(
    folder: &Path,
    program: &Path,
    calendar: &Calendar,
    now: Time,
) -> io::Result<PathBuf> {
    let work = folder.join("work");

    for project in PROJECTS {
        project.write(&work.join(project.name))?;
    }

    let port = work.join(PORT.name);
    for _ in 0..PAST_REWORDINGS {
        night::reword_and_commit(&port)?;
    }

    let config_path = folder.join("demo.toml");
    fs::write(&config_path, config_text(program, calendar, now))?;

    Ok(config_path)
}

/// Makes conversations of the coding agents, which no key of a config can. They keep their place in its order.
pub fn keep_conversations_open(config: &mut Config) {
    for spec in &mut config.agents {
        if CONVERSATIONS.contains(&spec.name.as_str()) {
            Arc::make_mut(spec).conversation = true;
        }
    }
}

/// Returns the config, with a day that has the whole of the night's work in it, whenever the demo is run.
fn config_text(program: &Path, calendar: &Calendar, now: Time) -> String {
    let day_starts = calendar.local(now - TODAY_BEGAN).format("%H:00");

    // A JSON string is a TOML string too.
    let quoted_program = Value::from(program.to_string_lossy());
    let command = format!("{quoted_program}, \"{SUBCOMMAND}\"");
    let tables = CONFIG.replace(COMMAND_STAND_IN, &command);

    format!("day_starts = \"{day_starts}\"\n\n{tables}")
}

impl Project {
    fn write(&self, folder: &Path) -> io::Result<()> {
        for (name, text) in self.files {
            let path = folder.join(name);

            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, text)?;
        }

        repository::create(folder, self.branch);
        Ok(())
    }
}
