//! Shows what is kept of an agent's changes, as a patch or a diffstat.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use super::archive::Archive;
use super::delta::{FileDelta, LONGEST_RECORD};
use super::error::LookError;
use super::journal::WorkPlace;
use super::ledger::LookLedger;
use super::net::{DiffRange, NetChanges, PlaceKey};
use crate::model::{FileStat, Problem, RunId, Time};
use crate::probe::git::diff_output::read_field;
use crate::probe::git::program::{GitError, GitStream};

const MOST_DIFF_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy)]
pub enum DiffForm {
    Patch,
    Stat { columns: usize },
}

/// What git printed for the changes in each place. None of it is safe to show as it is.
#[derive(Default)]
pub struct AgentDiff {
    pub sections: Vec<DiffSection>,
    /// It went over its bound, and its end is missing.
    pub is_cut: bool,
}

pub struct DiffSection {
    /// Where the changes were made. `None` if they were all in the agent's own checkout.
    pub place: Option<String>,
    pub text: Vec<u8>,
}

/// What is kept of one agent's changes. No look is taken while this is held.
pub struct KeptChanges {
    archive: Archive,
    ledger: LookLedger,
}

impl KeptChanges {
    pub fn exist(state: &Path, agent: &str) -> bool {
        Archive::folder_of(state, agent).exists()
    }

    /// Returns `None` if the agent's folder has never been looked at.
    pub fn open(state: &Path, agent: &str) -> Result<Option<Self>, Problem> {
        let archive = Archive::open_existing(state, agent)?;

        Ok(archive.map(|archive| Self {
            ledger: archive.ledger(),
            archive,
        }))
    }

    /// Whether every look has failed, or the first is still under way.
    pub fn is_unread(&self) -> bool {
        self.ledger.last_cwd.is_none()
    }

    /// Returns the agent's folder, if that is in no repository and nothing is kept from another.
    pub fn folder_without_repository(&self) -> Option<&str> {
        let cwd = self.ledger.last_cwd.as_deref()?;
        let is_outside = self.ledger.sites.get(cwd)?.checkouts.is_empty();
        let has_steps = self.archive.steps().ok()?.next().is_some();

        if is_outside && !has_steps {
            Some(cwd)
        } else {
            None
        }
    }

    /// Returns the time of the latest change that has been pruned.
    pub fn pruned_until(&self) -> Option<Time> {
        self.ledger.pruned_until
    }

    /// Whether the changes of runs as old as this have been pruned, wholly or in part.
    pub fn has_pruned(&self, run: RunId) -> bool {
        self.ledger.pruned_run >= Some(run)
    }

    /// Whether it has any change of this run, or knows that there was none.
    pub fn has_run(&self, run: RunId) -> Result<bool, Problem> {
        let mut steps = self.archive.steps().map_err(LookError::from)?;

        Ok(steps.any(|step| step.run == run))
    }

    pub fn diff(&self, range: DiffRange, form: DiffForm) -> Result<AgentDiff, Problem> {
        let options = match form {
            DiffForm::Patch => "--patch".to_owned(),
            DiffForm::Stat { columns } => format!("--stat={columns}"),
        };

        let net = self.net_changes(range)?;
        let is_one_place = net.len() == 1;
        let mut diff = AgentDiff::default();
        let mut bytes_left = MOST_DIFF_BYTES;

        for (key, deltas) in net {
            let mut output = self.run_diff(&deltas, &[&options])?;
            let mut text = Vec::new();

            let read = (&mut output).take(bytes_left).read_to_end(&mut text);
            bytes_left -= read.map_err(GitError::from)? as u64;

            let place = match key {
                (_, WorkPlace::Own) if is_one_place => None,
                (root, WorkPlace::Own) => Some(root),
                (_, WorkPlace::Worktree(root)) => Some(format!("the worktree {root}")),
                (root, WorkPlace::Branch(name)) => Some(format!("the branch {name} of {root}")),
            };

            if bytes_left == 0 {
                // Half of a line could be half of a secret.
                text.truncate(memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1));
                diff.sections.push(DiffSection { place, text });
                diff.is_cut = true;
                break;
            }

            output.finish()?;
            diff.sections.push(DiffSection { place, text });
        }

        Ok(diff)
    }

    fn file_stats(&self, range: DiffRange) -> Result<Vec<FileStat>, LookError> {
        let mut stats = Vec::new();

        for deltas in self.net_changes(range)?.values() {
            let mut output = self.run_diff(deltas, &["--numstat", "-z"])?;

            while let Some(stat) = read_file_stat(&mut output)? {
                stats.push(stat);
            }
            output.finish()?;
        }

        Ok(stats)
    }

    fn run_diff(&self, deltas: &[FileDelta], options: &[&str]) -> Result<GitStream, LookError> {
        let vault = self.archive.vault();
        let trees = vault.trees_of(deltas)?;

        let command = ["diff-tree", "-r", "--find-renames"];
        let operands = [trees.old.as_str(), trees.new.as_str()];
        let arguments = [&command[..], options, &operands].concat();

        let git = vault.git().with_setting("core.quotePath=false");
        Ok(git.stream(&arguments, Vec::new())?)
    }

    /// Returns the files that differ in each place, from before their first change to after their last.
    fn net_changes(
        &self,
        range: DiffRange,
    ) -> Result<BTreeMap<PlaceKey, Vec<FileDelta>>, LookError> {
        let mut net = NetChanges::default();
        for step in self.archive.steps()? {
            net.add(step, range);
        }

        Ok(net.into_distinct())
    }
}

/// Returns the rows of `dogwatch diff --stat` for a period, or `None` if nothing is kept for the agent. The paths are
/// not masked. It blocks.
pub fn diffstat(
    state: &Path,
    agent: &str,
    since: Time,
    until: Time,
) -> Result<Option<Vec<FileStat>>, Problem> {
    let Some(kept) = KeptChanges::open(state, agent)? else {
        return Ok(None);
    };

    Ok(Some(kept.file_stats(DiffRange::Between { since, until })?))
}

/// Reads `ADDED\tREMOVED\tPATH`. For a rename the path is empty, and the old and new ones follow.
fn read_file_stat(output: &mut GitStream) -> Result<Option<FileStat>, GitError> {
    let mut next = || {
        let mut field = Vec::new();
        read_field(output, 0, LONGEST_RECORD, &mut field)?;

        Ok::<_, GitError>(String::from_utf8_lossy(&field).into_owned())
    };

    let record = next()?;
    let [added, removed, path] = Vec::from_iter(record.splitn(3, '\t'))[..] else {
        return Ok(None);
    };

    let mut path = path.to_owned();
    if path.is_empty() {
        next()?;
        path = next()?;
    }

    Ok(Some(FileStat {
        path,
        added: added.parse().unwrap_or(0),
        removed: removed.parse().unwrap_or(0),
    }))
}
