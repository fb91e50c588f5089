//! Lists the files in and under a folder, within bounds.

use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const MOST_ENTRIES: usize = 100_000;
pub const DEEPEST: usize = 8;

/// Folders of other people's code, of build products, and of copies of the repository.
const SKIPPED_FOLDERS: &str = ".git .hg .svn .jj node_modules bower_components vendor target \
    .venv venv site-packages __pycache__ .tox .nox .mypy_cache .pytest_cache .ruff_cache .cache \
    .next .nuxt .svelte-kit .turbo .gradle .terraform .yarn .pnpm-store .npm .cargo .rustup \
    .idea .vscode dist Pods .worktrees worktrees";

/// What a virtualenv, a cache and a state folder of ours hold, whatever they are called.
const SKIPPED_IF_HOLDING: [&str; 4] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "dogwatch.db"];

/// A regular file, or a link to one.
pub struct WalkedFile {
    /// From the folder that was walked.
    pub path: PathBuf,
    pub bytes: u64,
    pub written_at: SystemTime,
}

impl WalkedFile {
    pub fn depth(&self) -> usize {
        self.path.components().count()
    }
}

#[derive(Default)]
pub struct FolderWalk {
    /// The shallowest first, and by name within a folder.
    pub files: Vec<WalkedFile>,
    /// A bound was reached, or a folder could not be read.
    pub is_partial: bool,
}

/// Walks `root`, and follows no link to a folder.
pub fn walk(root: &Path) -> FolderWalk {
    let mut walk = FolderWalk::default();
    let mut folders = VecDeque::from([PathBuf::new()]);
    let mut room = MOST_ENTRIES;

    while let Some(folder) = folders.pop_front() {
        let is_in_bounds = room > 0 && folder.components().count() <= DEEPEST;
        let listing = match fs::read_dir(root.join(&folder)) {
            Ok(listing) if is_in_bounds => listing,
            Ok(_) | Err(_) => {
                walk.is_partial = true;
                continue;
            }
        };

        // One huge folder leaves room for those beside it.
        let share = room.div_ceil(2);
        let mut entries: Vec<DirEntry> = listing.flatten().take(share).collect();
        entries.sort_by_key(DirEntry::file_name);

        room -= entries.len();
        walk.is_partial |= entries.len() == share;

        for entry in entries {
            // TOML cannot name a file whose name is not UTF-8.
            let Ok(name) = entry.file_name().into_string() else {
                continue;
            };

            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                walk.files.extend(regular_file(root, folder.join(name)));
            } else if !is_skipped(&name, &entry.path()) {
                folders.push_back(folder.join(name));
            }
        }
    }

    walk
}

fn regular_file(root: &Path, path: PathBuf) -> Option<WalkedFile> {
    let metadata = fs::metadata(root.join(&path)).ok()?;
    if !metadata.is_file() {
        return None;
    }

    Some(WalkedFile {
        path,
        bytes: metadata.len(),
        written_at: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
    })
}

fn is_skipped(name: &str, folder: &Path) -> bool {
    SKIPPED_FOLDERS.split_whitespace().any(|it| it == name)
        || SKIPPED_IF_HOLDING.iter().any(|it| folder.join(it).exists())
}
