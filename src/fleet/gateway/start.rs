//! Starts a gateway.

use std::os::unix::net::UnixStream;

use super::discover::{Discovered, HostSearch, discover};
use super::serve::serve;
use crate::config::FleetServer;
use crate::fleet::runtime;
use crate::fleet::wire::server;
use crate::model::Problem;

/// Connects and learns the hosts. Then a thread serves the other end of the returned stream, until
/// either side closes it.
pub fn gateway(fleet_server: FleetServer, search: HostSearch) -> Result<UnixStream, Problem> {
    let (ours, theirs) = UnixStream::pair().map_err(|error| Problem::new(error.to_string()))?;
    let runtime = runtime::single_threaded()?;

    let connection = runtime.block_on(server::connect(&fleet_server))?;
    let discovered = runtime.block_on(discover(&connection.client, search));
    let Discovered { hosts, news } = discovered.map_err(|error| {
        let problem = Problem::new(format!("cannot read the fleet's hosts: {error}"))
            .with_help("check that nats-server runs with -js");

        connection.denials.explain(problem)
    })?;

    std::thread::spawn(
        move || match runtime.block_on(serve(connection, ours, hosts, news)) {
            Ok(()) => tracing::warn!("lost the connection to the fleet's server"),
            Err(error) => tracing::debug!(%error, "the fleet's console or command has gone"),
        },
    );

    Ok(theirs)
}
