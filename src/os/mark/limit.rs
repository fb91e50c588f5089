//! Carries a mark in the soft `RLIMIT_LOCKS`, a limit that Linux does not enforce.
//!
//! It is inherited through fork, exec, `setsid` and `env -i`.

use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};

use super::Mark;
use crate::os::procfs::{self, Pid};

/// Has a command start with this mark.
pub fn give_mark(command: &mut Command, mark: Mark) {
    let mark_self = move || {
        set_soft_limit(mark.0);
        Ok(())
    };

    // SAFETY: getrlimit and setrlimit are plain system calls, and the closure allocates nothing.
    unsafe { command.pre_exec(mark_self) };
}

/// Takes this process's mark off, so that what it starts does not inherit that.
pub fn shed_mark() {
    set_soft_limit(RLIM_INFINITY);
}

/// Under a low hard limit this does nothing, and a run is known by its process group and its descent alone.
fn set_soft_limit(soft: u64) {
    if let Ok((_soft, hard)) = getrlimit(Resource::RLIMIT_LOCKS) {
        let _ = setrlimit(Resource::RLIMIT_LOCKS, soft, hard);
    }
}

/// Returns the number that a process has in the place of a mark.
pub fn number_of(pid: Pid) -> Option<u64> {
    ask_for_soft_limit(pid).or_else(|| read_soft_limit(pid))
}

/// Takes one system call, which matters since a start asks this of every process.
fn ask_for_soft_limit(pid: Pid) -> Option<u64> {
    let mut limit = libc::rlimit64 {
        rlim_cur: 0,
        rlim_max: 0,
    };

    // SAFETY: a null pointer sets nothing, and the other is valid for the call.
    let status =
        unsafe { libc::prlimit64(pid, libc::RLIMIT_LOCKS, std::ptr::null(), &raw mut limit) };

    if status == 0 {
        Some(limit.rlim_cur)
    } else {
        None
    }
}

/// Works also for a process that has changed its user or its group, of which the system call tells nothing.
fn read_soft_limit(pid: Pid) -> Option<u64> {
    let limits = procfs::read(pid, "limits")?;
    let columns = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max file locks"))?;

    columns.split_whitespace().next()?.parse().ok()
}
