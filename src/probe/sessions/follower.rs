//! Follows a session that is in the operator's terminal, where `/clear` or `/new` leads to another.

use std::collections::BTreeSet;
use std::time::SystemTime;

use super::log::SessionLog;
use super::place::SessionPlace;
use super::registry::open_sessions;
use crate::model::{HandWork, SessionId};

/// Finds out which session a terminal was last in.
pub struct SessionFollower {
    place: SessionPlace,
    /// The session that was handed over, and when.
    first: SessionId,
    since: SystemTime,
    /// The terminal's process, once its program has listed it.
    pid: Option<u32>,
    /// The sessions that it has been listed with.
    seen: BTreeSet<SessionId>,
}

impl SessionFollower {
    pub fn new(place: SessionPlace, first: SessionId, since: SystemTime) -> Self {
        Self {
            place,
            seen: BTreeSet::from([first.clone()]),
            first,
            since,
            pid: None,
        }
    }

    /// Takes note of the sessions that the terminal has open now.
    pub fn look(&mut self) {
        let listed = open_sessions(self.place.store, &self.place.home);

        if self.pid.is_none() {
            let own = listed.iter().find(|open| open.session == self.first);

            self.pid = own.map(|open| open.pid);
        }

        for open in listed {
            if Some(open.pid) == self.pid {
                self.seen.insert(open.session);
            }
        }
    }

    /// Whether a program is seen to have one of its sessions open.
    pub fn is_still_open(&self) -> bool {
        let mut sessions = self.seen.iter();

        sessions.any(|session| self.place.writer_of(session, SystemTime::now()).is_some())
    }

    /// Returns the sessions in which the terminal may have had a reply, the last-written first.
    pub fn finish(self) -> Vec<HandWork> {
        let mut logs = Vec::new();

        for session in &self.seen {
            logs.extend(self.place.log_of(session).map(|log| (session.clone(), log)));
        }
        logs.extend(self.begun_beside_first());

        logs.retain(|(_, log)| log.written_at() >= self.since);
        logs.sort_by_key(|(_, log)| log.written_at());

        let work_in = |(session, log): (SessionId, SessionLog)| {
            Some(HandWork {
                last_message: log.last_message()?,
                session,
            })
        };

        logs.into_iter().rev().filter_map(work_in).collect()
    }

    /// For a program that keeps no list: the sessions that were begun in the same folder meanwhile,
    /// and that no process has open.
    fn begun_beside_first(&self) -> Vec<(SessionId, SessionLog)> {
        let Some(first) = self.place.log_of(&self.first) else {
            return Vec::new();
        };

        let mut begun = Vec::new();

        for log in first.neighbours_since(self.since) {
            if let Some(header) = log.header()
                && header.began_at >= self.since
                && self
                    .place
                    .writer_of(&header.session, SystemTime::UNIX_EPOCH)
                    .is_none()
            {
                begun.push((header.session, log));
            }
        }

        begun
    }
}
