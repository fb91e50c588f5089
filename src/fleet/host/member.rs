//! What the parts of a connected host share.

use std::path::Path;

use async_nats::Client;

use super::identity::Identity;
use crate::config::Fleet;

/// A host with a connection to its fleet's server. Nothing in it changes.
pub struct Member<'a> {
    pub identity: &'a Identity,
    pub config: &'a Fleet,
    /// The supervisor's state folder.
    pub state: &'a Path,
    pub client: Client,
}

impl Member<'_> {
    pub fn name(&self) -> &str {
        self.identity.name()
    }
}
