//! The supervisor's hold on its keeper.

use std::io;
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use super::messages::{KeeperOrder, Spawn, TreeSignal};
use super::orphans::Orphans;
use super::wire;
use crate::os::log::LEVEL_VARIABLE;
use crate::os::mark::{FolderMark, Mark};
use crate::os::process::{adopt_orphans, own_command};
use crate::os::procfs::Pid;
use crate::os::tree;

/// The hidden subcommand that runs the keeper's side.
pub const SUBCOMMAND: &str = "__keeper";

/// The file in the state folder that a keeper keeps locked until its last child has gone.
pub const LOCK_FILE: &str = "keeper.lock";

/// A keeper process, and the socket that takes its orders.
pub struct Keeper {
    orders: UnixStream,
    process: Child,
    folder: FolderMark,
}

impl Keeper {
    /// Starts a keeper, and returns it with the pipe that brings its notices.
    pub fn start(state: &Path) -> io::Result<(Self, ChildStdout)> {
        // Should the keeper be killed, its orphans fall to us.
        adopt_orphans()?;

        let (orders, keepers_end) = UnixStream::pair()?;

        let mut command = own_command()?;
        command
            .arg(SUBCOMMAND)
            .arg(state.join(LOCK_FILE))
            .env_clear()
            .stdin(OwnedFd::from(keepers_end))
            .stdout(Stdio::piped());

        if let Some(level) = std::env::var_os(LEVEL_VARIABLE) {
            command.env(LEVEL_VARIABLE, level);
        }

        let mut process = command.spawn()?;
        let notices = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;

        let keeper = Self {
            orders,
            process,
            folder: FolderMark::of(state),
        };
        Ok((keeper, notices))
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Returns what tells which run a process is inside, if any.
    pub fn trace(&self, pid: Pid) -> Trace {
        Trace {
            folder: self.folder,
            mark: self.folder.borne_by(pid),
            line: std::iter::once(pid)
                .chain(tree::ancestors_of(pid))
                .collect(),
        }
    }

    /// Starts a run. `descriptors` are its stdin, stdout and stderr, and then any for the keeper to hold open.
    pub fn spawn(&self, spawn: Spawn, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        wire::send(&self.orders, &KeeperOrder::Spawn(spawn), descriptors)
    }

    /// Signals every process of a run.
    pub fn signal(&self, id: u64, signal: TreeSignal) {
        self.send(&KeeperOrder::Signal(id, signal));
    }

    /// Closes the descriptors that the keeper holds for a run, so that it can read end-of-file.
    pub fn release(&self, id: u64) {
        self.send(&KeeperOrder::Release(id));
    }

    /// Lets the keeper end whatever is left, and waits for it. Neither step matters if it has gone already.
    pub fn finish(&mut self) {
        let _ = self.orders.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }

    /// Kills what a dead keeper left of its runs, and waits until it is gone.
    pub fn sweep_orphans(&mut self) {
        self.finish();

        let mut orphans = Orphans::marked(self.folder);
        tracing::warn!(
            count = orphans.count(),
            "killing the processes that a dead keeper left"
        );
        orphans.kill();

        // They have fallen to us. Our other children have threads that wait for them.
        for child in tree::own_children() {
            if self.folder.borne_by(child).is_some() {
                tree::reap_if_ended(child);
            }
        }
    }

    /// Sends an order. It fails only if the keeper is gone, which the end of its notices reports.
    fn send(&self, order: &KeeperOrder) {
        if let Err(error) = wire::send(&self.orders, order, &[]) {
            tracing::debug!(%error, "an order did not reach the keeper");
        }
    }
}

/// Where a process comes from.
pub struct Trace {
    folder: FolderMark,
    mark: Option<Mark>,
    /// The process and its ancestors.
    line: Vec<Pid>,
}

impl Trace {
    /// Returns its parent, that one's parent, and so on.
    pub fn ancestors(&self) -> &[Pid] {
        &self.line[1..]
    }

    pub fn descends_from(&self, ancestor: u32) -> bool {
        self.ancestors().contains(&ancestor.cast_signed())
    }

    pub fn is_at_or_below(&self, root: u32) -> bool {
        self.line.contains(&root.cast_signed())
    }

    /// Whether it leads to the run with this id and first process: by descent, or by an orphan's mark.
    pub fn leads_to(&self, id: u64, root: Option<u32>) -> bool {
        let is_descended = root.is_some_and(|root| self.is_at_or_below(root));

        is_descended || self.mark == Some(self.folder.run(id))
    }
}
