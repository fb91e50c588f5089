//! Finds tokens by their well-known shapes, without being told their values.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// Every shape holds one of these, so most text never meets the regex.
pub const HINTS: &[&str] = &[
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
];

/// Where a shape has a group, only the group is secret.
const SHAPES: &[&str] = &[
    // OpenAI and Anthropic.
    r"\bsk-[\w-]{20,}",
    // GitHub, GitLab, Slack and Google.
    r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{20,}",
    // AWS.
    r"\bAKIA[0-9A-Z]{16}",
    // A JSON Web Token.
    r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
    r"\b[Bb]earer ([\w.~+/=-]{16,})",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----([\w\s+/=\\]{32,})",
];

/// A longer run of letters is more likely a key than a word.
const LONGEST_WORD: usize = 14;
/// A year or a version.
const LONGEST_NUMBER: usize = 4;

static ANY_SHAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    RegexBuilder::new(&SHAPES.join("|"))
        .unicode(false)
        .build()
        .ok()
});

/// Returns where the text holds something shaped like a token.
pub fn find_tokens(text: &str) -> Vec<Range<usize>> {
    let Some(any_shape) = ANY_SHAPE.as_ref() else {
        return Vec::new();
    };

    let mut tokens = Vec::new();

    for groups in any_shape.captures_iter(text.as_bytes()) {
        let innermost_group = groups.iter().flatten().last();

        if let Some(token) = innermost_group
            && !is_phrase(token.as_bytes())
        {
            tokens.push(token.range());
        }
    }

    tokens
}

/// Whether a word begins as a token does.
pub fn begins_like_token(word: &str) -> bool {
    HINTS.iter().any(|hint| word.starts_with(hint))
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
