//! Findings in the order of some key, so that the first and the last are found without a search.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::FindingId;

/// Findings with the same key are in the order of their ids.
pub struct Ranking<K> {
    keys: BTreeMap<FindingId, K>,
    order: BTreeSet<(K, FindingId)>,
}

impl<K> Default for Ranking<K> {
    fn default() -> Self {
        Self {
            keys: BTreeMap::new(),
            order: BTreeSet::new(),
        }
    }
}

impl<K: Ord + Copy> Ranking<K> {
    /// Gives a finding its key, or with none takes it out.
    pub fn set(&mut self, id: &FindingId, key: Option<K>) {
        if self.keys.get(id) == key.as_ref() {
            return;
        }

        if let Some((id, old)) = self.keys.remove_entry(id) {
            self.order.remove(&(old, id));
        }
        if let Some(key) = key {
            self.keys.insert(id.clone(), key);
            self.order.insert((key, id.clone()));
        }
    }

    pub fn first_id(&self) -> Option<&FindingId> {
        self.order.first().map(|(_, id)| id)
    }

    pub fn last_key(&self) -> Option<K> {
        self.order.last().map(|(key, _)| *key)
    }
}
