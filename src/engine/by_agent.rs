//! An index from agents to what is theirs, so that nothing is searched through all agents' rows.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::AgentName;

/// Each agent's ids, in order. An agent with none takes no room.
pub struct ByAgent<Id> {
    ids: BTreeMap<AgentName, BTreeSet<Id>>,
}

impl<Id> Default for ByAgent<Id> {
    fn default() -> Self {
        Self {
            ids: BTreeMap::new(),
        }
    }
}

impl<Id: Copy + Ord> ByAgent<Id> {
    pub fn of(&self, agent: &str) -> impl DoubleEndedIterator<Item = Id> + use<'_, Id> {
        self.ids.get(agent).into_iter().flatten().copied()
    }

    pub fn insert(&mut self, agent: &AgentName, id: Id) {
        self.ids.entry(agent.clone()).or_default().insert(id);
    }

    pub fn remove(&mut self, agent: &str, id: Id) {
        if let Some(ids) = self.ids.get_mut(agent) {
            ids.remove(&id);

            if ids.is_empty() {
                self.ids.remove(agent);
            }
        }
    }
}
