//! What has changed in a repository since the last look: commits, and files whether committed or not.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::model::GitChange;
use crate::os;

const PATIENCE: Duration = Duration::from_secs(20);
const MOST_OUTPUT: u64 = 8 << 20;
const MOST_FILES: usize = 5_000;
/// A file up to this size is compared by content, so that rewriting it unchanged is not progress.
const HASHED_BYTES: u64 = 1 << 20;

#[derive(Clone, Default)]
struct State {
    head: Option<String>,
    dirty: BTreeMap<String, u64>,
}

#[derive(Default)]
pub struct Repositories(Mutex<BTreeMap<(String, PathBuf), State>>);

impl Repositories {
    /// None outside a repository. The first look is a baseline. Nothing under `ignored` counts.
    pub fn change(&self, agent: &str, cwd: &Path, ignored: &Path) -> Option<GitChange> {
        let remember = |state: State| {
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert((agent.into(), cwd.into()), state)
        };
        let Some(root) = cwd.ancestors().find(|folder| folder.join(".git").exists()) else {
            remember(State::default());
            return None;
        };
        let status = git(
            cwd,
            &[
                "status",
                "--porcelain",
                "-z",
                "--untracked-files=all",
                "--no-renames",
                ".",
            ],
        )?;
        let paths = status
            .split('\0')
            .filter_map(|entry| entry.get(3..))
            .filter(|path| !root.join(path).starts_with(ignored));
        let dirty = paths
            .take(MOST_FILES)
            .map(|path| (path.to_owned(), fingerprint(&root.join(path))))
            .collect();
        let now = State {
            head: git(cwd, &["rev-parse", "--verify", "-q", "HEAD"]).map(|head| head.trim().into()),
            dirty,
        };
        let Some(before) = remember(now.clone()) else {
            return Some(GitChange::default());
        };

        let mut change = GitChange::default();
        let mut files: Vec<String> = now.dirty.keys().cloned().collect();
        if let Some(head) = now.head.as_ref().filter(|_| now.head != before.head) {
            let range = before
                .head
                .as_ref()
                .map_or(head.clone(), |old| format!("{old}..{head}"));
            change.commits = git(cwd, &["rev-list", "--count", &range])
                .and_then(|count| count.trim().parse().ok())
                .unwrap_or(0);
            let committed = git(
                cwd,
                &["log", "--format=", "--name-only", "-z", "-n", "100", &range],
            )
            .unwrap_or_default();
            files.extend(
                committed
                    .split('\0')
                    .map(str::trim)
                    .filter(|path| !path.is_empty())
                    .take(MOST_FILES)
                    .map(String::from),
            );
        }
        files.sort();
        files.dedup();
        let print = |path: &String| {
            now.dirty
                .get(path)
                .copied()
                .unwrap_or_else(|| fingerprint(&root.join(path)))
        };
        files.retain(|path| before.dirty.get(path) != Some(&print(path)));
        Some(GitChange { files, ..change })
    }
}

/// Takes no lock that the agent might want, and starts no file monitor.
fn git(cwd: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command
        .current_dir(cwd)
        .args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "log.showSignature=false",
        ])
        .args(arguments);
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    os::output_within(&mut command, PATIENCE, MOST_OUTPUT)
        .map(|output| String::from_utf8_lossy(&output).into_owned())
}

fn fingerprint(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    match std::fs::symlink_metadata(path) {
        Ok(file) if file.is_file() && file.len() <= HASHED_BYTES => {
            std::fs::read(path).ok().hash(&mut hasher)
        }
        Ok(file) => (file.len(), file.modified().ok()).hash(&mut hasher),
        Err(_) => {}
    }
    hasher.finish()
}
