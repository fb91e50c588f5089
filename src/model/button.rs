//! The secrets that the buttons of a notice hold.

use std::fmt;

use sha2::{Digest, Sha256};

use super::words;

/// What a button posts when it is tapped, or what claims to be that.
#[derive(Clone, PartialEq)]
pub struct ButtonSecret(String);

impl ButtonSecret {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    /// Returns the secret itself, which is only for the notice.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Returns what is kept in its place.
    pub fn sha256(&self) -> String {
        words::hex(&Sha256::digest(&self.0))
    }
}

impl fmt::Debug for ButtonSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ButtonSecret")
    }
}

/// All that is random in one notice on the phone.
#[derive(Debug)]
pub struct DrawnSecrets {
    pub sequence_id: String,
    pub resume: ButtonSecret,
    pub cancel: ButtonSecret,
}
