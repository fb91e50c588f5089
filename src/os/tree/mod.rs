//! Parents, children and descendants.
//!
//! `linux` and `macos` each ask their system the same few questions. All else is common to both.

mod lineage;
#[cfg(not(target_os = "macos"))]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod reaping;

use nix::sys::signal::{Signal, kill};

pub use self::lineage::Lineage;
#[cfg(not(target_os = "macos"))]
use self::linux as system;
#[cfg(target_os = "macos")]
use self::macos as system;
pub use self::reaping::{ChildChange, next_child_news, reap, reap_if_ended};
pub use self::system::{adopter, all_processes};
use super::procfs::Pid;

/// The first process, which has no parent.
const INIT: Pid = 1;

/// One process, told apart from any later one that is given its id.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KnownProcess {
    pub pid: Pid,
    started: u64,
}

impl KnownProcess {
    /// Returns the process that has this id, unless it has ended or we may not signal it.
    pub fn of(pid: Pid) -> Option<Self> {
        if !can_signal(pid) {
            return None;
        }

        let started = system::start_of_living(pid)?;
        Some(Self { pid, started })
    }

    pub fn is_alive(self) -> bool {
        Self::of(self.pid) == Some(self)
    }
}

pub fn own_pid() -> Pid {
    std::process::id().cast_signed()
}

/// Returns the children of this process.
pub fn own_children() -> Vec<Pid> {
    Lineage::now().children_of(own_pid())
}

/// Returns these processes and all below them, parents first.
pub fn with_descendants(ancestors: Vec<Pid>) -> Vec<Pid> {
    Lineage::now().with_descendants(ancestors)
}

/// Returns a process's parent, that one's parent, and so on.
pub fn ancestors_of(pid: Pid) -> impl Iterator<Item = Pid> {
    std::iter::successors(system::parent_of(pid), |&child| {
        if child <= INIT {
            None
        } else {
            system::parent_of(child)
        }
    })
}

/// Whether `ancestor` is the process's parent, or its parent's, and so on.
pub fn descends_from(pid: Pid, ancestor: u32) -> bool {
    ancestors_of(pid).any(|it| it.unsigned_abs() == ancestor)
}

/// Whether this is the id of a process of our own user that has not ended.
pub fn is_alive(pid: u32) -> bool {
    let pid = pid.cast_signed();

    can_signal(pid) && !system::has_ended(pid)
}

/// Whether there is a process with this id, and our signals would reach it.
pub fn can_signal(pid: Pid) -> bool {
    pid > 0 && kill(nix::unistd::Pid::from_raw(pid), None).is_ok()
}

/// Sends a signal to each of these processes. One that has ended meanwhile is passed over.
pub fn signal_all(pids: &[Pid], signal: Signal) {
    for &pid in pids {
        let _ = kill(nix::unistd::Pid::from_raw(pid), signal);
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::parent_id;

    use super::*;

    #[test]
    fn a_process_descends_from_its_parent_and_not_from_itself() {
        assert!(descends_from(own_pid(), parent_id()));
        assert!(!descends_from(own_pid(), std::process::id()));
    }

    #[test]
    fn a_later_process_with_the_same_id_is_not_taken_for_a_known_one() {
        let this = KnownProcess::of(own_pid()).unwrap();
        let earlier = KnownProcess {
            started: this.started - 1,
            ..this
        };

        assert!(this.is_alive());
        assert!(!earlier.is_alive());
    }
}
