//! Tells which values are credentials, and which are only stand-ins for one.

/// Whether a variable, header or field is named like a key, token or password.
pub fn is_secret_name(name: &str) -> bool {
    const ENDINGS: &[&str] = &[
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
    const WORDS: &[&str] = &["key", "pass", "auth", "pat"];
    // These name where a credential is, or something about it.
    const ABOUT: &[&str] = &[
        "file", "path", "dir", "url", "uri", "id", "name", "sock", "type", "mode", "method",
        "header", "limit", "count", "budget", "ttl", "enabled", "helper", "store", "prefix",
    ];
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> = name.split(['_', '-', '.']).collect();
    !words.last().is_some_and(|last| ABOUT.contains(last))
        && words
            .iter()
            .any(|word| WORDS.contains(word) || ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

/// A header's value without its scheme, such as `Bearer`.
fn credential(value: &str) -> &str {
    let value = value.trim();
    let (scheme, rest) = value.split_once(' ').unwrap_or((value, ""));
    let is_scheme = ["bearer", "basic", "token"]
        .iter()
        .any(|known| scheme.eq_ignore_ascii_case(known));
    if is_scheme { rest.trim() } else { value }
}

pub fn secrets_in_header<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    is_secret_name(name).then(|| credential(value))
}

/// The password of a URL, and the values of its credential-like parameters.
pub fn secrets_in_url(url: &str) -> Vec<&str> {
    let Some((_, rest)) = url.split_once("://") else {
        return Vec::new();
    };
    let authority = rest.split(['/', '?']).next().unwrap_or_default();
    let password = authority
        .rsplit_once('@')
        .map(|(user, _)| user.split_once(':').map_or(user, |(_, it)| it));
    let query = rest.split_once('?').map_or("", |(_, query)| query);
    let parameters = query.split('&').filter_map(|pair| pair.split_once('='));
    password
        .into_iter()
        .chain(
            parameters
                .filter(|(name, _)| is_secret_name(name))
                .map(|(_, it)| it),
        )
        .collect()
}

/// Whether a credential is empty, abbreviated, or a stand-in that was never replaced.
pub fn is_placeholder(value: &str) -> bool {
    const WHOLE: &[&str] = &[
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
    const PARTS: &[&str] = &[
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
    let value = credential(value).to_lowercase();
    let bracketed = [("<", ">"), ("{{", "}}"), ("${", "}")];
    value.chars().all(|c| c == 'x')
        || WHOLE.contains(&value.as_str())
        || PARTS.iter().any(|part| value.contains(part))
        || bracketed
            .iter()
            .any(|(open, close)| value.starts_with(open) && value.ends_with(close))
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
