//! Resolves `[fleet]`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::scope::Scope;
use crate::config::file::tables::FleetTable;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::fleet::{Fleet, FleetServer, TlsIdentity};

const DEFAULT_REPLICAS: u32 = 1;
/// The numbers of copies that JetStream can keep.
const POSSIBLE_REPLICAS: RangeInclusive<u32> = 1..=5;

pub fn fleet(table: &FleetTable, scope: &Scope, at: &KeyPath) -> Checked<Fleet> {
    if let Some(host) = &table.host
        && !is_host_name(host)
    {
        return Err(at
            .key("host")
            .mistake("not a host name", "use letters, digits, `-` and `_`"));
    }

    let tls_identity = tls_identity(table, scope, at)?;

    let replicas = table.replicas.value().unwrap_or(DEFAULT_REPLICAS);
    if !POSSIBLE_REPLICAS.contains(&replicas) {
        return Err(at
            .key("replicas")
            .mistake("JetStream keeps 1 to 5 copies", "use 1, or 3 on a cluster"));
    }

    let Some(url) = &table.url else {
        return Err(at.mistake("it has no `url`", "set url = \"nats://host:4222\""));
    };

    let expand = |text: &str| scope.context.expand(text).text;
    let server = FleetServer {
        url: expand(url),
        token: table.token.as_deref().map(expand),
        credentials: file_path(&table.credentials, scope),
        tls_ca: file_path(&table.tls_ca, scope),
        tls_identity,
    };

    Ok(Fleet {
        server,
        host: table.host.clone(),
        replicas: replicas as usize,
        control: table.control.unwrap_or(false),
    })
}

fn tls_identity(table: &FleetTable, scope: &Scope, at: &KeyPath) -> Checked<Option<TlsIdentity>> {
    let certificate = file_path(&table.tls_cert, scope);
    let key = file_path(&table.tls_key, scope);

    match (certificate, key) {
        (Some(certificate), Some(key)) => Ok(Some(TlsIdentity { certificate, key })),
        (None, None) => Ok(None),
        (Some(_), None) | (None, Some(_)) => Err(at.mistake(
            "a client certificate needs its key",
            "set both tls_cert and tls_key",
        )),
    }
}

fn file_path(written: &Option<String>, scope: &Scope) -> Option<PathBuf> {
    let path = written.as_ref()?;

    Some(scope.context.path(scope.folder, path))
}

/// Whether a host's name can be one token of a NATS subject.
fn is_host_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';

    !name.is_empty() && name.chars().all(is_allowed)
}
