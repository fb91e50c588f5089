//! The connection to Codex's shared daemon, which is kept only while one of its sessions is listed.
//!
//! The daemon names itself to its provider after the first client that it has. We come only once it has
//! a session, and so are never that client.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::reports::{ScoutLine, ScoutSubject, Stir};
use crate::engine::{Delivery, Discovery, Input, Order};
use crate::model::{PauseId, SessionId, TerminalState, WarningTopic, limits, packed};
use crate::protocol::{DaemonGuest, Out, PromptGone};
use crate::supervisor::batch;
use crate::supervisor::sources::SourceGone;
use crate::transport::{Flow, Frame, LocalWebSocket, TransportError};

/// Where the daemon listens, under Codex's own folder.
const SOCKET: &str = "app-server-control/app-server-control.sock";

/// The way to the link's task, which ends when the last of these is dropped.
#[derive(Clone)]
pub struct DaemonLink {
    errands: UnboundedSender<DaemonErrand>,
}

enum DaemonErrand {
    /// These sessions are listed. If there is no connection, it is also the cue to try for one.
    Follow(BTreeSet<SessionId>),
    Order(Box<Order>),
}

impl DaemonLink {
    pub fn start(
        codex_home: &Path,
        line: ScoutLine,
        stirs: Sender<Stir>,
        runtime: &Handle,
    ) -> Self {
        let (errands, inbox) = unbounded_channel();
        let task = DaemonTask {
            socket: codex_home.join(SOCKET),
            inbox,
            line,
            stirs,
            warning: None,
        };
        runtime.spawn(task.run());

        Self { errands }
    }

    pub fn follow(&self, sessions: BTreeSet<SessionId>) {
        let _ = self.errands.send(DaemonErrand::Follow(sessions));
    }

    pub fn tell(&self, order: Order) -> Result<(), SourceGone> {
        let sent = self.errands.send(DaemonErrand::Order(Box::new(order)));

        sent.map_err(|_| SourceGone)
    }
}

struct DaemonTask {
    socket: PathBuf,
    inbox: UnboundedReceiver<DaemonErrand>,
    line: ScoutLine,
    stirs: Sender<Stir>,
    warning: Option<String>,
}

/// One connection, and the answers that have yet to be written to it.
struct DaemonVisit {
    socket: LocalWebSocket,
    guest: DaemonGuest,
    answered: Vec<PauseId>,
    /// What the scout was last told.
    states: BTreeMap<SessionId, TerminalState>,
}

impl DaemonTask {
    async fn run(mut self) {
        while let Some(errand) = self.inbox.recv().await {
            match errand {
                DaemonErrand::Follow(sessions) if sessions.is_empty() => self.warn(None),
                DaemonErrand::Follow(sessions) => self.visit(sessions).await,
                DaemonErrand::Order(order) => {
                    if let Order::Answer { pause, .. } = *order {
                        self.fail(pause, "Codex's daemon had gone");
                    }
                }
            }
        }
    }

    async fn visit(&mut self, sessions: BTreeSet<SessionId>) {
        let socket = match LocalWebSocket::open(&self.socket, limits::DEFAULT_MAX_FRAME).await {
            Ok(Some(socket)) => socket,
            // Its sessions run with no daemon.
            Ok(None) => return self.warn(None),
            Err(error) => return self.warn(Some(&error)),
        };
        self.warn(None);

        let mut visit = DaemonVisit {
            socket,
            guest: DaemonGuest::default(),
            answered: Vec::new(),
            states: BTreeMap::new(),
        };
        visit.guest.start();
        visit.guest.follow(sessions);

        if let Err(error) = self.converse(&mut visit).await {
            tracing::warn!(error = error.for_log(), "Codex's daemon was lost");
        }

        for pause in visit.answered {
            self.fail(pause, "Codex's daemon had gone");
        }
        self.stir(Stir::DaemonStates(BTreeMap::new()));
        self.stir(Stir::FromDaemon(Discovery::DaemonLost.into()));
    }

    async fn converse(&mut self, visit: &mut DaemonVisit) -> Result<(), TransportError> {
        loop {
            self.flush(visit).await?;

            let mut read = |frame: Frame<'_>| {
                if let Frame::Whole(message) = frame {
                    visit.guest.read(message);
                }
            };

            let errand = tokio::select! {
                // What the daemon has already said may have closed the pause that an answer is for.
                biased;
                flow = visit.socket.read(&mut read) => match flow? {
                    Flow::Open => continue,
                    Flow::Ended => None,
                },
                errand = self.inbox.recv() => errand,
            };

            match errand {
                Some(DaemonErrand::Follow(sessions)) if !sessions.is_empty() => {
                    visit.guest.follow(sessions);
                }
                Some(DaemonErrand::Order(order)) => self.obey(*order, visit),
                Some(DaemonErrand::Follow(_)) | None => return Ok(()),
            }
        }
    }

    /// Only the operator's own answer is passed on. A cancel of ours would refuse in their name.
    fn obey(&self, order: Order, visit: &mut DaemonVisit) {
        let Order::Answer {
            pause,
            token,
            answer,
        } = order
        else {
            return;
        };

        match visit.guest.answer(&token, &answer) {
            Ok(()) => visit.answered.push(pause),
            Err(PromptGone) => self.fail(pause, "it had been answered in its own terminal"),
        }
    }

    /// Writes what the guest has to send, and passes on what it has heard.
    async fn flush(&self, visit: &mut DaemonVisit) -> Result<(), TransportError> {
        for frame in visit.guest.take_sends() {
            visit.socket.send(packed::text(&frame)).await?;
        }

        for pause in visit.answered.drain(..) {
            let written = Input::Delivery(pause, Delivery::Written);
            self.line.hub().input(written);
        }

        for (session, event) in visit.guest.take_events() {
            let masker = self.line.hub().secrets().masker();
            let batch = batch::take_batch(&mut Out::holding(vec![event], Vec::new()), &masker);

            self.stir(Stir::FromDaemon(Discovery::Asked(session, batch).into()));
        }

        let states = visit.guest.states();
        if states != visit.states {
            visit.states.clone_from(&states);
            self.stir(Stir::DaemonStates(states));
        }

        Ok(())
    }

    fn fail(&self, pause: PauseId, why: &str) {
        let failed = Input::Delivery(pause, Delivery::Failed(why.into()));

        self.line.hub().input(failed);
    }

    fn stir(&self, stir: Stir) {
        let _ = self.stirs.send(stir);
    }

    fn warn(&mut self, error: Option<&TransportError>) {
        let warning = error.map(|error| {
            format!(
                "Codex's approvals cannot be shown, since its daemon cannot be reached: {error}"
            )
        });

        if warning != self.warning {
            self.warning.clone_from(&warning);
            self.line
                .tell(ScoutSubject::Warning(WarningTopic::CodexDaemon, warning));
        }
    }
}
