//! The limits of a running supervisor, by which its disk fills and its descriptors run out.

use super::home::Home;

/// A limit of another process's.
#[derive(Clone, Copy)]
pub enum Limit {
    /// To a supervisor, this is the size of its disk.
    FileSize,
    OpenFiles,
}

/// What a process's limit was before it was set.
pub struct FormerLimit {
    pid: u64,
    limit: Limit,
    soft: u64,
}

impl FormerLimit {
    /// Sets it back, if the process is still there.
    pub fn restore(self) {
        swap_limit(self.pid, self.limit, self.soft);
    }
}

/// Sets a soft limit of a process, which must exist.
pub fn set_limit(pid: u64, limit: Limit, soft: u64) -> FormerLimit {
    let soft = swap_limit(pid, limit, soft).expect("the limit cannot be set");

    FormerLimit { pid, limit, soft }
}

/// Sets a soft limit, and returns the one that it replaces.
fn swap_limit(pid: u64, limit: Limit, soft: u64) -> Option<u64> {
    let pid = pid.try_into().unwrap();
    let resource = match limit {
        Limit::FileSize => libc::RLIMIT_FSIZE,
        Limit::OpenFiles => libc::RLIMIT_NOFILE,
    };
    let mut old = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };

    // SAFETY: the old limit is written to a struct that outlives the call, and no new one is given.
    if unsafe { libc::prlimit(pid, resource, std::ptr::null(), &mut old) } != 0 {
        return None;
    }

    let new = libc::rlimit {
        rlim_cur: soft,
        ..old
    };

    // SAFETY: the new limit outlives the call, and the old one is not asked for.
    let done = unsafe { libc::prlimit(pid, resource, &new, std::ptr::null_mut()) };

    (done == 0).then_some(old.rlim_cur)
}

/// Keeps the supervisor from writing anything.
pub fn fill_disk(home: &Home) {
    set_limit(home.supervisor(), Limit::FileSize, 1);
}

pub fn free_disk(home: &Home) {
    set_limit(home.supervisor(), Limit::FileSize, libc::RLIM_INFINITY);
}
