//! Options that take a credential in one program, and mean something else in the next.

use super::logins;
use super::values::{self, Odds};
use crate::text::reading::range_in;

pub struct LoginProgram {
    /// How its name begins, or its subcommand.
    pub name: &'static str,
    options: &'static [(&'static str, Takes)],
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Login,
    Cookies,
    Password,
    /// Only in the same word. With a space, the next word is a database.
    AttachedPassword,
}

pub const PROGRAMS: &[LoginProgram] = &[
    LoginProgram {
        name: "curl",
        options: &[
            ("-u", Takes::Login),
            ("-U", Takes::Login),
            ("--user", Takes::Login),
            ("--proxy-user", Takes::Login),
            ("-b", Takes::Cookies),
        ],
    },
    LoginProgram {
        name: "mysql",
        options: &[("-p", Takes::AttachedPassword)],
    },
    LoginProgram {
        name: "mariadb",
        options: &[("-p", Takes::AttachedPassword)],
    },
    LoginProgram {
        name: "mongo",
        options: &[("-p", Takes::Password)],
    },
    LoginProgram {
        name: "redis-cli",
        options: &[("-a", Takes::Password)],
    },
    LoginProgram {
        name: "sshpass",
        options: &[("-p", Takes::Password)],
    },
    // As in `docker login`.
    LoginProgram {
        name: "login",
        options: &[("-p", Takes::Password)],
    },
];

/// What may stand around a word, in a shell line or in a list.
const AROUND_A_WORD: [char; 7] = ['"', '\'', '\\', '[', ']', '(', '`'];

/// Takes the credentials that the text's commands give to such options.
pub fn read_options<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    let mut program = None;
    let mut read_to = 0;

    for written in text.split_inclusive([' ', '\t', '\n', ',']) {
        let word = written.trim_end_matches([' ', '\t', '\n', ',']);
        let word = word.trim_matches(AROUND_A_WORD);
        let start = range_in(text, word).start;

        if !word.starts_with('-') {
            program = program_named(word).or(program);
        } else if start >= read_to
            && !word.starts_with("-pass")
            && let Some((takes, value)) = program.and_then(|it| option_at(it, &text[start..]))
        {
            read_to = text.len() - value.len() + read_value(takes, value, found);

            // A later `-p` is that of the command which `sshpass` runs.
            if takes == Takes::Password {
                program = None;
            }
        }

        let ends_line = written.ends_with('\n') && !written.ends_with("\\\n");
        if ends_line || matches!(word, "|" | "||" | "&&" | ";") {
            program = None;
        }
    }
}

fn program_named(word: &str) -> Option<&'static LoginProgram> {
    let name = word.rsplit(['/', '(', '"', '\'', ';', '|', '&']).next()?;

    PROGRAMS.iter().find(|program| {
        let rest = name.strip_prefix(program.name);

        rest.is_some_and(|rest| rest.chars().all(|it| it.is_ascii_lowercase()))
    })
}

/// Returns what the option that begins the text takes, and the text from its value on.
fn option_at<'a>(program: &LoginProgram, text: &'a str) -> Option<(Takes, &'a str)> {
    program.options.iter().find_map(|&(option, takes)| {
        let after = text.strip_prefix(option).or(after_cluster(text, option))?;
        let listed = after.trim_start_matches(AROUND_A_WORD).strip_prefix(',');

        match listed.or(values::after_gap(after)) {
            Some(_) if takes == Takes::AttachedPassword => None,
            Some(value) => Some((takes, value.trim_start_matches(' '))),
            None if option.starts_with("--") => Some((takes, after.strip_prefix('=')?)),
            None => Some((takes, after)),
        }
    })
}

/// Returns what follows several short options of which this is the last, as in `-sSu`.
fn after_cluster<'a>(text: &'a str, option: &str) -> Option<&'a str> {
    let letters = text.strip_prefix('-')?;
    let after = letters.trim_start_matches(|it: char| it.is_ascii_alphabetic());
    let letters = &letters[..letters.len() - after.len()];

    if letters.ends_with(&option[1..]) && after.starts_with(' ') {
        Some(after)
    } else {
        None
    }
}

/// Returns how many bytes of the text were read.
fn read_value<'a>(takes: Takes, text: &'a str, found: &mut Vec<&'a str>) -> usize {
    let value = values::quoted_value(text).unwrap_or_else(|| values::bare_value(text));

    match takes {
        Takes::Login => logins::read_login(value, found),
        Takes::Cookies => drop(logins::read_cookies(value, found)),
        // A port, as in `docker run --name mongo -p 27017:27017`.
        Takes::Password | Takes::AttachedPassword if is_port_mapping(value) => {}
        Takes::Password if values::quoted_value(text).is_none() => {
            values::read_bare(value, Odds::Likely, found);
        }
        Takes::Password | Takes::AttachedPassword => values::read_password(value, found),
    }

    value.len()
}

fn is_port_mapping(value: &str) -> bool {
    value.contains(':')
        && value
            .chars()
            .all(|it| it.is_ascii_digit() || ".:".contains(it))
}
