//! Takes a checkout's files, committed or not, into a tree in the vault.
//!
//! Each checkout has an index of ours, by which git reads only the files whose size or time has changed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::archive::file_name_for;
use super::checkout::Checkout;
use super::delta::{FILE_MODE, LONGEST_RECORD, sort_least_crowded_first};
use super::error::LookError;
use super::listing::{CountedFolder, RawPath};
use super::vault::{self, LARGEST_KEPT_FILE, MOST_KEPT_AT_ONCE, Vault};
use crate::os;
use crate::probe::git::diff_output::read_field;
use crate::probe::git::patch::ObjectId;
use crate::probe::git::program::{Git, GitError};

/// Git's cost for each file grows with the number that it is given at once.
const MOST_ADDED_AT_ONCE: usize = 4_000;
/// More files than this go into one pack, and not into a file each.
const MOST_LOOSE: usize = 100;

/// The size and time of each file that has a stand-in, by its path.
type StandIns = BTreeMap<String, String>;

/// What is to be done to the index.
#[derive(Default)]
struct IndexUpdate {
    to_remove: Vec<RawPath>,
    to_add: Vec<RawPath>,
    /// Each with its size and time.
    to_stand_in_for: BTreeMap<RawPath, String>,
}

/// Our index of one checkout.
pub struct SnapshotIndex<'a> {
    vault: &'a Vault,
    path: PathBuf,
    git: Git,
}

impl<'a> SnapshotIndex<'a> {
    /// Returns where the index of a checkout is, for an agent in `cwd`. Its other files differ in their extensions.
    pub fn path_for(vault: &Vault, cwd: &str, root: &str) -> PathBuf {
        let name = file_name_for(&format!("{cwd}\0{root}"));

        vault.indexes().join(name)
    }

    pub fn of(vault: &'a Vault, cwd: &str, checkout: &Checkout, settings: &[String]) -> Self {
        let path = Self::path_for(vault, cwd, &checkout.name());
        let git = vault.git_over(&checkout.root, &path);

        Self {
            vault,
            git: settings.iter().fold(git, Git::with_setting),
            path,
        }
    }

    /// Drops all that it holds.
    pub fn clear(&self) {
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(self.stand_ins_path());
    }

    /// Starts from the user's index, so that what is committed is neither read nor copied. If git cannot use the
    /// copy, as with a split index, it stays empty.
    pub fn start_from(&self, users_index: &Path, objects: &Path) {
        let git = vault::borrowing(self.git.clone(), objects);
        let rewrite = [
            "update-index",
            "--no-untracked-cache",
            "--force-write-index",
        ];

        if self.copy(users_index).is_err() || git.output(&rewrite).is_err() {
            self.clear();
        }
    }

    fn copy(&self, users_index: &Path) -> io::Result<()> {
        let written_at = os::open_regular(users_index)?.metadata()?.modified()?;

        fs::create_dir_all(self.vault.indexes())?;
        fs::copy(users_index, &self.path)?;

        // By this time git knows which files changed too soon after the index for their own times to show it.
        File::open(&self.path)?.set_modified(written_at)
    }

    /// Brings it up to date, and returns its tree.
    pub fn snapshot(&self, folder: &CountedFolder) -> Result<ObjectId, LookError> {
        fs::create_dir_all(self.vault.indexes())?;
        // The archive's lock is ours, so this can only be left from a git that was killed.
        let _ = fs::remove_file(self.path.with_extension("lock"));

        let old_stand_ins = self.read_stand_ins();
        let mut update = self.plan(folder, &old_stand_ins)?;
        let stand_ins = update.stand_ins();

        update.to_stand_in_for.retain(|path, identity| {
            old_stand_ins.get(&*String::from_utf8_lossy(path)) != Some(identity)
        });
        self.apply(update)?;

        if stand_ins != old_stand_ins {
            let json = serde_json::to_vec(&stand_ins).map_err(io::Error::from)?;
            fs::write(self.stand_ins_path(), json)?;
        }

        Ok(vault::write_tree(&self.git)?)
    }

    fn stand_ins_path(&self) -> PathBuf {
        self.path.with_extension("json")
    }

    fn read_stand_ins(&self) -> StandIns {
        let json = fs::read(self.stand_ins_path()).unwrap_or_default();

        serde_json::from_slice(&json).unwrap_or_default()
    }

    fn plan(&self, folder: &CountedFolder, stand_ins: &StandIns) -> Result<IndexUpdate, LookError> {
        let mut wanted = folder.list()?;
        let stale: HashSet<RawPath> = self.list(&["diff-files", "--name-only", "-z"])?;
        let indexed: HashSet<RawPath> = self.list(&["ls-files", "-z"])?;

        let mut update = IndexUpdate::default();
        for path in &indexed {
            if !wanted.contains(path) {
                update.to_remove.push(path.clone());
            } else if !stale.contains(path) {
                wanted.remove(path);
            }
        }

        let mut changed = Vec::from_iter(wanted);
        changed.sort_unstable();
        sort_least_crowded_first(&mut changed, Vec::as_slice);

        let mut finder = FileFinder::default();
        let mut bytes_left = MOST_KEPT_AT_ONCE;

        for path in changed {
            let full_path = folder.full_path(&path);
            let Some(file) = finder.find(&full_path) else {
                update.to_remove.extend(indexed.get(&path).cloned());
                continue;
            };

            let identity = identity_of(&file);
            let is_stood_in_for =
                stand_ins.get(&*String::from_utf8_lossy(&path)) == Some(&identity);
            let fits = file.len() <= LARGEST_KEPT_FILE.min(bytes_left);

            if !is_stood_in_for && fits && (file.is_symlink() || File::open(full_path).is_ok()) {
                bytes_left -= file.len();
                update.to_add.push(path);
            } else {
                update.to_stand_in_for.insert(path, identity);
            }
        }

        Ok(update)
    }

    fn list(&self, arguments: &[&str]) -> Result<HashSet<RawPath>, GitError> {
        let mut output = self.git.stream(arguments, Vec::new())?;
        let mut paths = HashSet::new();
        let mut path = Vec::new();

        while read_field(&mut output, 0, LONGEST_RECORD, &mut path)? {
            paths.insert(path.clone());
        }

        output.finish()?;
        Ok(paths)
    }

    fn apply(&self, mut update: IndexUpdate) -> Result<(), GitError> {
        // The index is a sorted array, so these orders move the fewest entries.
        update
            .to_remove
            .sort_unstable_by(|one, other| other.cmp(one));
        update.to_add.sort_unstable();

        if !update.to_remove.is_empty() {
            let arguments = ["update-index", "--force-remove", "-z", "--stdin"];
            let paths = terminated(&update.to_remove);
            self.git.output_given(&arguments, paths)?;
        }

        for paths in update.to_add.chunks(MOST_ADDED_AT_ONCE) {
            self.add(paths)?;
        }

        self.add_stand_ins(&update.to_stand_in_for)
    }

    fn add(&self, paths: &[RawPath]) -> Result<(), GitError> {
        let mut git = self.git.clone();
        if paths.len() > MOST_LOOSE {
            git = git.with_setting("core.bigFileThreshold=1");
        }

        let arguments = [
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
        ];
        git.output_given(&arguments, terminated(paths))?;

        Ok(())
    }

    fn add_stand_ins(&self, files: &BTreeMap<RawPath, String>) -> Result<(), GitError> {
        if files.is_empty() {
            return Ok(());
        }

        let contents = Vec::from_iter(files.values().map(|identity| vault::stand_in(identity)));
        let blobs = self.vault.store(&contents)?;

        let mut entries = Vec::new();
        for (path, blob) in files.keys().zip(blobs) {
            entries.push([format!("{FILE_MODE} {blob}\t").as_bytes(), path].concat());
        }

        let arguments = ["update-index", "-z", "--index-info"];
        self.git.output_given(&arguments, terminated(&entries))?;

        Ok(())
    }
}

impl IndexUpdate {
    fn stand_ins(&self) -> StandIns {
        let mut stand_ins = StandIns::new();

        for (path, identity) in &self.to_stand_in_for {
            stand_ins.insert(String::from_utf8_lossy(path).into_owned(), identity.clone());
        }

        stand_ins
    }
}

/// Finds the files that git can take: no folder, pipe or device, and nothing behind a link to a folder.
#[derive(Default)]
struct FileFinder {
    /// Whether each folder is reached with no link.
    folders: HashMap<PathBuf, bool>,
}

impl FileFinder {
    fn find(&mut self, path: &Path) -> Option<Metadata> {
        let is_direct = self
            .folders
            .entry(path.parent()?.to_owned())
            .or_insert_with_key(|folder| !folder.ancestors().any(Path::is_symlink));

        let file = fs::symlink_metadata(path).ok()?;
        if *is_direct && (file.is_file() || file.is_symlink()) {
            Some(file)
        } else {
            None
        }
    }
}

fn identity_of(file: &Metadata) -> String {
    let seconds = file.mtime();
    let nanoseconds = file.mtime_nsec();

    format!("{} bytes at {seconds}.{nanoseconds:09}", file.len())
}

fn terminated(records: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = records.join(&0);
    bytes.push(0);

    bytes
}
