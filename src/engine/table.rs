//! State that knows what has changed since it was last stored.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, VecDeque, btree_map};
use std::mem;

use crate::model::{Time, limits};

/// Rows by key, with those that are still to be written or deleted.
#[derive(Debug)]
pub struct Table<K, R> {
    rows: BTreeMap<K, R>,
    changed: BTreeSet<K>,
    removed: Vec<R>,
    version: u64,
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
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&R>
    where
        K: Borrow<Q>,
    {
        self.rows.get(key)
    }

    pub fn contains<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.rows.contains_key(key)
    }

    /// Every row, in the order of the keys.
    pub fn rows(&self) -> btree_map::Values<'_, K, R> {
        self.rows.values()
    }

    /// The keys of the rows that pass a test.
    pub fn keys_where(&self, is_wanted: impl Fn(&R) -> bool) -> Vec<K> {
        let wanted = self.rows.iter().filter(|(_, row)| is_wanted(row));

        wanted.map(|(key, _)| key.clone()).collect()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// A number that rises with every change. What was derived from the rows holds until it does.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Whether any row is still to be written.
    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Adds a row that the store already has.
    pub fn load(&mut self, key: K, row: R) {
        self.version += 1;
        self.rows.insert(key, row);
    }

    /// Adds or replaces a row.
    pub fn insert(&mut self, key: K, row: R) {
        self.changed.insert(key.clone());
        self.load(key, row);
    }

    /// The row to be changed, if there is one.
    pub fn edit<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut R>
    where
        K: Borrow<Q>,
    {
        if !self.changed.contains(key) {
            let (own_key, _) = self.rows.get_key_value(key)?;
            self.changed.insert(own_key.clone());
        }

        self.version += 1;
        self.rows.get_mut(key)
    }

    /// The row to be changed, made first if there is none.
    pub fn edit_or_insert(&mut self, key: K, make: impl FnOnce() -> R) -> &mut R {
        self.version += 1;
        self.changed.insert(key.clone());

        self.rows.entry(key).or_insert_with(make)
    }

    /// Changes every row.
    pub fn edit_all(&mut self) -> impl Iterator<Item = &mut R> {
        self.version += 1;
        self.mark_all_changed();

        self.rows.values_mut()
    }

    /// Deletes the rows with these keys, here and in the store.
    pub fn remove_all(&mut self, keys: impl IntoIterator<Item = K>) {
        for key in keys {
            self.version += 1;
            self.removed.extend(self.rows.remove(&key));
        }
    }

    /// Drops a row from memory, and leaves it in the store.
    pub fn unload(&mut self, key: &K) -> Option<R> {
        self.rows.remove(key)
    }

    /// Has every row written again.
    pub fn mark_all_changed(&mut self) {
        self.changed = self.rows.keys().cloned().collect();
    }

    /// Hands over the rows that are to be written, and those that are to be deleted.
    pub fn save(&mut self, changed: &mut Vec<R>, removed: &mut Vec<R>) {
        for key in mem::take(&mut self.changed) {
            changed.extend(self.rows.get(&key).cloned());
        }

        removed.append(&mut self.removed);
    }
}

/// The keys of the closed rows in memory, in the order of their closing. No clock has a say in that.
pub struct ClosedKeys<K> {
    latest_last: VecDeque<K>,
}

impl<K: Ord> ClosedKeys<K> {
    /// The history of stored rows, each with when it closed, if it has.
    pub fn load(rows: impl Iterator<Item = (K, Option<Time>)>) -> Self {
        let closed: BTreeSet<(Time, K)> = rows.filter_map(|(key, at)| Some((at?, key))).collect();

        Self {
            latest_last: closed.into_iter().map(|(_, key)| key).collect(),
        }
    }

    pub fn add(&mut self, key: K) {
        self.latest_last.push_back(key);
    }

    /// Takes the oldest key, if more are held than [`limits::HISTORY`].
    pub fn take_surplus(&mut self) -> Option<K> {
        if self.latest_last.len() <= limits::HISTORY {
            return None;
        }

        self.latest_last.pop_front()
    }
}

/// What the store holds of a row that is put together from several owners.
#[derive(Debug)]
pub struct LastSaved<R>(Option<R>);

impl<R: Clone + PartialEq> LastSaved<R> {
    pub fn new(stored: Option<R>) -> Self {
        Self(stored)
    }

    /// Returns the row if it is to be written, and takes it that it will be.
    pub fn if_changed(&mut self, row: R) -> Option<R> {
        if self.0.as_ref() == Some(&row) {
            return None;
        }

        self.0 = Some(row.clone());
        Some(row)
    }

    /// Has the row written again.
    pub fn mark_changed(&mut self) {
        self.0 = None;
    }
}
