//! A command, and the processes that it has started.

use std::io;
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{SIGCONT, SIGKILL, SIGTERM};
use nix::unistd::{self, ForkResult};

use super::signal_set::{SentSignal, SignalNumber};
use crate::os::process::adopt_orphans;
use crate::os::procfs::{self, Pid};
use crate::os::tree::{self, ChildChange, Lineage};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long KILL is repeated. A process that is stuck in the kernel outlasts it.
const KILL_PATIENCE: Duration = Duration::from_secs(2);

/// Runs `life` in a copy of this process, which must have only one thread, and returns the copy's id.
///
/// `ours` is dropped in the copy, and `life` in this process, with all that each holds.
pub fn fork<T>(ours: T, life: impl FnOnce()) -> io::Result<(u32, T)> {
    // SAFETY: with one thread, no lock is held and nothing is half-changed.
    match unsafe { unistd::fork() }? {
        ForkResult::Parent { child } => Ok((child.as_raw().unsigned_abs(), ours)),
        ForkResult::Child => {
            drop(ours);
            life();

            // SAFETY: it ends the copy, with none of the original's clean-up.
            unsafe { libc::_exit(0) }
        }
    }
}

/// Our children from some moment on, and all below them.
pub struct Family {
    /// The children that we had by then: the relay, and any that our caller left us.
    strangers: Vec<Pid>,
}

impl Family {
    /// Begins with the next child.
    pub fn from_now() -> Self {
        Self {
            strangers: tree::own_children(),
        }
    }

    /// Keeps a process in the family when its parent ends, so that [`Self::end`] finds it.
    pub fn keep_orphans(&self) {
        let _ = adopt_orphans();
    }

    /// Collects the children that have ended, and returns the latest news of `child`.
    pub fn reap(&self, child: u32) -> Option<ChildChange> {
        let mut change = None;

        while let Some(news) = tree::next_child_news() {
            if news.pid.unsigned_abs() == child {
                change = Some(news.change);
            }
        }

        change
    }

    /// Waits for a child that is about to exit.
    pub fn wait_for(&self, child: u32) {
        let _ = nix::sys::wait::waitpid(unistd::Pid::from_raw(child.cast_signed()), None);
    }

    /// Sends a signal to one process.
    pub fn signal(&self, child: u32, signal: SignalNumber) {
        // SAFETY: it takes only numbers.
        unsafe { libc::kill(child.cast_signed(), signal) };
    }

    /// Whether a signal for our process group reaches this process too.
    pub fn shares_our_group(&self, child: u32) -> bool {
        let child = unistd::Pid::from_raw(child.cast_signed());

        unistd::getpgid(Some(child)) == Ok(unistd::getpgrp())
    }

    /// Whether this process, or one below it, sent the signal.
    pub fn has_sent(&self, child: u32, signal: &SentSignal) -> bool {
        signal
            .sender
            .is_some_and(|it| it.unsigned_abs() == child || tree::descends_from(it, child))
    }

    /// Takes this process out of its caller's session and folder, to stay on unnoticed.
    pub fn leave() {
        let _ = unistd::setsid();
        let _ = std::env::set_current_dir("/");
    }

    /// Ends every member: with TERM, and after `grace` with KILL.
    ///
    /// A process whose first argument is `spared` is left, with all below it.
    pub fn end(&self, child: u32, grace: Duration, spared: &str) {
        let mut members = self.members(vec![child.cast_signed()], spared);
        tree::signal_all(&members, SIGTERM);
        tree::signal_all(&members, SIGCONT);

        let began = Instant::now();
        while began.elapsed() < grace + KILL_PATIENCE {
            self.reap(child);
            members = self.members(members, spared);
            if members.is_empty() {
                break;
            }

            if began.elapsed() >= grace {
                tree::signal_all(&members, SIGKILL);
            }
            thread::sleep(POLL_INTERVAL);
        }

        self.reap(child);
    }

    /// Returns the living among `known` and our own children, and all below them.
    fn members(&self, mut known: Vec<Pid>, spared: &str) -> Vec<Pid> {
        let lineage = Lineage::now();
        known.extend(lineage.children_of(tree::own_pid()));

        let mut members = Vec::new();
        while let Some(pid) = known.pop() {
            let is_new = !members.contains(&pid) && !self.strangers.contains(&pid);
            if is_new && tree::is_alive(pid.unsigned_abs()) && !has_first_argument(pid, spared) {
                members.push(pid);
                known.extend(lineage.children_of(pid));
            }
        }

        members
    }
}

fn has_first_argument(pid: Pid, argument: &str) -> bool {
    let line = procfs::read(pid, "cmdline").unwrap_or_default();

    line.split('\0').nth(1) == Some(argument)
}
