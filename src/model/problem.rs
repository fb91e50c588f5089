//! An error that a person will read.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What went wrong, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Encoded", into = "Encoded")]
pub struct Problem {
    pub what: String,
    pub help: Option<String>,
}

impl Problem {
    /// Returns a problem with no help.
    pub fn new(what: impl Into<String>) -> Self {
        Self {
            what: what.into(),
            help: None,
        }
    }

    /// Puts `context` and a colon before what went wrong.
    pub fn within(self, context: impl fmt::Display) -> Self {
        Self {
            what: format!("{context}: {}", self.what),
            ..self
        }
    }

    /// Adds what to do about it.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)?;

        if let Some(help) = &self.help {
            write!(f, "\nhelp: {help}")?;
        }

        Ok(())
    }
}

impl std::error::Error for Problem {}

/// A problem in JSON. Without help it is a bare string, which every version reads and writes.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Encoded {
    Bare(String),
    Parts { what: String, help: Option<String> },
}

impl From<Encoded> for Problem {
    fn from(encoded: Encoded) -> Self {
        match encoded {
            Encoded::Bare(what) => Self::new(what),
            Encoded::Parts { what, help } => Self { what, help },
        }
    }
}

impl From<Problem> for Encoded {
    fn from(Problem { what, help }: Problem) -> Self {
        if help.is_some() {
            Self::Parts { what, help }
        } else {
            Self::Bare(what)
        }
    }
}
