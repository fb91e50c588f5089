//! The supervisor's hold on its keeper.

use std::io;
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use nix::sys::signal::SIGKILL;
use nix::sys::wait::waitpid;

use super::messages::{KeeperOrder, Spawn, TreeSignal};
use super::wire;
use crate::os::log::LEVEL_VARIABLE;
use crate::os::mark::mark_of;
use crate::os::process::{adopt_orphans, detach, own_command};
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
}

impl Keeper {
    /// Starts a keeper, and returns it with the pipe that brings its notices.
    ///
    /// The keeper waits for `lock`, a file in the state folder, which its predecessor holds until its last run is gone.
    pub fn start(lock: &Path) -> io::Result<(Self, ChildStdout)> {
        // Should the keeper be killed, its orphans fall to us.
        adopt_orphans()?;

        let (orders, keepers_end) = UnixStream::pair()?;

        let mut command = own_command()?;
        command
            .arg(SUBCOMMAND)
            .arg(lock)
            .env_clear()
            .stdin(OwnedFd::from(keepers_end))
            .stdout(Stdio::piped());

        if let Some(level) = std::env::var_os(LEVEL_VARIABLE) {
            command.env(LEVEL_VARIABLE, level);
        }

        let mut process = detach(&mut command).spawn()?;
        let notices = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;

        Ok((Self { orders, process }, notices))
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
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

    /// Kills what a dead keeper left of these runs, and waits until it is gone.
    pub fn sweep_orphans(&mut self, runs: &[u64]) {
        self.finish();

        // The children of a killed orphan are the next round's orphans.
        loop {
            let orphans = orphans_of(runs);
            if orphans.is_empty() {
                return;
            }

            tracing::warn!(pids = ?orphans, "killing the processes that a dead keeper left");
            tree::signal_all(&tree::with_descendants(orphans.clone()), SIGKILL);

            for orphan in orphans {
                let _ = waitpid(nix::unistd::Pid::from_raw(orphan), None);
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

/// Returns the processes of these runs that have fallen to this one.
fn orphans_of(runs: &[u64]) -> Vec<Pid> {
    let mut children = tree::own_children();
    children.retain(|&child| mark_of(child).is_some_and(|mark| runs.contains(&mark)));

    children
}
