//! Joins a console to its supervisor, and keeps it joined.

use std::io;
use std::sync::mpsc::{SendError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tracing::{debug, info};

use super::{console_errands, operate};
use crate::api::{Reply, Request, RuleEntry, RuleRequest};
use crate::cli::error::CommandResult;
use crate::cli::places::Places;
use crate::cli::{connection, responder};
use crate::console::{Channels, ConsoleOrder, Incoming, Standing};
use crate::link::{Client, Sender};
use crate::model::{Operation, Problem, Verb};
use crate::supervisor::Offline;

const RECONNECT_EVERY: Duration = Duration::from_millis(250);

/// A console's way to its supervisor or fleet, or until there is one to the store.
pub struct ConsoleLink {
    places: Places,
    first_client: Option<Client>,
    peer: SharedPeer,
}

impl ConsoleLink {
    /// Connects, or opens the store, so that a failure is told before the screen is taken over.
    pub fn open(places: &Places) -> CommandResult<Self> {
        let first_client = connection::connect(places)?;

        let peer = if first_client.is_some() {
            Peer::Unconnected
        } else {
            Peer::Stored(Box::new(responder::open_store(places)?))
        };

        Ok(Self {
            places: places.clone(),
            first_client,
            peer: SharedPeer(Arc::new(Mutex::new(peer))),
        })
    }

    /// Returns the rules from the config that no operator has been shown yet.
    pub fn take_new_rules(&mut self) -> CommandResult<Vec<RuleEntry>> {
        match &mut self.first_client {
            Some(client) => connection::about_rules(client, RuleRequest::TakeNew),
            None => Ok(Vec::new()),
        }
    }

    /// Passes on the console's requests until it closes. Replies come back on a thread of their own.
    pub fn serve(self, Channels { outgoing, incoming }: Channels) {
        let listener = Listener {
            places: self.places.clone(),
            peer: self.peer.clone(),
            incoming: incoming.clone(),
        };
        std::thread::spawn(move || listener.run(self.first_client));

        // A console that has closed takes nothing more, and sends nothing more, which ends the loop.
        for order in outgoing {
            match order {
                ConsoleOrder::Request(request) => {
                    let mut peer = self.peer.lock();

                    if let Some(offer) = variables_for(&request, &self.places) {
                        peer.pass_on(offer);
                    }

                    let reply = peer.pass_on(request);
                    drop(peer);

                    if let Some(reply) = reply {
                        let _ = incoming.send(Incoming::Reply(reply));
                    }
                }
                ConsoleOrder::Errand(errand) => {
                    let places = self.places.clone();
                    let incoming = incoming.clone();

                    std::thread::spawn(move || {
                        let _ =
                            incoming.send(Incoming::Errand(console_errands::run(errand, &places)));
                    });
                }
            }
        }
    }
}

/// Returns the offer of this shell's variables that goes before a reply or a start, as it does for those commands.
fn variables_for(request: &Request, places: &Places) -> Option<Request> {
    let Request::Operate {
        operation:
            Operation::Agent {
                agent,
                verb: Verb::Say(_) | Verb::Start | Verb::StartAfresh,
            },
        ..
    } = request
    else {
        return None;
    };

    operate::offer_of_variables(agent, places)
}

/// Where the console's requests go just now.
enum Peer {
    Live(Sender),
    Stored(Box<Offline>),
    Unconnected,
}

impl Peer {
    /// Passes a request on. Returns its reply if that is made here, and will not come by the socket.
    fn pass_on(&mut self, request: Request) -> Option<Reply> {
        let is_operation = matches!(request, Request::Operate { .. });

        let was_sent = match self {
            Self::Live(sender) => sender.send(&request).is_ok(),
            Self::Stored(offline) if !is_operation => return Some(offline.answer(request)),
            Self::Stored(_) | Self::Unconnected => false,
        };

        // The console asks for its views again once it is connected, but an operation is lost.
        if is_operation && !was_sent {
            let problem = Problem::new("not connected, so nothing was sent");

            return Some(Reply::Refused(problem));
        }

        None
    }
}

/// The peer, as the thread that sends and the thread that listens share it.
#[derive(Clone)]
struct SharedPeer(Arc<Mutex<Peer>>);

impl SharedPeer {
    fn lock(&self) -> MutexGuard<'_, Peer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Why a listener has stopped.
#[derive(Debug, thiserror::Error)]
enum ListenerEnd {
    #[error("the console has closed")]
    ConsoleClosed,

    #[error("its connection cannot be shared: {0}")]
    CannotShare(io::Error),
}

/// Brings replies to the console. It reconnects by itself, and never starts a supervisor that
/// someone has stopped.
struct Listener {
    places: Places,
    peer: SharedPeer,
    incoming: SyncSender<Incoming>,
}

impl Listener {
    fn run(self, first_client: Option<Client>) {
        if let Err(end) = self.stay_connected(first_client) {
            debug!(%end, "the console's listener has stopped");
        }
    }

    fn stay_connected(&self, first_client: Option<Client>) -> Result<(), ListenerEnd> {
        match first_client {
            Some(client) => self.listen(client)?,
            None => self.tell(Incoming::Standing(Standing::Stored))?,
        }

        loop {
            std::thread::sleep(RECONNECT_EVERY);

            if let Ok(Some(client)) = connection::connect(&self.places) {
                info!("the console has connected");
                self.listen(client)?;
            }
        }
    }

    /// Passes on one connection's replies, until it closes.
    fn listen(&self, mut client: Client) -> Result<(), ListenerEnd> {
        let sender = client.sender().map_err(ListenerEnd::CannotShare)?;
        *self.peer.lock() = Peer::Live(sender);
        self.tell(Incoming::Standing(Standing::Live))?;

        let error = loop {
            match client.receive() {
                Ok(reply) => self.tell(Incoming::Reply(reply))?,
                Err(error) => break error,
            }
        };
        info!(kind = %error.kind(), "the console has lost its connection");

        let why = if self.places.fleet.is_some() {
            "The server is gone"
        } else {
            "The supervisor is gone"
        };

        *self.peer.lock() = Peer::Unconnected;
        self.tell(Incoming::Standing(Standing::Gone(why.to_owned())))
    }

    fn tell(&self, news: Incoming) -> Result<(), ListenerEnd> {
        self.incoming
            .send(news)
            .map_err(|SendError(_)| ListenerEnd::ConsoleClosed)
    }
}
