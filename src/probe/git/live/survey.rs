//! One look at an agent's repository: how each of its checkouts has moved since the last.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::archive::Archive;
use super::checkout::{AgentRepository, Checkout};
use super::commits::NewCommits;
use super::delta::{FileDelta, deltas_between};
use super::error::LookError;
use super::filters;
use super::journal::WorkPlace;
use super::ledger::{CheckoutState, LookLedger, Site};
use super::listing::CountedFolder;
use super::place_move::PlaceMove;
use super::snapshot::SnapshotIndex;
use super::switch::SwitchFinder;
use super::vault::Vault;
use super::worktrees::Worktrees;
use crate::model::{RunId, TextVisitor, Time};
use crate::os;
use crate::probe::git::differ::tree_of;
use crate::probe::git::patch::ObjectId;
use crate::probe::git::program::{Git, GitError};

/// A checkout whose index is no larger, at about 100 bytes for a file, is copied whole. Its first snapshot then
/// survives a rewritten history and `git gc`.
const LARGEST_COPIED_INDEX: u64 = 256 << 10;

/// The most branches that one look takes work from.
const MOST_STRAY_BRANCHES: usize = 16;

/// An agent's latest run, as a look begins.
#[derive(Clone, Copy)]
pub struct LatestRun {
    pub id: RunId,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// When the run before it ended.
    pub previous_ended_at: Option<Time>,
}

/// Whose work a look is for, and where it is kept.
#[derive(Clone, Copy)]
pub struct LookContext<'a> {
    pub state: &'a Path,
    pub agent: &'a str,
    pub run: Option<LatestRun>,
    /// The folders that other agents work in.
    pub other_folders: &'a [PathBuf],
    pub masker: &'a dyn TextVisitor,
}

/// What a look found.
pub struct LookSurvey {
    pub repository: AgentRepository,
    /// Git with the vault's objects and the repository's.
    pub reader: Git,
    /// The site as the last look left it, if there was one.
    pub last: Option<Site>,
    /// The site as it now stands.
    pub site: Site,
    /// The agent's own checkout is last, since it may have merged the others.
    pub moves: Vec<PlaceMove>,
    /// Another agent works in the repository.
    is_shared: bool,
    other_roots: Vec<PathBuf>,
    state: PathBuf,
}

impl LookSurvey {
    pub fn take(
        mut repository: AgentRepository,
        cwd: &str,
        context: &LookContext,
        archive: &Archive,
        ledger: &mut LookLedger,
    ) -> Result<Self, LookError> {
        let now = os::now();
        let vault = archive.vault();

        if !vault.exists() || ledger.object_format != repository.object_format {
            ledger.object_format.clone_from(&repository.object_format);
            archive.empty(ledger)?;
            vault.create(&repository.object_format)?;
        }

        let last = ledger.sites.get(cwd).cloned();
        let site = Site {
            first_looked_at: last.as_ref().map_or(now, |last| last.first_looked_at),
            looked_at: now,
            known_heads: last
                .iter()
                .flat_map(|last| last.known_heads.clone())
                .collect(),
            branches: repository.branches()?,
            ..Site::default()
        };

        let worktrees = Worktrees::of(&repository, context.other_folders)?;
        repository.own.branch = worktrees.own_branch();

        let mut survey = Self {
            reader: vault.reader(&repository.objects()),
            repository,
            last,
            site,
            moves: Vec::new(),
            is_shared: worktrees.are_shared(),
            other_roots: worktrees.other_roots().map(Path::to_owned).collect(),
            state: fs::canonicalize(context.state)?,
        };

        let followed = worktrees.followed(survey.site.first_looked_at);
        survey.site.passed_over = worktrees.passed_over(&followed);
        survey.take_snapshots(&vault, cwd, &followed)?;
        survey.check_folder_is_seen()?;
        survey.find_moves(&worktrees, &followed)?;
        survey.find_switches()?;
        survey.remember_heads();

        Ok(survey)
    }

    pub fn own_standing(&self) -> Option<&CheckoutState> {
        self.site.checkouts.get(&self.repository.own.name())
    }

    /// Whether what is committed outside the agent's folder could be another agent's, and so does not count.
    pub fn is_confined(&self) -> bool {
        self.is_shared && !self.repository.prefix.is_empty()
    }

    /// Returns git that reads as much of each commit as counts.
    pub fn git_for_commits(&self) -> Git {
        if self.is_confined() {
            self.repository.git.clone()
        } else {
            Git::in_folder(&self.repository.own.root)
        }
    }

    /// Returns the part of the agent's own checkout that counts.
    pub fn own_folder(&self) -> CountedFolder<'_> {
        self.folder_in(&self.repository.own.root)
    }

    fn folder_in<'a>(&'a self, root: &'a Path) -> CountedFolder<'a> {
        let other_roots = self.other_roots.iter().filter(|other| *other != root);
        let left_out = other_roots.chain([&self.state]);

        CountedFolder::new(root, &self.repository.prefix, left_out)
    }

    /// Lists the files in the agent's folder that differ between two trees or commits.
    pub fn deltas(&self, old: &ObjectId, new: &ObjectId) -> Result<Vec<FileDelta>, GitError> {
        self.deltas_under(&self.repository.prefix, old, new)
    }

    /// Lists the files outside the agent's folder that new commits changed, if they count.
    pub fn committed_outside(&self, moved: &PlaceMove) -> Result<Vec<FileDelta>, GitError> {
        let prefix = &self.repository.prefix;
        if prefix.is_empty() || self.is_confined() || moved.commits.range().is_none() {
            return Ok(Vec::new());
        }

        let head = moved.after.committed();
        let base = moved.commits.base().cloned();
        let base = base.unwrap_or_else(|| head.empty_tree());

        let mut deltas = self.deltas_under("", &base, &head)?;
        deltas.retain(|delta| !delta.path.starts_with(prefix));
        Ok(deltas)
    }

    fn deltas_under(
        &self,
        prefix: &str,
        old: &ObjectId,
        new: &ObjectId,
    ) -> Result<Vec<FileDelta>, GitError> {
        let mut deltas = deltas_between(&self.reader, old, new, prefix)?;
        let folder = self.own_folder();

        // A snapshot has a submodule's files in its place.
        deltas.retain(|delta| !delta.is_submodule() && !folder.leaves_out(delta.path.as_bytes()));
        Ok(deltas)
    }

    fn last_standing(&self, checkout: &Checkout) -> Option<&CheckoutState> {
        self.last.as_ref()?.checkouts.get(&checkout.name())
    }

    fn take_snapshots(
        &mut self,
        vault: &Vault,
        cwd: &str,
        followed: &[Checkout],
    ) -> Result<(), LookError> {
        let settings = self.repository.file_settings()?;
        let own = self.repository.own.clone();

        for checkout in followed.iter().chain([&own]) {
            let index = SnapshotIndex::of(vault, cwd, checkout, &settings);

            if self.last_standing(checkout).is_none() {
                index.clear();

                if checkout.root != own.root || is_large(&checkout.index) {
                    index.start_from(&checkout.index, &self.repository.objects());
                }
            }

            let standing = CheckoutState {
                head: checkout.head.clone(),
                tree: index.snapshot(&self.folder_in(&checkout.root))?,
                branch: checkout.branch.clone(),
            };
            self.site.checkouts.insert(checkout.name(), standing);
        }

        Ok(())
    }

    /// Fails for a folder in which no work would ever show.
    fn check_folder_is_seen(&self) -> Result<(), LookError> {
        let prefix = self.repository.prefix.as_bytes();
        if self.own_folder().leaves_out(prefix) {
            return Err(LookError::InStateFolder);
        }

        let tree = self.own_standing().map(|standing| &standing.tree);
        let has_no_files = tree.is_some_and(|tree| *tree == tree.empty_tree());

        if has_no_files && self.repository.is_folder_ignored() {
            return Err(LookError::FolderIgnored);
        }

        Ok(())
    }

    /// Finds none at the first look, or at the first since the folder became part of another checkout.
    fn find_moves(&mut self, worktrees: &Worktrees, followed: &[Checkout]) -> Result<(), GitError> {
        let own = self.repository.own.clone();
        let Some(last) = self.last.clone() else {
            return Ok(());
        };

        let is_inside_last = last.checkouts.keys().any(|root| own.root.starts_with(root));
        if !last.checkouts.is_empty() && !is_inside_last {
            return Ok(());
        }

        for checkout in followed {
            // What was done in it while it was somebody else's is not the agent's.
            if !last.passed_over.contains(&checkout.name()) {
                self.move_checkout(checkout, WorkPlace::Worktree(checkout.name()), &last)?;
            }
        }
        self.move_removed_worktrees(&last)?;
        self.move_stray_branches(worktrees, &last)?;

        self.move_checkout(&own, WorkPlace::Own, &last)
    }

    fn move_checkout(
        &mut self,
        checkout: &Checkout,
        place: WorkPlace,
        last: &Site,
    ) -> Result<(), GitError> {
        let Some(after) = self.site.checkouts.get(&checkout.name()).cloned() else {
            return Ok(());
        };

        let before = match self.last_standing(checkout) {
            Some(before) => before.clone(),
            // If the agent has made a repository, all that is in it is new.
            None if place == WorkPlace::Own => self.standing_at(None, &after.tree)?,
            None => self.standing_at(starting_point(checkout), &after.tree)?,
        };

        let commits = self.commits_between(&before, &after, last)?;
        self.add_move(PlaceMove {
            place,
            root: Some(checkout.root.clone()),
            before,
            after,
            commits,
            shelved: Vec::new(),
            deltas: Vec::new(),
        })
    }

    /// Takes what was committed in a worktree just before it was removed.
    fn move_removed_worktrees(&mut self, last: &Site) -> Result<(), GitError> {
        for (root, before) in &last.checkouts {
            let branch = before.branch.as_ref();
            let tip = branch.and_then(|branch| self.site.branches.get(branch));
            if Path::new(root).exists() || tip.is_none() || tip == before.head.as_ref() {
                continue;
            }

            let after = self.standing_at(tip.cloned(), &before.tree)?;
            let commits = self.commits_between(before, &after, last)?;

            self.add_move(PlaceMove {
                place: WorkPlace::Worktree(root.clone()),
                root: None,
                before: before.clone(),
                after,
                commits,
                shelved: Vec::new(),
                deltas: Vec::new(),
            })?;
        }

        Ok(())
    }

    /// Takes what was committed on a branch that no look saw checked out, and that has not been merged.
    fn move_stray_branches(&mut self, worktrees: &Worktrees, last: &Site) -> Result<(), GitError> {
        let branches = self.site.branches.clone();
        let moved = branches.iter().filter(|(name, tip)| {
            last.branches.get(*name) != Some(tip) && !worktrees.has_checked_out(name)
        });
        let mut moved = Vec::from_iter(moved);

        if self.is_shared && !moved.is_empty() {
            let own_heads = self.repository.own.recent_heads();
            moved.retain(|(_, tip)| own_heads.contains(tip));
        }

        for (name, tip) in moved.into_iter().take(MOST_STRAY_BRANCHES) {
            let standings = self.site.checkouts.values();
            let afters = self.moves.iter().map(|moved| &moved.after);
            let heads = standings.chain(afters).flat_map(|standing| &standing.head);
            let known = heads.chain(&last.known_heads).chain(last.branches.values());

            let commits = NewCommits::find(&self.repository.git, tip, known, Some(last.looked_at))?;
            if commits.is_empty() {
                continue;
            }

            self.add_move(PlaceMove {
                place: WorkPlace::Branch(name.clone()),
                root: None,
                before: self.standing_at(commits.base().cloned(), tip)?,
                after: self.standing_at(Some(tip.clone()), tip)?,
                commits,
                shelved: Vec::new(),
                deltas: Vec::new(),
            })?;
        }

        Ok(())
    }

    fn commits_between(
        &self,
        before: &CheckoutState,
        after: &CheckoutState,
        last: &Site,
    ) -> Result<NewCommits, GitError> {
        let git = &self.repository.git;
        let Some(head) = after.head.as_ref() else {
            return Ok(NewCommits::default());
        };
        if after.head == before.head {
            return Ok(NewCommits::default());
        }

        // Once git has pruned the old head, only their time tells the new commits from the rest.
        let mut since: Option<Time> = None;
        if let Some(old_head) = &before.head
            && git.output(&["cat-file", "-e", old_head.as_str()]).is_err()
        {
            since = Some(last.looked_at);
        }

        let known = last.known_heads.iter().chain(&before.head);
        let mut commits = NewCommits::find(git, head, known, since)?;

        for earlier in &self.moves {
            commits.leave_out(&earlier.commits);
        }

        Ok(commits)
    }

    fn add_move(&mut self, mut moved: PlaceMove) -> Result<(), GitError> {
        moved.deltas = self.deltas(&moved.before.tree, &moved.after.tree)?;

        if let Some(root) = &moved.root
            && self
                .last
                .as_ref()
                .is_some_and(|last| !last.has_checkout(root))
        {
            let smudged = self.only_smudged(root, &moved)?;
            moved.deltas.retain(|delta| !smudged.contains(&delta.path));
        }

        if moved.has_work() {
            self.moves.push(moved);
        }

        Ok(())
    }

    fn find_switches(&mut self) -> Result<(), GitError> {
        for place in 0..self.moves.len() {
            let finder = SwitchFinder {
                git: &self.repository.git,
                deltas: &|old, new| self.deltas(old, new),
                branches: &self.site.branches,
                moves: &self.moves,
            };

            let shelved = finder.shelved_by(&self.moves[place])?;
            self.moves[place].shelve(shelved);
        }

        Ok(())
    }

    /// Returns the files of a new worktree that differ from their commit only because a filter, such as that of
    /// Git LFS, made them as they were checked out.
    fn only_smudged(&self, root: &Path, moved: &PlaceMove) -> Result<HashSet<String>, GitError> {
        let modified = moved.deltas.iter().filter(|delta| delta.old.is_some());
        let paths = modified.map(|delta| delta.path.as_str());
        let mut smudged = filters::untouched_since_checkout(root, paths)?;

        for delta in self.deltas(&moved.before.committed(), &moved.after.committed())? {
            smudged.remove(&delta.path);
        }

        Ok(smudged)
    }

    /// Returns a clean checkout of a commit, or an empty one. `any_id` shows how objects are named.
    fn standing_at(
        &self,
        head: Option<ObjectId>,
        any_id: &ObjectId,
    ) -> Result<CheckoutState, GitError> {
        let tree = match &head {
            Some(head) => tree_of(&self.repository.git, head.as_str())?,
            None => any_id.empty_tree(),
        };

        Ok(CheckoutState {
            head,
            tree,
            branch: None,
        })
    }

    fn remember_heads(&mut self) {
        let afters = self.moves.iter().map(|moved| &moved.after);
        let standings = afters.chain(self.site.checkouts.values());
        let heads = Vec::from_iter(standings.flat_map(|standing| standing.head.clone()));

        for head in &heads {
            self.site.know(head);
        }
    }
}

fn is_large(index: &Path) -> bool {
    fs::metadata(index).is_ok_and(|index| index.len() > LARGEST_COPIED_INDEX)
}

/// Returns the commit that a worktree was made at: the first in its reflog, or failing that its head.
fn starting_point(worktree: &Checkout) -> Option<ObjectId> {
    let git = Git::in_folder(&worktree.root);
    let reflog = git.text(&["rev-list", "--walk-reflogs", "HEAD", "--"]);

    match reflog.unwrap_or_default().lines().last() {
        Some(first) => Some(ObjectId::new(first)),
        None => worktree.head.clone(),
    }
}
