//! State that knows what has changed since it was last stored, and the timer that rules set as they look.

use std::borrow::Borrow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use crate::model::Time;

#[derive(Debug, Default)]
pub struct Tracked<R> {
    row: R,
    changed: bool,
}

impl<R: Clone> Tracked<R> {
    pub fn stored(row: R) -> Self {
        Self {
            row,
            changed: false,
        }
    }

    pub fn edit(&mut self) -> &mut R {
        self.changed = true;
        &mut self.row
    }

    pub fn take_changed(&mut self) -> Option<R> {
        std::mem::take(&mut self.changed).then(|| self.row.clone())
    }
}

impl<R> Deref for Tracked<R> {
    type Target = R;
    fn deref(&self) -> &R {
        &self.row
    }
}

#[derive(Debug)]
pub struct Table<K, R> {
    rows: BTreeMap<K, R>,
    changed: BTreeSet<K>,
    removed: Vec<R>,
    /// Rises with every change, so that what was derived from the rows can be kept until it does.
    pub version: u64,
}

impl<K, R> Default for Table<K, R> {
    fn default() -> Self {
        Self {
            rows: BTreeMap::new(),
            changed: BTreeSet::new(),
            removed: Vec::new(),
            version: 0,
        }
    }
}

impl<K: Ord + Clone, R: Clone> Table<K, R> {
    /// Adds a row that the store already has.
    pub fn load(&mut self, key: K, row: R) {
        self.version += 1;
        self.rows.insert(key, row);
    }

    pub fn insert(&mut self, key: K, row: R) {
        self.changed.insert(key.clone());
        self.load(key, row);
    }

    pub fn edit<Q: Ord + ToOwned<Owned: Into<K>> + ?Sized>(&mut self, key: &Q) -> Option<&mut R>
    where
        K: Borrow<Q>,
    {
        let row = self.rows.get_mut(key)?;
        if !self.changed.contains(key) {
            self.changed.insert(key.to_owned().into());
        }
        self.version += 1;
        Some(row)
    }

    pub fn edit_or_insert<Q: Ord + ToOwned<Owned: Into<K>> + ?Sized>(
        &mut self,
        key: &Q,
        make: impl FnOnce() -> R,
    ) -> &mut R {
        self.version += 1;
        self.changed.insert(key.to_owned().into());
        self.rows.entry(key.to_owned().into()).or_insert_with(make)
    }

    pub fn remove(&mut self, key: &K) {
        self.version += 1;
        self.removed.extend(self.rows.remove(key));
    }

    /// Drops rows from memory, and leaves them in the store.
    pub fn unload(&mut self, keys: impl IntoIterator<Item = K>) {
        for key in keys {
            self.rows.remove(&key);
        }
    }

    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    pub fn mark_all_changed(&mut self) {
        self.changed = self.rows.keys().cloned().collect();
    }

    pub fn save(&mut self, changed: &mut Vec<R>, removed: &mut Vec<R>) {
        changed.extend(
            std::mem::take(&mut self.changed)
                .iter()
                .filter_map(|key| self.rows.get(key))
                .cloned(),
        );
        removed.append(&mut self.removed);
    }
}

impl<K, R> Deref for Table<K, R> {
    type Target = BTreeMap<K, R>;
    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

/// Answers "has this moment come?", and remembers the earliest that has not. So whatever waits is woken exactly
/// when its answer would change, and nothing polls.
pub struct Alarm {
    pub now: Time,
    next: Cell<Option<Time>>,
}

impl Alarm {
    pub fn at(now: Time) -> Self {
        Self {
            now,
            next: Cell::new(None),
        }
    }

    pub fn passed(&self, moment: Time) -> bool {
        if moment > self.now {
            self.next.set(Some(
                self.next.get().map_or(moment, |next| next.min(moment)),
            ));
        }
        moment <= self.now
    }

    pub fn next(&self) -> Option<Time> {
        self.next.get()
    }
}
