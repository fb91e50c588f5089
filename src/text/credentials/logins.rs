//! Logins, as in `user:password`, and cookies.

use super::values::{self, GENERATED_LENGTH, Odds, QUOTES};
use crate::model::words::CUT_MARK;

/// How far a login is followed past a `/`, `?` or `#` in its password.
const LONGEST_LOGIN: usize = 128;

/// How far the parameters of `Digest` are searched for its response.
const LONGEST_DIGEST: usize = 1 << 10;

/// What `Set-Cookie` says about a cookie.
const COOKIE_ATTRIBUTES: &[&str] = &[
    "path", "domain", "expires", "max-age", "samesite", "priority",
];

/// Takes the credentials of a URL, from the text after its `://`. Returns what was read.
pub fn read_authority<'a>(text: &'a str, found: &mut Vec<&'a str>) -> &'a str {
    let is_end = |it: char| it.is_whitespace() || "/?#\\\"<>`".contains(it) || it == CUT_MARK;
    let (authority, after) = text.split_at(text.find(is_end).unwrap_or(text.len()));

    if let Some((login, _host)) = authority.rsplit_once('@') {
        read_login(login, found);
        return authority;
    }

    // What follows a colon and is no port is the start of a password.
    let port = authority.split_once(':').map_or("", |(_host, port)| port);
    if !port.starts_with(char::is_alphanumeric) || port.chars().all(char::is_numeric) {
        return authority;
    }

    let word = values::bare_value(&text[..text.floor_char_boundary(LONGEST_LOGIN)]);
    match word.split_once('@') {
        Some((login, _host)) => read_login(login, found),
        None if after.starts_with(CUT_MARK) => read_login(authority, found),
        None => {}
    }

    authority
}

/// Takes the password of a login, and a user that is itself a token.
pub fn read_login<'a>(login: &'a str, found: &mut Vec<&'a str>) {
    let (user, password) = login.split_once(':').unwrap_or((login, ""));

    if user.len() >= GENERATED_LENGTH && !user.contains(['@', '.', '%']) {
        values::read_bare(user, Odds::Even, found);
    }

    // No password is too short for this place.
    let is_word = password.chars().all(char::is_alphanumeric);
    if is_word && password.len() <= 2 && !values::is_stand_in(password) {
        found.push(password);
    } else {
        values::read_password(password, found);
    }
}

/// Takes the response among the parameters of `Digest` that begin the text.
pub fn read_digest<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    let near = &text[..text.floor_char_boundary(LONGEST_DIGEST)];
    let line = near.lines().next().unwrap_or_default();

    if let Some((_others, response)) = line.split_once("response=") {
        let unquoted = response.trim_start_matches(['\\', '"', '\'']);

        values::read_bare(unquoted, Odds::Unlikely, found);
    }
}

/// Takes the values of the cookies that begin the text, as in `a=1; b=2`. Returns how many bytes were read.
pub fn read_cookies<'a>(text: &'a str, found: &mut Vec<&'a str>) -> usize {
    let mut rest = text;
    let mut is_first = true;

    loop {
        let pair = values::bare_value(rest);
        let after = &rest[pair.len()..];
        let read = text.len() - after.len();

        let Some((name, value)) = pair.split_once('=') else {
            values::read_bare(pair, Odds::Unlikely, found);
            return read;
        };

        // With a word after it, a later pair may be a variable in front of the next command.
        let is_closed =
            !after.starts_with(' ') || after.trim_start_matches(' ').starts_with(QUOTES);
        let is_attribute = COOKIE_ATTRIBUTES
            .iter()
            .any(|it| name.eq_ignore_ascii_case(it));

        if (is_first || is_closed) && !is_attribute {
            values::read_bare(value, Odds::Likely, found);
        }

        match after.strip_prefix(';') {
            Some(next) => rest = next.trim_start_matches(' '),
            None => return read,
        }
        is_first = false;
    }
}
