//! Reaching the supervisor or the fleet, and the calls that many commands make.

use std::io;
use std::time::{Duration, Instant};

use super::error::{CommandError, CommandResult, RESTART_HELP};
use super::places::Places;
use crate::api::{Reply, Request, RuleEntry, RuleRequest, Snapshot};
use crate::config::FleetServer;
use crate::fleet::{self, HostSearch};
use crate::link::{self, Client};
use crate::model::Problem;

/// How long a supervisor that has the folder may be without its socket.
const SOCKET_PATIENCE: Duration = Duration::from_secs(5);

const RETRY_EVERY: Duration = Duration::from_millis(2);

/// Connects to the fleet if there is one, and otherwise to the supervisor if one is running.
pub fn connect(places: &Places) -> CommandResult<Option<Client>> {
    if let Some(server) = &places.fleet {
        return connect_to_fleet(server, HostSearch::Quick).map(Some);
    }

    connect_from_version(places, link::VERSION)
}

pub fn connect_to_fleet(server: &FleetServer, search: HostSearch) -> CommandResult<Client> {
    let gateway = fleet::gateway(server.clone(), search).map_err(CommandError::No)?;

    Ok(Client::over(gateway)?)
}

/// Connects as [`connect`] does, and fails if no supervisor is running.
pub fn require(places: &Places) -> CommandResult<Client> {
    connect(places)?.ok_or_else(|| no_supervisor(places))
}

/// Connects for `emit`, `ask` or the hook, which also talk to a supervisor from before an upgrade.
pub fn connect_for_agent(places: &Places) -> CommandResult<Option<Client>> {
    connect_from_version(places, link::OLDEST_VERSION)
}

/// Connects as [`connect_for_agent`] does, and fails if no supervisor is running.
pub fn require_for_agent(places: &Places) -> CommandResult<Client> {
    connect_for_agent(places)?.ok_or_else(|| no_supervisor(places))
}

/// Connects to the state folder's supervisor, and fails unless it speaks a version from `oldest` to ours.
fn connect_from_version(places: &Places, oldest: u32) -> CommandResult<Option<Client>> {
    let Some(client) = connect_to_any_version(places)? else {
        return Ok(None);
    };

    if !(oldest..=link::VERSION).contains(&client.link()) {
        return Err(CommandError::No(other_version(&client)));
    }

    Ok(Some(client))
}

/// Says why this command cannot talk to a supervisor. Their release numbers may well be the same.
fn other_version(client: &Client) -> Problem {
    let ours = link::VERSION;
    let theirs = client.link();
    let describe = |age: &str| {
        Problem::new(format!(
            "the supervisor is dogwatch {}, {age} build than this command: \
             it speaks version {theirs} of the socket's protocol, and this needs version {ours}",
            client.version()
        ))
    };

    if theirs < ours {
        describe("an older").with_help(RESTART_HELP)
    } else {
        describe("a newer").with_help("use the dogwatch that started it")
    }
}

/// Connects to the state folder's supervisor, even one that understands nothing but `down`.
///
/// One that has the folder and no socket is starting, ending or replacing it, and is waited for.
pub fn connect_to_any_version(places: &Places) -> CommandResult<Option<Client>> {
    let deadline = Instant::now() + SOCKET_PATIENCE;

    loop {
        let client = Client::connect(&places.state).map_err(|error| {
            let state = places.state.display();

            CommandError::no(format!("cannot reach the supervisor in {state}: {error}"))
        })?;

        if client.is_some() || !link::is_folder_held(&places.state) || Instant::now() > deadline {
            return Ok(client);
        }

        std::thread::sleep(RETRY_EVERY);
    }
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

/// Sends a request about the rules, and returns those that it was about.
pub fn about_rules(client: &mut Client, request: RuleRequest) -> CommandResult<Vec<RuleEntry>> {
    expect_rules(call(client, &Request::Rules(request))?)
}

pub fn expect_rules(reply: Reply) -> CommandResult<Vec<RuleEntry>> {
    let Reply::Rules(rules) = reply else {
        return Err(CommandError::from_reply(reply));
    };

    Ok(rules)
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
