//! The folder in which a tool call will run.
//!
//! Claude's shell keeps its folder between calls, and a permission prompt does not name it. A
//! `PreToolUse` hook is told it, so we register one that decides nothing.

use serde_json::{Value, json};

use super::control;
use crate::model::ThreadId;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// The id of our hook, and of the request that registers it.
pub const HOOK_ID: &str = "dogwatch-folder";

const SHELL_TOOLS: &str = "Bash|Monitor";
const MOVING_TOOLS: &[&str] = &["EnterWorktree", "ExitWorktree"];

/// A command with one of these words may leave the shell in another folder.
const MOVING_WORDS: &[&str] = &["cd", "chdir", "pushd", "popd", "source", ".", "eval"];

#[derive(Default)]
pub struct Folders {
    /// What the hook was told, by the id of the call.
    told: InFlight<String>,
    main: MainFolder,
}

/// What is known of the main agent's folder without the hook.
#[derive(Default)]
enum MainFolder {
    #[default]
    Untold,
    Known(String),
    /// This call starts in the folder, and may leave it.
    Leaving {
        folder: String,
        call: Value,
    },
    Lost,
}

impl Folders {
    /// Returns the folder in which a call will start, if that is sure.
    pub fn of_call(&self, id: &Value, thread: Option<&ThreadId>) -> Option<&str> {
        if let Some(folder) = self.told.get(id) {
            return Some(folder);
        }

        // A sub-agent may have a worktree of its own.
        if thread.is_some() {
            return None;
        }

        match &self.main {
            MainFolder::Known(folder) => Some(folder),
            MainFolder::Leaving { folder, call } if call == id => Some(folder),
            MainFolder::Untold | MainFolder::Leaving { .. } | MainFolder::Lost => None,
        }
    }

    /// Takes the folder that Claude names as a turn begins.
    pub fn turn_began(&mut self, folder: &str) {
        match self.main {
            MainFolder::Untold | MainFolder::Known(_) => {
                self.main = MainFolder::Known(folder.into());
            }
            MainFolder::Leaving { .. } | MainFolder::Lost => {}
        }
    }

    /// Follows a call that is about to run, or to be asked for.
    pub fn follow(&mut self, id: &Value, tool: &str, input: &Value) {
        if !may_move(tool, input) {
            return;
        }

        self.main = match self.of_main_before(id) {
            Some(folder) => MainFolder::Leaving {
                folder,
                call: id.clone(),
            },
            None => MainFolder::Lost,
        };
    }

    /// Answers a call of our hook, with no decision.
    pub fn hook_called(&mut self, id: &Value, request: &Value, out: &mut Out) {
        let input = &request["input"];

        if let Some(folder) = input["cwd"].non_empty_text()
            && input["tool_use_id"].is_string()
        {
            self.told.insert(&input["tool_use_id"], folder);
        }

        control::reply(id, &json!({}), out);
    }

    fn of_main_before(&self, id: &Value) -> Option<String> {
        // Calls with no id cannot be told apart.
        if id.is_null() {
            return None;
        }

        self.of_call(id, None).map(String::from)
    }
}

/// Asks Claude to call our hook before each shell command.
pub fn register_hook(out: &mut Out) {
    let hook = json!({"matcher": SHELL_TOOLS, "hookCallbackIds": [HOOK_ID]});
    let request = json!({"subtype": "initialize", "hooks": {"PreToolUse": [hook]}});

    control::ask(HOOK_ID, &request, out);
}

fn may_move(tool: &str, input: &Value) -> bool {
    if MOVING_TOOLS.contains(&tool) {
        return true;
    }

    let is_separator = |c: char| c.is_whitespace() || ";&|(){}'\"`\\".contains(c);
    let command = input["command"].text();

    command.split(['\n', ';', '&', '|']).any(|simple| {
        let words = simple.split(is_separator).filter(|word| !word.is_empty());

        // Anywhere but first, a dot is a folder and not the command.
        words
            .enumerate()
            .any(|(place, word)| MOVING_WORDS.contains(&word) && (word != "." || place == 0))
    })
}
