//! How this host joins a fleet.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(test, derive(Default))]
pub struct Fleet {
    pub server: FleetServer,
    /// This host's name in the fleet, if it is not the machine's.
    pub host: Option<String>,
    /// Copies of the event log.
    pub replicas: usize,
    /// Whether the fleet may answer and command this host's agents.
    pub control: bool,
}

/// The NATS servers, and how to sign in to them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FleetServer {
    /// One or more servers, separated by commas.
    pub url: String,
    pub token: Option<String>,
    /// A NATS creds file.
    pub credentials: Option<PathBuf>,
    /// A PEM file of certificate authorities to trust.
    pub tls_ca: Option<PathBuf>,
    pub tls_identity: Option<TlsIdentity>,
}

/// A client certificate and its key.
#[derive(Clone, Debug, PartialEq)]
pub struct TlsIdentity {
    pub certificate: PathBuf,
    pub key: PathBuf,
}
