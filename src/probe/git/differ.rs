//! Makes patches of pairs of trees, many to one run of git.
//!
//! Git loads whole every file that it diffs, and gives up at the first one that is absent, as in a partial clone. So
//! the changed files are listed first, which needs no content, then sized, and only those within bounds are diffed.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::io::BufRead;
use std::os::unix::ffi::OsStringExt;

use super::diff_output::{DiffEntry, END_MARK, TreeDiff, read_diff};
use super::patch::{BlobId, ChangedText, FilePatch, ObjectId, Patch};
use super::program::{Git, GitError, GitStream};

/// A file that is larger, before or after, has no text.
pub const LARGEST_FILE: u64 = 8 << 20;
/// One patch has the text of so many files, whose versions come to so many bytes.
pub const MOST_DIFFED_FILES: usize = 1_000;
const MOST_DIFFED_BYTES: u64 = 64 << 20;

const MOST_PAIRS_AT_ONCE: usize = 500;
const MOST_ENTRIES_AT_ONCE: usize = 20_000;
/// Paths go on git's command line, which has a limit, and it tries each on every file.
const MOST_PATH_BYTES: usize = 100 << 10;
const MOST_SKIPPED_PATHS: usize = 200;

const COMMAND: [&str; 7] = [
    "diff-tree",
    "--stdin",
    "-r",
    "--raw",
    "-z",
    "--no-abbrev",
    "--ignore-submodules=none",
];
/// An exact rename is found by its id, with no content.
const LISTING_OPTIONS: [&str; 1] = ["--find-renames=100%"];
const TEXT_OPTIONS: [&str; 11] = [
    "--patch",
    "--unified=0",
    "--inter-hunk-context=0",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    // We tell binary from text ourselves, so that no attribute has a say.
    "--text",
    "--find-renames",
    // Renames with edits are sought among at most 200 by 200 files.
    "-l200",
];

/// How a pathspec begins, to choose one path from the root or to leave one out.
const ONLY: &str = ":(top,literal)";
const ALL_BUT: &str = ":(top,literal,exclude)";

/// Returns what changed under git's folder between two commits or trees.
pub fn patch_between(git: &Git, old: &str, new: &str) -> Result<Patch, GitError> {
    let pair = TreePair {
        old: tree_of(git, old)?,
        new: tree_of(git, new)?,
    };

    let patch = Differ::new(git, [pair], DiffExtent::Text).next_patch()?;
    Ok(patch.unwrap_or_default())
}

pub fn tree_of(git: &Git, revision: &str) -> Result<ObjectId, GitError> {
    let tree = git.text(&["rev-parse", "--verify", &format!("{revision}^{{tree}}")])?;

    Ok(ObjectId::new(&tree))
}

pub struct TreePair {
    pub old: ObjectId,
    pub new: ObjectId,
}

/// How much of a change is read.
#[derive(Clone, Copy, PartialEq)]
pub enum DiffExtent {
    Names,
    Text,
}

/// Gives one patch for each pair of trees, in order. A patch does not depend on which other pairs there are.
pub struct Differ {
    git: Git,
    extent: DiffExtent,
    unlisted: VecDeque<TreePair>,
    listed: VecDeque<Listing>,
    diffing: Option<Diffing>,
    incomplete_patches: usize,
}

/// A run of git that prints the text of the first listings.
struct Diffing {
    output: GitStream,
    listings_left: usize,
}

impl Differ {
    pub fn new(git: &Git, pairs: impl IntoIterator<Item = TreePair>, extent: DiffExtent) -> Self {
        Self {
            git: git.clone(),
            extent,
            unlisted: pairs.into_iter().collect(),
            listed: VecDeque::new(),
            diffing: None,
            incomplete_patches: 0,
        }
    }

    /// How many of the patches so far lack something, because the repository does or git failed.
    pub fn incomplete_patches(&self) -> usize {
        self.incomplete_patches
    }

    pub fn next_patch(&mut self) -> Result<Option<Patch>, GitError> {
        let Some(first) = self.peek_listing()? else {
            return Ok(None);
        };

        let mut is_incomplete = first.lacks_objects;
        let mut diffed = None;

        if !first.to_diff.is_empty() {
            diffed = self.read_text()?;
            is_incomplete |= diffed.is_none();
        }
        if is_incomplete {
            self.incomplete_patches += 1;
        }

        let listing = self.listed.pop_front();
        Ok(listing.map(|listing| listing.into_patch(diffed)))
    }

    fn peek_listing(&mut self) -> Result<Option<&Listing>, GitError> {
        if self.listed.is_empty() && !self.unlisted.is_empty() {
            let diffs = list_files(&self.git, &self.unlisted)?;
            let sizes = match self.extent {
                DiffExtent::Names => HashMap::new(),
                DiffExtent::Text => sizes_of(&self.git, &diffs)?,
            };

            let pairs = self.unlisted.drain(..diffs.len());
            for (pair, diff) in pairs.zip(diffs) {
                self.listed.push_back(Listing::new(pair, diff, &sizes));
            }
        }

        Ok(self.listed.front())
    }

    /// Returns the first listing's files with their text. If git fails on it, the next listing starts a new run.
    fn read_text(&mut self) -> Result<Option<TreeDiff>, GitError> {
        let mut diffing = match self.diffing.take() {
            Some(diffing) => diffing,
            None => self.start_diffing()?,
        };

        let diff = read_diff(&mut diffing.output).ok().flatten();

        diffing.listings_left -= 1;
        if diff.is_some() && diffing.listings_left > 0 {
            self.diffing = Some(diffing);
        }

        Ok(diff)
    }

    fn start_diffing(&self) -> Result<Diffing, GitError> {
        let with_text = self
            .listed
            .iter()
            .filter(|listing| !listing.to_diff.is_empty());
        let group = DiffGroup::leading(with_text);

        let options = COMMAND.into_iter().chain(TEXT_OPTIONS).chain(["--"]);
        let arguments: Vec<OsString> = options.map(OsString::from).chain(group.pathspecs).collect();

        Ok(Diffing {
            listings_left: group.pairs.len(),
            output: self.git.stream(&arguments, requests(group.pairs))?,
        })
    }
}

/// Lists the changed files of the first pairs, and of at least one.
fn list_files(git: &Git, pairs: &VecDeque<TreePair>) -> Result<Vec<TreeDiff>, GitError> {
    let asked = pairs.len().min(MOST_PAIRS_AT_ONCE);
    let arguments = [&COMMAND[..], &LISTING_OPTIONS, &["--", "."]].concat();
    let mut output = git.stream(&arguments, requests(pairs.range(..asked)))?;

    let mut diffs = Vec::new();
    let mut entries = 0;

    while diffs.len() < asked && entries < MOST_ENTRIES_AT_ONCE {
        let Some(diff) = read_diff(&mut output)? else {
            diffs.push(TreeDiff {
                entries: Vec::new(),
                unlisted_files: 1,
            });
            break;
        };

        entries += diff.entries.len();
        diffs.push(diff);
    }

    Ok(diffs)
}

fn requests<'a>(pairs: impl IntoIterator<Item = &'a TreePair>) -> Vec<u8> {
    let lines = pairs
        .into_iter()
        .map(|pair| format!("{} {}\n{END_MARK}", pair.old, pair.new));

    lines.collect::<String>().into_bytes()
}

/// Returns the size of each of these files' versions that the repository has.
fn sizes_of(git: &Git, diffs: &[TreeDiff]) -> Result<HashMap<BlobId, u64>, GitError> {
    let entries = diffs.iter().flat_map(|diff| &diff.entries);
    let blobs: HashSet<&BlobId> = entries.flat_map(|entry| blobs_of(&entry.file)).collect();
    let blobs: Vec<&BlobId> = blobs.into_iter().collect();

    let mut sizes = HashMap::new();
    let mut unanswered = blobs.iter();

    // An older git exits at an absent object, where a newer one says that it is missing.
    while unanswered.len() > 0 {
        let input: String = unanswered.clone().map(|id| format!("{id}\n")).collect();
        let output = git.stream(&["cat-file", "--batch-check=%(objectsize)"], input.into())?;
        let mut answers = output.lines();

        for &blob in unanswered.by_ref() {
            let Some(answer) = answers.next() else {
                break;
            };

            if let Ok(size) = answer?.parse() {
                sizes.insert(blob.clone(), size);
            }
        }
    }

    Ok(sizes)
}

fn blobs_of(file: &FilePatch) -> impl Iterator<Item = &BlobId> {
    file.old_blob.iter().chain(&file.new_blob)
}

/// The files that differ between two trees, sorted by whether git is to diff them.
struct Listing {
    pair: TreePair,
    to_diff: Vec<DiffEntry>,
    to_skip: Vec<DiffEntry>,
    unlisted_files: u64,
    lacks_objects: bool,
}

impl Listing {
    fn new(pair: TreePair, diff: TreeDiff, sizes: &HashMap<BlobId, u64>) -> Self {
        let lacks_tree = diff.entries.is_empty() && diff.unlisted_files > 0;
        let lacks_blob = diff.entries.iter().any(|entry| is_absent(entry, sizes));

        let mut to_diff = Vec::new();
        let mut to_skip = Vec::new();
        let mut bytes_left = MOST_DIFFED_BYTES;
        let mut path_bytes_left = MOST_PATH_BYTES;

        for mut entry in diff.entries {
            if entry.file.old_blob == entry.file.new_blob {
                entry.file.text = Some(ChangedText::default());
            }

            let path_bytes: usize = entry.raw_paths.iter().map(Vec::len).sum();
            let has_room = to_diff.len() < MOST_DIFFED_FILES && path_bytes <= path_bytes_left;

            match bytes_to_diff(&entry, sizes) {
                Some(bytes) if has_room && bytes <= bytes_left => {
                    bytes_left -= bytes;
                    path_bytes_left -= path_bytes;
                    to_diff.push(entry);
                }
                _ => to_skip.push(entry),
            }
        }

        Self {
            pair,
            to_diff,
            to_skip,
            unlisted_files: diff.unlisted_files,
            lacks_objects: lacks_tree || lacks_blob,
        }
    }

    /// With no `diffed`, every file is listed without its text.
    fn into_patch(self, diffed: Option<TreeDiff>) -> Patch {
        let mut entries = self.to_skip;
        entries.extend(diffed.map_or(self.to_diff, |diff| diff.entries));

        let mut files: Vec<FilePatch> = entries.into_iter().map(|entry| entry.file).collect();
        files.sort_by(|one, other| one.path.cmp(&other.path));

        Patch {
            commit: None,
            files,
            unlisted_files: self.unlisted_files,
        }
    }
}

fn has_new_content(entry: &DiffEntry) -> bool {
    !entry.is_submodule && entry.file.old_blob != entry.file.new_blob
}

fn is_absent(entry: &DiffEntry, sizes: &HashMap<BlobId, u64>) -> bool {
    has_new_content(entry) && blobs_of(&entry.file).any(|blob| !sizes.contains_key(blob))
}

/// Returns how much git would load to diff a file, or `None` if it should not, or need not.
fn bytes_to_diff(entry: &DiffEntry, sizes: &HashMap<BlobId, u64>) -> Option<u64> {
    if !has_new_content(entry) {
        return None;
    }

    let mut total = 0;
    for blob in blobs_of(&entry.file) {
        let size = *sizes.get(blob)?;
        if size > LARGEST_FILE {
            return None;
        }

        total += size;
    }

    Some(total)
}

/// Pairs of trees that one run of git can diff, since the same pathspecs choose the right files of each.
struct DiffGroup<'a> {
    pairs: Vec<&'a TreePair>,
    pathspecs: Vec<OsString>,
}

impl<'a> DiffGroup<'a> {
    /// Returns the longest such group that the listings begin with.
    fn leading(listings: impl Iterator<Item = &'a Listing>) -> Self {
        let mut pairs = Vec::new();
        let mut diffed = BTreeSet::new();
        let mut skipped = BTreeSet::new();

        for listing in listings {
            let to_diff = paths_of(&listing.to_diff);
            let to_skip = paths_of(&listing.to_skip);
            let all_skipped = &skipped | &to_skip;

            let can_join = listing.unlisted_files == 0
                && all_skipped.len() <= MOST_SKIPPED_PATHS
                && all_skipped.iter().map(|path| path.len()).sum::<usize>() <= MOST_PATH_BYTES
                && !covers_any(&all_skipped, &to_diff)
                && !covers_any(&to_skip, &diffed);

            if !can_join && pairs.is_empty() {
                return Self::alone(listing);
            }
            if !can_join {
                break;
            }

            pairs.push(&listing.pair);
            diffed.extend(to_diff);
            skipped = all_skipped;
        }

        let mut pathspecs = vec![OsString::from(".")];
        pathspecs.extend(skipped.into_iter().map(|path| pathspec(ALL_BUT, path)));

        Self { pairs, pathspecs }
    }

    /// Returns a group of one, whose pathspecs name the files to diff.
    fn alone(listing: &'a Listing) -> Self {
        let to_diff = paths_of(&listing.to_diff);
        let to_skip = paths_of(&listing.to_skip);

        // Where a file replaced a folder, its name would bring in the folder's skipped files too.
        let replaced: BTreeSet<&[u8]> = to_skip.iter().flat_map(|path| ancestors(path)).collect();
        let excluded = to_diff.intersection(&replaced).map(|folder| {
            let contents = [folder, &b"/"[..]].concat();
            pathspec(ALL_BUT, &contents)
        });

        let included = to_diff.iter().map(|path| pathspec(ONLY, path));

        Self {
            pairs: vec![&listing.pair],
            pathspecs: included.chain(excluded).collect(),
        }
    }
}

fn pathspec(magic: &str, path: &[u8]) -> OsString {
    OsString::from_vec([magic.as_bytes(), path].concat())
}

fn paths_of(entries: &[DiffEntry]) -> BTreeSet<&[u8]> {
    let paths = entries.iter().flat_map(|entry| &entry.raw_paths);

    paths.map(Vec::as_slice).collect()
}

/// Whether any of `paths` is one of `pathspecs`, or is under a folder of that name.
fn covers_any(pathspecs: &BTreeSet<&[u8]>, paths: &BTreeSet<&[u8]>) -> bool {
    if pathspecs.is_empty() {
        return false;
    }

    let mut names = paths.iter().flat_map(|path| ancestors(path));
    names.any(|name| pathspecs.contains(name))
}

/// Returns the folders that a path is under, and then the path.
fn ancestors(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let folders = memchr::memchr_iter(b'/', path).map(|slash| &path[..slash]);

    folders.chain([path])
}
