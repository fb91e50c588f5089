//! Reads /proc. Where there is none, or it is closed to us, these functions find nothing.

use std::fs;

/// The id of a process or a thread.
pub type Pid = i32;

// Places in /proc/PID/stat, counted from the field after the name.
const STATE_FIELD: usize = 0;
const PARENT_FIELD: usize = 1;
const USER_TICKS_FIELD: usize = 11;
const SYSTEM_TICKS_FIELD: usize = 12;
const THREADS_FIELD: usize = 17;
const START_TICKS_FIELD: usize = 19;
const ARGUMENTS_FIELD: usize = 45;

/// What we use of /proc/PID/stat.
pub struct Stat {
    /// Whether all its threads have ended. The state alone is that of the first.
    pub is_zombie: bool,
    #[cfg_attr(target_os = "macos", allow(dead_code))]
    pub parent: Pid,
    pub cpu_ticks: u64,
    /// When it started, since boot.
    pub start_ticks: Option<u64>,
    /// The address of its arguments, in its own memory.
    pub arguments_at: Option<u64>,
}

/// Returns the state of a process, or `None` if it has gone.
pub fn stat(pid: Pid) -> Option<Stat> {
    // The name may hold any bytes, spaces and brackets among them.
    let bytes = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let line = String::from_utf8_lossy(&bytes);
    let (_pid_and_name, after_name) = line.rsplit_once(')')?;
    let fields: Vec<&str> = after_name.split_whitespace().collect();

    let user_ticks: u64 = fields.get(USER_TICKS_FIELD)?.parse().ok()?;
    let system_ticks: u64 = fields.get(SYSTEM_TICKS_FIELD)?.parse().ok()?;
    let threads: u64 = fields.get(THREADS_FIELD)?.parse().ok()?;

    Some(Stat {
        is_zombie: *fields.get(STATE_FIELD)? == "Z" && threads <= 1,
        parent: fields.get(PARENT_FIELD)?.parse().ok()?,
        cpu_ticks: user_ticks + system_ticks,
        start_ticks: fields.get(START_TICKS_FIELD).and_then(|it| it.parse().ok()),
        arguments_at: fields.get(ARGUMENTS_FIELD).and_then(|it| it.parse().ok()),
    })
}

/// Returns the text of one of a process's files, such as `comm`.
pub fn read(pid: Pid, file: &str) -> Option<String> {
    fs::read_to_string(format!("/proc/{pid}/{file}")).ok()
}

/// Returns the ids of a process's threads.
pub fn threads_of(pid: Pid) -> Vec<Pid> {
    numbered_entries(&format!("/proc/{pid}/task"))
}

/// Returns the names in a folder that are numbers. The folder is closed again by the time that it returns.
pub fn numbered_entries(folder: &str) -> Vec<i32> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };

    entries
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}
