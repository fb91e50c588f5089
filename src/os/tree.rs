//! Parents, children and descendants.
//!
//! Without /proc no children are found, and a run's process group is all that we have.

use std::fs;
use std::sync::LazyLock;

use nix::sys::signal::{Signal, kill};

use super::procfs::{self, Pid};

/// The first process, which has no parent.
const INIT: Pid = 1;

/// Whether this kernel lists each thread's children. Without that, every process must be asked for its parent.
static KERNEL_LISTS_CHILDREN: LazyLock<bool> =
    LazyLock::new(|| fs::exists("/proc/thread-self/children").unwrap_or(false));

#[cfg(not(target_os = "macos"))]
fn parent_of(pid: Pid) -> Option<Pid> {
    Some(procfs::stat(pid)?.parent)
}

#[cfg(target_os = "macos")]
fn parent_of(pid: Pid) -> Option<Pid> {
    let output = std::process::Command::new("/bin/ps")
        .args(["-o", "ppid=", "-p", &pid.to_string()])
        .output()
        .ok()?;

    String::from_utf8_lossy(&output.stdout).trim().parse().ok()
}

/// Returns the children of this process.
pub fn own_children() -> Vec<Pid> {
    children_of(std::process::id().cast_signed())
}

pub fn children_of(parent: Pid) -> Vec<Pid> {
    if *KERNEL_LISTS_CHILDREN {
        return listed_children(parent);
    }

    let mut processes = procfs::numbered_entries("/proc");
    processes.retain(|&pid| parent_of(pid) == Some(parent));
    processes
}

fn listed_children(parent: Pid) -> Vec<Pid> {
    let mut children = Vec::new();

    for thread in procfs::threads_of(parent) {
        if let Some(list) = procfs::read(parent, &format!("task/{thread}/children")) {
            children.extend(list.split_whitespace().flat_map(str::parse::<Pid>));
        }
    }

    children
}

/// Returns these processes and all below them, parents first.
pub fn with_descendants(ancestors: Vec<Pid>) -> Vec<Pid> {
    let mut family = ancestors;
    let mut visited = 0;

    while let Some(&pid) = family.get(visited) {
        family.extend(children_of(pid));
        visited += 1;
    }

    family
}

/// Whether `ancestor` is the process's parent, or its parent's, and so on.
pub fn descends_from(pid: Pid, ancestor: u32) -> bool {
    let mut current = pid;

    while let Some(parent) = parent_of(current) {
        if parent.unsigned_abs() == ancestor {
            return true;
        }
        if parent <= INIT {
            break;
        }

        current = parent;
    }

    false
}

/// Whether this is the id of a process of our own user that has not ended.
pub fn is_alive(pid: u32) -> bool {
    let pid = pid.cast_signed();
    let exists = pid > 0 && kill(nix::unistd::Pid::from_raw(pid), None).is_ok();

    exists && !procfs::stat(pid).is_some_and(|stat| stat.is_zombie)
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
        let own_pid = std::process::id();

        assert!(descends_from(own_pid.cast_signed(), parent_id()));
        assert!(!descends_from(own_pid.cast_signed(), own_pid));
    }
}
