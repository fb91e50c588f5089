//! A `watch` as it may be stored: with no credential in it.

use crate::model::{Environment, MASK, Watch};
use crate::text::{self, Masker};

/// Stands for a credential that was given in full and is in no variable.
pub const NOT_KEPT: &str = "${DOGWATCH_WATCH_SECRET}";

/// A credential that the shell filled in from a variable becomes that variable again.
pub fn storable(watch: &Watch, env: &Environment, masker: &Masker) -> Watch {
    let withhold = |text: &str, secrets: Vec<&str>| {
        let literal = secrets
            .into_iter()
            .filter(|secret| !secret.is_empty() && !secret.starts_with("${"));
        let withheld = literal.fold(text.to_owned(), |text, secret| {
            let variable = env
                .iter()
                .find(|(_, value)| *value == secret)
                .map(|(name, _)| format!("${{{name}}}"));
            text.replace(secret, variable.as_deref().unwrap_or(NOT_KEPT))
        });
        masker.mask(&withheld).replace(MASK, NOT_KEPT)
    };
    let header = |(name, value): &(String, String)| {
        (
            name.clone(),
            withhold(
                value,
                text::secrets_in_header(name, value).into_iter().collect(),
            ),
        )
    };
    let is_file = !watch.source.contains("://");
    let source = if is_file {
        watch.source.clone()
    } else {
        withhold(&watch.source, text::secrets_in_url(&watch.source))
    };
    Watch {
        source,
        protocol: watch.protocol,
        headers: watch.headers.iter().map(header).collect(),
    }
}
