//! Sums up the changes to an agent's repository.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::commits::{CommitSorter, LastStreak};
use super::room::ReportRoom;
use crate::api::{ChangesReport, CommitReport, Report, Shortlist};
use crate::model::{Fact, FileStat};

/// The most paths that are told apart. Later ones are not counted.
const PATHS: usize = 10_000;

/// One agent's changes in a period. They are added from the latest back.
#[derive(Default)]
pub struct ChangeSummary {
    report: ChangesReport,
    commits: CommitSorter,
    /// How many changes touched each path.
    touches: BTreeMap<String, u64>,
}

impl ChangeSummary {
    pub fn add(&mut self, fact: Fact, room: ReportRoom) {
        let Fact::Changed {
            run,
            commits,
            files,
            details,
            measured,
            ..
        } = fact
        else {
            return;
        };

        self.report.commits.total += commits;

        let listed = details.new_commits.into_iter().map(|commit| CommitReport {
            id: commit.id,
            subject: commit.subject,
            busywork: false,
            between_runs: run.is_none(),
        });
        let measured = measured.unwrap_or_default();
        self.commits.add(listed.collect(), &measured, room);

        // `diff` leaves out what happened between runs, too.
        if run.is_some() {
            self.report.lines_added += details.lines_added.unwrap_or(0);
            self.report.lines_removed += details.lines_removed.unwrap_or(0);
            self.touch(files);
        }
    }

    /// Returns the sum, or `None` if it has nothing of the agent's.
    pub fn finish(mut self, last: LastStreak, room: ReportRoom) -> Option<ChangesReport> {
        // A reset to an earlier commit names no commit or file, and only its lines tell of it.
        let has_lines = self.report.lines_added + self.report.lines_removed > 0;
        if self.report.commits.total == 0 && self.touches.is_empty() && !has_lines {
            return None;
        }

        self.commits.write_into(&mut self.report, last, room);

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

    fn touch(&mut self, files: Vec<String>) {
        for path in files {
            if self.touches.len() < PATHS || self.touches.contains_key(&path) {
                *self.touches.entry(path).or_default() += 1;
            }
        }
    }
}

/// Gives an agent's changes their net diffstat, in place of the sums over all edits.
pub fn set_diffstat(report: &mut Report, agent: &str, mut files: Vec<FileStat>) {
    // Some of what `diff` kept for the period has been pruned.
    if report.kept_since.is_some() {
        return;
    }

    let room = ReportRoom::for_each_of(report.agents.len());
    let agent = report.agents.iter_mut().find(|it| it.name == agent);
    let Some(changes) = agent.and_then(|agent| agent.changes.as_mut()) else {
        return;
    };

    changes.net = true;
    changes.lines_added = files.iter().map(|file| file.added).sum();
    changes.lines_removed = files.iter().map(|file| file.removed).sum();

    files.sort_by_key(|file| Reverse(file.added + file.removed));
    changes.files.total = files.len() as u64;

    files.truncate(room.files);
    changes.files.listed = files;
}
