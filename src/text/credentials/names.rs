//! What a name says of its value.

use crate::text::secrets::is_secret_name;

/// Every name that [`meaning_of`] knows holds one of these.
pub const HINTS: [&str; 11] = [
    "key",
    "token",
    "secret",
    "pass",
    "pwd",
    "auth",
    "cookie",
    "credential",
    "_pat",
    "sig",
    "jwt",
];

/// A longer name is data that happens to hold a hint.
const LONGEST_NAME: usize = 80;

const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "sshpass"];
const CREDENTIAL_ENDINGS: &[&str] = &["token", "secret", "apikey", "accesskey", "secretkey", "jwt"];

/// These make a credential of the `key` that follows them.
#[rustfmt::skip]
const KINDS_OF_KEY: &[&str] = &[
    "api", "secret", "access", "private", "auth", "license", "master", "signing", "encryption",
    "subscription", "account", "admin", "service", "app", "application", "functions",
];

/// A token or key that follows one of these is a cursor, an index or a piece of text.
#[rustfmt::skip]
const HARMLESS_KINDS: &[&str] = &[
    "resume", "page", "next", "continuation", "pagination", "cursor", "sync", "progress", "cancel",
    "cancellation", "idempotency", "max", "per", "first", "last", "start", "stop", "end", "eos", "bos",
    "pad", "unk", "input", "output", "cache", "sort", "primary", "foreign", "partition", "public",
    "object", "issue", "project", "env",
];

/// A name that begins with one of these is a switch, as in `--no-password`.
#[rustfmt::skip]
const SWITCH_WORDS: &[&str] = &[
    "no", "is", "has", "use", "with", "without", "ask", "skip", "show", "require", "requires",
];

/// What a name says that its value is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Named {
    /// It may be several words.
    Password,
    /// It may follow a scheme, such as `Basic`.
    Authorization,
    Cookies,
    Credential,
    /// A credential or something else, as with `auth`.
    Doubtful,
    /// A bare `token`, which in a field may be a piece of a model's text.
    Token,
    /// A `key` or `signature` of no known kind, which in a field is seldom a credential.
    Key,
}

/// Returns what a variable, header, option or field of this name holds, if that may be a credential.
pub fn meaning_of(name: &str) -> Option<Named> {
    if name.len() > LONGEST_NAME {
        return None;
    }

    let words = words_of(name);
    let (last, earlier) = words.split_last()?;
    let last = last.as_str();
    let kind = earlier.last().map_or("", String::as_str);

    if SWITCH_WORDS.contains(&words[0].as_str()) {
        return None;
    }
    if matches!(last, "token" | "key") && HARMLESS_KINDS.contains(&kind) {
        return None;
    }

    let ends_in = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let is_variable = is_variable(name);

    match last {
        "authorization" => Some(Named::Authorization),
        "cookie" | "cookies" => Some(Named::Cookies),
        "token" if kind.is_empty() => Some(Named::Token),
        "key" if KINDS_OF_KEY.contains(&kind) => Some(Named::Credential),
        "key" | "sig" | "signature" => Some(Named::Key),
        "pass" | "pwd" | "pat" if is_variable && !kind.is_empty() => Some(Named::Password),
        "pass" | "pwd" | "auth" | "credential" | "credentials" => Some(Named::Doubtful),
        _ if ends_in(PASSWORD_ENDINGS) => Some(Named::Password),
        _ if ends_in(CREDENTIAL_ENDINGS) => Some(Named::Credential),
        _ if is_variable && is_secret_name(name) => Some(Named::Doubtful),
        _ => None,
    }
}

/// Whether a name is written as a variable of the environment is.
pub fn is_variable(name: &str) -> bool {
    name.bytes()
        .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// Returns the words of a name in lower case, whether marks or capitals part them.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';

    for character in name.chars() {
        if character.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push('_');
        }

        spaced.push(character.to_ascii_lowercase());
        previous = character;
    }

    let words = spaced.split(['_', '-', '.']).filter(|it| !it.is_empty());
    words.map(String::from).collect()
}
