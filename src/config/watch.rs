//! A `watch` as it may be stored: with no credential in it.

use serde_json::Value;

use super::stand_in::{holder_of, stand_in};
use crate::model::{Environment, Frames, MASK, Watch, WatchOptions};
use crate::text::{self, Masker};

/// Stands for a credential that was given in full and is in no variable.
const NOT_KEPT: &str = "${DOGWATCH_WATCH_SECRET}";

/// Returns the watch without its credentials. One that the shell filled in from a variable becomes that variable again.
pub fn storable(watch: &Watch, env: &Environment, masker: &Masker) -> Watch {
    let storable_url = |url: &str| without_secrets(url, text::secrets_in_url(url), env, masker);

    let is_url = watch.source.contains("://");
    let source = if is_url {
        storable_url(&watch.source)
    } else {
        watch.source.clone()
    };

    let mut headers = Vec::new();
    for (name, value) in &watch.headers {
        let secret = text::secrets_in_header(name, value);
        headers.push((name.clone(), without_secrets(value, secret, env, masker)));
    }

    let given = &watch.options;
    let options = WatchOptions {
        jq: given.jq.clone(),
        answer_url: given.answer_url.as_deref().map(storable_url),
        frames: storable_frames(&given.frames, env, masker),
        // No variable expands in it, so it is kept whole or not at all.
        say: given.say.clone().filter(|text| masker.mask(text) == *text),
    };

    Watch {
        source,
        protocol: watch.protocol,
        headers,
        options,
    }
}

/// Whether a stored watch lacks a credential that no variable can give back.
pub fn has_lost_credential(stored: &Watch) -> bool {
    let mut texts = vec![stored.source.clone()];
    texts.extend(stored.headers.iter().map(|(_, value)| value.clone()));
    texts.extend(stored.options.answer_url.clone());
    texts.extend(stored.options.frames.all().map(Value::to_string));

    texts.iter().any(|text| text.contains(NOT_KEPT))
}

fn storable_frames(frames: &Frames, env: &Environment, masker: &Masker) -> Frames {
    let mut secrets: Vec<&str> = frames.all().flat_map(text::secrets_in_frame).collect();

    // A field of any name may hold a secret variable's value.
    let values = env.values().map(String::as_str);
    secrets.extend(values.filter(|value| masker.mask(value) == MASK));

    frames.with_texts(|text| without_secrets(text, secrets.iter().copied(), env, masker))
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
    match holder_of(secret, env) {
        Some(name) => stand_in(name),
        None => NOT_KEPT.to_owned(),
    }
}
