//! Adds up an agent's journal into the net change of a run or a period.

use std::collections::BTreeMap;
use std::mem;

use super::delta::{FileDelta, FileVersion};
use super::journal::{JournalStep, WorkPlace};
use crate::model::{RunId, Time};

/// Which changes are wanted.
#[derive(Clone, Copy)]
pub enum DiffRange {
    Run(RunId),
    Between { since: Time, until: Time },
}

/// A checkout's root, and a place in its repository.
pub type PlaceKey = (String, WorkPlace);

/// What has become of one file in one place.
struct NetFile {
    delta: FileDelta,
    /// The versions between its first and its last.
    passed: Vec<Option<FileVersion>>,
}

#[derive(Default)]
pub struct NetChanges {
    places: BTreeMap<PlaceKey, BTreeMap<String, NetFile>>,
}

impl NetChanges {
    pub fn add(&mut self, step: JournalStep, range: DiffRange) {
        let key = (step.root.clone(), step.place.clone());
        let mut deltas = Vec::new();

        for file in step.files {
            let is_wanted = match range {
                DiffRange::Run(run) => step.run == run,
                DiffRange::Between { since, until } => (since..=until).contains(&file.at),
            };

            if !is_wanted {
                continue;
            }

            match file.left_on {
                Some(branch) => self.shelve(&key, branch, file.delta),
                None => deltas.push(file.delta),
            }
        }

        if step.place == WorkPlace::Own {
            self.drop_merged(&step.root, &step.merged, &deltas);
        }

        for delta in deltas {
            self.add_delta(&key, delta);
        }
    }

    fn add_delta(&mut self, key: &PlaceKey, delta: FileDelta) {
        let files = self.places.entry(key.clone()).or_default();

        if let Some(net) = files.get_mut(&delta.path) {
            net.passed.push(mem::replace(&mut net.delta.new, delta.new));
        } else {
            let passed = Vec::new();
            files.insert(delta.path.clone(), NetFile { delta, passed });
        }
    }

    /// Moves what was done to a file on a branch to that branch, as a checkout leaves it by `switch`.
    fn shelve(&mut self, key: &PlaceKey, branch: String, switch: FileDelta) {
        let Some(files) = self.places.get_mut(key) else {
            return;
        };
        let Some(mut net) = files.remove(&switch.path) else {
            return;
        };

        // What was done before the branch began stays.
        let mut on_branch = net.delta.clone();
        if net.passed.contains(&switch.new) {
            on_branch.old.clone_from(&switch.new);
            net.delta.new = switch.new;
            files.insert(switch.path.clone(), net);
        }

        // The branch may have a later commit, which no look saw checked out.
        let branch = (key.0.clone(), WorkPlace::Branch(branch));
        let files = self.places.entry(branch.clone()).or_default();
        match files.get_mut(&switch.path) {
            Some(later) => later.delta.old = on_branch.old,
            None => self.add_delta(&branch, on_branch),
        }
    }

    /// Drops from the other places the changes that have just reached the agent's own checkout.
    fn drop_merged(&mut self, own_root: &str, merged: &[WorkPlace], deltas: &[FileDelta]) {
        for ((root, place), files) in &mut self.places {
            if root != own_root || *place == WorkPlace::Own {
                continue;
            }

            for delta in deltas {
                let is_same = files
                    .get(&delta.path)
                    .is_some_and(|net| net.delta.new == delta.new);

                if is_same || merged.contains(place) {
                    files.remove(&delta.path);
                }
            }
        }
    }

    /// Leaves out the files that are as they were, and those that an earlier place has in the same state.
    pub fn into_distinct(self) -> BTreeMap<PlaceKey, Vec<FileDelta>> {
        let mut shown = BTreeMap::new();
        let mut distinct = BTreeMap::new();

        for ((root, place), files) in self.places {
            let net_deltas = files.into_values().map(|net| net.delta);
            let mut deltas = Vec::new();

            for delta in net_deltas.filter(|delta| delta.old != delta.new) {
                let states: &mut Vec<_> =
                    shown.entry((root.clone(), delta.path.clone())).or_default();

                if !states.contains(&delta.new) {
                    states.push(delta.new.clone());
                    deltas.push(delta);
                }
            }

            if !deltas.is_empty() {
                distinct.insert((root, place), deltas);
            }
        }

        distinct
    }
}
