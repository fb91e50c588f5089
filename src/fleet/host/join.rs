//! Joins the fleet, and joins it again after any failure.

use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::Notify;

use super::identity::{HostIdentity, NameTaken};
use super::log_trouble::LogTrouble;
use super::member::Member;
use super::streams::Streams;
use super::warning::FleetWarning;
use super::{calls, publisher, shipper};
use crate::api::Reply;
use crate::config::Fleet;
use crate::fleet::runtime;
use crate::fleet::wire::call;
use crate::fleet::wire::message::Call;
use crate::fleet::wire::server::{self, Connection};
use crate::model::Problem;
use crate::os;

const RETRY_EVERY: Duration = Duration::from_secs(2);

/// Starts the thread that keeps the supervisor of this state folder in its fleet.
pub fn join(config: Fleet, state: PathBuf) {
    std::thread::spawn(move || {
        let runtime = match runtime::single_threaded() {
            Ok(runtime) => runtime,
            Err(problem) => return tracing::error!(%problem, "cannot join the fleet"),
        };

        if let Err(error) = runtime.block_on(stay_joined(&config, &state)) {
            tracing::info!(%error, "left the fleet, since the supervisor cannot be reached");
        }
    });
}

/// Ends when the supervisor does, or when its name turns out to be another's.
async fn stay_joined(config: &Fleet, state: &Path) -> io::Result<()> {
    let mut warning = FleetWarning::connect(state).await?;

    let name = config.host.clone().unwrap_or_else(os::host_name);
    let identity = HostIdentity::new(&name);
    tracing::info!(host = identity.name(), "joining the fleet");

    loop {
        let trouble = match server::connect(&config.server).await {
            Ok(Connection { client, denials }) => {
                let member = Member {
                    identity: &identity,
                    config,
                    state,
                    client,
                    denials,
                };
                let Err(error) = take_part(&member, &mut warning).await;

                // Were it to try again, it would take the other's place the moment that one died,
                // and hide its death.
                if error.is::<NameTaken>() {
                    return warning.set(error.to_string()).await;
                }

                error.to_string()
            }
            Err(problem) => on_one_line(problem),
        };

        warning.set(trouble).await?;
        tokio::time::sleep(RETRY_EVERY).await;
    }
}

fn on_one_line(problem: Problem) -> String {
    match problem.help {
        Some(help) => format!("{}; {help}", problem.what),
        None => problem.what,
    }
}

/// Does all that a host does, until one part of it fails.
async fn take_part(member: &Member<'_>, warning: &mut FleetWarning) -> anyhow::Result<Infallible> {
    check_name_is_free(member).await?;

    let streams = Streams::new(member);
    let reopened = Notify::new();
    let log_trouble = LogTrouble::default();

    // A host without streams still takes part: its pauses can be seen and answered.
    if let Err(error) = streams.open().await {
        log_trouble.set(&error.into());
    }

    tokio::select! {
        failure = publisher::publish(member, &streams, warning, &log_trouble, &reopened) => failure,
        failure = calls::serve(member) => failure,
        never = keep_shipping(member, &streams, &log_trouble, &reopened) => Ok(never),
    }
}

/// Fails if another supervisor answers to our name.
async fn check_name_is_free(member: &Member<'_>) -> Result<(), NameTaken> {
    let reply = call::call(&member.client, member.name(), &Call::Ping).await;

    if let Ok(Reply::Done(ticket)) = reply {
        member.identity.check_issuer(&ticket)?;
    }

    Ok(())
}

/// Ships the log, and starts over at each reconnection: a server can come back without its storage.
async fn keep_shipping(
    member: &Member<'_>,
    streams: &Streams,
    trouble: &LogTrouble,
    reopened: &Notify,
) -> Infallible {
    loop {
        tokio::select! {
            Err(error) = open_and_ship(member, streams, trouble, reopened) => {
                if server::is_connected(&member.client) {
                    trouble.set(&error);
                }

                tokio::time::sleep(RETRY_EVERY).await;
            }
            () = server::reconnected(&member.client) => {
                tracing::info!("reconnected to the fleet's server");
            }
        }
    }
}

async fn open_and_ship(
    member: &Member<'_>,
    streams: &Streams,
    trouble: &LogTrouble,
    reopened: &Notify,
) -> anyhow::Result<Infallible> {
    anyhow::ensure!(server::is_connected(&member.client), "not connected");

    let log = streams.open().await?;
    reopened.notify_one();

    shipper::ship(member, streams.jetstream(), &log, trouble).await
}
