//! Joins a console to its supervisor, and keeps it joined.

use std::io::{self, IsTerminal};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::service::{self, Role};
use super::{Failure, Outcome, Places, operate, source};
use crate::api::{Reply, Request};
use crate::config::Config;
use crate::console::{self, Channels, Incoming, Keys, Options, Standing, Theme};
use crate::link::{Client, Sender};
use crate::supervisor::Offline;

const RECONNECT_EVERY: Duration = Duration::from_millis(250);

/// Where the console's requests go just now.
enum Peer {
    Live(Sender),
    Stored(Box<Offline>),
    Gone,
}

pub fn require_terminal(otherwise: &str) -> Outcome {
    let message = || {
        format!(
            "the console needs a terminal, and there is none\nhelp: {otherwise}; `dogwatch status` shows the same as text"
        )
    };
    io::stdout()
        .is_terminal()
        .then_some(())
        .ok_or_else(|| Failure::Usage(message()))
}

pub fn options(places: &Places, config: &Config, agent: Option<String>) -> Options {
    Options {
        agent,
        read_only: false,
        mouse: config.console.mouse,
        bell: config.console.bell,
        theme: Theme::of(&places.env, config.console.ascii),
        keys: Keys::remapped(&config.keys).unwrap_or_default(),
        operator: operate::operator(places, "console"),
        label: places.fleet.is_some().then_some("fleet"),
    }
}

pub fn bare(places: &Places, agent: Option<String>, read_only: bool) -> Outcome {
    let config = places.load_config()?;
    require_terminal("`dogwatch up` starts the agents without one")?;
    if !read_only && places.fleet.is_none() {
        let up = Request::Up {
            config: places.config_path(),
            env: places.env.clone(),
            refresh: false,
        };
        source::done(&mut service::ensure(places, Role::Up)?, &up)?;
    }
    open(
        places,
        Options {
            read_only,
            ..options(places, &config, agent)
        },
    )
}

pub fn open(places: &Places, options: Options) -> Outcome {
    // Before the fleet's thread starts, which would otherwise take the console's signals.
    crate::os::block_terminal_signals()?;
    let client = source::connect(places)?;
    let peer = if client.is_some() {
        Peer::Gone
    } else {
        Peer::Stored(Box::new(source::offline(places)?))
    };
    let places = places.clone();
    Ok(console::run(
        options,
        move |Channels { requests, incoming }| {
            let peer = Arc::new(Mutex::new(peer));
            let (shared, replies) = (peer.clone(), incoming.clone());
            std::thread::spawn(move || stay_connected(&places, client, &shared, &replies));
            for request in requests {
                let is_operation = matches!(request, Request::Operate { .. });
                let unsent = || {
                    is_operation.then(|| {
                        Reply::Refused(crate::model::Problem::new(
                            "not connected, so nothing was sent",
                        ))
                    })
                };
                let reply = match &mut *peer.lock().unwrap_or_else(PoisonError::into_inner) {
                    Peer::Live(sender) => sender.send(&request).err().and_then(|_| unsent()),
                    Peer::Stored(offline) if !is_operation => Some(offline.answer(request)),
                    _ => unsent(),
                };
                if let Some(reply) = reply {
                    drop(incoming.send(Incoming::Reply(reply)));
                }
            }
        },
    )?)
}

/// Reconnects by itself, and never starts a supervisor that someone has stopped.
fn stay_connected(
    places: &Places,
    mut client: Option<Client>,
    peer: &Mutex<Peer>,
    incoming: &SyncSender<Incoming>,
) -> Option<()> {
    let become_peer = |new: Peer, standing: Standing| {
        *peer.lock().unwrap_or_else(PoisonError::into_inner) = new;
        incoming.send(Incoming::Standing(standing)).ok()
    };
    if client.is_none() {
        incoming.send(Incoming::Standing(Standing::Stored)).ok()?;
    }
    loop {
        if let Some(mut client) = client.take() {
            become_peer(Peer::Live(client.sender().ok()?), Standing::Live)?;
            while let Ok(reply) = client.receive() {
                incoming.send(Incoming::Reply(reply)).ok()?;
            }
            let whom = if places.fleet.is_some() {
                "The server"
            } else {
                "The supervisor"
            };
            become_peer(Peer::Gone, Standing::Gone(format!("{whom} is gone")))?;
        }
        std::thread::sleep(RECONNECT_EVERY);
        client = source::connect(places).ok().flatten();
    }
}
