//! Points at the line of a mistake.

use std::ops::Range;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::model::{Problem, words};

/// A message with the file, the line and the remedy.
#[derive(Clone, Debug, PartialEq)]
pub struct ConfigError(pub Problem);

impl std::fmt::Display for ConfigError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for ConfigError {}

/// A path of keys into the file.
#[derive(Clone, Debug, Default)]
pub struct At(Vec<String>);

impl At {
    pub fn key(&self, key: &str) -> Self {
        Self(self.0.iter().cloned().chain([key.to_owned()]).collect())
    }

    pub fn mistake(&self, what: impl Into<String>, help: impl Into<String>) -> Mistake {
        Mistake {
            at: self.clone(),
            what: what.into(),
            help: help.into(),
        }
    }
}

#[derive(Debug)]
pub struct Mistake {
    at: At,
    pub what: String,
    pub help: String,
}

pub struct Source<'a> {
    pub text: &'a str,
    pub path: Option<&'a Path>,
}

impl Source<'_> {
    pub fn error(&self, mistake: &Mistake) -> ConfigError {
        let message = format!(
            "{}: {}\nhelp: {}",
            mistake.at.0.join("."),
            mistake.what,
            mistake.help
        );
        self.at(self.locate(&mistake.at), &message)
    }

    pub fn syntax_error(&self, error: &toml::de::Error) -> ConfigError {
        let message = error.message();
        let mut quoted = message.split('`').skip(1).step_by(2);
        let kind = [("unknown field", "key"), ("unknown variant", "value")]
            .into_iter()
            .find(|it| message.starts_with(it.0));
        let message = match (kind, quoted.next()) {
            (Some((_, kind)), Some(word)) => match words::nearest(word, quoted.clone()) {
                Some(nearest) => {
                    format!("unknown {kind} `{word}`\nhelp: did you mean `{nearest}`?")
                }
                None => format!(
                    "unknown {kind} `{word}`\nhelp: use one of {}",
                    quoted.collect::<Vec<_>>().join(", ")
                ),
            },
            _ if message.contains("help: ") => message.to_owned(),
            _ => format!(
                "{message}\nhelp: correct this line; `dogwatch init --print` shows how each key is written"
            ),
        };
        self.at(error.span(), &message)
    }

    /// The innermost of these keys that the file has.
    fn locate(&self, at: &At) -> Option<Range<usize>> {
        let root = DeTable::parse(self.text).ok()?;
        let (mut table, mut span) = (Some(root.get_ref()), None);
        for key in &at.0 {
            let Some((found, value)) =
                table.and_then(|it| it.iter().find(|(name, _)| name.get_ref() == key))
            else {
                break;
            };
            span = Some(found.span());
            table = if let DeValue::Table(inner) = value.get_ref() {
                Some(inner)
            } else {
                None
            };
        }
        span
    }

    /// The line itself is not quoted: it may hold a credential.
    fn at(&self, span: Option<Range<usize>>, message: &str) -> ConfigError {
        let file = self
            .path
            .map_or("config".into(), |path| path.display().to_string());
        let before = &self.text[..self
            .text
            .floor_char_boundary(span.map_or(0, |span| span.start))];
        let line = before.matches('\n').count() + 1;
        let column = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count()
            + 1;
        ConfigError(Problem::from_text(format!(
            "{file}:{line}:{column}: {message}"
        )))
    }
}
