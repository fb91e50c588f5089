//! How a session that a person runs elsewhere gets a row, and leaves it again.
//!
//! A row is named after its program and folder. It keeps its days when its session ends, and the next
//! session in that folder takes it up.

use std::collections::BTreeSet;

use super::continuing::is_writer;
use super::run_life::RunLife;
use super::session_life;
use crate::config::AgentSpec;
use crate::config::Config;
use crate::engine::agent::{Agent, Attendance, Life};
use crate::engine::budgets::Budgets;
use crate::engine::discoveries::Discoveries;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::engine::runs::{RunEnd, Runs};
use crate::model::{
    AgentName, Body, EndedBy, Event, Fact, Fault, FoundSession, Identity, Liveness, Origin,
    SessionId, first_free, limits, name_for_folder, words,
};

const ENDED: &str = "its session has ended";

/// The owners that a discovered session's coming and going bear on.
pub struct Discovering<'a> {
    pub config: &'a Config,
    pub budgets: &'a mut Budgets,
    pub discoveries: &'a mut Discoveries,
    pub pauses: &'a mut Pauses,
    pub processes: &'a Processes,
    pub roster: &'a mut Roster,
    pub runs: &'a mut Runs,
    pub out: &'a mut Outbox,
}

impl Discovering<'_> {
    /// Returns the name of the row that a session has or would get, unless it is one of our own agents'.
    pub fn row_for(&self, found: &FoundSession) -> Option<AgentName> {
        if is_supervised(&found.id, &found.liveness, self.roster, self.processes) {
            return None;
        }

        let rows = self.roster.in_session(&found.id).filter(|it| is_row(it));
        if let Some(known) = rows.max_by_key(|agent| agent.lifecycle().is_listed()) {
            return Some(known.name().clone());
        }

        let program = found.program.as_str();
        let base = match &found.identity.cwd {
            Some(cwd) => self.out.mask().hide(name_for_folder(program, cwd)),
            None => program.to_owned(),
        };
        let is_free = |name: &str| {
            self.config.agent(name).is_none() && self.roster.get(name).is_none_or(is_vacant)
        };

        let name = first_free(&base, is_free);
        match AgentSpec::check_name(&name) {
            Ok(()) => Some(name.into()),
            Err(_) => Some(first_free(program, is_free).into()),
        }
    }

    /// Shows a session under this name, as it now stands.
    pub fn list(&mut self, name: &AgentName, found: FoundSession) {
        let now = self.out.now();
        let was_listed = self.roster.get_listed(name).is_some();

        self.roster.enlist(name, now, self.config);
        let Some(agent) = self.roster.edit_and_wake(name, self.out) else {
            return;
        };

        if let Some(attendance) = agent.attendance_mut() {
            let was_waiting = attendance.is_waiting();
            attendance.update(found.liveness, now);

            if was_waiting && let Some(run) = self.runs.current_mut(name) {
                run.restart_silence(now);
            }
        } else {
            let mut attendance = Attendance::new(found.program, found.liveness, now);

            // Nothing but our hook lists a session before we find it.
            if was_listed {
                attendance.record_hook();
            }

            agent.attend(found.id.clone(), attendance);
            self.discoveries.list(found.id.clone(), name.clone());

            let fact = Fact::Discovered {
                session: found.id,
                program: found.program,
            };
            self.out.fact(name, fact);
        }

        identify(agent, found.identity, self.out);
        session_life::identify_open_run(agent, self.runs);
    }

    /// Takes a session that has ended off show.
    pub fn end(&mut self, session: &SessionId) {
        if let Some(agent) = listed_agent(session, self.discoveries, self.roster) {
            self.unlist(&agent.name().clone(), ENDED);
        }

        self.discoveries.unlist(session);
    }

    /// Ends every discovered session but these. One of the last supervisor's may have a run open.
    pub fn keep_only(&mut self, sessions: &BTreeSet<SessionId>) {
        let is_kept = |agent: &Agent| agent.session().id().is_some_and(|it| sessions.contains(it));

        for name in self.rows_where(|agent| !is_kept(agent)) {
            self.unlist(&name, ENDED);
        }
    }

    /// Takes them all off show, except those that our hook goes on telling of.
    pub fn stop(&mut self) {
        let is_hooked = |agent: &Agent| agent.attendance().is_some_and(Attendance::is_hooked);

        for name in self.rows_where(is_hooked) {
            if let Some(agent) = self.roster.edit_and_wake(&name, self.out) {
                agent.stop_attending(Origin::Seen);
            }
        }

        for name in self.rows_where(|_| true) {
            self.unlist(&name, "discover is off, and it goes on in its own terminal");
        }
    }

    /// Keeps a session to one row, now that an agent's own source says that the agent is in it.
    pub fn session_named(&mut self, name: &AgentName, session: &SessionId) {
        // Our hook has followed its process into a new session, which we have yet to find.
        if let Some(agent) = self.roster.edit_quietly(name)
            && agent.attendance().is_some()
            && agent.session().id() != Some(session)
        {
            agent.stop_attending(Origin::Seen);
        }

        let listed = listed_agent(session, self.discoveries, self.roster);
        if let Some(other) = listed.filter(|it| it.name() != name) {
            let other = other.name().clone();

            self.unlist(&other, &format!("its session is now that of {name}"));
        }
    }

    /// The discovered agents, on show or not, that pass a test.
    fn rows_where(&self, is_wanted: impl Fn(&Agent) -> bool) -> Vec<AgentName> {
        let agents = self.roster.all();
        let discovered = agents.filter(|it| it.lifecycle().origin() == Origin::Discovered);

        let wanted = discovered.filter(|agent| is_wanted(agent));
        wanted.map(|agent| agent.name().clone()).collect()
    }

    fn unlist(&mut self, name: &AgentName, why: &str) {
        let Some(agent) = self.roster.edit_and_wake(name, self.out) else {
            return;
        };

        self.pauses.lose_all_of(name, why, self.out);
        if let Some(session) = agent.session().id() {
            self.discoveries.unlist(session);
        }

        let mut life = RunLife {
            agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        };
        life.end(RunEnd::unknown(EndedBy::Exit, life.out.now()));

        if agent.lifecycle().is_listed() {
            self.out.fact(name, Fact::Unlisted { why: why.into() });
        }
        agent.stop_attending(Origin::Discovered);
        agent.lifecycle_mut().retire();
    }
}

/// Returns the row on which a discovered session is on show.
pub fn listed_agent<'a>(
    session: &SessionId,
    discoveries: &Discoveries,
    roster: &'a Roster,
) -> Option<&'a Agent> {
    let agent = roster.get_listed(discoveries.agent_of(session)?)?;

    if agent.attendance().is_some() && agent.session().id() == Some(session) {
        Some(agent)
    } else {
        None
    }
}

/// Whether a session is in the hands of an agent that is more than a row for it.
///
/// An agent of ours that is not writing has lost it to any live process. Where no process can be seen,
/// that is taken to be so only once the agent has been stopped.
pub fn is_supervised(
    session: &SessionId,
    liveness: &Liveness,
    roster: &Roster,
    processes: &Processes,
) -> bool {
    let has_let_go = |agent: &Agent| match liveness {
        Liveness::Open { .. } => true,
        Liveness::LastWritten => agent.lifecycle().is_stopped(),
    };

    roster
        .in_session(session)
        .any(|agent| match agent.lifecycle().origin() {
            Origin::Config | Origin::Run => is_writer(agent, processes) || !has_let_go(agent),
            Origin::Watch => true,
            Origin::Seen => agent.metrics().has_any_value(),
            Origin::Discovered => false,
        })
}

/// Whether an event from a session's log is one that our hook does not report.
pub fn is_news_beside_hook(event: &Event) -> bool {
    if let Body::Result(outcome) = &event.body {
        return outcome.fault == Some(Fault::Interrupted);
    }

    matches!(event.body, Body::Spend(_) | Body::ModelError(_))
}

/// Whether an event shows that a discovered session's main agent is in a turn.
pub fn shows_turn(event: &Event) -> bool {
    event.thread.is_none() && matches!(event.body, Body::Message { .. } | Body::StepStarted(_))
}

/// Whether it only stands for a session: `discover` found it, or our hook told of it.
fn is_row(agent: &Agent) -> bool {
    match agent.lifecycle().origin() {
        Origin::Discovered | Origin::Seen => true,
        Origin::Config | Origin::Run | Origin::Watch => false,
    }
}

/// Whether it is a discovered row whose session has ended.
fn is_vacant(agent: &Agent) -> bool {
    let lifecycle = agent.lifecycle();

    lifecycle.origin() == Origin::Discovered && lifecycle.life() == Life::Retired
}

/// Its model is known from its spend, and stays.
fn identify(agent: &mut Agent, found: Identity, out: &Outbox) {
    let hide = |text: Option<String>| text.map(|text| out.mask().hide(text));
    let identity = agent.session_mut().identity_mut();

    identity.cwd = hide(found.cwd);
    identity.branch = hide(found.branch);
    identity.task = hide(found.task).map(|task| words::line(&task, limits::TASK));
}
