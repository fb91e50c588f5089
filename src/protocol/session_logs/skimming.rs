//! Passes over the long records that cannot tell of tokens, which are most of a log's bytes.

use memchr::memmem::Finder;

use crate::protocol::sessions::SessionStore;

/// A shorter record is always parsed, and so is found out if it is broken.
const LONG_RECORD: usize = 2 << 10;

/// Searches records for the words that every useful one of a program has.
pub struct Skimmer {
    words: Vec<Finder<'static>>,
}

impl Skimmer {
    pub fn new(store: SessionStore) -> Self {
        let words: &[&'static str] = match store {
            SessionStore::Claude => &[r#""assistant""#],
            SessionStore::Codex => &[
                r#""token_"#,
                r#""turn_context""#,
                r#""thread_settings""#,
                r#""session_meta""#,
            ],
            SessionStore::Gemini => &[r#""tokens""#],
            SessionStore::Pi => &[r#""assistant""#, r#""usage""#],
        };

        Self {
            words: words.iter().copied().map(Finder::new).collect(),
        }
    }

    /// Whether a record is long, seems whole, and has none of the words.
    pub fn can_pass_over(&self, record: &[u8]) -> bool {
        record.len() >= LONG_RECORD && record.ends_with(b"}") && !self.finds_words_in(record)
    }

    pub fn finds_words_in(&self, record: &[u8]) -> bool {
        self.words.iter().any(|word| word.find(record).is_some())
    }
}
