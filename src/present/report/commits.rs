//! Tells an agent's commits of new work from those of busywork.
//!
//! Real work comes with some bookkeeping. So a commit is busywork only in a streak of changes with
//! nothing new that is long enough for the cause of that name.

use std::mem;

use super::room::ReportRoom;
use crate::api::{ChangesReport, CommitReport, Shortlist};
use crate::engine::BARREN_IN_A_ROW;
use crate::model::{MeasuredChange, Worth};

/// How the period's last streak is judged, which may have begun before it or be partly empty runs.
#[derive(Clone, Copy, PartialEq)]
pub enum LastStreak {
    /// The agent has the cause `busywork`.
    Busywork,
    ByItsLength,
}

/// One agent's commits in a period. They are added from the latest back.
#[derive(Default)]
pub struct CommitSorter {
    /// Commits whose content was measured before they were made. They go with the change before them.
    unmeasured: Shortlist<CommitReport>,
    streak: BarrenStreak,
    /// The streak with which the period ends, once new work has been met before it.
    last_streak: Option<BarrenStreak>,
    /// How many new changes later ones have thrown away, and are still to be met.
    taken_back: u32,
    work: Shortlist<CommitReport>,
    busywork: Shortlist<CommitReport>,
}

/// Changes in a row that brought nothing new.
#[derive(Default)]
struct BarrenStreak {
    changes: u32,
    commits: Shortlist<CommitReport>,
}

impl CommitSorter {
    /// Adds what one look found. Both lists are oldest first.
    pub fn add(
        &mut self,
        mut commits: Vec<CommitReport>,
        measured: &[MeasuredChange],
        room: ReportRoom,
    ) {
        for change in measured.iter().rev() {
            if let Some(id) = &change.commit {
                match commits.iter().rposition(|it| id.starts_with(&it.id)) {
                    Some(place) => self.hold(commits.split_off(place), room),
                    None => self.unmeasured.total += 1,
                }
            }

            self.add_change(change.worth, room);
        }

        self.hold(commits, room);
    }

    /// Lists the commits in a report that has their total.
    pub fn write_into(mut self, report: &mut ChangesReport, last: LastStreak, room: ReportRoom) {
        let has_new_work = self.last_streak.is_some();
        let earliest = mem::take(&mut self.streak);

        let last_streak = match self.last_streak.take() {
            Some(last_streak) => {
                self.file(earliest, room);
                last_streak
            }
            None => earliest,
        };

        let is_busywork = last == LastStreak::Busywork || last_streak.changes >= BARREN_IN_A_ROW;
        report.only_busywork = is_busywork && last_streak.changes > 0 && !has_new_work;

        let kind = if is_busywork {
            &mut self.busywork
        } else {
            &mut self.work
        };
        let earlier = mem::replace(kind, last_streak.commits);
        kind.append(earlier, room.commits);

        self.work.append(self.unmeasured, room.commits);

        for commit in &mut self.busywork.listed {
            commit.busywork = true;
        }

        report.busywork_commits = self.busywork.total.min(report.commits.total);
        report.commits.listed = [self.work.listed, self.busywork.listed].concat();
    }

    fn hold(&mut self, oldest_first: Vec<CommitReport>, room: ReportRoom) {
        for commit in oldest_first.into_iter().rev() {
            self.unmeasured.add(commit, room.commits);
        }
    }

    fn add_change(&mut self, worth: Worth, room: ReportRoom) {
        let commits = mem::take(&mut self.unmeasured);

        match worth {
            Worth::New if self.taken_back == 0 => {
                self.end_streak(room);
                return self.work.append(commits, room.commits);
            }
            Worth::New => self.taken_back -= 1,
            Worth::TakesBack(changes) => self.taken_back += changes,
            Worth::Nothing => {}
        }

        self.streak.changes += 1;
        self.streak.commits.append(commits, room.commits);
    }

    fn end_streak(&mut self, room: ReportRoom) {
        let streak = mem::take(&mut self.streak);

        if self.last_streak.is_none() {
            self.last_streak = Some(streak);
        } else {
            self.file(streak, room);
        }
    }

    fn file(&mut self, streak: BarrenStreak, room: ReportRoom) {
        if streak.changes >= BARREN_IN_A_ROW {
            self.busywork.append(streak.commits, room.commits);
        } else {
            self.work.append(streak.commits, room.commits);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sorts a night of looks, oldest first, in which each letter is one. `N` is a commit of new
    /// work, `B` one of nothing new, and `T` one that takes back two. `n` and `b` are uncommitted,
    /// and `C` commits them.
    fn sorted(night: &str, last: LastStreak) -> ChangesReport {
        let room = ReportRoom::for_each_of(1);
        let mut sorter = CommitSorter::default();
        let mut report = ChangesReport::default();

        for (place, letter) in night.char_indices().rev() {
            let commit = letter.is_uppercase().then(|| CommitReport {
                id: place.to_string(),
                ..CommitReport::default()
            });
            let worth = match letter {
                'N' | 'n' => Some(Worth::New),
                'B' | 'b' => Some(Worth::Nothing),
                'T' => Some(Worth::TakesBack(2)),
                _ => None,
            };
            let measured = worth.map(|worth| MeasuredChange {
                commit: commit.as_ref().map(|commit| commit.id.clone()),
                files: Vec::new(),
                worth,
            });

            report.commits.total += u64::from(commit.is_some());
            sorter.add(Vec::from_iter(commit), measured.as_slice(), room);
        }

        sorter.write_into(&mut report, last, room);
        report
    }

    fn busywork_in(night: &str) -> u64 {
        sorted(night, LastStreak::ByItsLength).busywork_commits
    }

    #[test]
    fn bookkeeping_between_new_work_is_no_busywork() {
        let report = sorted("NBBNBBBBNB", LastStreak::ByItsLength);

        let ids: String = report.commits.listed.into_iter().map(|it| it.id).collect();
        assert_eq!(ids, "9876543210");
        assert_eq!(report.busywork_commits, 0);
    }

    #[test]
    fn a_streak_is_busywork_wherever_it_stands() {
        assert_eq!(busywork_in("BBBBBN"), 5);
        assert_eq!(busywork_in("NBBBBBBNB"), 6);
        assert_eq!(busywork_in("NBBBBB"), 5);
    }

    #[test]
    fn a_commit_goes_with_the_edits_that_it_commits() {
        assert_eq!(busywork_in("nCbCbCbCbCbC"), 5);
    }

    #[test]
    fn work_that_was_taken_back_is_part_of_the_streak() {
        assert_eq!(busywork_in("NNNBBT"), 5);
    }

    #[test]
    fn a_short_last_streak_is_busywork_only_if_the_verdict_says_so() {
        assert!(sorted("BB", LastStreak::Busywork).only_busywork);
        assert!(!sorted("NBB", LastStreak::Busywork).only_busywork);
        assert!(!sorted("BB", LastStreak::ByItsLength).only_busywork);
    }

    #[test]
    fn busywork_does_not_push_new_work_off_the_list() {
        let report = sorted(&format!("N{}", "B".repeat(3_000)), LastStreak::Busywork);

        assert_eq!(report.commits.listed[0].id, "0");
        assert_eq!(report.busywork_commits, 3_000);
    }
}
