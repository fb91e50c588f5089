//! A `watch` as it may be stored: with no credential in it.

use crate::model::{Environment, MASK, Watch};
use crate::text::{self, Masker};

/// Stands for a credential that was given in full and is in no variable.
const NOT_KEPT: &str = "${DOGWATCH_WATCH_SECRET}";

/// Returns the watch without its credentials. One that the shell filled in from a variable becomes that variable again.
pub fn storable(watch: &Watch, env: &Environment, masker: &Masker) -> Watch {
    let is_url = watch.source.contains("://");
    let source = if is_url {
        let secrets = text::secrets_in_url(&watch.source);
        without_secrets(&watch.source, secrets, env, masker)
    } else {
        watch.source.clone()
    };

    let mut headers = Vec::new();
    for (name, value) in &watch.headers {
        let secret = text::secrets_in_header(name, value);
        headers.push((name.clone(), without_secrets(value, secret, env, masker)));
    }

    Watch {
        source,
        protocol: watch.protocol,
        headers,
    }
}

/// Whether a stored watch lacks a credential that no variable can give back.
pub fn has_lost_credential(stored: &Watch) -> bool {
    let mut header_values = stored.headers.iter().map(|(_, value)| value);

    stored.source.contains(NOT_KEPT) || header_values.any(|value| value.contains(NOT_KEPT))
}

/// Replaces these `secrets` in a text, and then any other that the masker knows.
fn without_secrets<'a>(
    text: &str,
    secrets: impl IntoIterator<Item = &'a str>,
    env: &Environment,
    masker: &Masker,
) -> String {
    let mut text = text.to_owned();

    for secret in secrets {
        let is_variable = secret.starts_with("${");
        if !secret.is_empty() && !is_variable {
            text = text.replace(secret, &stand_in_for(secret, env));
        }
    }

    masker.mask(&text).replace(MASK, NOT_KEPT)
}

fn stand_in_for(secret: &str, env: &Environment) -> String {
    match env.iter().find(|(_, value)| *value == secret) {
        Some((name, _)) => format!("${{{name}}}"),
        None => NOT_KEPT.to_owned(),
    }
}
