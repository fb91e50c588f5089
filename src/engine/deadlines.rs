//! Many deadlines, of which the next is found without looking at the rest.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Time;

/// At most one deadline for each key.
pub struct Deadlines<K> {
    by_key: BTreeMap<K, Time>,
    by_time: BTreeSet<(Time, K)>,
}

impl<K> Default for Deadlines<K> {
    fn default() -> Self {
        Self {
            by_key: BTreeMap::new(),
            by_time: BTreeSet::new(),
        }
    }
}

impl<K: Clone + Ord> Deadlines<K> {
    pub fn next(&self) -> Option<Time> {
        self.by_time.first().map(|(at, _)| *at)
    }

    pub fn get(&self, key: &K) -> Option<Time> {
        self.by_key.get(key).copied()
    }

    /// The keys whose time has come, the earliest first.
    pub fn due(&self, now: Time) -> impl Iterator<Item = &K> {
        let due = self.by_time.iter().take_while(move |(at, _)| *at <= now);

        due.map(|(_, key)| key)
    }

    /// Gives a key this deadline, or none.
    pub fn set(&mut self, key: &K, at: Option<Time>) {
        if let Some(earlier) = self.by_key.remove(key) {
            self.by_time.remove(&(earlier, key.clone()));
        }

        if let Some(at) = at {
            self.by_key.insert(key.clone(), at);
            self.by_time.insert((at, key.clone()));
        }
    }
}
