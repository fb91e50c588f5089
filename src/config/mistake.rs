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
    steps: Vec<KeyStep>,
}

/// One step into a table or an array.
#[derive(Clone, Debug)]
pub enum KeyStep {
    Key(String),
    /// Counted from 0.
    Entry(usize),
}

impl KeyPath {
    /// Returns the path of the file itself.
    pub fn top() -> Self {
        Self { steps: Vec::new() }
    }

    /// Returns the path of `key` in this table.
    pub fn key(&self, key: &str) -> Self {
        self.then(KeyStep::Key(key.to_owned()))
    }

    /// Returns the path of an entry of this array.
    pub fn entry(&self, index: usize) -> Self {
        self.then(KeyStep::Entry(index))
    }

    fn then(&self, step: KeyStep) -> Self {
        let mut steps = self.steps.clone();
        steps.push(step);

        Self { steps }
    }

    /// Returns the steps, outermost first.
    pub fn steps(&self) -> &[KeyStep] {
        &self.steps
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
        for (depth, step) in self.steps.iter().enumerate() {
            match step {
                KeyStep::Key(key) if depth == 0 => write!(f, "{key}")?,
                KeyStep::Key(key) => write!(f, ".{key}")?,
                KeyStep::Entry(index) => write!(f, "[{index}]")?,
            }
        }

        Ok(())
    }
}

/// Returns the help for a word that looks like a slip for `meant`.
pub fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{meant}`?")
}
