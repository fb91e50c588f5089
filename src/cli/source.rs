//! Whom a command talks to: the supervisor, the fleet, or failing those the store.

use std::io;
use std::path::Path;

use super::{Failure, Outcome, Places, output};
use crate::api::{Reply, Request, Snapshot};
use crate::link::{self, Client};
use crate::supervisor::Offline;

pub enum Source {
    Live(Client),
    Stored(Box<Offline>),
}

pub fn no_supervisor(places: &Places) -> Failure {
    Failure::NoSupervisor(format!(
        "no supervisor is running in {}\nhelp: start one with `dogwatch up`",
        places.state.display()
    ))
}

pub fn lost(error: io::Error) -> Failure {
    Failure::NoSupervisor(format!(
        "the supervisor went away before it replied ({error})\nhelp: `dogwatch status` shows what took effect"
    ))
}

/// Of whatever version.
pub fn connect_any(places: &Places) -> Outcome<Option<Client>> {
    Client::connect(&places.state).map_err(|error| {
        Failure::No(format!(
            "cannot reach the supervisor in {}: {error}",
            places.state.display()
        ))
    })
}

pub fn connect(places: &Places) -> Outcome<Option<Client>> {
    if let Some(server) = &places.fleet {
        return Ok(Some(Client::over(
            crate::fleet::gateway(server.clone())
                .map_err(|problem| Failure::No(problem.to_string()))?,
        )?));
    }
    match connect_any(places)? {
        Some(client) if client.link() != link::VERSION => Err(Failure::No(format!(
            "the supervisor is dogwatch {}, and this is {}\nhelp: `dogwatch down`, then `dogwatch up`",
            client.version(),
            env!("CARGO_PKG_VERSION")
        ))),
        client => Ok(client),
    }
}

pub fn supervisor(places: &Places) -> Outcome<Client> {
    connect(places)?.ok_or_else(|| no_supervisor(places))
}

/// The message of a reply that says "done".
pub fn done(client: &mut Client, request: &Request) -> Outcome<String> {
    match client.call(request).map_err(lost)? {
        Reply::Done(message) => Ok(message),
        reply => Err(reply.into()),
    }
}

pub fn offline(places: &Places) -> Outcome<Offline> {
    let config = |last: Option<&Path>| {
        let has_run = last.is_some();
        let last = last
            .filter(|last| !places.is_config_named && last.exists())
            .map(Path::to_owned);
        match places.load(
            last.or(places.config_path().filter(|path| path.exists()))
                .as_deref(),
        ) {
            // A typo must not hide what happened in the night.
            Err(mistake) if has_run => {
                output::warn(&mistake.to_string());
                Ok(places.load(None)?)
            }
            config => Ok(config?),
        }
    };
    Ok(Offline::open(&places.state, config, &places.env)?)
}

pub fn say_stored() {
    output::warn("no supervisor is running; this is from the store");
}

impl Source {
    pub fn open(places: &Places) -> Outcome<Self> {
        match connect(places)? {
            Some(client) => Ok(Self::Live(client)),
            None => offline(places)
                .inspect(|_| say_stored())
                .map(|offline| Self::Stored(Box::new(offline))),
        }
    }

    pub fn call(&mut self, request: Request) -> Outcome<Reply> {
        match self {
            Self::Live(client) => client.call(&request).map_err(lost),
            Self::Stored(offline) => Ok(offline.answer(request)),
        }
    }

    pub fn snapshot(&mut self, request: Request) -> Outcome<Snapshot> {
        match self.call(request)? {
            Reply::Snapshot(snapshot) => Ok(*snapshot),
            reply => Err(reply.into()),
        }
    }
}
