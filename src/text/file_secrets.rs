//! Secrets that only their place in a file gives away. A diff shows lines out of that place.

use std::borrow::Cow;

use super::secrets::{is_secret_name, secrets_in_url};
use crate::model::MASK;

const QUOTES: [char; 2] = ['"', '\''];
/// A shorter value is more likely code or a stand-in.
const SHORTEST_LITERAL: usize = 8;

/// Whether a text that is read line by line has come to the body of a private key.
#[derive(Debug, Default)]
pub struct PrivateKeyBlock {
    is_open: bool,
}

impl PrivateKeyBlock {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Takes the next line, which may begin or end a key.
    pub fn follow(&mut self, line: &str) {
        if line.contains("PRIVATE KEY") {
            self.is_open = line.contains("-----BEGIN") && !line.contains("-----END");
        }
    }
}

/// Returns a file's lines without the body of a private key, the value of a setting that is named
/// like a secret, or the credentials in a setting's URL.
pub fn hide_in_file<'a>(lines: &[&'a str]) -> Vec<Cow<'a, str>> {
    let mut shown = Vec::new();
    let mut key = PrivateKeyBlock::default();

    for &line in lines {
        if key.is_open() && is_base64(line.trim()) {
            shown.push(MASK.into());
        } else {
            shown.push(hide_setting(line));
        }

        key.follow(line);
    }

    shown
}

fn is_base64(text: &str) -> bool {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);

    !text.is_empty() && text.bytes().all(is_digit)
}

/// Hides the secret in a line such as `NAME=value` or `"name": "value",`.
fn hide_setting(line: &str) -> Cow<'_, str> {
    let Some(place) = line.find(['=', ':']) else {
        return line.into();
    };
    let (before, after) = line.split_at(place + 1);

    let name = line[..place].split_whitespace().last().unwrap_or_default();
    let name = name.trim_matches(QUOTES);
    let written = after.trim().trim_end_matches([',', ';']);
    let value = written.trim_matches(QUOTES);

    let is_of_variable =
        |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
    let is_variable =
        name.bytes().all(is_of_variable) && line[..=place].ends_with(&format!("{name}="));

    let secrets = if is_secret_name(name) && (is_variable || is_literal(written)) {
        vec![value]
    } else if value.contains("://") {
        secrets_in_url(value)
    } else {
        return line.into();
    };

    let mut shown = after.to_owned();
    for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
        shown = shown.replace(secret, MASK);
    }

    format!("{before}{shown}").into()
}

/// Whether a value is one quoted word, or a bare one with a digit in it. Code is neither.
fn is_literal(written: &str) -> bool {
    let value = written.trim_matches(QUOTES);
    let is_one_word = !value.contains(|it: char| it.is_whitespace() || "()[]{}<>".contains(it));
    let has_digit = value.contains(|it: char| it.is_ascii_digit());

    value.len() >= SHORTEST_LITERAL && is_one_word && (value != written || has_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_setting_is_hidden_in_any_usual_format() {
        for line in [
            "export DB_PASSWORD=hunter2hunter2",
            "aws_secret_access_key = hunter2hunter2",
            "  password: hunter2hunter2",
            r#"  "api_key": "hunter2hunter2","#,
            "DATABASE_URL=postgres://app:hunter2hunter2@db/shop",
        ] {
            assert_eq!(hide_setting(line), line.replace("hunter2hunter2", MASK));
        }
    }

    #[test]
    fn code_that_only_names_a_secret_is_left() {
        for line in [
            "let token = lexer.next_token();",
            "    password: String,",
            "API_KEY = os.environ['API_KEY']",
            "API_KEY=",
            "homepage = \"https://example.com/a\"",
        ] {
            assert_eq!(hide_setting(line), line);
        }
    }
}
