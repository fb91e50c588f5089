//! Tells which values are credentials, and which are only stand-ins for one.

/// A word of a name that ends in one of these means a secret, as in `PGPASSWORD`.
const SECRET_ENDINGS: &[&str] = &[
    "apikey",
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "credentials",
    "authorization",
    "cookie",
];

/// These mean a secret only as whole words, and not in `KEYBOARD` or `PATH`.
const SECRET_WORDS: &[&str] = &["key", "pass", "auth", "pat"];

/// A name whose last word is one of these says where a credential is, or something about it.
const WORDS_ABOUT_A_SECRET: &[&str] = &[
    "file", "path", "dir", "url", "uri", "id", "name", "sock", "type", "mode", "method", "header",
    "limit", "count", "budget", "ttl", "enabled", "helper", "store", "prefix",
];

/// The words that may come before the credential in a header's value.
const SCHEMES: &[&str] = &["bearer", "basic", "token"];

/// A value that is one of these is a stand-in.
const PLACEHOLDERS: &[&str] = &[
    "todo",
    "tbd",
    "fixme",
    "none",
    "null",
    "undefined",
    "secret",
    "password",
    "token",
];

/// A value that holds one of these is a stand-in.
const PLACEHOLDER_PARTS: &[&str] = &[
    "...",
    "…",
    "***",
    "xxxxx",
    "changeme",
    "change-me",
    "change_me",
    "placeholder",
    "replaceme",
    "replace-me",
    "replace_me",
    "redacted",
    "your-",
    "your_",
    "[masked]",
];

/// What templates put around a name that is to be replaced.
const TEMPLATE_BRACKETS: &[[&str; 2]] = &[["<", ">"], ["{{", "}}"], ["${", "}"]];

/// A guessed secret shorter than this is more likely a flag, such as `true`.
const SHORTEST_GUESS: usize = 6;

/// Returns the values of variables that are `declared` secret or named as if they were, and the credentials in
/// any that is a URL.
pub fn secrets_in_variables<'a>(
    variables: impl IntoIterator<Item = (&'a String, &'a String)>,
    declared: &[String],
) -> Vec<&'a str> {
    let mut secrets = Vec::new();

    for (name, value) in variables {
        let mut guesses = secrets_in_url(value.trim());

        if declared.contains(name) {
            secrets.push(value.as_str());
        }
        if declared.contains(name) || is_secret_name(name) {
            guesses.extend([value.trim(), without_scheme(value)]);
        }

        secrets.extend(guesses.into_iter().filter(|it| it.len() >= SHORTEST_GUESS));
    }

    secrets
}

/// Whether a variable, header or field is named like a key, token or password.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> = name.split(['_', '-', '.']).collect();

    if let Some(last_word) = words.last()
        && WORDS_ABOUT_A_SECRET.contains(last_word)
    {
        return false;
    }

    words.into_iter().any(means_secret)
}

fn means_secret(word: &str) -> bool {
    SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

/// Returns the parts of a URL's path and query that are long enough to be a webhook's secret.
pub fn parts_after_host(url: &str) -> impl Iterator<Item = &str> {
    let (_scheme, address) = url.split_once("://").unwrap_or_default();
    let parts = address.split(['/', '?', '&', '=']).skip(1);

    parts.filter(|part| part.len() >= SHORTEST_GUESS)
}

/// Returns the credential in a header, if it is named as one.
pub fn secrets_in_header<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    if is_secret_name(name) {
        Some(without_scheme(value))
    } else {
        None
    }
}

/// Returns a header's value without its scheme, such as `Bearer`.
fn without_scheme(value: &str) -> &str {
    let value = value.trim();
    let (first_word, rest) = value.split_once(' ').unwrap_or((value, ""));

    let is_scheme = SCHEMES
        .iter()
        .any(|scheme| first_word.eq_ignore_ascii_case(scheme));

    if is_scheme { rest.trim() } else { value }
}

/// Returns the password of a URL, and the values of its parameters that are named like credentials.
pub fn secrets_in_url(url: &str) -> Vec<&str> {
    let Some((_scheme, address)) = url.split_once("://") else {
        return Vec::new();
    };

    let mut secrets = Vec::from_iter(password_in(address));

    if let Some((_path, query)) = address.split_once('?') {
        for parameter in query.split('&') {
            if let Some((name, value)) = parameter.split_once('=')
                && is_secret_name(name)
            {
                secrets.push(value);
            }
        }
    }

    secrets
}

/// Returns the password in `user:password@host/path`. A user with no password is taken for a token.
fn password_in(address: &str) -> Option<&str> {
    let authority = address.split(['/', '?']).next()?;
    let (login, _host) = authority.rsplit_once('@')?;

    match login.split_once(':') {
        Some((_user, password)) => Some(password),
        None => Some(login),
    }
}

/// Whether a credential is empty, abbreviated, or a stand-in that was never replaced.
pub fn is_placeholder(value: &str) -> bool {
    let value = without_scheme(value).to_lowercase();

    let is_empty_or_crossed_out = value.chars().all(|character| character == 'x');
    let is_template = TEMPLATE_BRACKETS
        .iter()
        .any(|[open, close]| value.starts_with(open) && value.ends_with(close));

    is_empty_or_crossed_out
        || is_template
        || PLACEHOLDERS.contains(&value.as_str())
        || PLACEHOLDER_PARTS.iter().any(|part| value.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        for name in [
            "ANTHROPIC_API_KEY",
            "GH_TOKEN",
            "PGPASSWORD",
            "Authorization",
            "x-api-key",
            "SECRET_KEY_BASE",
        ] {
            assert!(is_secret_name(name), "{name}");
        }

        for name in [
            "PATH",
            "PWD",
            "KEYBOARD",
            "SSH_AUTH_SOCK",
            "MAX_TOKENS",
            "TOKEN_FILE",
            "GIT_AUTHOR_NAME",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn stand_ins_are_told_from_real_values() {
        for value in [
            "",
            "Bearer ",
            "mcp_b5...bab9",
            "changeme",
            "Bearer <token>",
            "YOUR_API_KEY",
            "xxx",
        ] {
            assert!(is_placeholder(value), "{value}");
        }

        for value in ["mcp_b5e1a77c90d2bab9", "Bearer 4f9a.c1", "dummy"] {
            assert!(!is_placeholder(value), "{value}");
        }
    }

    #[test]
    fn urls_give_up_their_credentials() {
        assert_eq!(
            secrets_in_url("wss://me:pw@host/a@b?page=1&access_token=abc"),
            ["pw", "abc"]
        );
    }
}
