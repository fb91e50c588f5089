//! What an adapter remembers of calls and prompts that have not finished.

use std::collections::VecDeque;

use serde_json::Value;

use crate::model::limits;

/// Well above the prompts that an agent may have open, so that none of those is forgotten.
const CAPACITY: usize = 2 * limits::OPEN_PAUSES_PER_AGENT;

/// Items by the id that the agent gave them, oldest first.
///
/// When it is full the oldest is forgotten, so an agent that never finishes them cannot fill memory.
#[derive(Debug)]
pub struct InFlight<T> {
    entries: VecDeque<InFlightEntry<T>>,
}

#[derive(Debug)]
pub struct InFlightEntry<T> {
    pub id: Value,
    pub item: T,
}

impl<T> Default for InFlight<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
        }
    }
}

impl<T> InFlight<T> {
    /// Remembers `item` as the newest, in place of any that had this id.
    pub fn insert(&mut self, id: &Value, item: T) {
        self.remove(id);

        if self.entries.len() == CAPACITY {
            self.entries.pop_front();
        }

        self.entries.push_back(InFlightEntry {
            id: id.clone(),
            item,
        });
    }

    pub fn get(&self, id: &Value) -> Option<&T> {
        let entry = self.entries.iter().rfind(|entry| entry.id == *id)?;

        Some(&entry.item)
    }

    pub fn get_mut(&mut self, id: &Value) -> Option<&mut T> {
        let entry = self.entries.iter_mut().rfind(|entry| entry.id == *id)?;

        Some(&mut entry.item)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The items, oldest first.
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|entry| &entry.item)
    }

    /// The items, oldest first.
    pub fn items_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|entry| &mut entry.item)
    }

    pub fn remove(&mut self, id: &Value) -> Option<T> {
        let place = self.entries.iter().position(|entry| entry.id == *id)?;
        let entry = self.entries.remove(place)?;

        Some(entry.item)
    }

    /// Forgets every entry, and returns them oldest first.
    pub fn take_all(&mut self) -> Vec<InFlightEntry<T>> {
        self.entries.drain(..).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_is_forgotten_when_it_is_full() {
        let mut calls = InFlight::default();

        for number in 0..=CAPACITY {
            calls.insert(&number.into(), number);
        }

        assert_eq!(calls.get(&0.into()), None);
        assert_eq!(calls.get(&1.into()), Some(&1));
        assert_eq!(calls.take_all().len(), CAPACITY);
    }
}
