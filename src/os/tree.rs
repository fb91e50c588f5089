//! Which processes belong to a run.
//!
//! On Linux every run carries a mark in its soft `RLIMIT_LOCKS`, a limit that the kernel does not enforce. It
//! is inherited through fork, exec, `setsid` and `env -i`, so an orphan that falls to the keeper still says
//! whose it is. Without /proc these functions find nothing, and the process group is all that we have.

use std::fs;

/// Far above any real limit, and below "unlimited".
const MARK_BASE: u64 = 0x0D06 << 40;

pub type Pid = i32;

/// Marks the calling process. Safe between fork and exec.
#[cfg(target_os = "linux")]
pub fn mark_self(mark: u64) {
    use nix::sys::resource::{Resource, getrlimit, setrlimit};
    if let Ok((_, hard)) = getrlimit(Resource::RLIMIT_LOCKS) {
        let _ = setrlimit(Resource::RLIMIT_LOCKS, MARK_BASE + mark, hard);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn mark_self(_: u64) {}

pub fn mark_of(pid: Pid) -> Option<u64> {
    let limits = fs::read_to_string(format!("/proc/{pid}/limits")).ok()?;
    let line = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max file locks"))?;
    line.split_whitespace()
        .next()?
        .parse::<u64>()
        .ok()?
        .checked_sub(MARK_BASE)
}

/// The fields of /proc/PID/stat, from the state on.
pub fn stat(pid: Pid) -> Option<Vec<String>> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    Some(
        stat.rsplit_once(')')?
            .1
            .split_whitespace()
            .map(String::from)
            .collect(),
    )
}

#[cfg(not(target_os = "macos"))]
pub fn parent_of(pid: Pid) -> Option<Pid> {
    stat(pid)?.get(1)?.parse().ok()
}

#[cfg(target_os = "macos")]
pub fn parent_of(pid: Pid) -> Option<Pid> {
    let output = std::process::Command::new("/bin/ps")
        .args(["-o", "ppid=", "-p", &pid.to_string()])
        .output();
    String::from_utf8_lossy(&output.ok()?.stdout)
        .trim()
        .parse()
        .ok()
}

fn numbered_entries(folder: &str) -> Vec<Pid> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}

pub fn threads_of(pid: Pid) -> Vec<Pid> {
    numbered_entries(&format!("/proc/{pid}/task"))
}

pub fn children_of(pid: Pid) -> Vec<Pid> {
    static LISTED: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| fs::exists("/proc/thread-self/children").unwrap_or(false));
    if !*LISTED {
        return numbered_entries("/proc")
            .into_iter()
            .filter(|&other| parent_of(other) == Some(pid))
            .collect();
    }
    let list = |thread: Pid| {
        fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default()
    };
    let lists: Vec<String> = threads_of(pid).into_iter().map(list).collect();
    lists
        .iter()
        .flat_map(|list| list.split_whitespace())
        .filter_map(|child| child.parse().ok())
        .collect()
}

/// These processes and all below them, parents first.
pub fn with_descendants(mut family: Vec<Pid>) -> Vec<Pid> {
    let mut next = 0;
    while let Some(&pid) = family.get(next) {
        family.extend(children_of(pid));
        next += 1;
    }
    family
}

pub fn descends_from(pid: Pid, ancestor: u32) -> bool {
    let mut line = std::iter::successors(parent_of(pid), |&pid| parent_of(pid).filter(|_| pid > 1));
    line.any(|pid| pid.unsigned_abs() == ancestor)
}
