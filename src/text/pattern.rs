//! Finds phrases in what other programs say.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// Regular expressions, of which any may match. They ignore case, and are compiled on first use.
pub struct Pattern {
    alternatives: &'static [&'static str],
    compiled: OnceLock<Option<Regex>>,
}

/// One place where a pattern matched.
pub struct PatternMatch<'a> {
    text: &'a str,
    captures: Captures<'a>,
}

impl Pattern {
    pub const fn any_of(alternatives: &'static [&'static str]) -> Self {
        Self {
            alternatives,
            compiled: OnceLock::new(),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex()
            .is_some_and(|regex| regex.is_match(text.as_bytes()))
    }

    /// Returns the first match.
    pub fn find<'a>(&self, text: &'a str) -> Option<PatternMatch<'a>> {
        let captures = self.regex()?.captures(text.as_bytes())?;

        Some(PatternMatch { text, captures })
    }

    /// Returns every match. No two overlap.
    pub fn find_all<'a>(&self, text: &'a str) -> impl Iterator<Item = PatternMatch<'a>> {
        self.regex()
            .into_iter()
            .flat_map(|regex| regex.captures_iter(text.as_bytes()))
            .map(|captures| PatternMatch { text, captures })
    }

    /// Returns the text with every match replaced. The `replacement` may name a group, as `$name`.
    pub fn replace_all<'a>(&self, text: &'a str, replacement: &str) -> Cow<'a, str> {
        let Some(regex) = self.regex() else {
            return Cow::Borrowed(text);
        };

        match regex.replace_all(text.as_bytes(), replacement.as_bytes()) {
            Cow::Borrowed(_) => Cow::Borrowed(text),
            Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
        }
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || {
            let compiled = RegexBuilder::new(&self.alternatives.join("|"))
                .unicode(false)
                .case_insensitive(true)
                .build();

            debug_assert!(compiled.is_ok(), "{compiled:?}");
            compiled.ok()
        };

        self.compiled.get_or_init(compile).as_ref()
    }
}

impl<'a> PatternMatch<'a> {
    /// Returns what the named group matched, if it took part.
    pub fn group(&self, name: &str) -> Option<&'a str> {
        self.text.get(self.range_of(name)?)
    }

    /// Returns where the named group matched, if it took part.
    pub fn range_of(&self, name: &str) -> Option<Range<usize>> {
        Some(self.captures.name(name)?.range())
    }

    /// Returns the text that comes before the match.
    pub fn before(&self) -> &'a str {
        let start = self.captures.get_match().start();

        self.text.get(..start).unwrap_or_default()
    }

    /// Returns all that matched.
    pub fn whole(&self) -> &'a str {
        let range = self.captures.get_match().range();

        self.text.get(range).unwrap_or_default()
    }

    /// Returns the text that follows the match.
    pub fn rest(&self) -> &'a str {
        let end = self.captures.get_match().end();

        self.text.get(end..).unwrap_or_default()
    }
}
