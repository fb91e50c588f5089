//! Finds the credentials that only their place gives away: in a header, a URL, a variable, an option or a field.
//!
//! Nothing that is found holds `;`, `|`, `&`, a redirection, a substitution or a line break, so a masked command
//! still shows what it does.

mod logins;
mod names;
mod programs;
mod settings;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

pub use self::settings::is_header;
use super::reading::range_in;

/// What comes before a URL's login, as it is and in JSON.
const URL_MARKS: [&str; 2] = ["://", r":\/\/"];

/// How far before a password its opening quote is looked for.
const LONGEST_WORD_START: usize = 256;

/// Finds the URL marks, the programs and the parts of names, numbered in that order.
static HINTS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let programs = programs::PROGRAMS.iter().map(|program| program.name);
    let hints = URL_MARKS.into_iter().chain(programs).chain(names::HINTS);

    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostFirst)
        .build(hints)
        .ok()
});

pub fn prepare_search() {
    LazyLock::force(&HINTS);
}

/// Returns where a text holds credentials. They are in no order, and may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    if !may_have_place(text) {
        return Vec::new();
    }

    let mut found = Vec::new();
    let mut names_a_program = false;
    let mut read_to = 0;

    for hint in HINTS.iter().flat_map(|hints| hints.find_iter(text)) {
        let number = hint.pattern().as_usize();

        if number < URL_MARKS.len() {
            let authority = logins::read_authority(&text[hint.end()..], &mut found);
            read_to = read_to.max(hint.end() + authority.len());
            continue;
        }

        names_a_program |= number < URL_MARKS.len() + programs::PROGRAMS.len();

        if hint.start() >= read_to {
            read_to = settings::read_around(text, hint.start(), &mut found);
        }
    }

    if names_a_program {
        programs::read_options(text, &mut found);
    }

    let places = found.into_iter().map(|it| range_in(text, it));

    places
        .filter(|place| !may_act(&text[..place.start], &text[place.clone()]))
        .collect()
}

/// Whether a text has one of the marks that each place has. Most short texts have none.
fn may_have_place(text: &str) -> bool {
    let bytes = text.as_bytes();

    if memchr::memchr3(b'=', b':', b'-', bytes).is_some() {
        return true;
    }

    memchr::memchr2(b'<', b' ', bytes).is_some() && (text.contains("</") || text.contains(" set "))
}

/// Whether a shell may expand or run what was taken for a credential, going by the text before it.
fn may_act(before: &str, value: &str) -> bool {
    if values::is_generated_with_dollar(value) {
        let near = before.bytes().rev().take(LONGEST_WORD_START);
        let word = near.take_while(|it| !it.is_ascii_whitespace());
        let is_in_single_quotes = word.filter(|it| *it == b'\'').count() % 2 == 1;

        return !is_in_single_quotes;
    }

    // A `\` does not carry a comment on, so the next line is a command.
    let Some(lines) = before.trim_end_matches([' ', '\t']).strip_suffix('\n') else {
        return false;
    };
    let previous = lines.rsplit('\n').next().unwrap_or_default();

    previous.contains('#') && values::may_be_command(value)
}

/// Returns where the text of a JSON field is a credential, going by the field's name.
pub fn find_in_field(name: &str, text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();

    if !name.is_empty() && HINTS.as_ref().is_some_and(|hints| hints.is_match(name)) {
        settings::read_field(name, text, &mut found);
    }

    found.into_iter().map(|it| range_in(text, it)).collect()
}
