//! A mistake in a config, and the key that it is under.

use std::fmt;

use crate::model::{Problem, words};

/// The outcome of checking one part of a config.
pub type Checked<T> = Result<T, Mistake>;

/// What is wrong with a key, before its line has been looked up.
#[derive(Debug)]
pub struct Mistake {
    pub at: KeyPath,
    pub problem: Problem,
}

/// The keys that lead from the top of the file to a value, such as `agents.coder.cwd`.
#[derive(Clone, Debug)]
pub struct KeyPath {
    keys: Vec<String>,
}

impl KeyPath {
    /// Returns the path of the file itself.
    pub fn top() -> Self {
        Self { keys: Vec::new() }
    }

    /// Returns the path of `key` in this table.
    pub fn key(&self, key: &str) -> Self {
        let mut keys = self.keys.clone();
        keys.push(key.to_owned());

        Self { keys }
    }

    /// Returns the keys, outermost first.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// Returns a mistake at this key.
    pub fn mistake(&self, what: impl Into<String>, help: impl Into<String>) -> Mistake {
        Mistake {
            at: self.clone(),
            problem: Problem::new(what).with_help(help),
        }
    }

    /// Returns the mistake of naming a `noun` that does not exist. The help is the nearest `known` name, if one is near.
    pub fn unknown_name<'a>(
        &self,
        noun: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
        help_otherwise: &str,
    ) -> Mistake {
        let help = match words::nearest(name, known) {
            Some(nearest) => did_you_mean(nearest),
            None => help_otherwise.to_owned(),
        };

        self.mistake(format!("there is no {noun} `{name}`"), help)
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.keys.join("."))
    }
}

/// Returns the help for a word that looks like a slip for `meant`.
pub fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{meant}`?")
}
