//! A name and its value: a variable, an option, a header, a parameter of a URL, a field or an element.

use super::logins;
use super::names::{self, Named};
use super::values::{self, Odds, QUOTES};

/// The words that may come before the credential in a header's value.
#[rustfmt::skip]
const SCHEMES: &[&str] = &[
    "bearer", "basic", "token", "apikey", "api-key", "key", "bot", "negotiate", "ntlm", "oauth", "ssws",
];

/// Headers that hold a credential, beside those that begin with `x-`.
#[rustfmt::skip]
const HEADERS: &[&str] = &[
    "authorization", "proxy-authorization", "cookie", "set-cookie", "api-key", "private-token",
    "job-token", "ocp-apim-subscription-key",
];

/// The subcommands that take a setting's name and then its value, as those of `npm` and `aws` do.
const SETTERS: [&str; 2] = [" config set ", " configure set "];

/// How a value is given to its name.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `NAME=value`, `--name=value` or `?name=value`.
    Assignment,
    /// `--name value`, or a header.
    Argument,
    /// `name=value`, in a connection string or in a call.
    Keyword,
    /// `name: value` or `name = value`, in a config, in JSON or in code.
    Field,
}

/// Takes the credential that follows the name in which `place` lies, if one does. Returns where the reading ended.
pub fn read_around<'a>(text: &'a str, place: usize, found: &mut Vec<&'a str>) -> usize {
    let is_of_name = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-' | '.');

    let mut start = text[..place].trim_end_matches(is_of_name).len();
    let after = text[place..].trim_start_matches(is_of_name);
    let end = text.len() - after.len();

    // The letter of an escaped line break is no part of the name.
    if text[..start].ends_with('\\') && start < place {
        start += 1;
    }
    let name = &text[start..end];

    if let Some(content) = element_content(&text[..start], name, after) {
        read_field(name, content, found);
        return end;
    }

    let Some((form, value)) = joint(&text[..start], name, after) else {
        return end;
    };
    let Some(named) = names::meaning_of(name) else {
        return end;
    };

    let value_start = text.len() - value.len();
    match values::quoted_value(value) {
        Some(quoted) => {
            read_quoted(named, form, quoted, found);
            value_start
        }
        None => value_start + read_unquoted(named, form, value, found),
    }
}

/// Takes the credential in a field of JSON, or an element of XML.
pub fn read_field<'a>(name: &str, value: &'a str, found: &mut Vec<&'a str>) {
    let form = if is_header(name) || names::is_variable(name) {
        Form::Assignment
    } else {
        Form::Field
    };

    if let Some(named) = names::meaning_of(name) {
        read_quoted(named, form, value, found);
    }
}

/// Returns what stands between `<name>` and `</name>`, if the name is in such a tag.
fn element_content<'a>(before: &str, name: &str, after: &'a str) -> Option<&'a str> {
    if !before.ends_with('<') {
        return None;
    }

    let (content, tag) = after.strip_prefix('>')?.split_once('<')?;
    let is_closed = tag.strip_prefix('/')?.strip_prefix(name)?.starts_with('>');

    if is_closed { Some(content) } else { None }
}

/// Whether the word that this text ends in is the name given to one of the [`SETTERS`].
fn follows_setter(before: &str) -> bool {
    let earlier_words = before.trim_end_matches(|it: char| it != ' ');

    SETTERS.iter().any(|it| earlier_words.ends_with(it))
}

/// Returns how the name is joined to a value, and the text from that value on.
fn joint<'a>(before: &str, name: &str, after: &'a str) -> Option<(Form, &'a str)> {
    if let Some(value) = after.strip_prefix('=')
        && !value.starts_with('>')
    {
        let is_parameter = before.ends_with(['?', '&']) || before.ends_with("&amp;");

        if is_parameter || name.starts_with('-') || names::is_variable(name) {
            return Some((Form::Assignment, value));
        }
        return Some((Form::Keyword, value));
    }

    let unquoted = after.trim_start_matches('\\').strip_prefix(QUOTES);
    let mark = unquoted.unwrap_or(after).trim_start_matches([']', ' ']);

    if name.starts_with('-') && !mark.starts_with([':', '=']) {
        let listed = unquoted.and_then(|it| it.strip_prefix(','));
        let value = listed.or(values::after_gap(after))?;

        return Some((Form::Argument, value.trim_start_matches(' ')));
    }

    if let Some(value) = values::after_gap(unquoted.unwrap_or(after))
        && !mark.starts_with([':', '='])
        && follows_setter(before)
    {
        return Some((Form::Argument, value));
    }

    let marks = [":=", "=>", "=", ":"];
    let spaced = marks.iter().find_map(|it| mark.strip_prefix(it))?;
    let value = values::after_gap(spaced).unwrap_or(spaced);
    let value = value.trim_start_matches([' ', '\t']);

    if is_header(name) && mark.starts_with(':') {
        return Some((Form::Argument, value));
    }

    // With no space or quote, a colon is part of a path, a tag or an address.
    let is_set_apart = value.len() < spaced.len() || value.starts_with(['"', '\'', '\\']);
    if !is_set_apart {
        return None;
    }

    Some((Form::Field, value))
}

/// Whether a name is that of a header which may hold a credential.
pub fn is_header(name: &str) -> bool {
    name.starts_with("x-")
        || name.starts_with("X-")
        || HEADERS.iter().any(|it| name.eq_ignore_ascii_case(it))
}

fn read_quoted<'a>(named: Named, form: Form, value: &'a str, found: &mut Vec<&'a str>) {
    if let Some(credential) = after_scheme(value) {
        values::read_bare(credential, Odds::Likely, found);
        return;
    }

    let is_field = matches!(form, Form::Field | Form::Keyword);

    match named {
        Named::Password => values::read_password(value, found),
        Named::Cookies => drop(logins::read_cookies(value, found)),
        Named::Authorization => drop(read_authorization(value, found)),
        Named::Key if is_field => {}
        Named::Token if is_field => values::read_whole(value, Odds::Unlikely, found),
        Named::Doubtful | Named::Key => values::read_whole(value, Odds::Unlikely, found),
        Named::Credential | Named::Token => values::read_whole(value, Odds::Certain, found),
    }
}

/// Returns how many bytes of the text were read.
fn read_unquoted<'a>(named: Named, form: Form, text: &'a str, found: &mut Vec<&'a str>) -> usize {
    // After `=`, a space ends the value, and the next word may be a command.
    let may_have_spaces = matches!(form, Form::Argument | Form::Field);

    if may_have_spaces && let Some(credential) = after_scheme(text) {
        let read = values::read_bare(credential, Odds::Likely, found);

        return text.len() - credential.len() + read.len();
    }

    let length = values::bare_value(text).len();
    let is_in_call = text[length..].starts_with([',', ')']);
    let odds = match form {
        Form::Assignment => Odds::Certain,
        Form::Argument | Form::Keyword if is_in_call => Odds::Even,
        Form::Keyword if text[..length].contains(['_', '.']) => Odds::Even,
        Form::Argument | Form::Keyword => Odds::Likely,
        Form::Field => Odds::Even,
    };
    let is_field = matches!(form, Form::Field | Form::Keyword);

    match named {
        Named::Cookies => logins::read_cookies(text, found),
        Named::Authorization if form == Form::Argument && !is_in_call => {
            read_authorization(text, found)
        }
        Named::Key if is_field => length,
        Named::Token | Named::Doubtful if is_field => {
            values::read_bare(text, Odds::Even, found).len()
        }
        Named::Doubtful | Named::Key => values::read_bare(text, Odds::Unlikely, found).len(),
        Named::Password | Named::Authorization | Named::Credential | Named::Token => {
            values::read_bare(text, odds, found).len()
        }
    }
}

/// Takes a credential that has no scheme, or one that we do not know. Returns how many bytes were read.
fn read_authorization<'a>(text: &'a str, found: &mut Vec<&'a str>) -> usize {
    let first = values::bare_value(text);
    let is_scheme = first.starts_with(char::is_uppercase) && !first.contains(char::is_numeric);

    if first.eq_ignore_ascii_case("digest") {
        logins::read_digest(text, found);
    }

    match text[first.len()..].strip_prefix(' ') {
        Some(rest) if is_scheme => first.len() + values::read_bare(rest, Odds::Even, found).len(),
        Some(_) => values::read_bare(text, Odds::Even, found).len(),
        None => values::read_bare(text, Odds::Likely, found).len(),
    }
}

/// Returns what follows the scheme that begins the text, if one does.
fn after_scheme(text: &str) -> Option<&str> {
    SCHEMES.iter().find_map(|scheme| {
        let (word, rest) = text.split_at_checked(scheme.len())?;

        if word.eq_ignore_ascii_case(scheme) {
            values::after_gap(rest)
        } else {
            None
        }
    })
}
