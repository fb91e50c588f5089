//! Turns a mistake into an error that points at its file and line.

use std::fmt;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::lookalikes::lookalikes;
use super::mistake::{KeyPath, KeyStep, Mistake, did_you_mean};
use crate::model::{Problem, words};

const GENERAL_HELP: &str =
    "correct this line; `dogwatch init --print` shows how each key is written";

/// A config that cannot be used: the file, the line, what is wrong and the remedy.
#[derive(Clone, Debug, PartialEq)]
pub struct ConfigError(pub(super) Problem);

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for ConfigError {}

impl From<ConfigError> for Problem {
    fn from(ConfigError(problem): ConfigError) -> Self {
        problem
    }
}

/// A config's text, and the file that it came from.
pub struct ConfigSource<'a> {
    text: &'a str,
    path: Option<&'a Path>,
}

impl<'a> ConfigSource<'a> {
    pub fn new(text: &'a str, path: Option<&'a Path>) -> Self {
        Self { text, path }
    }

    /// Returns the error for a mistake that was found after parsing.
    pub fn error(&self, mistake: Mistake) -> ConfigError {
        let offset = self.offset_of(&mistake.at);

        self.error_at(offset, mistake.problem.within(mistake.at))
    }

    /// Returns the error for text that is not TOML, or does not fit the tables.
    pub fn syntax_error(&self, error: &toml::de::Error) -> ConfigError {
        let offset = error.span().map(|span| span.start);

        // The parser names what it expected, and not the look-alike that it found in its place.
        if let [first, others @ ..] = lookalikes(self.text).as_slice()
            && first.offset <= self.end_of_line(offset.unwrap_or(0))
        {
            return self.error_at(Some(first.offset), first.problem(others.len()));
        }

        let before_end = &self.text[..self.end_of_line(offset.unwrap_or(0))];
        if before_end
            .lines()
            .last()
            .is_some_and(|line| line.starts_with("```"))
        {
            let fence = Problem::new("this line is a Markdown code fence, and no part of TOML");

            return self.error_at(offset, fence.with_help("delete it, and its twin"));
        }

        self.error_at(offset, problem_of_parser(error.message()))
    }

    fn end_of_line(&self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset);
        let rest = &self.text[offset..];

        offset + rest.find('\n').unwrap_or(rest.len())
    }

    /// Returns where the innermost of these keys that the file has begins.
    fn offset_of(&self, at: &KeyPath) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(self.text).ok()?.into_inner());
        let mut value = &root;
        let mut offset = None;

        for step in at.steps() {
            let Some(inner) = step_into(value, step) else {
                break;
            };

            offset = Some(inner.offset);
            value = inner.value;
        }

        offset
    }

    /// Puts the file, line and column before a problem. The line itself is not quoted: it may hold a credential.
    fn error_at(&self, offset: Option<usize>, problem: Problem) -> ConfigError {
        let file = match self.path {
            Some(path) => path.display().to_string(),
            None => "config".to_owned(),
        };

        let offset = self.text.floor_char_boundary(offset.unwrap_or(0));
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        let column = before[line_start..].chars().count() + 1;

        ConfigError(problem.within(format!("{file}:{line}:{column}")))
    }
}

/// A value, and where its key or it begins.
struct PlacedValue<'a, 'text> {
    value: &'a DeValue<'text>,
    offset: usize,
}

fn step_into<'a, 'text>(
    outer: &'a DeValue<'text>,
    step: &KeyStep,
) -> Option<PlacedValue<'a, 'text>> {
    match step {
        KeyStep::Key(wanted) => {
            let mut entries = outer.as_table()?.iter();
            let (key, value) = entries.find(|(key, _)| key.get_ref() == wanted)?;

            Some(PlacedValue {
                value: value.get_ref(),
                offset: key.span().start,
            })
        }
        KeyStep::Entry(index) => {
            let entry = outer.as_array()?.get(*index)?;

            Some(PlacedValue {
                value: entry.get_ref(),
                offset: entry.span().start,
            })
        }
    }
}

/// Returns the parser's message as a problem with a remedy.
///
/// Serde's errors are only text. So this is the one way to learn which word was unknown, or to get back the help that
/// one of our value types gave.
fn problem_of_parser(message: &str) -> Problem {
    if let Some(problem) = unknown_word(message) {
        return problem;
    }

    match message.split_once("\nhelp: ") {
        Some((what, help)) => Problem::new(what).with_help(help),
        None if message.contains("help: ") => Problem::new(message),
        None => Problem::new(message).with_help(GENERAL_HELP),
    }
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`", and suggests the nearest choice.
fn unknown_word(message: &str) -> Option<Problem> {
    let noun = if message.starts_with("unknown field") {
        "key"
    } else if message.starts_with("unknown variant") {
        "value"
    } else {
        return None;
    };

    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = quoted.next()?;
    let choices: Vec<&str> = quoted.collect();

    // TOML splits `[prices.gpt-5.5]` at both dots.
    let is_end_of_name = noun == "key" && word.starts_with(|it: char| it.is_ascii_digit());

    let help = match words::nearest(word, choices.iter().copied()) {
        _ if is_end_of_name => "put a name that has a dot in quotes".to_owned(),
        Some(nearest) => did_you_mean(nearest),
        None => format!("use one of {}", choices.join(", ")),
    };

    Some(Problem::new(format!("unknown {noun} `{word}`")).with_help(help))
}
