//! Ends what the runs of a state folder have left, when no keeper is there to do it.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{SIGKILL, SIGTERM};

use super::handle::LOCK_FILE;
use super::serve::{LAST_GRACE, SWEEP_PERIOD};
use crate::os::mark::{FolderMark, shed_mark};
use crate::os::procfs::Pid;
use crate::os::tree::{self, KnownProcess};

/// How long a keeper whose supervisor has gone may take to end its runs. One that takes longer is frozen.
const KEEPER_PATIENCE: Duration = Duration::from_secs(5);

/// Waits for the keeper of a supervisor that crashed, which may still be ending its runs.
pub fn wait_for_last_keeper(state: &Path) {
    let Ok(lock) = File::open(state.join(LOCK_FILE)) else {
        return;
    };
    let deadline = Instant::now() + KEEPER_PATIENCE;

    while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
        thread::sleep(SWEEP_PERIOD);
    }
}

/// The living processes that bear the mark of a folder's runs, and all below them.
///
/// Only the holder of the folder may end them: otherwise they may be a living supervisor's.
pub struct Orphans {
    folder: FolderMark,
    living: Vec<KnownProcess>,
}

impl Orphans {
    pub fn of(state: &Path) -> Self {
        Self::marked(FolderMark::of(state))
    }

    pub(super) fn marked(folder: FolderMark) -> Self {
        // An orphan may have started this very process.
        if folder.borne_by(tree::own_pid()).is_some() {
            shed_mark();
        }

        let mut orphans = Self {
            folder,
            living: Vec::new(),
        };
        orphans.look_again();

        orphans
    }

    pub fn count(&self) -> usize {
        self.living.len()
    }

    /// Ends them, politely and then not, and waits until they have gone.
    ///
    /// A frozen one is not thawed for its TERM, since it would read end-of-file where it waits for an answer.
    pub fn end(&mut self) {
        if self.living.is_empty() {
            return;
        }

        tracing::warn!(pids = ?self.pids(), "ending the processes that the last supervisor left");
        tree::signal_all(&self.pids(), SIGTERM);

        let deadline = Instant::now() + LAST_GRACE;
        while !self.living.is_empty() && Instant::now() < deadline {
            thread::sleep(SWEEP_PERIOD);
            self.look_again();
        }

        self.kill();
    }

    /// Kills them, and whatever they start meanwhile, and waits until they have gone.
    pub(super) fn kill(&mut self) {
        let deadline = Instant::now() + LAST_GRACE;

        while !self.living.is_empty() && Instant::now() < deadline {
            tree::signal_all(&self.pids(), SIGKILL);
            thread::sleep(SWEEP_PERIOD);
            self.look_again();
        }

        if !self.living.is_empty() {
            tracing::error!(pids = ?self.pids(), "giving up on processes that survived KILL");
        }
    }

    fn pids(&self) -> Vec<Pid> {
        self.living.iter().map(|process| process.pid).collect()
    }

    /// Forgets those that have ended, and finds new ones. One with no mark stays known when its parent ends.
    fn look_again(&mut self) {
        self.living.retain(|process| process.is_alive());

        let mut ancestors = tree::all_processes();
        ancestors.retain(|&pid| tree::can_signal(pid) && self.folder.borne_by(pid).is_some());
        ancestors.extend(self.pids());

        let mut family = tree::with_descendants(ancestors);
        family.retain(|&pid| pid != tree::own_pid());

        self.living = family.into_iter().filter_map(KnownProcess::of).collect();
    }
}
