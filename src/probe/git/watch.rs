//! What has changed in a repository since the last probe: commits, and files whether committed or not.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tracing::debug;

use crate::model::GitChange;
use crate::os;

const PATIENCE: Duration = Duration::from_secs(20);
const MOST_OUTPUT: u64 = 8 << 20;
const MOST_FILES: usize = 5_000;
/// The files of only this many new commits are listed. All the commits are counted.
const MOST_LISTED_COMMITS: usize = 100;
/// A file up to this size is compared by content, so that rewriting it unchanged is not progress.
const HASHED_BYTES: u64 = 1 << 20;
/// Each entry of `git status --porcelain` has two letters and a space before its path.
const STATUS_PREFIX: usize = 3;

/// With these, git takes no lock that the agent might want, and starts no file monitor or signature check.
const GIT_OPTIONS: [&str; 5] = [
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "log.showSignature=false",
];
/// Variables that would point git at another repository than the one in the agent's folder.
const REDIRECTING_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// Remembers how each agent's repository stood at its last probe.
#[derive(Default)]
pub struct Repositories {
    last_seen: Mutex<BTreeMap<AgentFolder, RepositoryState>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AgentFolder {
    agent: String,
    cwd: PathBuf,
}

/// The default is a repository with no commits and no files.
#[derive(Clone, Default)]
struct RepositoryState {
    head: Option<String>,
    /// The fingerprint of each file that differs from the head, by its path from the root.
    dirty: BTreeMap<String, u64>,
}

impl Repositories {
    /// Returns what changed under `cwd` since this agent's last probe, or `None` outside a repository or if git fails.
    ///
    /// The first probe is a baseline, and finds no change. Uncommitted files under `ignored` do not count.
    pub fn change(&self, agent: &str, cwd: &Path, ignored: &Path) -> Option<GitChange> {
        let Some(repository) = Repository::around(cwd) else {
            // If the agent makes a repository here, all that is in it is new.
            self.remember(agent, cwd, RepositoryState::default());
            return None;
        };

        let now = repository.state(ignored)?;

        match self.remember(agent, cwd, now.clone()) {
            Some(before) => Some(repository.change_between(&before, &now)),
            None => Some(GitChange::default()),
        }
    }

    /// Stores a state, and returns the one that it replaces.
    fn remember(&self, agent: &str, cwd: &Path, state: RepositoryState) -> Option<RepositoryState> {
        let key = AgentFolder {
            agent: agent.into(),
            cwd: cwd.into(),
        };

        let last_seen = self.last_seen.lock();
        let mut last_seen = last_seen.unwrap_or_else(PoisonError::into_inner);
        last_seen.insert(key, state)
    }
}

/// A repository, as seen from a folder in it.
struct Repository<'a> {
    root: &'a Path,
    cwd: &'a Path,
}

impl<'a> Repository<'a> {
    fn around(cwd: &'a Path) -> Option<Self> {
        let mut folders = cwd.ancestors();
        let root = folders.find(|folder| is_root(folder))?;

        Some(Self { root, cwd })
    }

    fn state(&self, ignored: &Path) -> Option<RepositoryState> {
        let dirty = self.dirty_files(ignored)?;
        let head = self.git(&["rev-parse", "--verify", "-q", "HEAD"]);

        Some(RepositoryState {
            head: head.map(|head| head.trim().to_owned()),
            dirty,
        })
    }

    fn dirty_files(&self, ignored: &Path) -> Option<BTreeMap<String, u64>> {
        let status = self.git(&[
            "status",
            "--porcelain",
            "-z",
            "--untracked-files=all",
            "--no-renames",
            ".",
        ])?;

        let paths = status
            .split('\0')
            .filter_map(|entry| entry.get(STATUS_PREFIX..))
            .filter(|path| !self.root.join(path).starts_with(ignored))
            .take(MOST_FILES);

        let fingerprints = paths.map(|path| (path.to_owned(), self.fingerprint(path)));
        Some(fingerprints.collect())
    }

    fn change_between(&self, before: &RepositoryState, now: &RepositoryState) -> GitChange {
        let mut commits = 0;
        let mut files: BTreeSet<String> = now.dirty.keys().cloned().collect();

        if let Some(range) = range_of_new_commits(before, now) {
            commits = self.count_commits(&range).unwrap_or(0);
            files.extend(self.committed_files(&range));
        }

        // A file that was already dirty is no news until its content changes, even once it is committed.
        files.retain(|path| {
            let Some(old) = before.dirty.get(path) else {
                return true;
            };

            let known = now.dirty.get(path).copied();
            *old != known.unwrap_or_else(|| self.fingerprint(path))
        });

        GitChange {
            commits,
            files: files.into_iter().collect(),
            ..GitChange::default()
        }
    }

    fn count_commits(&self, range: &str) -> Option<u64> {
        let count = self.git(&["rev-list", "--count", range])?;

        count.trim().parse().ok()
    }

    fn committed_files(&self, range: &str) -> Vec<String> {
        let most = MOST_LISTED_COMMITS.to_string();
        let arguments = ["log", "--format=", "--name-only", "-z", "-n", &most, range];
        let listing = self.git(&arguments).unwrap_or_default();

        listing
            .split('\0')
            .map(str::trim)
            .filter(|path| !path.is_empty())
            .take(MOST_FILES)
            .map(String::from)
            .collect()
    }

    /// Returns a hash of a small file's content, or of a large one's size and time. A missing file has one too.
    fn fingerprint(&self, path_from_root: &str) -> u64 {
        let path = self.root.join(path_from_root);
        let mut hasher = DefaultHasher::new();

        match fs::symlink_metadata(&path) {
            Ok(file) if file.is_file() && file.len() <= HASHED_BYTES => {
                fs::read(&path).ok().hash(&mut hasher);
            }
            Ok(file) => {
                file.len().hash(&mut hasher);
                file.modified().ok().hash(&mut hasher);
            }
            Err(_missing) => {}
        }

        hasher.finish()
    }

    /// Runs git and returns what it printed, or `None` if it failed or took too long.
    fn git(&self, arguments: &[&str]) -> Option<String> {
        let mut command = Command::new("git");
        command
            .current_dir(self.cwd)
            .args(GIT_OPTIONS)
            .args(arguments);
        for name in REDIRECTING_VARIABLES {
            command.env_remove(name);
        }

        let Some(output) = os::output_within(&mut command, PATIENCE, MOST_OUTPUT) else {
            debug!(cwd = %self.cwd.display(), ?arguments, "git failed or took too long");
            return None;
        };

        Some(String::from_utf8_lossy(&output).into_owned())
    }
}

/// Returns git's name for the commits made between two states, if the head has moved.
fn range_of_new_commits(before: &RepositoryState, now: &RepositoryState) -> Option<String> {
    let head = now.head.as_ref()?;

    match &before.head {
        Some(old_head) if old_head == head => None,
        Some(old_head) => Some(format!("{old_head}..{head}")),
        None => Some(head.clone()),
    }
}

/// Whether a repository or a worktree begins here. Codex's sandbox can leave an empty .git behind.
fn is_root(folder: &Path) -> bool {
    let git = folder.join(".git");

    git.is_file() || git.join("HEAD").exists()
}
