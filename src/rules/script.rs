//! Reads a command with tree-sitter's grammar of bash.
//!
//! That grammar is made for editors, and forgives what a shell does not. So only a few kinds of node
//! are let through, each word is checked again, and nothing but blanks may lie between them.

use std::path::Path;

use tree_sitter::{Node, Parser, Tree};

use super::obstacle::RuleObstacle;
use super::word;
use crate::model::limits;
use crate::protocol::SHELLS;

/// One program and its arguments, without their quotes.
pub type Words = Vec<String>;

/// Where a shell is the system's own. A bare name has the empty folder.
const SHELL_FOLDERS: &[&str] = &[
    "",
    "/bin",
    "/usr/bin",
    "/usr/local/bin",
    "/opt/homebrew/bin",
];

/// The kinds of node that only hold others.
const HOLDERS: &[&str] = &[
    "program",
    "list",
    "pipeline",
    "redirected_statement",
    "command",
];

const WORD_KINDS: &[&str] = &[
    "command_name",
    "word",
    "number",
    "string",
    "raw_string",
    "concatenation",
];

const OPERATORS: &[&str] = &["&&", "||", ";", "|"];

const STDERR_TO_STDOUT: &str = "2>&1";

/// Words after which a shell reads another command, and which the grammar takes for programs.
const KEYWORDS: &[&str] = &["time", "coproc", "noglob", "nocorrect", "repeat"];

/// What may stand in a plain command.
enum ScriptToken {
    Word(String),
    Operator,
    Redirection,
}

/// Returns every command that a shell would run for this text, if it is all plain.
///
/// It sees through one `bash -lc SCRIPT` around the whole.
pub fn plain_commands(text: &str) -> Result<Vec<Words>, RuleObstacle> {
    let commands = plain_commands_as_written(text)?;

    if let [only] = commands.as_slice()
        && let Some(script) = wrapped_script(only)
    {
        return plain_commands_as_written(script);
    }

    Ok(commands)
}

/// Returns the same, and takes a wrapping shell for a command like any other.
pub fn plain_commands_as_written(text: &str) -> Result<Vec<Words>, RuleObstacle> {
    let text = text.trim_matches([' ', '\t', '\n']);
    let tree = parse(text)?;
    if tree.root_node().has_error() {
        return Err(RuleObstacle::Unparsed);
    }

    let mut commands = vec![Words::new()];
    for token in tokens(&tree, text).ok_or(RuleObstacle::NotPlain)? {
        match (token, commands.last_mut()) {
            (ScriptToken::Word(word), Some(command)) => command.push(word),
            (ScriptToken::Operator, _) => commands.push(Words::new()),
            (ScriptToken::Word(_), None) | (ScriptToken::Redirection, _) => {}
        }
    }

    if text.ends_with(';') {
        commands.pop_if(|last| last.is_empty());
    }

    if commands.iter().all(begins_with_program) {
        Ok(commands)
    } else {
        Err(RuleObstacle::NotPlain)
    }
}

/// Returns the commands that are written anywhere in this text, as far as they can be made out.
pub fn mentioned_commands(text: &str) -> Vec<Words> {
    let mut commands = commands_anywhere(text);

    let scripts = commands.iter().filter_map(|words| any_shells_script(words));
    let wrapped: Vec<Words> = scripts.flat_map(commands_anywhere).collect();
    commands.extend(wrapped);

    commands
}

fn parse(text: &str) -> Result<Tree, RuleObstacle> {
    // The grammar's time grows with the square of a pipeline's length.
    if text.len() > limits::RULED_COMMAND || text.matches('|').count() > limits::RULED_BARS {
        return Err(RuleObstacle::TooLong);
    }

    // Its scanner reads past a table on a character beyond ASCII, and none of those is syntax.
    let as_ascii = |byte: u8| if byte.is_ascii() { byte } else { b'x' };
    let ascii: Vec<u8> = text.bytes().map(as_ascii).collect();

    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .map_err(|_| RuleObstacle::Unparsed)?;

    parser.parse(ascii, None).ok_or(RuleObstacle::Unparsed)
}

/// Returns the tokens of a tree from left to right, unless it has anything else.
fn tokens(tree: &Tree, text: &str) -> Option<Vec<ScriptToken>> {
    let mut tokens = Vec::new();
    let mut read_to = 0;
    let mut unread = vec![tree.root_node()];

    while let Some(node) = unread.pop() {
        if HOLDERS.contains(&node.kind()) {
            unread.extend(children(node).into_iter().rev());
            continue;
        }

        let gap = text.get(read_to..node.start_byte())?;
        let token = token_of(node, text.get(node.byte_range())?)?;

        // A shell joins what touches, unless one side is an operator.
        let stands_apart = !gap.is_empty()
            || matches!(token, ScriptToken::Operator)
            || matches!(tokens.last(), None | Some(ScriptToken::Operator));

        if !stands_apart || !gap.trim_matches([' ', '\t']).is_empty() {
            return None;
        }

        tokens.push(token);
        read_to = node.end_byte();
    }

    if read_to == text.len() {
        Some(tokens)
    } else {
        None
    }
}

fn token_of(node: Node<'_>, written: &str) -> Option<ScriptToken> {
    let kind = node.kind();

    if WORD_KINDS.contains(&kind) {
        word::literal(written).map(ScriptToken::Word)
    } else if OPERATORS.contains(&kind) && written == kind {
        Some(ScriptToken::Operator)
    } else if kind == "file_redirect" && written == STDERR_TO_STDOUT {
        Some(ScriptToken::Redirection)
    } else {
        None
    }
}

fn begins_with_program(command: &Words) -> bool {
    let Some(first) = command.first() else {
        return false;
    };

    !first.is_empty() && !first.contains('=') && !KEYWORDS.contains(&first.as_str())
}

/// Returns the script of `/bin/bash -lc SCRIPT`, if that is the system's shell.
fn wrapped_script(command: &[String]) -> Option<&str> {
    let [shell, flags, script] = command else {
        return None;
    };
    let (folder, name) = match shell.rsplit_once('/') {
        Some(("", _)) => return None,
        Some(parts) => parts,
        None => ("", shell.as_str()),
    };

    let is_wrapper = SHELLS.contains(&name)
        && SHELL_FOLDERS.contains(&folder)
        && matches!(flags.as_str(), "-c" | "-lc")
        // The shell would take it for more of its own flags.
        && !script.starts_with(['-', '+']);

    if is_wrapper { Some(script) } else { None }
}

/// Returns the script of any shell that is given one, whatever its path and flags.
fn any_shells_script(command: &[String]) -> Option<&str> {
    let (shell, arguments) = command.split_first()?;
    if !SHELLS.contains(&shell.rsplit('/').next()?) {
        return None;
    }

    let takes_script = |flags: &String| flags.starts_with('-') && flags.ends_with('c');
    let place = arguments.iter().position(takes_script)?;

    arguments.get(place + 1).map(String::as_str)
}

fn commands_anywhere(text: &str) -> Vec<Words> {
    let Ok(tree) = parse(text) else {
        return Vec::new();
    };

    let mut commands = Vec::new();
    let mut unread = vec![tree.root_node()];

    while let Some(node) = unread.pop() {
        let children = children(node);

        if node.kind() == "command" {
            commands.push(words_among(&children, text));
        }
        unread.extend(children);
    }

    commands
}

/// Returns the words of a command. One that would be expanded stays as it is written.
fn words_among(nodes: &[Node<'_>], text: &str) -> Words {
    let is_word = |node: &&Node| !matches!(node.kind(), "variable_assignment" | "file_redirect");
    let written = nodes
        .iter()
        .filter(is_word)
        .filter_map(|node| text.get(node.byte_range()));

    written
        .map(|written| word::literal(written).unwrap_or_else(|| written.to_owned()))
        .collect()
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// Returns the command with only its program's file name, if it gives a path to that.
pub fn without_program_path(command: &[String]) -> Option<Words> {
    let (program, arguments) = command.split_first()?;
    let name = Path::new(program).file_name()?.to_str()?;

    if name == program {
        return None;
    }

    Some([&[name.to_owned()], arguments].concat())
}
