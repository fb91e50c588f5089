//! Turns a look into patches, so that each piece of work is measured once: where and when it first appeared.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::commits::MOST_COUNTED;
use super::delta::{FileDelta, FileVersion, sort_least_crowded_first};
use super::error::LookError;
use super::journal::WorkPlace;
use super::place_move::PlaceMove;
use super::survey::LookSurvey;
use super::vault::Vault;
use crate::model::GitChange;
use crate::probe::Novelty;
use crate::probe::git::differ::{MOST_DIFFED_FILES, patch_between, tree_of};
use crate::probe::git::history::CommitLog;
use crate::probe::git::patch::{BlobId, Commit, FilePatch, ObjectId, Patch};
use crate::probe::git::program::GitError;

/// Only the latest commits of one look are measured and named. All are counted.
const MOST_MEASURED_COMMITS: usize = 100;
const MOST_REMEMBERED_VERSIONS: usize = 50_000;

#[derive(Clone, Copy, PartialEq)]
enum CheckoutSide {
    Own,
    Elsewhere,
}

/// Where each version of a file was last seen to arrive, by a hash of its path and content.
#[derive(Default)]
pub struct VersionArrivals(HashMap<u64, CheckoutSide>);

impl VersionArrivals {
    /// Records an arrival, and returns whether it was carried over between the agent's own checkout and another.
    fn arrive(&mut self, path: &str, blob: Option<&BlobId>, side: CheckoutSide) -> bool {
        if self.0.len() >= MOST_REMEMBERED_VERSIONS {
            self.0.clear();
        }

        let mut hasher = DefaultHasher::new();
        (path, blob).hash(&mut hasher);

        let earlier = self.0.insert(hasher.finish(), side);
        earlier.is_some_and(|earlier| earlier != side)
    }
}

/// The memories that one look is measured against.
pub struct LookMeter<'a> {
    pub survey: &'a LookSurvey,
    pub vault: &'a Vault,
    pub novelty: &'a mut Novelty,
    pub arrivals: &'a mut VersionArrivals,
}

/// What a look has come to so far.
#[derive(Default)]
struct LookTotal {
    change: GitChange,
    files: BTreeSet<String>,
}

impl LookTotal {
    fn is_uncounted(&self) -> bool {
        self.files.is_empty() && self.change.changes.is_empty()
    }
}

type DeltasByPath = BTreeMap<String, FileDelta>;

impl LookMeter<'_> {
    /// Learns the latest commits, what is uncommitted, and what each worktree has beyond that.
    pub fn learn_baseline(&mut self) -> Result<(), LookError> {
        let survey = self.survey;
        let git = &survey.git_for_commits();
        let Some(own) = survey.own_standing() else {
            return Ok(());
        };

        if let Some(head) = &own.head {
            let log = CommitLog::read(git, head.as_str(), Novelty::WARM_UP_COMMITS)?;

            for patch in log.patches(git) {
                self.novelty.learn(&patch?);
            }
        }

        let uncommitted = survey.deltas(&own.committed(), &own.tree)?;
        self.novelty.learn(&self.patch_of(uncommitted)?);

        for standing in survey.site.checkouts.values() {
            let deltas = survey.deltas(&own.tree, &standing.tree)?;

            for delta in &deltas {
                let side = CheckoutSide::Elsewhere;
                self.arrivals.arrive(&delta.path, delta.new_blob(), side);
            }
            self.novelty.learn(&self.patch_of(deltas)?);
        }

        Ok(())
    }

    pub fn measure(&mut self) -> Result<GitChange, LookError> {
        let mut total = LookTotal::default();

        for moved in &self.survey.moves {
            total.change.commits += self.count_commits(moved)?;
            self.measure_move(moved, &mut total)?;
        }

        let has_commits = total.change.commits > 0;
        if has_commits && total.is_uncounted() && self.are_commits_hollow()? {
            self.measure_patch(&Patch::default(), &mut total);
        }

        let notes = &mut total.change.details.new_commits;
        notes.drain(..notes.len().saturating_sub(MOST_MEASURED_COMMITS));

        let has_deltas = self.survey.moves.iter().any(|it| !it.deltas.is_empty());
        total.change.has_carried_work = (has_commits || has_deltas) && total.is_uncounted();

        total.change.files = Vec::from_iter(total.files);
        Ok(total.change)
    }

    fn count_commits(&self, moved: &PlaceMove) -> Result<u64, GitError> {
        match moved.commits.range() {
            Some(range) if self.survey.is_confined() => {
                let log = CommitLog::read(&self.survey.git_for_commits(), &range, MOST_COUNTED)?;

                Ok(log.len() as u64)
            }
            Some(_) | None => Ok(moved.commits.count()),
        }
    }

    /// Whether the new commits carry nothing: they are empty, or only reword the last.
    fn are_commits_hollow(&self) -> Result<bool, GitError> {
        let git = &self.survey.repository.git;

        for moved in self.survey.moves.iter().filter(|moved| moved.has_work()) {
            let earlier = if moved.before.branch == moved.after.branch {
                moved.before.head.as_ref()
            } else {
                moved.commits.base()
            };
            let (Some(earlier), Some(head)) = (earlier, &moved.after.head) else {
                return Ok(false);
            };

            // Git may have pruned the earlier one.
            let earlier_tree = tree_of(git, earlier.as_str()).ok();
            if !moved.deltas.is_empty() || earlier_tree != Some(tree_of(git, head.as_str())?) {
                return Ok(false);
            }
        }

        Ok(true)
    }

    fn measure_move(&mut self, moved: &PlaceMove, total: &mut LookTotal) -> Result<(), LookError> {
        // Should the branch be merged or checked out again, its work is not measured again.
        for file in &moved.shelved {
            let FileDelta { path, old, .. } = &file.delta;
            let blob = old.as_ref().map(|version| &version.blob);

            self.arrivals.arrive(path, blob, CheckoutSide::Elsewhere);
        }

        let Some(range) = moved.commits.range() else {
            return self.measure_uncommitted(moved, total);
        };

        let log = CommitLog::read(
            &self.survey.git_for_commits(),
            &range,
            MOST_MEASURED_COMMITS,
        )?;
        let new_commits = log.commits().filter(|commit| moved.commits.has(&commit.id));
        let notes = &mut total.change.details.new_commits;
        notes.extend(new_commits.map(Commit::note));

        if moved.commits.base() == moved.before.head.as_ref() {
            self.measure_commits(log, moved, total)?;
            let rest = self.left_after_commits(moved)?;

            return self.measure_deltas(rest, None, moved, total);
        }

        // After an amend or a rebase most of each commit has been measured already, so the net change stands for all.
        let last_commit = log.commits().next_back().cloned();
        self.measure_deltas(moved.deltas.clone(), last_commit, moved, total)
    }

    /// A file that is back as it was committed is measured, but is not one of the `files`.
    fn measure_uncommitted(
        &mut self,
        moved: &PlaceMove,
        total: &mut LookTotal,
    ) -> Result<(), LookError> {
        let dirty = self.deltas_by_path(&moved.after.committed(), &moved.after.tree)?;
        let deltas = self.first_arrivals(moved.deltas.clone(), moved);

        let paths = deltas.iter().map(|delta| delta.path.clone());
        total
            .files
            .extend(paths.filter(|path| dirty.contains_key(path)));

        self.measure_patch_of(deltas, None, total)
    }

    fn measure_commits(
        &mut self,
        log: CommitLog,
        moved: &PlaceMove,
        total: &mut LookTotal,
    ) -> Result<(), LookError> {
        let survey = self.survey;
        let folder = survey.own_folder();
        let mut was_dirty = self.deltas_by_path(&moved.before.committed(), &moved.before.tree)?;

        for patch in log.patches(&survey.git_for_commits()) {
            let mut patch = patch?;
            let is_seen = patch.commit.as_ref().is_some_and(|commit| {
                !moved.commits.has(&commit.id) || moved.commits.is_merge_of_seen_work(&commit.id)
            });
            if is_seen {
                continue;
            }

            let files = &mut patch.files;
            files.retain(|file| !folder.leaves_out(file.path.as_bytes()));
            let was_empty = files.is_empty();

            self.leave_out_measured(&mut patch, &mut was_dirty, moved)?;
            if patch.files.is_empty() && !was_empty {
                continue;
            }

            let paths = patch.files.iter().map(|file| file.path.clone());
            total.files.extend(paths);
            self.measure_patch(&patch, total);
        }

        Ok(())
    }

    /// Leaves out of a commit what was measured while it was uncommitted, or in another checkout.
    fn leave_out_measured(
        &mut self,
        patch: &mut Patch,
        was_dirty: &mut DeltasByPath,
        moved: &PlaceMove,
    ) -> Result<(), LookError> {
        let mut files = Vec::new();
        let mut edited_since = Vec::new();

        for file in std::mem::take(&mut patch.files) {
            if let Some(dirty) = was_dirty.remove(&file.path) {
                edited_since.extend(edit_since(dirty, &file, moved));
            } else if !is_nested_root(&file, moved)
                && !self
                    .arrivals
                    .arrive(&file.path, file.new_blob.as_ref(), side_of(moved))
            {
                files.push(file);
            }
        }

        let edited_since = self.first_arrivals(edited_since, moved);
        files.extend(self.patch_of(edited_since)?.files);
        files.sort_by(|one, other| one.path.cmp(&other.path));

        patch.files = files;
        Ok(())
    }

    /// Returns what has changed beyond the new commits.
    fn left_after_commits(&self, moved: &PlaceMove) -> Result<Vec<FileDelta>, GitError> {
        let head = moved.after.committed();
        let committed = self.deltas_by_path(&moved.before.committed(), &head)?;
        let mut dirty = self.deltas_by_path(&head, &moved.after.tree)?;

        let mut rest = Vec::new();
        for delta in &moved.deltas {
            if committed.contains_key(&delta.path) {
                rest.extend(dirty.remove(&delta.path));
            } else {
                rest.push(delta.clone());
            }
        }

        Ok(rest)
    }

    fn measure_deltas(
        &mut self,
        deltas: Vec<FileDelta>,
        commit: Option<Commit>,
        moved: &PlaceMove,
        total: &mut LookTotal,
    ) -> Result<(), LookError> {
        let deltas = self.first_arrivals(deltas, moved);
        total
            .files
            .extend(deltas.iter().map(|delta| delta.path.clone()));

        self.measure_patch_of(deltas, commit, total)
    }

    fn measure_patch_of(
        &mut self,
        deltas: Vec<FileDelta>,
        commit: Option<Commit>,
        total: &mut LookTotal,
    ) -> Result<(), LookError> {
        if !deltas.is_empty() {
            let patch = self.patch_of(deltas)?;
            self.measure_patch(&Patch { commit, ..patch }, total);
        }

        Ok(())
    }

    fn measure_patch(&mut self, patch: &Patch, total: &mut LookTotal) {
        let details = &mut total.change.details;

        for file in &patch.files {
            *details.lines_added.get_or_insert(0) += file.lines_added;
            *details.lines_removed.get_or_insert(0) += file.lines_removed;
        }

        total.change.changes.extend(self.novelty.measure(patch));
    }

    /// Returns the deltas that were not carried over from another checkout.
    fn first_arrivals(&mut self, mut deltas: Vec<FileDelta>, moved: &PlaceMove) -> Vec<FileDelta> {
        let side = side_of(moved);
        deltas.retain(|delta| !self.arrivals.arrive(&delta.path, delta.new_blob(), side));

        deltas
    }

    fn patch_of(&self, mut deltas: Vec<FileDelta>) -> Result<Patch, LookError> {
        if deltas.is_empty() {
            return Ok(Patch::default());
        }

        let unlisted = deltas.len().saturating_sub(MOST_DIFFED_FILES);
        sort_least_crowded_first(&mut deltas, |delta| delta.path.as_bytes());
        deltas.truncate(MOST_DIFFED_FILES);

        let trees = self.vault.trees_of(&deltas)?;
        let mut patch = patch_between(&self.survey.reader, trees.old.as_str(), trees.new.as_str())?;
        patch.unlisted_files += unlisted as u64;

        Ok(patch)
    }

    fn deltas_by_path(&self, old: &ObjectId, new: &ObjectId) -> Result<DeltasByPath, GitError> {
        let deltas = self.survey.deltas(old, new)?.into_iter();

        Ok(deltas.map(|delta| (delta.path.clone(), delta)).collect())
    }
}

/// Returns how a committed file differs from what the last look saw of it uncommitted, if it does.
fn edit_since(dirty: FileDelta, file: &FilePatch, moved: &PlaceMove) -> Option<FileDelta> {
    // A huge or filtered file has another name in a commit than in a snapshot, so the names alone do not tell.
    let place = moved
        .deltas
        .binary_search_by(|delta| delta.path.cmp(&file.path));
    let on_disk = &moved.deltas[place.ok()?];

    if dirty.new_blob() == file.new_blob.as_ref() {
        return None;
    }

    let mode = &on_disk.versions().last()?.mode;
    let committed = file.new_blob.clone().map(|blob| FileVersion {
        mode: mode.clone(),
        blob,
    });

    Some(FileDelta {
        path: dirty.path,
        old: dirty.new,
        new: committed,
    })
}

/// Whether the commit only moves a submodule on. Its files are measured as they change.
fn is_nested_root(file: &FilePatch, moved: &PlaceMove) -> bool {
    let Some(root) = &moved.root else {
        return false;
    };

    file.text.is_none() && root.join(&file.path).join(".git").exists()
}

fn side_of(moved: &PlaceMove) -> CheckoutSide {
    match moved.place {
        WorkPlace::Own => CheckoutSide::Own,
        WorkPlace::Worktree(_) | WorkPlace::Branch(_) => CheckoutSide::Elsewhere,
    }
}
