//! What `ps` shows of this process, and so what `pkill` and `killall` find it by.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;

use crate::os::procfs;

/// Gives this process another name, and puts that in place of all its arguments but `last_arguments`.
///
/// No other thread may be reading the arguments. Where there is no /proc, it does nothing.
pub fn retitle(name: &str, last_arguments: &[OsString]) {
    let _ = fs::write("/proc/self/comm", name);
    let _ = overwrite_arguments(name, last_arguments);
}

fn overwrite_arguments(name: &str, last_arguments: &[OsString]) -> io::Result<()> {
    let stat = procfs::stat(std::process::id().cast_signed());
    let start = stat.and_then(|stat| stat.arguments_at);
    let start = start.ok_or(io::ErrorKind::Unsupported)?;

    // Each argument ends with a NUL, and so must what replaces them.
    let all_bytes = fs::read("/proc/self/cmdline")?.len();
    let kept_bytes: usize = last_arguments.iter().map(|it| it.len() + 1).sum();
    let room = all_bytes.checked_sub(kept_bytes + 1);
    let room = room.ok_or(io::ErrorKind::InvalidInput)?;

    let mut title = name.as_bytes().to_vec();
    title.resize(room, 0);

    let memory = File::options().write(true).open("/proc/self/mem")?;
    memory.write_all_at(&title, start)
}
