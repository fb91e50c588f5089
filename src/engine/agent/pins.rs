//! Files that an agent must not change unseen: as they were pinned, and as they are.

use std::path::PathBuf;

use crate::engine::table::Table;
use crate::model::{AgentName, Changes, PinRow, PinnedFile, words};

/// A file is pinned as it is first seen. After that only the operator pins it anew.
pub struct Pins {
    agent: AgentName,
    pinned: Table<String, PinRow>,
    /// The files as the last probe found them. One that is missing is left out.
    found: Vec<PinnedFile>,
}

impl Pins {
    pub fn load(agent: &AgentName, stored: Vec<PinRow>) -> Self {
        let mut pinned = Table::default();
        for row in stored {
            pinned.load(row.path.clone(), row);
        }

        Self {
            agent: agent.clone(),
            pinned,
            found: Vec::new(),
        }
    }

    /// How many the last probe found.
    pub fn found_count(&self) -> usize {
        self.found.len()
    }

    /// The files that differ from their pins.
    pub fn changed(&self) -> Vec<PinnedFile> {
        let differs = |file: &&PinnedFile| {
            let pin = self.pinned.get(&file.path);

            pin.is_some_and(|pin| pin.sha256 != file.sha256)
        };

        self.found.iter().filter(differs).cloned().collect()
    }

    /// Those of `paths` that have a pin, and now differ from it or are gone.
    pub fn disturbed(&self, paths: &[PathBuf]) -> Vec<String> {
        let paths = paths.iter().map(|path| path.display().to_string());

        paths.filter(|path| self.is_disturbed(path)).collect()
    }

    fn is_disturbed(&self, path: &str) -> bool {
        let Some(pin) = self.pinned.get(path) else {
            return false;
        };
        let found = self.found.iter().find(|file| file.path == path);

        found.is_none_or(|file| file.sha256 != pin.sha256)
    }

    /// A diff from the pins to these files.
    pub fn diff(&self, files: &[PinnedFile]) -> String {
        let mut diff = String::new();

        for file in files {
            let pinned = self.pinned.get(&file.path).map_or("", |pin| &pin.text);
            diff.push_str(&words::diff(&file.path, pinned, &file.text));
        }

        diff
    }

    /// Keeps what a probe found, and pins the files that have no pin.
    pub fn record(&mut self, found: Vec<PinnedFile>) {
        for file in &found {
            if !self.pinned.contains(&file.path) {
                self.pin(file.clone());
            }
        }

        self.found = found;
    }

    pub fn pin(&mut self, file: PinnedFile) {
        let row = PinRow {
            agent: self.agent.clone(),
            path: file.path.clone(),
            sha256: file.sha256,
            text: file.text,
        };

        self.pinned.insert(file.path, row);
    }

    pub fn mark_all_changed(&mut self) {
        self.pinned.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.pinned
            .save(&mut changes.rows.pins, &mut changes.removed.pins);
    }
}
