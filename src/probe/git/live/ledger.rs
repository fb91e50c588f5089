//! What the last look at an agent's repositories found. It outlives the supervisor.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::{AgentName, RunId, Time};
use crate::probe::git::patch::ObjectId;

pub const MOST_SITES: usize = 16;
const MOST_KNOWN_HEADS: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LookLedger {
    pub agent: AgentName,
    /// By the folder that the agent worked in. Its actions may have several, and its name may be used again elsewhere.
    pub sites: BTreeMap<String, Site>,
    /// The folder of the last look.
    pub last_cwd: Option<String>,
    /// The latest run that had ended when a look began. What changes after that is not its doing.
    pub closed_run: Option<RunId>,
    /// How the vault's objects are named.
    pub object_format: String,
    /// The latest time and run of which changes have been pruned.
    pub pruned_until: Option<Time>,
    pub pruned_run: Option<RunId>,
    /// The archive's size when it was last packed.
    pub packed_bytes: u64,
}

impl LookLedger {
    pub fn put_site(&mut self, cwd: String, site: Site) {
        self.sites.remove(&cwd);

        if self.sites.len() >= MOST_SITES
            && let Some((stalest, _)) = self.sites.iter().min_by_key(|(_, site)| site.looked_at)
        {
            self.sites.remove(&stalest.clone());
        }

        self.last_cwd = Some(cwd.clone());
        self.sites.insert(cwd, site);
    }
}

/// One folder that an agent works in.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    pub first_looked_at: Time,
    /// When the last look began.
    pub looked_at: Time,
    /// By their roots. Outside a repository there are none.
    pub checkouts: BTreeMap<String, CheckoutState>,
    /// The roots of the worktrees that are there, and whose work does not count.
    pub passed_over: BTreeSet<String>,
    /// Heads whose commits have been seen, the latest last.
    pub known_heads: VecDeque<ObjectId>,
    /// The tip of each branch.
    pub branches: BTreeMap<String, ObjectId>,
}

impl Site {
    pub fn has_checkout(&self, root: &Path) -> bool {
        self.checkouts.contains_key(&*root.to_string_lossy())
    }

    pub fn know(&mut self, head: &ObjectId) {
        self.known_heads.retain(|known| known != head);
        self.known_heads.push_back(head.clone());

        if self.known_heads.len() > MOST_KNOWN_HEADS {
            self.known_heads.pop_front();
        }
    }
}

/// How a checkout stood at one look.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckoutState {
    /// `None` before the first commit.
    pub head: Option<ObjectId>,
    /// Its files, committed or not.
    pub tree: ObjectId,
    pub branch: Option<String>,
}

impl CheckoutState {
    /// Returns what is committed.
    pub fn committed(&self) -> ObjectId {
        self.head.clone().unwrap_or_else(|| self.tree.empty_tree())
    }
}
