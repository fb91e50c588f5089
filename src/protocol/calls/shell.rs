//! Commands, as a person would write them.

use crate::model::words;

/// The shells that agents wrap a command in.
pub const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash"];

/// The short form of a command has at most this many words and bytes.
const SHORT_WORDS: usize = 2;
const SHORT_BYTES: usize = 24;

/// Only the start of a command is searched for its short form.
const SEARCHED_BYTES: usize = 1_000;

/// Commands that only prepare for the one that follows.
const PREPARATIONS: &[&str] = &["cd", "export", "set", "source", "."];

/// Returns the script of `/bin/bash -lc SCRIPT` or the like, and any other command as it is.
pub fn without_wrapper(command: &str) -> String {
    let program = command.split(' ').next().unwrap_or_default();

    if SHELLS.contains(&file_name(program))
        && let Some(words) = shlex::split(command)
        && let [_, flags, script] = words.as_slice()
        && matches!(flags.as_str(), "-c" | "-lc")
    {
        return script.clone();
    }

    command.to_owned()
}

/// Returns a word or two by which a command is known, such as `cargo test`.
pub fn short_command(command: &str) -> String {
    let start = words::clip(command, SEARCHED_BYTES);

    for simple in start.split(['\n', ';', '&', '|']) {
        let mut words = simple
            .split_whitespace()
            .skip_while(|word| word.contains('='));

        let Some(program) = words.next() else {
            continue;
        };
        if PREPARATIONS.contains(&program) || program.starts_with('#') {
            continue;
        }

        let mut short = vec![file_name(program.trim_start_matches('('))];
        short.extend(words.take(SHORT_WORDS - 1).filter(|word| is_plain(word)));

        return words::clip(&short.join(" "), SHORT_BYTES);
    }

    words::line(&start, SHORT_BYTES)
}

/// Whether it is a subcommand or a file, and no flag, quotation or redirection.
fn is_plain(word: &str) -> bool {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "-_.:/".contains(letter);

    !word.starts_with('-') && word.chars().all(is_allowed)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
