//! Says which run a process belongs to.
//!
//! On Linux every run carries a mark in its soft `RLIMIT_LOCKS`, a limit that the kernel does not enforce. It is
//! inherited through fork, exec, `setsid` and `env -i`, so an orphan that falls to the keeper still says whose it is.

use super::procfs::{self, Pid};

/// What a mark is added to: far above any real limit, and below "unlimited".
const MARK_BASE: u64 = 0x0D06 << 40;

/// Marks the calling process. It is safe between fork and exec.
#[cfg(target_os = "linux")]
pub fn mark_self(mark: u64) {
    use nix::sys::resource::{Resource, getrlimit, setrlimit};

    // Under a low hard limit the run goes unmarked, and is known by its process group alone.
    if let Ok((_soft, hard)) = getrlimit(Resource::RLIMIT_LOCKS) {
        let _ = setrlimit(Resource::RLIMIT_LOCKS, MARK_BASE + mark, hard);
    }
}

/// Does nothing: only Linux has this limit.
#[cfg(not(target_os = "linux"))]
pub fn mark_self(_mark: u64) {}

/// Returns the mark that a process bears, if any.
pub fn mark_of(pid: Pid) -> Option<u64> {
    let limits = procfs::read(pid, "limits")?;
    let columns = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max file locks"))?;
    let soft_limit: u64 = columns.split_whitespace().next()?.parse().ok()?;

    soft_limit.checked_sub(MARK_BASE)
}
