//! Passes over the records that cannot tell of tokens, which are most of a log's bytes.

use memchr::memmem::Finder;

use crate::protocol::sessions::SessionStore;

/// A record of this length seems whole if it ends so. The code in it may have any braces.
const LONG_RECORD: usize = 2 << 10;

/// Codex's logs are mostly short records. From this length, one seems whole if its braces balance.
const SHORT_CODEX_RECORD: usize = 100;

/// Searches records for the words that every useful one of a program has.
pub struct Skimmer {
    words: Vec<Finder<'static>>,
    /// A shorter record is always parsed, and so is found out if it is broken.
    shortest: usize,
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

        let shortest = match store {
            SessionStore::Codex => SHORT_CODEX_RECORD,
            SessionStore::Claude | SessionStore::Gemini | SessionStore::Pi => LONG_RECORD,
        };

        Self {
            shortest,
            words: words.iter().copied().map(Finder::new).collect(),
        }
    }

    /// Whether a record seems whole, and has none of the words.
    pub fn can_pass_over(&self, record: &[u8]) -> bool {
        record.len() >= self.shortest && !self.finds_words_in(record) && seems_whole(record)
    }

    pub fn finds_words_in(&self, record: &[u8]) -> bool {
        self.words.iter().any(|word| word.find(record).is_some())
    }
}

fn seems_whole(record: &[u8]) -> bool {
    record.ends_with(b"}") && (record.len() >= LONG_RECORD || has_balanced_braces(record))
}

fn has_balanced_braces(record: &[u8]) -> bool {
    let braces = memchr::memchr2_iter(b'{', b'}', record);
    let steps = braces.map(|place| if record[place] == b'{' { 1 } else { -1 });

    steps.sum::<i32>() == 0
}
