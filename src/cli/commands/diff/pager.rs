//! Shows text on a terminal with the pager and the colours that the user has given git.

use std::io::Write;
use std::process::{Command, Stdio};

use anstream::{AutoStream, ColorChoice};

use crate::cli::error::CommandResult;
use crate::cli::output;
use crate::model::Environment;
use crate::os;
use crate::probe::git::Git;

/// What git sets where the user has not: quit if it fits on the screen, pass colours, and leave it there.
const PAGER_DEFAULTS: [(&str, &str); 2] = [("LESS", "FRX"), ("LV", "-c")];

/// The shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

/// Returns git outside any repository, whose config an agent could have written.
fn users_git() -> Git {
    Git::in_folder("/")
}

pub fn wants_colour() -> bool {
    if AutoStream::choice(&std::io::stdout()) == ColorChoice::Never {
        return false;
    }

    let setting = |key| users_git().text(&["config", "--global", "--get", key]);
    let choice = setting("color.diff").or_else(|_unset| setting("color.ui"));

    !matches!(choice.as_deref(), Ok("false" | "never" | "off" | "no"))
}

pub fn page(text: &[u8], env: &Environment) -> CommandResult {
    let pager = choose_pager(env);
    if text.is_empty() || pager.is_empty() {
        return output::bytes(text);
    }

    let mut command = Command::new("sh");
    command.args(["-c", &pager]).stdin(Stdio::piped());

    for (name, value) in PAGER_DEFAULTS {
        if !env.contains_key(name) {
            command.env(name, value);
        }
    }

    // Ctrl-C is the pager's to handle. Were we to die of it, the shell's prompt would come up under the pager.
    let mut child = command.spawn()?;
    os::block_interrupts()?;

    if let Some(mut input) = child.stdin.take() {
        // The reader may quit before the end.
        let _ = input.write_all(text);
    }

    if child.wait()?.code() == Some(NOT_FOUND) {
        return output::bytes(text);
    }

    Ok(())
}

fn choose_pager(env: &Environment) -> String {
    let configured = || users_git().text(&["config", "--get", "core.pager"]).ok();

    let chosen = env.get("GIT_PAGER").cloned().or_else(configured);
    let chosen = chosen.or_else(|| env.get("PAGER").cloned());

    chosen.unwrap_or_else(|| "less".to_owned())
}
