//! Whether `discover` was asked for, and how far each session that it found has been followed.

use std::collections::BTreeMap;

use super::agent::Agent;
use super::table::Table;
use crate::model::{
    AgentName, Changes, Environment, FollowedSessionRow, LogPositions, PastSpend, ProgramInFolder,
    SessionId, SpendHistory, Time, limits,
};

/// The latest [`limits::FOLLOWED_SESSIONS`] sessions. They belong to no agent, since a row is used again.
pub struct Discoveries {
    /// The variables that say where the programs keep their files, while `dogwatch discover` is on.
    asked_in: Option<Environment>,
    followed: Table<SessionId, FollowedSessionRow>,
    /// The agent under which each session that is on show was listed.
    rows: BTreeMap<SessionId, AgentName>,
    /// It is not stored, since the logs give it again.
    history: SpendHistory,
}

impl Discoveries {
    pub fn load(asked_in: Option<Environment>, stored: Vec<FollowedSessionRow>) -> Self {
        let mut followed = Table::default();
        for row in stored {
            followed.load(row.session.clone(), row);
        }

        Self {
            asked_in,
            followed,
            rows: BTreeMap::new(),
            history: SpendHistory::new(),
        }
    }

    pub fn asked_in(&self) -> Option<&Environment> {
        self.asked_in.as_ref()
    }

    pub fn switch(&mut self, asked_in: Option<Environment>) {
        self.asked_in = asked_in;
    }

    /// How much of a session's logs has been taken in.
    pub fn positions(&self, session: &SessionId) -> LogPositions {
        let row = self.followed.get(session);

        row.map(|row| row.positions.clone()).unwrap_or_default()
    }

    pub fn set_positions(&mut self, session: SessionId, positions: LogPositions, now: Time) {
        if !self.followed.contains(&session) && self.followed.len() >= limits::FOLLOWED_SESSIONS {
            let stalest = self.followed.rows().min_by_key(|row| row.updated_at);
            let stalest = stalest.map(|row| row.session.clone());

            self.followed.remove_all(stalest);
        }

        let row = FollowedSessionRow {
            session: session.clone(),
            positions,
            updated_at: now,
        };
        self.followed.insert(session, row);
    }

    /// The agent under which a session was listed. It may have gone since.
    pub fn agent_of(&self, session: &SessionId) -> Option<&AgentName> {
        self.rows.get(session)
    }

    pub fn list(&mut self, session: SessionId, agent: AgentName) {
        self.rows.insert(session, agent);
    }

    pub fn unlist(&mut self, session: &SessionId) {
        self.rows.remove(session);
    }

    pub fn set_history(&mut self, history: SpendHistory) {
        self.history = history;
    }

    /// What the program of a discovered agent had spent in its folder when the scout began.
    pub fn past_of(&self, agent: &Agent) -> Option<&PastSpend> {
        let place = ProgramInFolder {
            program: agent.attendance()?.program(),
            folder: agent.session().identity().cwd.clone()?,
        };

        self.history.get(&place)
    }

    pub fn mark_all_changed(&mut self) {
        self.followed.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.followed.save(
            &mut changes.rows.followed_sessions,
            &mut changes.removed.followed_sessions,
        );
    }
}
