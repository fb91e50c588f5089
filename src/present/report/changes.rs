//! Sums up the changes to an agent's repository.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::room::Room;
use crate::api::{ChangesReport, CommitReport, Shortlist};
use crate::model::{Fact, FileStat};

/// The most paths that are told apart. Later ones are not counted.
const PATHS: usize = 10_000;

/// One agent's changes in a period. They are added from the latest back.
#[derive(Default)]
pub struct ChangeSummary {
    report: ChangesReport,
    /// How many changes touched each path.
    touches: BTreeMap<String, u64>,
}

impl ChangeSummary {
    pub fn add(&mut self, fact: Fact, room: Room) {
        let Fact::Changed {
            run,
            commits,
            files,
            details,
            ..
        } = fact
        else {
            return;
        };

        self.report.commits.total += commits;

        for commit in details.new_commits.into_iter().rev() {
            let commit = CommitReport {
                id: commit.id,
                subject: commit.subject,
                busywork: false,
                between_runs: run.is_none(),
            };
            self.list(commit, room);
        }

        // `diff` leaves out what happened between runs, too.
        if run.is_some() {
            self.report.lines_added += details.lines_added.unwrap_or(0);
            self.report.lines_removed += details.lines_removed.unwrap_or(0);
            self.touch(files);
        }
    }

    /// Returns the sum, or `None` if it has nothing of the agent's.
    pub fn finish(mut self, room: Room) -> Option<ChangesReport> {
        if self.report.commits.total == 0 && self.touches.is_empty() {
            return None;
        }

        let mut paths = Vec::from_iter(self.touches);
        paths.sort_by_key(|(_, touches)| Reverse(*touches));

        let mut files = Shortlist::default();
        for (path, _) in paths {
            let file = FileStat {
                path,
                added: 0,
                removed: 0,
            };
            files.add(file, room.files);
        }
        self.report.files = files;

        Some(self.report)
    }

    /// Busywork has room of its own, so that it cannot push new work off the list.
    fn list(&mut self, commit: CommitReport, room: Room) {
        let listed = &mut self.report.commits.listed;
        let of_its_kind = listed.iter().filter(|it| it.busywork == commit.busywork);

        if of_its_kind.count() < room.commits {
            listed.push(commit);
        }
    }

    fn touch(&mut self, files: Vec<String>) {
        for path in files {
            if self.touches.len() < PATHS || self.touches.contains_key(&path) {
                *self.touches.entry(path).or_default() += 1;
            }
        }
    }
}
