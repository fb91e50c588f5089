//! Finds tokens by their well-known shapes, without being told their values.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

use super::secrets::is_placeholder;

/// Every shape holds one of these, so most text never meets the regex.
const HINTS: &[&str] = &[
    "sk-",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xox",
    "AKIA",
    "AIza",
    "eyJ",
    "earer ",
    "PRIVATE KEY",
    ".slack.com/services/",
    ".com/api/webhooks/",
];

/// Only the group of a shape is secret. `START` and `GAP` stand for the constants of those names.
const SHAPES: &[&str] = &[
    // OpenAI and Anthropic.
    r"START(sk-[\w-]{20,})",
    // GitHub, GitLab, Slack and Google.
    r"START((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{20,})",
    // AWS.
    r"START(AKIA[0-9A-Z]{16})",
    // The last part of a Slack or Discord webhook's URL.
    r"hooks\.slack\.com/services/\w+/\w+/(\w{20,})",
    r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})",
    // A JSON Web Token.
    r"START(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
    r"START[Bb]earer ([\w.~+/=-]{16,})",
    // Only the last line of a key is short, so the words of a command are not taken for one.
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?:GAP*[\w+/=]{16,})+GAP*[\w+/=]*GAP*)-----END",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?:GAP*[\w+/=]{16,})+)",
];

/// No shape takes fewer bytes than that of AWS.
const SHORTEST_TOKEN: usize = 20;

/// The start of a word, which may follow an escaped space or line break.
const START: &str = r"(?:\b|\\[nrt]|%[0-9A-Fa-f]{2})";
/// What parts the lines of a key, as they are or in JSON.
const GAP: &str = r"(?:\s|\\+[nr/]?)";
/// What a token follows, in a command or a config.
const BEFORE_A_TOKEN: [char; 6] = [' ', '\n', '=', '"', '\'', ':'];

/// A longer run of letters is more likely a key than a word.
const LONGEST_WORD: usize = 14;
/// A year or a version.
const LONGEST_NUMBER: usize = 4;

static ANY_HINT: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| AhoCorasick::new(HINTS).ok());

static ANY_SHAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let shapes = SHAPES.join("|").replace("START", START).replace("GAP", GAP);

    RegexBuilder::new(&shapes).unicode(false).build().ok()
});

pub fn prepare_search() {
    LazyLock::force(&ANY_HINT);
}

/// Returns where the text holds something shaped like a token.
pub fn find_tokens(text: &str) -> Vec<Range<usize>> {
    if text.len() < SHORTEST_TOKEN {
        return Vec::new();
    }

    if ANY_HINT.as_ref().is_some_and(|hints| !hints.is_match(text)) {
        return Vec::new();
    }

    let Some(any_shape) = ANY_SHAPE.as_ref() else {
        return Vec::new();
    };

    let mut tokens = Vec::new();

    for groups in any_shape.captures_iter(text.as_bytes()) {
        let innermost_group = groups.iter().flatten().last();

        if let Some(token) = innermost_group
            && !is_phrase(token.as_bytes())
            && !is_stand_in(&text[token.range()])
        {
            tokens.push(token.range());
        }
    }

    tokens
}

/// Returns where the text's last word starts, if that begins as a token does.
pub fn find_start_at_end(text: &str) -> Option<usize> {
    let word = text.rsplit(BEFORE_A_TOKEN).next()?;

    if HINTS.iter().any(|hint| word.starts_with(hint)) {
        Some(text.len() - word.len())
    } else {
        None
    }
}

/// Whether what follows `Bearer` is only words that ask for a token, as in `YOUR_ACCESS_TOKEN_HERE`.
fn is_stand_in(token: &str) -> bool {
    let is_words = token
        .chars()
        .all(|it| it.is_ascii_alphabetic() || "_-".contains(it));

    is_words && is_placeholder(token) && !HINTS.iter().any(|hint| token.starts_with(hint))
}

/// Whether what looks like a key is only short words, as in `sk-learn-pipeline-tutorial-2`.
fn is_phrase(token: &[u8]) -> bool {
    let mut parts = token.split(|byte| matches!(byte, b'-' | b'_'));

    token.starts_with(b"sk-") && parts.all(is_word_or_number)
}

fn is_word_or_number(part: &[u8]) -> bool {
    let is_word = part.len() <= LONGEST_WORD && part.iter().all(u8::is_ascii_lowercase);
    let is_number = part.len() <= LONGEST_NUMBER && part.iter().all(u8::is_ascii_digit);

    is_word || is_number
}
