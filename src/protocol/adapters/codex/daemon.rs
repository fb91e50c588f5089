//! A guest's side of Codex's shared daemon: it sees what others' sessions ask, and can answer.
//!
//! A guest sends no answer and no refusal of its own. It joins a thread only while that waits, since
//! the daemon keeps a thread open for as long as anyone has joined it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use serde_json::{Value, json};

use super::client::{initialize_params, input_of};
use super::prompts::CodexPrompts;
use crate::model::{Answer, Event, SessionId, TerminalState, ThreadId, limits, packed};
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// One connection to the daemon.
#[derive(Default)]
pub struct DaemonGuest {
    /// The sessions whose prompts are wanted.
    sessions: BTreeSet<SessionId>,
    threads: BTreeMap<ThreadId, SharedThread>,
    /// The threads that are open, and between turns.
    idle: BTreeSet<SessionId>,
    last_call: u64,
    unanswered: InFlight<GuestCall>,
    sends: Vec<Value>,
    events: Vec<(SessionId, Event)>,
}

enum GuestCall {
    Initialize,
    List,
    Read,
    Join(ThreadId),
    /// Its reply changes nothing.
    Other,
}

/// A thread that waits for someone.
#[derive(Default)]
struct SharedThread {
    /// The session that it is the main agent or a sub-agent of.
    session: SessionId,
    membership: Membership,
    /// The turn in which it last asked.
    turn: Value,
    /// The files that each edit in progress would change. Its request has neither paths nor diffs.
    edits: InFlight<Value>,
    prompts: CodexPrompts,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Membership {
    #[default]
    Outside,
    Joining,
    Joined,
}

/// The pause is no longer open in the daemon, so its answer was not sent.
#[derive(Debug, PartialEq)]
pub struct PromptGone;

impl DaemonGuest {
    /// Opens the conversation, once the connection is up.
    pub fn start(&mut self) {
        self.call(GuestCall::Initialize, "initialize", initialize_params());
    }

    /// Sets which sessions' prompts are wanted.
    pub fn follow(&mut self, sessions: BTreeSet<SessionId>) {
        self.sessions = sessions;

        let ids: Vec<ThreadId> = self.threads.keys().cloned().collect();
        for id in ids {
            self.join_or_leave(&id);
        }
    }

    /// Reads one message from the daemon.
    pub fn read(&mut self, message: &[u8]) {
        let Ok(frame) = packed::parse(&String::from_utf8_lossy(message)) else {
            return;
        };

        match (frame.get("id"), frame.get("method")) {
            (Some(_), Some(_)) => self.request(&frame),
            (Some(_), None) => self.reply(&frame),
            (None, _) => self.notification(&frame),
        }
    }

    /// Passes on the operator's answer to the pause that has this resume token.
    pub fn answer(&mut self, token: &Value, answer: &Answer) -> Result<(), PromptGone> {
        let mut threads = self.threads.iter_mut();
        let (id, thread) = threads
            .find(|(_, thread)| thread.prompts.has_pause(token))
            .ok_or(PromptGone)?;

        let mut out = Out::default();
        let reply = thread.prompts.answer(token, answer, &mut out);
        let (id, turn) = (id.clone(), thread.turn.clone());
        self.keep_events(&id, out);

        // A prompt of several questions is answered with the last of them.
        let Some(reply) = reply else {
            return Ok(());
        };

        // A reply has no room for a note, but a steer that goes first reaches the model right after it.
        if let Some(said) = reply.said {
            let steer =
                json!({"threadId": id, "expectedTurnId": turn, "input": input_of(&said.text)});
            self.call(GuestCall::Other, "turn/steer", steer);
        }
        self.sends.extend(reply.frame);

        Ok(())
    }

    /// The sessions that are between turns, and those of which some thread waits.
    pub fn states(&self) -> BTreeMap<SessionId, TerminalState> {
        let idle = self.idle.iter().map(|id| (id.clone(), TerminalState::Idle));
        let waiting = self
            .threads
            .values()
            .map(|thread| (thread.session.clone(), TerminalState::Waiting(None)));

        idle.chain(waiting).collect()
    }

    /// Takes the frames that are to be sent.
    pub fn take_sends(&mut self) -> Vec<Value> {
        mem::take(&mut self.sends)
    }

    /// Takes the pauses that have opened and closed, each with its session. None is masked yet.
    pub fn take_events(&mut self) -> Vec<(SessionId, Event)> {
        mem::take(&mut self.events)
    }

    fn call(&mut self, call: GuestCall, method: &str, params: Value) {
        self.last_call += 1;
        let id = Value::from(self.last_call);

        self.sends
            .push(json!({"id": id, "method": method, "params": params}));
        self.unanswered.insert(&id, call);
    }

    fn reply(&mut self, frame: &Value) {
        let call = self.unanswered.remove(&frame["id"]);
        let result = &frame["result"];

        match call {
            Some(GuestCall::Initialize) => {
                self.sends.push(json!({"method": "initialized"}));
                self.call(GuestCall::List, "thread/loaded/list", json!({}));
            }
            Some(GuestCall::List) => {
                for id in result["data"].items() {
                    self.call(GuestCall::Read, "thread/read", json!({"threadId": id}));
                }
            }
            Some(GuestCall::Read) => self.described(&result["thread"]),
            Some(GuestCall::Join(id)) => self.joined(&id, result),
            Some(GuestCall::Other) | None => {}
        }
    }

    fn described(&mut self, description: &Value) {
        let id = ThreadId::from(description["id"].text());

        self.note_status(&id, &description["status"]);

        let is_wanted = is_waiting(&description["status"]) && description["ephemeral"] != true;
        if !is_wanted {
            return;
        }
        if self.threads.len() >= limits::THREADS && !self.threads.contains_key(&id) {
            return;
        }

        let session = description["sessionId"].as_str().unwrap_or(&id);
        let thread = self.threads.entry(id.clone()).or_default();
        thread.session = session.into();

        self.join_or_leave(&id);
    }

    fn note_status(&mut self, id: &ThreadId, status: &Value) {
        let id = SessionId::from(id.as_str());

        if status["type"] == "idle" && self.idle.len() < limits::THREADS {
            self.idle.insert(id);
        } else {
            self.idle.remove(&id);
        }
    }

    /// Joins a thread that waits if its session is wanted, and leaves it if not.
    fn join_or_leave(&mut self, id: &ThreadId) {
        let Some(thread) = self.threads.get_mut(id) else {
            return;
        };

        if !self.sessions.contains(&thread.session) {
            return self.leave(id);
        }

        if thread.membership == Membership::Outside {
            thread.membership = Membership::Joining;

            // Only this page has the items that are still in progress.
            let page = json!({"limit": 1, "itemsView": "full"});
            let params = json!({"threadId": id, "excludeTurns": true, "initialTurnsPage": page});
            self.call(GuestCall::Join(id.clone()), "thread/resume", params);
        }
    }

    /// The daemon repeats what the thread asks, right after this reply.
    fn joined(&mut self, id: &ThreadId, result: &Value) {
        let thread = self.threads.get_mut(id);
        let Some(thread) = thread.filter(|it| it.membership == Membership::Joining) else {
            return;
        };
        thread.membership = Membership::Joined;

        for item in packed::items(&result["initialTurnsPage"]["data"][0]["items"]) {
            thread.note_edit(&item);
        }

        // It may have been answered while we were on our way.
        let status = &result["thread"]["status"];
        if !status.is_null() && !is_waiting(status) {
            self.forget(id);
        }
    }

    /// Withdraws what a thread has asked, and has the daemon tell us no more of it.
    fn leave(&mut self, id: &ThreadId) {
        let thread = self.threads.get_mut(id);
        let Some(thread) = thread.filter(|it| it.membership != Membership::Outside) else {
            return;
        };
        thread.membership = Membership::Outside;

        let mut out = Out::default();
        thread.prompts.turn_ended(None, &mut out);

        self.keep_events(id, out);
        self.unsubscribe(id);
    }

    fn forget(&mut self, id: &ThreadId) {
        self.leave(id);
        self.threads.remove(id);
    }

    fn unsubscribe(&mut self, id: &ThreadId) {
        let params = json!({"threadId": id});

        self.call(GuestCall::Other, "thread/unsubscribe", params);
    }

    /// A request that comes before we have joined its thread will come again.
    fn request(&mut self, frame: &Value) {
        let params = &frame["params"];
        let id = ThreadId::from(params["threadId"].text());

        let thread = self.threads.get_mut(&id);
        let Some(thread) = thread.filter(|it| it.membership == Membership::Joined) else {
            return;
        };

        let mut out = Out::default();
        let changes = thread.edits.get(&params["itemId"]).unwrap_or(&Value::Null);
        thread.prompts.ask(frame, None, changes, &mut out);
        thread.turn = params["turnId"].clone();

        self.keep_events(&id, out);
    }

    fn notification(&mut self, frame: &Value) {
        let params = &frame["params"];
        let id = ThreadId::from(params["threadId"].text());
        let method = frame["method"].text();

        if matches!(method, "thread/status/changed" | "thread/closed") {
            self.note_status(&id, &params["status"]);
        }

        match (method, self.threads.get_mut(&id)) {
            ("thread/status/changed", None) if is_waiting(&params["status"]) => {
                self.call(GuestCall::Read, "thread/read", json!({"threadId": id}));
            }
            ("thread/status/changed", Some(_)) if is_waiting(&params["status"]) => {}
            ("thread/status/changed" | "thread/closed", Some(_)) => self.forget(&id),
            // The daemon has everyone join each new sub-agent's thread.
            ("turn/started", None) => self.unsubscribe(&id),
            ("item/started", Some(thread)) => thread.note_edit(&params["item"]),
            ("serverRequest/resolved", Some(thread)) => {
                let mut out = Out::default();
                thread.prompts.resolved(&params["requestId"], &mut out);

                self.keep_events(&id, out);
            }
            _ => {}
        }
    }

    fn keep_events(&mut self, id: &ThreadId, out: Out) {
        let Some(session) = self.threads.get(id).map(|it| it.session.clone()) else {
            return;
        };

        for mut event in out.events {
            if id.as_str() != session.as_str() {
                event.thread = Some(id.clone());
            }

            self.events.push((session.clone(), event));
        }
    }
}

impl SharedThread {
    fn note_edit(&mut self, item: &Value) {
        if item["type"] == "fileChange" && item["status"] == "inProgress" {
            let changes = packed::shrunk(&item["changes"]);

            self.edits.insert(&item["id"], changes);
        }
    }
}

fn is_waiting(status: &Value) -> bool {
    let mut flags = status["activeFlags"].items().iter();

    flags.any(|flag| matches!(flag.text(), "waitingOnApproval" | "waitingOnUserInput"))
}
