//! What /proc tells of the tree of processes.

use std::fs;
use std::sync::LazyLock;

use crate::os::procfs::{self, Pid};

/// Returns the process to which the orphans of our children fall, once we have asked to adopt them.
pub fn adopter() -> Pid {
    super::own_pid()
}

pub fn all_processes() -> Vec<Pid> {
    procfs::numbered_entries("/proc")
}

pub fn parent_of(pid: Pid) -> Option<Pid> {
    Some(procfs::stat(pid)?.parent)
}

/// Returns when a process started, unless it has ended.
pub fn start_of_living(pid: Pid) -> Option<u64> {
    procfs::stat(pid)
        .filter(|stat| !stat.is_zombie)?
        .start_ticks
}

/// Whether a process that exists only waits to be reaped.
pub fn has_ended(pid: Pid) -> bool {
    procfs::stat(pid).is_some_and(|stat| stat.is_zombie)
}

/// Whether this kernel was built to list each thread's children.
pub fn lists_children() -> bool {
    static LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| fs::exists("/proc/thread-self/children").unwrap_or(false));

    *LISTS_CHILDREN
}

pub fn listed_children(parent: Pid) -> Vec<Pid> {
    let mut children = Vec::new();

    for thread in procfs::threads_of(parent) {
        if let Some(list) = procfs::read(parent, &format!("task/{thread}/children")) {
            children.extend(list.split_whitespace().flat_map(str::parse::<Pid>));
        }
    }

    children
}
