//! A bare repository of our own, which holds one agent's snapshots.
//!
//! It has none of the user's config, so no filter or hook runs. It borrows the user's objects only to read: when git
//! writes an object that a borrowed store has already, it re-dates the file there.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::delta::{FileDelta, FileVersion};
use super::error::LookError;
use crate::probe::git::differ::{LARGEST_FILE, TreePair};
use crate::probe::git::patch::{BlobId, ObjectId};
use crate::probe::git::program::{Git, GitError};

/// The content of a larger file is not kept, since no patch would have its text.
pub const LARGEST_KEPT_FILE: u64 = LARGEST_FILE;
/// How much content one snapshot, or one step of the journal, may add.
pub const MOST_KEPT_AT_ONCE: u64 = 128 << 20;

const PACKING_PATIENCE: Duration = Duration::from_secs(300);
const SHA256: &str = "sha256";

/// The attributes that a work tree could set to make adding a file fail or change it. Line ends are left to git.
const ATTRIBUTES: &str = "* -filter -working-tree-encoding\n";

pub struct Vault {
    folder: PathBuf,
}

impl Vault {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn exists(&self) -> bool {
        self.attributes_path().exists()
    }

    /// Makes it, for objects that are named as `object_format` says.
    pub fn create(&self, object_format: &str) -> Result<(), LookError> {
        fs::create_dir_all(self.folder.join("info"))?;

        let mut arguments = vec!["init", "--quiet", "--bare", "--template="];
        if object_format == SHA256 {
            arguments.push("--object-format=sha256");
        }
        self.git().output(&arguments)?;

        Ok(fs::write(self.attributes_path(), ATTRIBUTES)?)
    }

    pub fn remove(&self) -> io::Result<()> {
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }

        Ok(())
    }

    fn attributes_path(&self) -> PathBuf {
        self.folder.join("info/attributes")
    }

    /// Returns the folder of the checkouts' indexes.
    pub fn indexes(&self) -> PathBuf {
        self.folder.join("indexes")
    }

    /// Returns git with the vault's own objects only.
    pub fn git(&self) -> Git {
        self.git_in(&self.folder)
    }

    /// Returns git that also reads a repository's objects. Nothing is to be written with it.
    pub fn reader(&self, objects: &Path) -> Git {
        borrowing(self.git(), objects)
    }

    /// Returns git for the files under `root`, with an index of ours.
    pub fn git_over(&self, root: &Path, index: &Path) -> Git {
        self.git_in(root)
            .with_variable("GIT_WORK_TREE", root)
            .with_variable("GIT_INDEX_FILE", index)
    }

    fn git_in(&self, folder: &Path) -> Git {
        Git::in_folder(folder)
            .with_variable("GIT_DIR", &self.folder)
            .with_variable("GIT_CONFIG_GLOBAL", "/dev/null")
            .with_variable("GIT_CONFIG_NOSYSTEM", "1")
            .with_variable("GIT_CONFIG_COUNT", "0")
            .with_variable("GIT_ATTR_NOSYSTEM", "1")
            .with_setting("core.attributesFile=/dev/null")
            .with_setting("core.compression=1")
    }

    /// Stores these contents, and returns their names in the same order.
    pub fn store(&self, contents: &[Vec<u8>]) -> Result<Vec<BlobId>, GitError> {
        if contents.is_empty() {
            return Ok(Vec::new());
        }

        let mut input = Vec::new();
        for content in contents {
            input.extend(format!("blob\nmark :1\ndata {}\n", content.len()).bytes());
            input.extend(content);
            input.extend(b"\nget-mark :1\n");
        }

        let arguments = ["fast-import", "--quiet", "--depth=0"];
        let names = read_lines(&self.git(), &arguments, input)?;

        Ok(names.iter().map(|name| ObjectId::new(name)).collect())
    }

    /// Returns two trees that hold these files alone, as they were and as they are.
    pub fn trees_of(&self, deltas: &[FileDelta]) -> Result<TreePair, LookError> {
        Ok(TreePair {
            old: self.tree_of(deltas, |delta| delta.old.as_ref())?,
            new: self.tree_of(deltas, |delta| delta.new.as_ref())?,
        })
    }

    fn tree_of(
        &self,
        deltas: &[FileDelta],
        side: fn(&FileDelta) -> Option<&FileVersion>,
    ) -> Result<ObjectId, LookError> {
        let mut entries = String::new();
        for delta in deltas {
            if let Some(FileVersion { mode, blob }) = side(delta) {
                entries += &format!("{mode} {blob}\t{}\0", delta.path);
            }
        }

        let scratch = tempfile::tempdir_in(&self.folder)?;
        let index = scratch.path().join("index");
        let git = self.git().with_variable("GIT_INDEX_FILE", index);

        git.output_given(&["update-index", "-z", "--index-info"], entries.into())?;
        Ok(write_tree(&git)?)
    }

    /// Puts the objects that it has of `wanted` into one pack, and deletes all others. Each comes with its path,
    /// by which git finds versions of one file to store as differences.
    pub fn keep_only(&self, wanted: &HashMap<ObjectId, String>) -> Result<(), LookError> {
        let mut input = String::new();
        for id in sizes_of(&self.git(), wanted.keys())?.keys() {
            let path = wanted.get(id).and_then(|path| path.lines().next());
            input += &format!("{id} {}\n", path.unwrap_or_default());
        }

        let git = self.git().with_patience(PACKING_PATIENCE);
        let arguments = [
            "pack-objects",
            "--quiet",
            "--threads=1",
            "--delta-base-offset",
            "objects/pack/pack",
        ];
        let Some(pack) = read_lines(&git, &arguments, input.into())?.pop() else {
            return Ok(());
        };

        let objects = self.folder.join("objects");
        for entry in fs::read_dir(&objects)? {
            let entry = entry?;

            if entry.file_name() != "pack" {
                remove_path(&entry.path())?;
            }
        }
        for entry in fs::read_dir(objects.join("pack"))? {
            let entry = entry?;

            if !entry.file_name().to_string_lossy().contains(&pack) {
                remove_path(&entry.path())?;
            }
        }

        Ok(())
    }

    /// Returns how many files its packs are made of.
    pub fn count_pack_files(&self) -> usize {
        let entries = fs::read_dir(self.folder.join("objects/pack"));

        entries.map_or(0, Iterator::count)
    }
}

fn remove_path(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    }
}

/// Lets git read the objects in another folder too.
pub fn borrowing(git: Git, objects: &Path) -> Git {
    // In quotes, a colon does not end the path.
    let mut quoted = vec![b'"'];
    for &byte in objects.as_os_str().as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            quoted.push(b'\\');
        }
        quoted.push(byte);
    }
    quoted.push(b'"');

    let quoted = OsString::from_vec(quoted);
    git.with_variable("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted)
}

/// Stores the tree of git's index. The contents of its files may be in another repository.
pub fn write_tree(git: &Git) -> Result<ObjectId, GitError> {
    Ok(ObjectId::new(&git.text(&["write-tree", "--missing-ok"])?))
}

/// Returns what is stored in place of a file that is not kept. Git takes it for binary, so it shows as changed, with
/// no lines, whenever `identity` does.
pub fn stand_in(identity: &str) -> Vec<u8> {
    format!("\0not kept by dogwatch: {identity}\n").into_bytes()
}

/// Returns the size of each of these objects that git has.
pub fn sizes_of<'a>(
    git: &Git,
    ids: impl IntoIterator<Item = &'a ObjectId>,
) -> Result<HashMap<ObjectId, u64>, GitError> {
    let ids: HashSet<&ObjectId> = ids.into_iter().collect();
    let arguments = ["cat-file", "--batch-check=%(objectname) %(objectsize)"];

    let mut sizes = HashMap::new();
    for line in read_lines(git, &arguments, one_to_a_line(ids))? {
        if let Some((id, size)) = line.split_once(' ')
            && let Ok(size) = size.parse()
        {
            sizes.insert(ObjectId::new(id), size);
        }
    }

    Ok(sizes)
}

/// Returns the contents of blobs that git is known to have, in the same order.
pub fn contents_of(git: &Git, blobs: &[&BlobId]) -> Result<Vec<Vec<u8>>, GitError> {
    let input = one_to_a_line(blobs.iter().copied());
    let mut output = git.stream(&["cat-file", "--batch=%(objectsize)"], input)?;
    let mut contents = Vec::new();

    for _ in blobs {
        let mut heading = String::new();
        output.read_line(&mut heading)?;
        let Ok(size) = heading.trim_end().parse() else {
            return Err(GitError::Failed("a file's content has gone".into()));
        };

        let mut content = vec![0; size];
        output.read_exact(&mut content)?;
        output.skip_until(b'\n')?;
        contents.push(content);
    }

    output.finish()?;
    Ok(contents)
}

fn one_to_a_line<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> Vec<u8> {
    let lines: String = ids.into_iter().map(|id| format!("{id}\n")).collect();

    lines.into_bytes()
}

/// Runs a command that prints a short line for each that it is given.
fn read_lines(git: &Git, arguments: &[&str], input: Vec<u8>) -> Result<Vec<String>, GitError> {
    let mut output = git.stream(arguments, input)?;
    let lines = (&mut output).lines().collect::<io::Result<_>>()?;

    output.finish()?;
    Ok(lines)
}
