//! Logins, as in `user:password`, and cookies.

use super::values::{self, GENERATED_LENGTH, Odds, QUOTES};
use crate::model::words::CUT_MARK;

/// What `Set-Cookie` says about a cookie.
const COOKIE_ATTRIBUTES: &[&str] = &[
    "path", "domain", "expires", "max-age", "samesite", "priority",
];

/// Takes the credentials of a URL, from the text after its `://`. Returns its login and host, which were read.
pub fn read_authority<'a>(text: &'a str, found: &mut Vec<&'a str>) -> &'a str {
    let is_end = |it: char| it.is_whitespace() || "/?#\\\"<>`".contains(it) || it == CUT_MARK;
    let (authority, after) = text.split_at(text.find(is_end).unwrap_or(text.len()));

    if let Some((login, _host)) = authority.rsplit_once('@') {
        read_login(login, found);
    } else if after.starts_with(CUT_MARK)
        && let Some((_host, port)) = authority.split_once(':')
        && port.parse::<u16>().is_err()
    {
        // It was cut before its `@`.
        read_login(authority, found);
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
