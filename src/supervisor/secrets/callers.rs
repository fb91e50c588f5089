//! The secrets that `emit`, `ask` and the hook bring. Each call may bring new ones, so the oldest are forgotten.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

/// Past either of these, the secrets that came longest ago are forgotten, until half is left.
const MOST_SECRETS: usize = 10_000;
const MOST_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct CallersSecrets {
    /// Each with the number of the last call that brought it.
    last_calls: HashMap<Arc<str>, u64>,
    calls: u64,
    bytes: usize,
}

/// One caller's secrets, which are not forgotten while this is held.
#[derive(Default)]
pub struct SecretsInUse(Vec<Arc<str>>);

impl SecretsInUse {
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(AsRef::as_ref)
    }
}

impl CallersSecrets {
    /// Takes the secrets of one call.
    pub fn add(&mut self, secrets: &[&str]) -> SecretsInUse {
        self.calls += 1;
        let mut in_use = Vec::new();

        for &secret in secrets {
            let shared = match self.last_calls.get_key_value(secret) {
                Some((known, _)) => known.clone(),
                None => {
                    self.bytes += secret.len();
                    secret.into()
                }
            };

            self.last_calls.insert(shared.clone(), self.calls);
            in_use.push(shared);
        }

        SecretsInUse(in_use)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.last_calls.keys().map(AsRef::as_ref)
    }

    /// Forgets the oldest that are not in use, if there are too many. Returns whether any went.
    pub fn make_room(&mut self) -> bool {
        let count = self.last_calls.len();
        if count <= MOST_SECRETS && self.bytes <= MOST_BYTES {
            return false;
        }

        let mut newest_first: Vec<_> = self.last_calls.drain().collect();
        newest_first.sort_unstable_by_key(|(_, call)| Reverse(*call));
        self.bytes = 0;

        for (secret, call) in newest_first {
            let has_room = self.last_calls.len() < MOST_SECRETS / 2 && self.bytes < MOST_BYTES / 2;
            let is_in_use = Arc::strong_count(&secret) > 1;

            if has_room || is_in_use {
                self.bytes += secret.len();
                self.last_calls.insert(secret, call);
            }
        }

        self.last_calls.len() < count
    }
}
