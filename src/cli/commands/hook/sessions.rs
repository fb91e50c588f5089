//! The sessions that have called the hook, each with its agent's name.

use serde::{Deserialize, Serialize};

use super::terminal::CallTrail;
use crate::api::ListedSession;
use crate::model::{AgentName, Event, Span, Time, first_free, limits, name_for_folder};
use crate::os;
use crate::protocol::hook::{HookCall, HookMoment};

/// After this long with no call, a session whose process is not known gives up its name.
const QUIET_FOR_GOOD: Span = Span::hours(24);

/// One live session has each name that comes of a folder.
#[derive(Default, Serialize, Deserialize)]
pub struct HookSessions {
    /// The one that called last is last.
    sessions: Vec<HookSession>,
}

/// Where a call comes from.
pub struct Origin {
    /// The name that the user gave its agent.
    pub name: Option<AgentName>,
    /// The folder that Claude Code started in.
    pub project: String,
    pub pid: Option<u32>,
    /// The sessions that `discover` has given names to.
    pub listed: Vec<ListedSession>,
}

/// What is known of a call, with its session's past.
pub struct Visit {
    pub agent: AgentName,
    pub project: String,
    /// The call's own, as its session's past corrects it.
    pub moment: HookMoment,
    /// The session that had this name, and died without a word.
    pub predecessor: Option<String>,
    /// For a prompt, how to find its call in the session's logs.
    pub trail: Option<CallTrail>,
    /// What the model is now to be told.
    pub notes: Vec<String>,
    is_first: bool,
}

#[derive(Serialize, Deserialize)]
struct HookSession {
    id: String,
    agent: AgentName,
    project: String,
    pid: Option<u32>,
    called_at: Time,
    /// The main agent has stopped, and a sub-agent works on.
    awaits_sub_agents: bool,
    /// Tool calls that have not run, oldest first.
    calls: Vec<PendingCall>,
    /// A reply that allows has no room for a note, so it waits here for a later call.
    notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
struct PendingCall {
    token: String,
    trail: CallTrail,
}

#[derive(Serialize, Deserialize)]
struct Note {
    thread: String,
    text: String,
}

impl HookSessions {
    /// Takes in a call, and returns what is known of it.
    pub fn visit(&mut self, call: &HookCall, origin: &Origin, now: Time) -> Visit {
        let place = self.sessions.iter().position(|it| it.has_made(call));
        let mut session = match place {
            Some(place) => self.sessions.remove(place),
            None => HookSession::new(call, self.name_for(origin, now), origin, now),
        };

        let listed = origin.listed.iter().find(|it| it.session == call.session());

        session.called_at = now;
        session.pid = origin.pid;
        if let Some(name) = origin.name.as_ref().or(listed.map(|it| &it.agent)) {
            session.agent = name.clone();
        }

        let mut visit = session.visit(call);
        if place.is_none() {
            visit.is_first = true;
            visit.predecessor = self.take_dead(&session.agent, origin, now);
        }

        if visit.moment != HookMoment::SessionEnds {
            push_within(&mut self.sessions, session, limits::HOOK_SESSIONS);
        }

        visit
    }

    /// Keeps a note for the model of this call's thread.
    pub fn keep_note(&mut self, call: &HookCall, text: String) {
        let thread = call.thread().to_owned();

        if let Some(session) = self.sessions.iter_mut().find(|it| it.has_made(call)) {
            let note = Note { thread, text };

            push_within(&mut session.notes, note, limits::HOOK_CALLS);
        }
    }

    /// The first of `claude-FOLDER`, `claude-FOLDER-2` and so on that no live session has.
    fn name_for(&self, origin: &Origin, now: Time) -> AgentName {
        let is_free = |name: &str| {
            let mut namesakes = self.sessions.iter().filter(|it| &*it.agent == name);
            let mut listed = origin.listed.iter().filter(|it| &*it.agent == name);

            namesakes.all(|it| it.is_dead(origin, now))
                && listed.all(|it| it.pid.is_some() && it.pid == origin.pid)
        };

        first_free(&name_for_folder("claude", &origin.project), is_free).into()
    }

    /// Forgets the session that had this name, if all that have it are dead. Returns its id.
    fn take_dead(&mut self, name: &AgentName, newcomer: &Origin, now: Time) -> Option<String> {
        let is_namesake = |session: &HookSession| session.agent == *name;
        let is_live =
            |session: &HookSession| is_namesake(session) && !session.is_dead(newcomer, now);

        if self.sessions.iter().any(is_live) {
            return None;
        }

        let latest = self.sessions.extract_if(.., |it| is_namesake(it)).last()?;

        Some(latest.id)
    }
}

impl HookSession {
    fn new(call: &HookCall, agent: AgentName, origin: &Origin, now: Time) -> Self {
        Self {
            id: call.session().into(),
            agent,
            project: origin.project.clone(),
            pid: origin.pid,
            called_at: now,
            awaits_sub_agents: false,
            calls: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Calls that name no session are told apart by their folders.
    fn has_made(&self, call: &HookCall) -> bool {
        self.id == call.session() && (!self.id.is_empty() || self.project == call.cwd())
    }

    /// A process has one session at a time, so a newcomer in its process has replaced it.
    fn is_dead(&self, newcomer: &Origin, now: Time) -> bool {
        match self.pid {
            Some(pid) => newcomer.pid == Some(pid) || !os::is_alive(pid),
            None => now - self.called_at > QUIET_FOR_GOOD,
        }
    }

    fn visit(&mut self, call: &HookCall) -> Visit {
        let mut moment = call.moment();
        let mut trail = None;
        let mut notes = Vec::new();

        match &mut moment {
            HookMoment::TurnBegins => {
                self.awaits_sub_agents = false;
                notes = self.take_notes(call);
            }
            HookMoment::CallComes(tool_use) => {
                if let Some(id) = &tool_use.id {
                    let open = PendingCall {
                        token: tool_use.token.clone(),
                        trail: CallTrail::starting_now(id, &call.transcripts()),
                    };

                    push_within(&mut self.calls, open, limits::HOOK_CALLS);
                }
            }
            HookMoment::Asks(tool_use) => {
                let open = self.calls.iter().rfind(|it| it.token == tool_use.token);

                trail = open.map(|open| open.trail.clone());
            }
            HookMoment::CallRan(tool_use) => {
                notes = self.take_notes(call);

                // Its input may have been edited since its token was made.
                let is_it = |it: &mut PendingCall| Some(it.trail.id()) == tool_use.id.as_deref();
                if let Some(open) = self.calls.extract_if(.., is_it).last() {
                    tool_use.token = open.token;
                }
            }
            HookMoment::WorkEnds => {
                self.awaits_sub_agents = false;
                self.calls.clear();
            }
            HookMoment::ThreadRests => self.awaits_sub_agents |= call.thread().is_empty(),
            HookMoment::Idle if self.awaits_sub_agents => moment = HookMoment::Other,
            HookMoment::Idle | HookMoment::Other | HookMoment::SessionEnds => {}
        }

        Visit {
            agent: self.agent.clone(),
            project: self.project.clone(),
            moment,
            predecessor: None,
            trail,
            notes,
            is_first: false,
        }
    }

    fn take_notes(&mut self, call: &HookCall) -> Vec<String> {
        let own = self.notes.extract_if(.., |it| it.thread == call.thread());

        own.map(|note| note.text).collect()
    }
}

impl Visit {
    /// What the call reports.
    pub fn events(&self, call: &HookCall) -> Vec<Event> {
        let mut events = Vec::new();

        // Each turn names it again, for a supervisor that has restarted.
        if self.is_first || self.moment == HookMoment::TurnBegins {
            events.extend(call.session_event());
        }

        events.extend(call.events_at(&self.moment));
        events
    }
}

/// Adds an item, and drops the oldest if there are then more than `most`.
fn push_within<T>(items: &mut Vec<T>, item: T, most: usize) {
    items.push(item);

    if items.len() > most {
        items.remove(0);
    }
}
