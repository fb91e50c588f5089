//! Starts a gateway.

use std::os::unix::net::UnixStream;

use super::discover::{Discovered, discover};
use super::serve::serve;
use crate::config::FleetServer;
use crate::fleet::runtime;
use crate::fleet::wire::server;
use crate::model::Problem;

/// Connects and learns the hosts. Then a thread serves the other end of the returned stream, until
/// either side closes it.
pub fn gateway(fleet_server: FleetServer) -> Result<UnixStream, Problem> {
    let (ours, theirs) = UnixStream::pair().map_err(|error| Problem::new(error.to_string()))?;
    let runtime = runtime::single_threaded()?;

    let client = runtime.block_on(server::connect(&fleet_server))?;
    let Discovered { hosts, news } = runtime.block_on(discover(&client)).map_err(|error| {
        Problem::new(format!("cannot read the fleet's hosts: {error}"))
            .with_help("check that nats-server runs with -js")
    })?;

    std::thread::spawn(
        move || match runtime.block_on(serve(client, ours, hosts, news)) {
            Ok(()) => tracing::warn!("lost the connection to the fleet's server"),
            Err(error) => tracing::debug!(%error, "the fleet's console or command has gone"),
        },
    );

    Ok(theirs)
}
