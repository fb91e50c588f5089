//! Whether a script destroys work, through whatever wraps its commands.

use super::arguments::Arguments;
use super::shell::{self, SimpleCommand, Terminator};
use super::{programs, sql};

/// Scripts within quotes are followed this far. Beyond it, quotes are read as spaces.
const DEEPEST_QUOTING: usize = 12;
/// Where any word may be a program, its arguments are looked for among this many that follow it.
const ARGUMENTS_SEARCHED: usize = 64;

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "fish"];

/// The ways to hand a download straight to a shell, other than a pipe.
const RUN_DOWNLOADS: &[&str] = &[
    "<(curl",
    "<(wget",
    "-c \"$(curl",
    "-c \"$(wget",
    "eval \"$(curl",
];

/// Words that come before a command's real program.
const PREFIXES: &[&str] = &[
    "!", "{", "command", "do", "doas", "else", "env", "exec", "if", "nice", "nohup", "sudo",
    "then", "time", "timeout", "until", "while", "xargs",
];
/// A prefix's options whose value is a name, and so could pass for the program.
const NAMING_OPTIONS: &[&str] = &["-u", "-g", "-C", "-I", "--user"];

/// Programs that run none of their arguments. A search for `rm -rf` deletes nothing.
const QUOTING_PROGRAMS: &[&str] = &[
    "ag", "cat", "cut", "diff", "echo", "egrep", "fgrep", "gh", "git", "grep", "head", "jq",
    "less", "ls", "man", "printf", "rg", "sed", "sort", "tail", "tee", "touch", "tr", "type",
    "uniq", "wc", "which",
];
/// Those of them that print what they are given, which the next in a pipeline may run.
const PRINTERS: &[&str] = &["cat", "echo", "printf"];
/// Git's subcommands that do run their arguments.
const GIT_RUNNERS: &[&str] = &["submodule", "bisect", "rebase"];

/// Whether the text holds a command that destroys work.
pub fn destroys(text: &str) -> bool {
    RUN_DOWNLOADS.iter().any(|form| text.contains(form)) || destroys_at(text, 0)
}

/// Judges a text that is inside `depth` pairs of quotes.
fn destroys_at(text: &str, depth: usize) -> bool {
    if depth == DEEPEST_QUOTING {
        return destroys_at(&text.replace(['\'', '"', '\\', '<'], " "), depth + 1);
    }

    let commands = shell::commands(text);
    let mut statements = Vec::new();

    for (place, command) in commands.iter().enumerate() {
        let call = Invocation::of(command);
        let reader = match commands.get(place + 1) {
            Some(next) if command.ending == Terminator::Pipe => Some(Invocation::of(next)),
            Some(_) | None => None,
        };

        if call.destroys() || reader.as_ref().is_some_and(Invocation::runs_its_input) {
            return true;
        }

        if call.only_quotes(reader.as_ref()) {
            continue;
        }

        if wraps_destruction(command, depth) {
            return true;
        }

        // A statement of SQL may take several lines.
        statements.extend(command.words.iter().map(|word| unless_quoted(word)));
        if command.ending != Terminator::LineBreak {
            statements.push(sql::END);
        }
    }

    sql::destroys(&statements)
}

/// Whether any word begins a destructive command, or any quoted text holds one.
///
/// So it finds one in prose, and behind programs that we do not know, such as `ssh` or `python -c`.
fn wraps_destruction(command: &SimpleCommand, depth: usize) -> bool {
    // Code and JSON write a command's words as a list.
    let words: Vec<&str> = command.words.iter().flat_map(|it| list_items(it)).collect();

    let begins_destruction = |place: usize| {
        let following = &words[place + 1..];
        let arguments = &following[..following.len().min(ARGUMENTS_SEARCHED)];

        programs::destroys(&program_name(words[place]), Arguments::new(arguments))
    };

    let quoted = command.words.iter().filter(|word| was_quoted(word));
    let mut scripts = quoted.chain(&command.documents);

    (0..words.len()).any(begins_destruction) || scripts.any(|it| destroys_at(it, depth + 1))
}

fn list_items(word: &str) -> impl Iterator<Item = &str> {
    word.split([',', '[', ']']).filter(|item| !item.is_empty())
}

/// Whether a word holds what only quotes could have kept in it.
fn was_quoted(word: &str) -> bool {
    word.contains([' ', '\t', '\n', ';', '('])
}

/// The word, or a stand-in for one that is judged by itself.
fn unless_quoted(word: &str) -> &str {
    if was_quoted(word) { "_" } else { word }
}

/// A program's name in lower case, without its folder or a label such as `command:`.
fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '$']).next().unwrap_or(word);
    let name = name.rsplit_once(':').map_or(name, |(_, name)| name);

    name.to_lowercase()
}

/// A command, with its prefixes passed over.
struct Invocation<'a> {
    command: &'a SimpleCommand,
    /// Empty if it has none.
    program: String,
    arguments: Vec<&'a str>,
}

impl<'a> Invocation<'a> {
    fn of(command: &'a SimpleCommand) -> Self {
        let mut words = command.words.iter().map(String::as_str);
        let mut program = String::new();

        while let Some(word) = words.next() {
            if NAMING_OPTIONS.contains(&word) {
                words.next();
            } else if !is_prefix(word) {
                program = if word == ":" {
                    "true".into()
                } else {
                    program_name(word)
                };
                break;
            }
        }

        Self {
            command,
            program,
            arguments: words.collect(),
        }
    }

    fn destroys(&self) -> bool {
        let empties_file = self.command.overwrites_file && self.prints_nothing();

        empties_file || programs::destroys(&self.program, Arguments::new(&self.arguments))
    }

    fn prints_nothing(&self) -> bool {
        match self.program.as_str() {
            "" => self.command.words.is_empty(),
            "true" => true,
            "cat" => self.arguments == ["/dev/null"],
            "echo" | "printf" => self.arguments.iter().all(|it| matches!(*it, "" | "-n")),
            _ => false,
        }
    }

    fn runs_its_input(&self) -> bool {
        let takes_arguments = self.command.words.iter().any(|word| word == "xargs");

        SHELLS.contains(&self.program.as_str()) && !takes_arguments
    }

    /// Whether its arguments are only text, to it and to the `reader` of its output.
    fn only_quotes(&self, reader: Option<&Self>) -> bool {
        let program = self.program.as_str();
        let is_quoting = |call: &Self| QUOTING_PROGRAMS.contains(&call.program.as_str());

        if program == "git" {
            return !self.arguments.iter().any(|it| GIT_RUNNERS.contains(it));
        }

        is_quoting(self) && (!PRINTERS.contains(&program) || reader.is_none_or(is_quoting))
    }
}

/// Whether a word before the program is a prefix, or an option, a number or a variable for one.
fn is_prefix(word: &str) -> bool {
    let is_setting = word.starts_with(|it: char| it == '-' || it.is_ascii_digit());

    is_setting || word.contains('=') || PREFIXES.contains(&program_name(word).as_str())
}
