//! The words and symbols by which a file says where a task stands.

use crate::model::words;

/// Bytes that are kept of a status word.
const WORD_BYTES: usize = 40;

const DONE: &str = "done complete completed closed finished pass passes passed passing resolved \
    fixed implemented verified validated shipped merged released delivered deployed success \
    succeeded true yes ✅ ✔ ✓ ☑ 完成 已完成 完了 완료 completado completada hecho concluido concluído \
    terminé erledigt";

const OPEN: &str = "open todo pending new ready backlog planned planning queued notstarted \
    unstarted remaining notdone notimplemented incomplete draft proposed specready next reopened fail fails \
    failed failing false no ⬜ ☐ 🔲 ⏳ ❌ 待办 待辦 未开始 未完成 pendiente pendente";

const STARTED: &str = "inprogress started doing wip active running working ongoing partial \
    partiallydone partiallycomplete partiallyimplemented review inreview needsreview readyforreview readyforqa qa \
    testing implementing hooked claimed 🔄 🚧 进行中 進行中 enprogreso";

const WAITING: &str =
    "blocked deferred onhold hold paused waiting postponed later rejected 🚫 ⛔ ⏸";

const DROPPED: &str = "cancelled canceled tombstone deleted removed wontfix wontdo dropped \
    abandoned obsolete superseded duplicate skipped descoped outofscope pinned";

/// Signs that take back a "done" beside them.
const DOUBTS: &str = "?❌✗✘✖❎⬜☐🔲⏳🔄🚧🚫⛔";

/// What may part a status from a remark on it.
const REMARK_STARTS: [char; 4] = [':', '(', '—', '–'];

#[derive(Clone, Debug, PartialEq)]
pub enum TaskStatus {
    Open,
    Started,
    /// Still owed, but blocked or put off, as this word says.
    Waiting(String),
    /// The file has this word for it, which we do not know.
    Unknown(String),
    Done,
    /// Nobody is to do it, so it is neither open nor done.
    Dropped,
}

impl TaskStatus {
    /// Reads a status as a field gives it: `done`, `In Progress`, `✅ Complete`.
    pub fn of_word(word: &str) -> Self {
        Self::of_known_word(word).unwrap_or_else(|| Self::unknown(word))
    }

    pub fn of_known_word(word: &str) -> Option<Self> {
        let mut bare = bare_word(word);
        if bare.is_empty() {
            bare = word.trim().replace(EMOJI_STYLE, "");
        }

        let is_in = |list: &str| has_word(list, &bare);

        if is_in(DONE) && !word.contains(|sign| DOUBTS.contains(sign)) {
            Some(Self::Done)
        } else if is_in(OPEN) {
            Some(Self::Open)
        } else if is_in(STARTED) {
            Some(Self::Started)
        } else if is_in(WAITING) {
            Some(Self::waiting(word))
        } else if is_in(DROPPED) {
            Some(Self::Dropped)
        } else {
            None
        }
    }

    pub fn unknown(word: &str) -> Self {
        Self::Unknown(words::line(word, WORD_BYTES))
    }

    pub fn waiting(word: &str) -> Self {
        Self::Waiting(words::line(word, WORD_BYTES))
    }

    /// Reads `✅`, and no word.
    pub fn of_symbol(symbol: &str) -> Option<Self> {
        if !bare_word(symbol).is_empty() {
            return None;
        }

        Self::of_known_word(symbol)
    }

    /// Reads a status that a remark may follow: `Done (in March)`, `blocked by T3`.
    pub fn of_remark(text: &str) -> Option<Self> {
        let head = text.split(REMARK_STARTS).next()?.split(" - ").next()?;
        let first_word = Self::of_known_word(head.split_whitespace().next()?);

        Self::of_known_word(head).or(first_word.filter(|it| matches!(it, Self::Waiting(_))))
    }

    /// Reads what is between a checkbox's brackets. Returns `None` if that makes no checkbox.
    pub fn of_box(inside: &str) -> Option<Self> {
        let mark = inside.trim();

        match mark {
            "" => Some(Self::Open),
            "x" | "X" | "×" | "х" | "√" => Some(Self::Done),
            "~" | "/" | ">" | "." => Some(Self::Started),
            _ => Self::of_remark(mark).or_else(|| Self::of_odd_mark(mark)),
        }
    }

    /// `[-]` means begun to some tools and cancelled to others. `[1]` is a footnote.
    fn of_odd_mark(mark: &str) -> Option<Self> {
        let is_one_letter = mark.chars().count() == 1 && !mark.starts_with(char::is_numeric);
        if !is_one_letter && !bare_word(mark).is_empty() {
            return None;
        }

        Some(Self::Unknown(format!(
            "[{}]",
            words::line(mark, WORD_BYTES)
        )))
    }

    /// Whether work is owed on it, as far as can be told.
    pub fn is_owed(&self) -> bool {
        match self {
            Self::Open | Self::Started | Self::Waiting(_) | Self::Unknown(_) => true,
            Self::Done | Self::Dropped => false,
        }
    }
}

/// The character that asks for a symbol to be drawn as an emoji.
pub const EMOJI_STYLE: char = '\u{fe0f}';

/// Whether a word is in a list whose words are parted by spaces.
pub fn has_word(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Returns a word's letters and digits in lower case, so that `user_stories` is `userStories`.
pub fn bare_word(word: &str) -> String {
    let letters = word.chars().filter(|letter| letter.is_alphanumeric());

    letters.flat_map(char::to_lowercase).collect()
}
