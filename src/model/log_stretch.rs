//! What is made of the lines of an agent's plain-text `log`.

use std::sync::Arc;

use super::aliases::Time;

/// In a shorter error, one word is too much of its meaning to be only an item's name.
const FEWEST_WORDS_AROUND_A_NAME: usize = 3;

/// The lines that one look at a log found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogStretch {
    pub entries: Vec<DatedLine>,
    /// Where the next look goes on from.
    pub cursor: String,
}

/// One line that is not blank.
#[derive(Clone, Debug, PartialEq)]
pub struct DatedLine {
    pub at: Time,
    pub error: Option<Arc<ErrorLine>>,
}

/// A line that tells of a failure, masked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ErrorLine {
    /// Its words, parted by spaces, without their numbers, times and ids.
    pub wording: String,
    pub line: String,
    /// A path that it says is missing, and that is.
    pub missing_path: Option<String>,
    /// Another folder that has that path.
    pub found_in: Option<String>,
    /// A credential that it says was refused, and that is only a stand-in.
    pub placeholder: Option<String>,
}

impl ErrorLine {
    /// Whether the other is this error about another item: they differ in one word, and show the same.
    pub fn differs_only_in_a_name(&self, other: &Self) -> bool {
        let own_words = self.wording.split_whitespace();
        let other_words = other.wording.split_whitespace();
        let length = own_words.clone().count();

        let is_comparable = length > FEWEST_WORDS_AROUND_A_NAME
            && length == other_words.clone().count()
            && self.missing_path == other.missing_path
            && self.placeholder == other.placeholder;
        let differences = own_words
            .zip(other_words)
            .filter(|(own, other)| own != other);

        is_comparable && differences.count() == 1
    }
}
