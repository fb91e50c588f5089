//! What a report tells of one agent's work. Its deltas and spend are in the report's own lists.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::model::{
    AgentName, EndedBy, FileStat, FindingId, FindingState, RunId, RunOutcome, Time, UntilState,
    Verdict,
};

/// One agent's work in a period.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentReport {
    pub name: AgentName,
    /// In a fleet, the host that it runs on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// As of the period's end. `None` where that is not known.
    pub verdict: Option<Verdict>,
    /// For an agent that is `done`, a few words on why.
    pub why_done: Option<String>,
    /// `None` for an agent with no `until`.
    pub until: Option<UntilReport>,
    /// Its runs by how they ended, in the order of the outcomes.
    pub runs: Vec<RunCount>,
    /// `None` if its repository did not change.
    pub changes: Option<ChangesReport>,
    pub findings: FindingsReport,
    /// Its different final answers, the latest first.
    pub last_words: Vec<LastWords>,
    /// The runs whose last words are not among those.
    pub last_words_left_out: u64,
    /// What it last said in a run that is still under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_message: Option<String>,
}

/// What a loop's `until` had last said by the period's end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UntilReport {
    /// `None` if it had never been tried.
    pub last: Option<UntilTry>,
    /// A run has begun since that try.
    pub outdated: bool,
}

/// One try of `until`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UntilTry {
    pub at: Time,
    pub state: UntilState,
    /// How it ended, for a sentence that begins with its name.
    pub how: String,
    /// Its last few lines.
    pub output: String,
}

/// The runs that ended in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunCount {
    /// `None` for a run that was under way at the period's end.
    pub outcome: Option<RunOutcome>,
    /// What ended them, if they failed.
    pub ended_by: Option<EndedBy>,
    pub count: u64,
    /// Why the latest of them did not get its work done.
    pub why: Option<String>,
}

/// What changed in an agent's repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangesReport {
    /// The latest first, and those of busywork after all others.
    pub commits: Shortlist<CommitReport>,
    /// How many of the commits were in a streak of changes that brought nothing new.
    pub busywork_commits: u64,
    /// None of what changed, committed or not, was new work.
    pub only_busywork: bool,
    /// The most changed first.
    pub files: Shortlist<FileStat>,
    pub lines_added: u64,
    pub lines_removed: u64,
    /// The files and lines are those of `diff --stat`. Otherwise the lines are the sum of every
    /// change, and each file's own are not known.
    pub net: bool,
}

impl ChangesReport {
    /// How many of the commits were no busywork.
    pub fn commits_of_work(&self) -> u64 {
        self.commits.total.saturating_sub(self.busywork_commits)
    }
}

/// A commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CommitReport {
    pub id: String,
    pub subject: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub busywork: bool,
    /// No run was under way, so it may be somebody else's.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub between_runs: bool,
}

/// The findings that were filed in a period, each under what last became of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FindingsReport {
    /// These and those that failed have the latest first.
    pub done: Shortlist<FindingReport>,
    pub failed: Shortlist<FindingReport>,
    /// Those that were reported for the first time, or under a new title.
    pub reported: Shortlist<FindingReport>,
    /// How many more were reported as they had been before the period.
    pub unchanged: u64,
}

/// What became of one finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingReport {
    pub id: FindingId,
    pub action: String,
    pub title: Option<String>,
    pub state: FindingState,
    /// How often it failed in the period.
    pub failures: u64,
    /// Why it last did.
    pub why: Option<String>,
}

/// A final answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastWords {
    /// The latest run that gave it, and when that ended.
    pub run: RunId,
    pub at: Time,
    /// How many runs gave it, numbers and spacing aside.
    pub runs: u64,
    pub text: String,
}

/// Some of a list, and the length of it all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shortlist<T> {
    pub total: u64,
    pub listed: Vec<T>,
}

impl<T> Shortlist<T> {
    /// Counts an item, and lists it if fewer than `most` are.
    pub fn add(&mut self, item: T, most: usize) {
        self.total += 1;

        if self.listed.len() < most {
            self.listed.push(item);
        }
    }

    /// Counts the items of another list, and lists as many as bring this one to `most`.
    pub fn append(&mut self, other: Self, most: usize) {
        let room = most.saturating_sub(self.listed.len());

        self.total += other.total;
        self.listed.extend(other.listed.into_iter().take(room));
    }
}

impl<T> Default for Shortlist<T> {
    fn default() -> Self {
        Self {
            total: 0,
            listed: Vec::new(),
        }
    }
}
