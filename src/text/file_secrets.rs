//! Secrets that only their place in a file gives away. A diff shows lines out of that place.

use std::borrow::Cow;

use super::secrets::is_secret_name;
use crate::model::MASK;

/// Returns a file's lines with two things hidden: the body of a private key, and the value of a
/// variable that is named like a secret.
pub fn hide_in_file<'a>(lines: &[&'a str]) -> Vec<Cow<'a, str>> {
    let mut shown = Vec::new();
    let mut is_in_key = false;

    for &line in lines {
        if is_in_key && is_base64(line.trim()) {
            shown.push(MASK.into());
        } else if let Some(name) = secret_variable(line) {
            shown.push(format!("{name}={MASK}").into());
        } else {
            shown.push(line.into());
        }

        if line.contains("PRIVATE KEY") {
            is_in_key = line.contains("-----BEGIN") && !line.contains("-----END");
        }
    }

    shown
}

fn is_base64(text: &str) -> bool {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);

    !text.is_empty() && text.bytes().all(is_digit)
}

/// What stands before the `=`, if the line sets a secret as a .env file does.
fn secret_variable(line: &str) -> Option<&str> {
    let (before, value) = line.split_once('=')?;
    let name = before.strip_prefix("export ").unwrap_or(before);

    let is_of_name = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
    let is_secret = name.bytes().all(is_of_name) && is_secret_name(name);

    if is_secret && !value.trim().is_empty() {
        Some(before)
    } else {
        None
    }
}
