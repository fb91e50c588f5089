//! Reaching the supervisor or the fleet, and the calls that many commands make.

use std::io;

use super::error::{CommandError, CommandResult, RESTART_HELP};
use super::places::Places;
use crate::api::{Reply, Request, Snapshot};
use crate::fleet;
use crate::link::{self, Client};
use crate::model::Problem;

/// Connects to the fleet if there is one, and otherwise to the supervisor if one is running.
pub fn connect(places: &Places) -> CommandResult<Option<Client>> {
    if let Some(server) = &places.fleet {
        let gateway = fleet::gateway(server.clone()).map_err(CommandError::No)?;

        return Ok(Some(Client::over(gateway)?));
    }

    let Some(client) = connect_to_any_version(places)? else {
        return Ok(None);
    };

    if client.link() != link::VERSION {
        let what = format!(
            "the supervisor is dogwatch {}, and this is {}",
            client.version(),
            env!("CARGO_PKG_VERSION")
        );

        return Err(CommandError::No(Problem::new(what).with_help(RESTART_HELP)));
    }

    Ok(Some(client))
}

/// Connects as [`connect`] does, and fails if no supervisor is running.
pub fn require(places: &Places) -> CommandResult<Client> {
    connect(places)?.ok_or_else(|| no_supervisor(places))
}

/// Connects to the state folder's supervisor, even one that understands nothing but `down`.
pub fn connect_to_any_version(places: &Places) -> CommandResult<Option<Client>> {
    Client::connect(&places.state).map_err(|error| {
        let state = places.state.display();

        CommandError::no(format!("cannot reach the supervisor in {state}: {error}"))
    })
}

/// Sends a request, and returns its reply.
pub fn call(client: &mut Client, request: &Request) -> CommandResult<Reply> {
    client.call(request).map_err(supervisor_lost)
}

/// Has a request carried out, and returns the supervisor's words for what was done.
pub fn perform(client: &mut Client, request: &Request) -> CommandResult<String> {
    let reply = call(client, request)?;
    let Reply::Done(message) = reply else {
        return Err(CommandError::from_reply(reply));
    };

    Ok(message)
}

/// Returns the snapshot without its findings.
pub fn summary(client: &mut Client) -> CommandResult<Snapshot> {
    expect_snapshot(call(client, &Request::Summary)?)
}

pub fn expect_snapshot(reply: Reply) -> CommandResult<Snapshot> {
    let Reply::Snapshot(snapshot) = reply else {
        return Err(CommandError::from_reply(reply));
    };

    Ok(*snapshot)
}

/// Returns the error for a state folder in which no supervisor is running.
pub fn no_supervisor(places: &Places) -> CommandError {
    let what = format!("no supervisor is running in {}", places.state.display());

    CommandError::NoSupervisor(Problem::new(what).with_help("start one with `dogwatch up`"))
}

/// Returns the error for a connection that broke before its reply came.
pub fn supervisor_lost(error: io::Error) -> CommandError {
    let what = format!("the supervisor went away before it replied ({error})");
    let problem = Problem::new(what).with_help("`dogwatch status` shows what took effect");

    CommandError::NoSupervisor(problem)
}
