//! The keeper: one small process that is the parent of every run.
//!
//! As a subreaper it inherits each run's orphans, and it holds a copy of each stdin pipe. So when the supervisor
//! is killed, no agent reads end-of-file, and the keeper ends them all.

mod serve;
mod wire;

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use serde::{Deserialize, Serialize};
pub use serve::serve;

use super::tree;

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "__keeper";

#[derive(Debug, Serialize, Deserialize)]
pub struct Spawn {
    pub id: u64,
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    /// It, and whatever it starts, outlives the run and the supervisor.
    pub left_running: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    Terminate,
    Kill,
    Freeze,
    Thaw,
}

#[derive(Debug, Serialize, Deserialize)]
enum Order {
    /// Comes with stdin, stdout and stderr, then the descriptors to hold.
    Spawn(Spawn),
    Signal(u64, Signal),
    /// Closes the held descriptors.
    Release(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Code(i32),
    Signal(i32),
}

/// One JSON line each, on the keeper's stdout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    Spawned {
        id: u64,
        pid: u32,
    },
    Failed {
        id: u64,
        error: String,
        not_found: bool,
    },
    /// The first process has exited, and others of its tree have not.
    Lingering {
        id: u64,
    },
    Gone {
        id: u64,
        status: Status,
    },
}

pub struct Keeper {
    orders: UnixStream,
    process: Child,
}

impl Keeper {
    /// The keeper waits for `lock`, which its predecessor holds until its last run is gone.
    pub fn start(lock: &Path) -> io::Result<(Self, ChildStdout)> {
        // Should the keeper be killed, its orphans fall to us.
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_child_subreaper(true)?;
        let (orders, theirs) = UnixStream::pair()?;
        let mut command = super::own_command()?;
        command
            .arg(SUBCOMMAND)
            .arg(lock)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped());
        let mut process = super::detach(&mut command).spawn()?;
        let notices = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self { orders, process }, notices))
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn spawn(&self, spawn: Spawn, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        wire::send(&self.orders, &Order::Spawn(spawn), descriptors)
    }

    // A failed order means that the keeper is gone, which the end of its notices reports.
    pub fn signal(&self, id: u64, signal: Signal) {
        let _ = wire::send(&self.orders, &Order::Signal(id, signal), &[]);
    }

    pub fn release(&self, id: u64) {
        let _ = wire::send(&self.orders, &Order::Release(id), &[]);
    }

    /// Lets the keeper end whatever is left, and waits for it.
    pub fn finish(&mut self) {
        let _ = self.orders.shutdown(std::net::Shutdown::Both);
        let _ = self.process.wait();
    }

    /// Kills what a dead keeper left of these runs.
    pub fn sweep_orphans(&mut self, runs: &[u64]) {
        self.finish();
        let ours = |pid: &tree::Pid| tree::mark_of(*pid).is_some_and(|mark| runs.contains(&mark));
        let orphans = || {
            tree::children_of(std::process::id().cast_signed())
                .into_iter()
                .filter(ours)
                .collect()
        };
        loop {
            let orphans: Vec<tree::Pid> = orphans();
            if orphans.is_empty() {
                return;
            }
            serve::signal_all(
                &tree::with_descendants(orphans.clone()),
                nix::sys::signal::SIGKILL,
            );
            for pid in orphans {
                let _ = nix::sys::wait::waitpid(nix::unistd::Pid::from_raw(pid), None);
            }
        }
    }
}
