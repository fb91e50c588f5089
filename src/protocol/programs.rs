//! What the protocols say about a program that is to be run.

use std::path::Path;

use super::adapters::{spec, specs};
use super::spec::Spec;
use crate::api::RunRequest;
use crate::model::Protocol;

/// The arguments after which an agent program asks for no approvals, with spaces for `=` and no quotes.
const NEVER_ASKS: &[&str] = &[
    // Claude Code
    "--permission-mode dontAsk",
    "--permission-mode bypassPermissions",
    "--dangerously-skip-permissions",
    // Codex
    "approval_policy never",
    "-a never",
    "--ask-for-approval never",
    "--dangerously-bypass-approvals-and-sandbox",
    // Gemini CLI
    "--approval-mode yolo",
    "--yolo",
];

/// Whether an agent that is started with these arguments may stop to ask for an approval.
pub fn may_ask(protocol: Protocol, arguments: &str) -> bool {
    let unquoted = arguments.replace(['"', '\''], "").replace('=', " ");
    let padded = format!(" {unquoted} ");
    let is_given = |words: &&str| padded.contains(&format!(" {words} "));

    spec(protocol).takes_turns() && !NEVER_ASKS.iter().any(is_given)
}

/// Returns the command that installs `program`, if it is a protocol's stock program.
pub fn install_hint(program: &str) -> Option<String> {
    let command = specs()
        .filter_map(Spec::stock_command)
        .find(|command| command.program() == program)?;

    Some(command.install_hint())
}

/// Returns the name for an agent that `run` starts unnamed.
///
/// An agent that owes a result is a known kind of program, and takes its protocol's name. Any other
/// takes the name of its script or program.
pub fn default_agent_name(request: &RunRequest) -> String {
    if !spec(request.protocol).owes_result
        && let Some(name) = script_or_program(&request.command)
    {
        return name.to_owned();
    }

    request.protocol.to_string()
}

/// The script in `python agent.py`, or else the program, without its folder and extension.
fn script_or_program(command: &[String]) -> Option<&str> {
    let word = match command {
        [_, argument, ..] if looks_like_script(argument) => argument,
        [program, ..] => program,
        [] => return None,
    };

    Path::new(word).file_stem()?.to_str()
}

fn looks_like_script(word: &str) -> bool {
    !word.starts_with('-') && word.contains('.') && !word.contains(char::is_whitespace)
}
