//! Keeps the archives within `retention` and their bounds.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use tracing::warn;

use super::archive::{Archive, bytes_on_disk};
use super::delta::LONGEST_RECORD;
use super::error::LookError;
use super::ledger::LookLedger;
use super::snapshot::SnapshotIndex;
use super::vault::{self, Vault};
use crate::model::Time;
use crate::os;
use crate::probe::git::diff_output::read_field;
use crate::probe::git::patch::ObjectId;
use crate::probe::git::program::GitError;

const MOST_BYTES_EACH: u64 = 512 << 20;
const MOST_BYTES_IN_ALL: u64 = 2 << 30;

/// An archive is packed once it has doubled and grown by this much, or has this many files of packs.
const GROWTH_WORTH_PACKING: u64 = 16 << 20;
const MOST_PACK_FILES: usize = 100;

/// A step may outlast `retention` by this part of it, so that an archive is not packed anew for each one.
const GRACE_DIVISOR: i32 = 20;

/// How an archive's agent stands.
#[derive(Clone, Copy, PartialEq)]
pub enum AgentState {
    /// It has a job in hand or a process, so its last snapshot is needed however old it is.
    AtWork,
    AtRest,
    Gone,
}

pub fn prune_all(state: &Path, cutoff: Time, state_of: impl Fn(&str) -> AgentState) {
    let folders = Archive::all(state);
    let sizes = Vec::from_iter(folders.iter().map(|folder| bytes_on_disk(folder)));
    let most_bytes = allowance(sizes);

    for folder in folders {
        if let Err(error) = prune_folder(&folder, cutoff, most_bytes, &state_of) {
            warn!(folder = %folder.display(), %error, "old snapshots could not be pruned");
        }
    }
}

/// Returns the most that each archive may take. What the small ones leave of the total, the large ones share.
fn allowance(mut sizes: Vec<u64>) -> u64 {
    let mut bytes_left = MOST_BYTES_IN_ALL;
    sizes.sort_unstable();

    for (place, size) in sizes.iter().enumerate() {
        let share = bytes_left / (sizes.len() - place) as u64;
        if *size > share {
            return share.min(MOST_BYTES_EACH);
        }

        bytes_left -= size;
    }

    MOST_BYTES_EACH
}

/// An archive that is in use is left for the next time.
pub fn prune_folder(
    folder: &Path,
    cutoff: Time,
    most_bytes: u64,
    state_of: impl Fn(&str) -> AgentState,
) -> Result<(), LookError> {
    let Some(archive) = Archive::open_if_free(folder)? else {
        return Ok(());
    };
    let ledger = archive.ledger();

    let agent = state_of(&ledger.agent);
    if agent == AgentState::Gone {
        return Ok(archive.remove()?);
    }
    if !archive.vault().exists() {
        return Ok(());
    }

    let mut pruner = ArchivePruner {
        archive,
        ledger,
        agent,
    };
    pruner.drop_expired(cutoff)?;
    pruner.shrink_to(most_bytes)
}

struct ArchivePruner {
    archive: Archive,
    ledger: LookLedger,
    agent: AgentState,
}

impl ArchivePruner {
    fn drop_expired(&mut self, cutoff: Time) -> Result<(), LookError> {
        let sites_before = self.ledger.sites.len();
        if self.agent == AgentState::AtRest {
            self.ledger.sites.retain(|_, site| site.looked_at >= cutoff);
        }

        let grace = (os::now() - cutoff) / GRACE_DIVISOR;
        let oldest = self.archive.journal().steps()?.next();
        let is_overdue = oldest.is_some_and(|step| step.at < cutoff - grace);

        if is_overdue {
            let steps = self.archive.journal().steps()?;
            self.drop_oldest(steps.take_while(|step| step.at < cutoff).count())?;
        }

        if is_overdue || self.ledger.sites.len() < sites_before || self.is_untidy() {
            self.pack()?;
        }

        Ok(())
    }

    fn is_untidy(&self) -> bool {
        let has_grown = self.archive.bytes() > self.ledger.packed_bytes * 2 + GROWTH_WORTH_PACKING;

        has_grown || self.archive.vault().count_pack_files() > MOST_PACK_FILES
    }

    /// Drops the older half of the steps until it fits.
    fn shrink_to(&mut self, most_bytes: u64) -> Result<(), LookError> {
        if self.archive.bytes() > most_bytes.max(self.ledger.packed_bytes) {
            self.pack()?;
        }

        while self.archive.bytes() > most_bytes {
            let steps = self.archive.journal().steps()?.count();
            if steps == 0 {
                return self.drop_last_snapshots_if_at_rest();
            }

            self.drop_oldest(steps.div_ceil(2))?;
            self.pack()?;
        }

        Ok(())
    }

    fn drop_last_snapshots_if_at_rest(&mut self) -> Result<(), LookError> {
        if self.agent == AgentState::AtRest {
            self.archive.empty(&mut self.ledger)?;
        }

        Ok(())
    }

    fn drop_oldest(&mut self, count: usize) -> Result<(), LookError> {
        let journal = self.archive.journal();
        let mut steps = journal.steps()?;

        for step in steps.by_ref().take(count) {
            self.ledger.pruned_until = Some(step.at);
            self.ledger.pruned_run = Some(step.run);
        }

        self.archive.save(&self.ledger)?;
        Ok(journal.replace(steps)?)
    }

    /// Frees the disk of all that neither a step nor a last snapshot needs.
    fn pack(&mut self) -> Result<(), LookError> {
        let has_no_steps = self.archive.journal().steps()?.next().is_none();
        if has_no_steps && self.ledger.sites.is_empty() {
            return Ok(self.archive.empty(&mut self.ledger)?);
        }

        let vault = self.archive.vault();
        let mut wanted = self.objects_of_last_snapshots(&vault)?;

        for file in self.archive.steps()?.flat_map(|step| step.files) {
            for version in file.delta.versions() {
                wanted.insert(version.blob.clone(), file.delta.path.clone());
            }
        }

        vault.keep_only(&wanted)?;
        self.ledger.packed_bytes = self.archive.bytes();

        Ok(self.archive.save(&self.ledger)?)
    }

    /// Also removes the indexes of checkouts that are no longer followed.
    fn objects_of_last_snapshots(
        &self,
        vault: &Vault,
    ) -> Result<HashMap<ObjectId, String>, LookError> {
        let mut objects = HashMap::new();
        let mut indexes: HashSet<PathBuf> = HashSet::new();

        for (cwd, site) in &self.ledger.sites {
            for (root, standing) in &site.checkouts {
                let index = SnapshotIndex::path_for(vault, cwd, root);
                add_tree(vault, &standing.tree, &mut objects)?;

                // A preview takes the index beyond the last look.
                let git = vault.git().with_variable("GIT_INDEX_FILE", &index);
                add_tree(vault, &vault::write_tree(&git)?, &mut objects)?;

                indexes.insert(index);
            }
        }

        for entry in fs::read_dir(vault.indexes())?.flatten() {
            if !indexes.contains(&entry.path().with_extension("")) {
                fs::remove_file(entry.path())?;
            }
        }

        Ok(objects)
    }
}

/// Adds a tree and all that is in it, each with its path.
fn add_tree(
    vault: &Vault,
    tree: &ObjectId,
    objects: &mut HashMap<ObjectId, String>,
) -> Result<(), GitError> {
    if objects.insert(tree.clone(), String::new()).is_some() {
        return Ok(());
    }

    let arguments = ["ls-tree", "-r", "-t", "-z", tree.as_str()];
    let mut output = vault.git().stream(&arguments, Vec::new())?;
    let mut record = Vec::new();

    while read_field(&mut output, 0, LONGEST_RECORD, &mut record)? {
        // It is `MODE TYPE ID\tPATH`.
        if let Some((heading, path)) = String::from_utf8_lossy(&record).split_once('\t')
            && let Some((_, id)) = heading.rsplit_once(' ')
        {
            objects.insert(ObjectId::new(id), path.to_owned());
        }
    }

    output.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_archives_share_what_small_ones_leave_of_the_total() {
        let mut sizes = vec![400 << 20; 8];
        sizes.push(48 << 20);

        assert_eq!(allowance(sizes), 250 << 20);
        assert_eq!(allowance(vec![1 << 20, 900 << 20]), MOST_BYTES_EACH);
    }
}
