//! The commits of the days before an agent was first probed.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use tracing::debug;

use super::history::CommitLog;
use super::program::{Git, GitError};
use crate::model::{PastCommit, Time};

const MOST_COMMITS: usize = 20_000;
/// The agent's first run waits for this probe.
const PATIENCE: Duration = Duration::from_secs(5);

/// Returns the commits made under `cwd` in a period. If they cannot all be read in time, it returns none.
pub fn past_commits(cwd: &Path, period: &Range<Time>) -> Vec<PastCommit> {
    let git = Git::in_folder(cwd).with_patience(PATIENCE);

    read(&git, period).unwrap_or_else(|error| {
        debug!(cwd = %cwd.display(), %error, "the past days were not read");
        Vec::new()
    })
}

fn read(git: &Git, period: &Range<Time>) -> Result<Vec<PastCommit>, GitError> {
    let deadline = Instant::now() + PATIENCE;

    let log = CommitLog::read_since(git, period.start, MOST_COMMITS)?;
    let counts = log.commits_brought(git)?;
    let mut past = Vec::new();

    for (patch, commits) in log.file_lists(git).zip(counts) {
        if Instant::now() > deadline {
            return Err(GitError::TimedOut);
        }

        let patch = patch?;
        let files = patch.files_changed();

        if let Some(commit) = patch.commit
            && period.contains(&commit.at)
        {
            past.push(PastCommit {
                at: commit.at,
                commits,
                files,
            });
        }
    }

    Ok(past)
}
