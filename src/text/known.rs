//! Finds the secrets whose values are known, however they are spelt.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::reading;
use super::unescape::{self, INTRODUCERS, Unescaped, unescaped};

/// Hiding anything shorter would hide parts of most words.
const SHORTEST_SECRET: usize = 3;
/// A shorter line of a secret, such as a closing brace, is too common to hide.
const SHORTEST_LINE: usize = 6;
/// In lower case, a shorter secret may well be an ordinary word.
const SHORTEST_IN_LOWER_CASE: usize = 12;
/// How much of a secret's start is worth hiding where a text breaks off.
const SHORTEST_START: usize = 4;
/// The most that one byte grows by being escaped, as in `\\u0041`.
const LONGEST_ESCAPE: usize = 7;
/// How long one character may be when it is escaped, as in `%F0%9F%98%80`.
const LONGEST_CHARACTER: usize = 12;
/// Each group is this many times the size of the next, or more.
const GROUP_RATIO: usize = 8;

/// Secrets in groups of falling size. Learning one builds only the smallest groups again, and a copy shares them all.
#[derive(Clone, Debug, Default)]
pub struct KnownSecrets {
    groups: Vec<Arc<Group>>,
    /// The length of the longest spelling.
    longest: usize,
    /// Whether any could be written as a number in JSON.
    has_number: bool,
}

#[derive(Debug)]
struct Group {
    spellings: BTreeSet<String>,
    /// If it cannot be built, all text counts as secret.
    finder: Option<AhoCorasick>,
}

impl KnownSecrets {
    pub fn learn<'a>(&mut self, secrets: impl IntoIterator<Item = &'a str>) {
        let mut new: BTreeSet<String> = secrets.into_iter().flat_map(spellings).collect();
        new.retain(|spelling| !self.contains(spelling));

        if new.is_empty() {
            return;
        }

        for spelling in &new {
            self.longest = self.longest.max(spelling.len());
            self.has_number |= spelling.parse::<f64>().is_ok();
        }

        while let Some(smallest) = self
            .groups
            .pop_if(|group| group.spellings.len() < new.len() * GROUP_RATIO)
        {
            new.extend(smallest.spellings.iter().cloned());
        }

        self.groups.push(Arc::new(Group {
            finder: AhoCorasick::new(&new).ok(),
            spellings: new,
        }));
    }

    /// Whether a secret is written just as this number is.
    pub fn has_number(&self, number: &serde_json::Number) -> bool {
        self.has_number && self.contains(&number.to_string())
    }

    /// Returns where the secrets are. They are in no order, and may overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = self.find_as_written(text);

        if !self.groups.is_empty() && unescape::literal_length(text) < text.len() {
            let pieces = Unescaped::new(text);

            found.extend(reading::search(text, pieces, |it| self.find_as_written(it)));
        }

        found
    }

    /// Returns where the end of the text begins to be the start of a secret, if it does.
    pub fn find_start_at_end(&self, text: &str) -> Option<usize> {
        let offset = text.len().saturating_sub(self.longest * LONGEST_ESCAPE);
        let offset = text.ceil_char_boundary(offset);
        let end = &text[offset..];

        // The text may break off among the escapes of one character.
        let escapes = end.rmatch_indices(INTRODUCERS);
        let escapes = escapes.take_while(|(place, _)| end.len() - place < LONGEST_CHARACTER);
        let before_escapes = escapes.map(|(place, _)| &end[..place]);

        let mut found = self.starts_as_written(end);
        for end in [end].into_iter().chain(before_escapes) {
            let pieces = Unescaped::new(end);

            found.extend(reading::search(end, pieces, |it| {
                self.starts_as_written(it)
            }));
        }

        found.iter().map(|start| offset + start.start).min()
    }

    /// Returns how many bytes at the start of the text are the end of a secret.
    pub fn end_length_at_start(&self, text: &str) -> usize {
        let mut longest = 0;

        for spelling in self.groups.iter().flat_map(|group| &group.spellings) {
            let mut ends = spelling.char_indices().map(|(place, _)| &spelling[place..]);

            if let Some(end) = ends.find(|end| text.starts_with(end)) {
                longest = longest.max(end.len());
            }
        }

        longest
    }

    fn contains(&self, spelling: &str) -> bool {
        let mut groups = self.groups.iter();

        groups.any(|group| group.spellings.contains(spelling))
    }

    fn find_as_written(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();

        for group in &self.groups {
            match &group.finder {
                // Nearly all text ends here, after one pass and no allocation.
                Some(finder) if !finder.is_match(text) => {}
                Some(finder) => {
                    found.extend(finder.find_overlapping_iter(text).map(|it| it.range()))
                }
                None => found.push(0..text.len()),
            }
        }

        found
    }

    /// Returns the longest end of the text that is the start of a secret, if there is one.
    fn starts_as_written(&self, text: &str) -> Vec<Range<usize>> {
        let first = text.len().saturating_sub(self.longest);
        let after_last = (text.len() + 1).saturating_sub(SHORTEST_START);

        let begins_secret = |place: &usize| {
            let end = text.get(*place..);

            end.is_some_and(|end| self.groups.iter().any(|group| group.has_one_beginning(end)))
        };
        let place = (first..after_last).find(begins_secret);

        Vec::from_iter(place.map(|place| place..text.len()))
    }
}

impl Group {
    fn has_one_beginning(&self, start: &str) -> bool {
        let mut later = self.spellings.range::<str, _>((Included(start), Unbounded));

        later.next().is_some_and(|it| it.starts_with(start))
    }
}

/// Returns what to search for: the secret, each of its lines and its lower case, as written and unescaped.
fn spellings(secret: &str) -> Vec<String> {
    let secret = secret.trim();
    let mut written = vec![secret.to_owned()];

    let lines = secret.lines().map(str::trim);
    written.extend(
        lines
            .filter(|it| it.len() >= SHORTEST_LINE)
            .map(String::from),
    );

    if secret.len() >= SHORTEST_IN_LOWER_CASE {
        written.push(secret.to_lowercase());
    }

    let mut spellings = Vec::from_iter(written.iter().map(|it| unescaped(it).trim().to_owned()));
    spellings.extend(written);
    spellings.retain(|spelling| spelling.len() >= SHORTEST_SECRET);

    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_that_are_learnt_one_by_one_stay_in_few_groups_and_are_all_found() {
        let secrets: Vec<String> = (0..300).map(|it| format!("key{it:03}")).collect();

        let mut known = KnownSecrets::default();
        for secret in &secrets {
            known.learn([secret.as_str()]);

            assert!(known.groups.len() <= 3, "{}", known.groups.len());
        }

        assert_eq!(known.find(&secrets.join(" ")).len(), secrets.len());
    }
}
