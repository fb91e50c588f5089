//! Finds credentials that are unset, empty or only placeholders. A flaw names the credential, never its value.

use crate::config::{Endpoint, Settings};
use crate::model::{ConfigPart, CredentialFault, Flaw};
use crate::text;

/// Returns the flaws in the `env` of `settings`, less those that it has merely inherited.
///
/// `secrets` are the variables that the config declares secret, beside those whose names say so.
pub fn in_settings(
    owner: &ConfigPart,
    settings: &Settings,
    inherited: Option<&Settings>,
    secrets: &[String],
) -> Vec<Flaw> {
    let mut flaws = Vec::new();

    for name in &settings.unset {
        let is_inherited = inherited.is_some_and(|parent| parent.unset.contains(name));
        if !is_inherited {
            flaws.push(flaw(owner, name, CredentialFault::Unset));
        }
    }

    for (name, value) in &settings.env {
        let is_inherited = inherited.is_some_and(|parent| parent.env.get(name) == Some(value));
        let is_secret = text::is_secret_name(name) || secrets.contains(name);
        // An unset variable expands to nothing, and has been reported as unset.
        let is_explained = value.is_empty() && !settings.unset.is_empty();

        if is_secret && !is_inherited && !is_explained {
            flaws.extend(in_value(owner, name, value));
        }
    }

    flaws
}

/// Returns the variables that an endpoint lacks or, if it lacks none, the flaws in its headers and URL.
pub fn in_endpoint(owner: &ConfigPart, endpoint: &Endpoint) -> Vec<Flaw> {
    let mut flaws = Vec::new();

    for name in &endpoint.unset {
        flaws.push(flaw(owner, name, CredentialFault::Unset));
    }
    if !flaws.is_empty() {
        return flaws;
    }

    for (name, value) in &endpoint.headers {
        if let Some(secret) = text::secrets_in_header(name, value) {
            flaws.extend(in_value(owner, name, secret));
        }
    }
    for secret in text::secrets_in_url(&endpoint.url) {
        flaws.extend(in_value(owner, "in the URL", secret));
    }

    flaws
}

/// Returns a flaw if the credential called `name` is empty or a placeholder.
pub fn in_value(owner: &ConfigPart, name: &str, value: &str) -> Option<Flaw> {
    if !text::is_placeholder(value) {
        return None;
    }

    let fault = if value.trim().is_empty() {
        CredentialFault::Empty
    } else {
        CredentialFault::StandIn
    };

    Some(flaw(owner, name, fault))
}

fn flaw(owner: &ConfigPart, name: &str, fault: CredentialFault) -> Flaw {
    Flaw::Credential {
        owner: owner.clone(),
        name: name.into(),
        fault,
    }
}
