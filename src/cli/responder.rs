//! Whom a reading command asks: the supervisor or the fleet, or failing those the store.

use std::path::{Path, PathBuf};

use super::config_file::load_config;
use super::connection;
use super::error::CommandResult;
use super::output;
use super::places::Places;
use crate::api::{Reply, Request, Snapshot};
use crate::config::Config;
use crate::link::Client;
use crate::supervisor::Offline;

/// Something that answers requests to read.
pub enum Responder {
    Live(Client),
    Stored(Box<Offline>),
}

impl Responder {
    /// Connects, or with no supervisor opens the store and says so.
    pub fn open(places: &Places) -> CommandResult<Self> {
        let responder = Self::open_quietly(places)?;

        if let Self::Stored(_) = responder {
            warn_that_it_is_stored();
        }

        Ok(responder)
    }

    /// Does the same and says nothing, for a console.
    pub fn open_quietly(places: &Places) -> CommandResult<Self> {
        match connection::connect(places)? {
            Some(client) => Ok(Self::Live(client)),
            None => Ok(Self::Stored(Box::new(open_store(places)?))),
        }
    }

    pub fn call(&mut self, request: Request) -> CommandResult<Reply> {
        match self {
            Self::Live(client) => connection::call(client, &request),
            Self::Stored(offline) => Ok(offline.answer(request)),
        }
    }

    pub fn snapshot(&mut self) -> CommandResult<Snapshot> {
        connection::expect_snapshot(self.call(Request::Snapshot)?)
    }

    /// Returns the snapshot without its findings, of which there can be very many.
    pub fn summary(&mut self) -> CommandResult<Snapshot> {
        connection::expect_snapshot(self.call(Request::Summary)?)
    }
}

/// Opens the store as its last supervisor left it.
pub fn open_store(places: &Places) -> CommandResult<Offline> {
    let config = |last_run: Option<&Path>| config_for_store(places, last_run);

    Ok(Offline::open(&places.state, config, &places.env)?)
}

pub fn warn_that_it_is_stored() {
    output::warn("no supervisor is running; this is from the store");
}

/// Loads the config by which to judge the store. `last_run` is the one that its supervisor ran.
fn config_for_store(places: &Places, last_run: Option<&Path>) -> anyhow::Result<Config> {
    let path = choose_config(places, last_run);

    match load_config(path.as_deref(), &places.env) {
        Ok(config) => Ok(config),
        // A typo must not hide what happened in the night.
        Err(mistake) if last_run.is_some() => {
            output::warn(mistake);

            Ok(load_config(None, &places.env)?)
        }
        Err(mistake) => Err(mistake.into()),
    }
}

/// Returns the named config, or else the one that was last run, or else the usual one.
fn choose_config(places: &Places, last_run: Option<&Path>) -> Option<PathBuf> {
    if let Some(path) = last_run
        && !places.config.is_named()
        && path.exists()
    {
        return Some(path.to_owned());
    }

    places.config.to_load().filter(|path| path.exists())
}
