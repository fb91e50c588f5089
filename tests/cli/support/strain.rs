//! Ways to make a supervisor's store fail.

use rusqlite::Connection;

use super::home::Home;
use super::wait::PATIENCE;

/// Sets the size beyond which a process cannot write a file. To it, that is the size of its disk.
#[cfg(target_os = "linux")]
pub fn limit_files(pid: u64, bytes: u64) {
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: libc::RLIM_INFINITY,
    };
    let pid = pid.try_into().unwrap();

    // SAFETY: the limit outlives the call, and the old one is not asked for.
    let done = unsafe { libc::prlimit(pid, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) };
    assert_eq!(done, 0);
}

/// Keeps the supervisor from writing anything.
#[cfg(target_os = "linux")]
pub fn fill_disk(home: &Home) {
    limit_files(home.supervisor(), 1);
}

#[cfg(target_os = "linux")]
pub fn free_disk(home: &Home) {
    limit_files(home.supervisor(), libc::RLIM_INFINITY);
}

/// Opens the store as another program would.
pub fn open_store(home: &Home) -> Connection {
    let db = Connection::open(home.path("state/dogwatch.db")).unwrap();
    db.busy_timeout(PATIENCE).unwrap();

    db
}

/// Holds the store's write lock until the connection is dropped.
pub fn lock_store(home: &Home) -> Connection {
    let db = open_store(home);
    db.execute_batch("BEGIN IMMEDIATE").unwrap();

    db
}
