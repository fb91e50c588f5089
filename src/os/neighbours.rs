//! What can be seen of processes that are not ours. Without /proc, nothing can.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use nix::unistd::{SysconfVar, sysconf};

use super::clock::since_boot;
use super::file_id::FileId;
use super::procfs::{self, Pid};
use super::tree;

// Places in a line of /proc/locks.
const LOCK_PID_FIELD: usize = 4;
const LOCK_FILE_FIELD: usize = 5;

/// A live process.
pub struct Neighbour {
    pub pid: u32,
    pub arguments: Vec<String>,
}

impl Neighbour {
    pub fn cwd(&self) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{}/cwd", self.pid)).ok()
    }

    pub fn started_at(&self) -> Option<SystemTime> {
        let ticks_per_second = sysconf(SysconfVar::CLK_TCK).ok()??;
        let seconds = start_ticks(self.pid)? as f64 / ticks_per_second as f64;
        let age = since_boot().saturating_sub(Duration::try_from_secs_f64(seconds).ok()?);

        SystemTime::now().checked_sub(age)
    }
}

/// Returns every live process that has a command line.
pub fn neighbours() -> Vec<Neighbour> {
    let mut found = Vec::new();

    for pid in procfs::numbered_entries("/proc") {
        let arguments = arguments_of(pid);

        if !arguments.is_empty() {
            let pid = pid.unsigned_abs();

            found.push(Neighbour { pid, arguments });
        }
    }

    found
}

/// Returns the arguments of each of these processes that runs this very program.
pub fn own_commands_among(pids: &[Pid]) -> Vec<Vec<String>> {
    let program_of = |pid: Pid| FileId::at(Path::new(&format!("/proc/{pid}/exe")));
    let Some(own_program) = program_of(tree::own_pid()) else {
        return Vec::new();
    };

    pids.iter()
        .copied()
        .filter(|pid| program_of(*pid) == Some(own_program))
        .map(arguments_of)
        .collect()
}

fn arguments_of(pid: Pid) -> Vec<String> {
    let line = procfs::read(pid, "cmdline").unwrap_or_default();
    let words = line.split('\0').filter(|word| !word.is_empty());

    words.map(String::from).collect()
}

/// Returns when a process started, in clock ticks since boot. It tells one from a later one with its id.
pub fn start_ticks(pid: u32) -> Option<u64> {
    procfs::stat(pid.cast_signed())?.start_ticks
}

/// Returns the process that holds a lock on a file, and takes none.
pub fn lock_holder(path: &Path) -> Option<u32> {
    let inode = format!(":{}", path.metadata().ok()?.ino());
    let locks = fs::read_to_string("/proc/locks").ok()?;

    locks.lines().find_map(|line| {
        let fields: Vec<&str> = line.split_whitespace().collect();

        if fields.get(LOCK_FILE_FIELD)?.ends_with(&inode) {
            fields.get(LOCK_PID_FIELD)?.parse().ok()
        } else {
            None
        }
    })
}
