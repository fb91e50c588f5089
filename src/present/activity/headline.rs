//! The one line that stands for an entry of a feed.

use crate::api::Tone;

pub struct Headline {
    pub tone: Tone,
    /// A word for its kind.
    pub label: &'static str,
    pub text: String,
}

impl Headline {
    /// A headline whose text is those of the pieces that are not empty, with spaces between.
    pub fn new(tone: Tone, label: &'static str, pieces: &[&str]) -> Self {
        let mut pieces = pieces.to_vec();
        pieces.retain(|piece| !piece.is_empty());

        Self {
            tone,
            label,
            text: pieces.join(" "),
        }
    }
}

/// The text, or nothing.
pub fn or_empty(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or_default()
}
