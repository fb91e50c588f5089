//! Tells a new `emit` from one that is sent again because its reply was lost.

use std::collections::VecDeque;

/// Far more than can be in flight when a supervisor dies.
const REMEMBERED: usize = 128;

/// The ids of the latest emissions, oldest first.
pub struct Emissions {
    ids: VecDeque<String>,
}

impl Emissions {
    pub fn load(ids: Vec<String>) -> Self {
        Self { ids: ids.into() }
    }

    pub fn contains(&self, id: &str) -> bool {
        self.ids.iter().any(|known| known == id)
    }

    pub fn remember(&mut self, id: String) {
        self.ids.push_back(id);

        while self.ids.len() > REMEMBERED {
            self.ids.pop_front();
        }
    }

    pub fn ids(&self) -> Vec<String> {
        self.ids.iter().cloned().collect()
    }
}
