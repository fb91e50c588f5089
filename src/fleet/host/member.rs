//! What the parts of a connected host share.

use std::path::Path;

use async_nats::Client;

use super::identity::HostIdentity;
use crate::config::Fleet;
use crate::fleet::wire::denials::Denials;

/// A host with a connection to its fleet's server.
pub struct Member<'a> {
    pub identity: &'a HostIdentity,
    pub config: &'a Fleet,
    /// The supervisor's state folder.
    pub state: &'a Path,
    pub client: Client,
    pub denials: Denials,
}

impl Member<'_> {
    pub fn name(&self) -> &str {
        self.identity.name()
    }
}
