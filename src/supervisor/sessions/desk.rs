//! Checks sessions for other writers, hands them to terminals, and waits for them to come back.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tokio::runtime::Handle;

use super::lookup::SessionLookup;
use crate::api::Reply;
use crate::engine::{Engine, Input};
use crate::model::{AgentName, Environment, HandWork, Problem, TextVisitor, Time};
use crate::probe::SessionFollower;
use crate::supervisor::caller::Caller;
use crate::supervisor::hub::Hub;
use crate::{link, present};

/// How often a terminal that has a session is looked at.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Does on other threads whatever the engine wants done about sessions.
pub struct SessionDesk {
    hub: Arc<Hub>,
    runtime: Handle,
    /// The callers of `attach` that wait for our own process to go.
    terminals: BTreeMap<AgentName, Caller>,
}

impl SessionDesk {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            terminals: BTreeMap::new(),
        }
    }

    /// Tells the engine whether another process has the agent's session open.
    pub fn check(&self, agent: AgentName, engine: &Engine, env: &Environment) {
        let lookup = SessionLookup::new(&agent, engine, env, self.hub.state());
        let hub = self.hub.clone();

        self.runtime.spawn_blocking(move || {
            let writer = lookup.and_then(|it| it.writing_process());

            hub.input(Input::SessionChecked(agent, writer));
        });
    }

    /// Keeps the caller that is to get the agent's session.
    pub fn await_hand_over(&mut self, agent: AgentName, caller: Caller) {
        self.terminals.insert(agent, caller);
    }

    /// Gives the session to its caller, and tells the engine when that has let go. After a restart there
    /// is no caller, and the terminal has it already.
    pub fn hand_over(&mut self, agent: AgentName, since: Time, engine: &Engine, env: &Environment) {
        let mut lookup = SessionLookup::new(&agent, engine, env, self.hub.state());
        let caller = self.terminals.remove(&agent);
        let hub = self.hub.clone();

        // What our own process wrote as it ended is no work of the terminal's.
        let since = if caller.is_some() {
            engine.now()
        } else {
            since
        };

        // It may wait for days, so it takes none of the probes' threads.
        thread::spawn(move || {
            if let Some(caller) = caller {
                let reply = offer(&agent, lookup.as_ref());

                // A session that was not handed over has nothing to follow.
                if let Reply::Refused(_) = reply {
                    lookup = None;
                }

                caller.reply(reply);
            }

            let mut works = follow(&agent, lookup, since, &hub);
            for work in &mut works {
                hub.secrets().text(&mut work.last_message);
            }

            hub.input(Input::TakenBack(agent, works));
        });
    }
}

fn offer(agent: &AgentName, lookup: Option<&SessionLookup>) -> Reply {
    let Some(lookup) = lookup else {
        return Reply::Refused(Problem::new(format!("{agent} no longer has a session")));
    };

    if let Some(writer) = lookup.writer() {
        let problem = present::session_in_use(agent, &lookup.session, Some(&lookup.task), &writer);

        return Reply::Refused(problem);
    }

    match lookup.terminal_command() {
        Ok(command) => Reply::Terminal(Box::new(command)),
        Err(problem) => Reply::Refused(problem),
    }
}

/// Waits until no terminal has the agent's session, and returns what was done in it.
fn follow(agent: &str, lookup: Option<SessionLookup>, since: Time, hub: &Hub) -> Vec<HandWork> {
    let mut follower =
        lookup.and_then(|it| Some(SessionFollower::new(it.place()?, it.session, since.into())));

    loop {
        if let Some(follower) = &mut follower {
            follower.look();
        }

        // A lock that cannot be tried is not known to be free. Codex closes the one that it inherits.
        let is_unlocked = matches!(link::claim_session(hub.state(), agent), Ok(Some(_)));
        if is_unlocked
            && !follower
                .as_ref()
                .is_some_and(SessionFollower::is_still_open)
        {
            break;
        }

        thread::sleep(LOOK_EVERY);
    }

    follower.map(SessionFollower::finish).unwrap_or_default()
}
