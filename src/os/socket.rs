//! Unix sockets at paths of any length.

use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

/// The smaller of Linux's and macOS's limits.
const LONGEST_PATH: usize = 103;

pub fn bind(path: &Path) -> io::Result<UnixListener> {
    by_short_path(path, |path| UnixListener::bind(path))
}

pub fn connect(path: &Path) -> io::Result<UnixStream> {
    by_short_path(path, |path| UnixStream::connect(path))
}

pub fn own_uid() -> u32 {
    nix::unistd::geteuid().as_raw()
}

/// Reaches a path that is too long through a link to its folder, which lasts only for the call.
fn by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let (Some(folder), Some(name), true) = (
        path.parent(),
        path.file_name(),
        path.as_os_str().len() > LONGEST_PATH,
    ) else {
        return open(path);
    };
    let shortcut = tempfile::Builder::new()
        .prefix("dogwatch")
        .tempdir_in("/tmp")?;
    let link = shortcut.path().join("state");
    std::os::unix::fs::symlink(folder, &link)?;
    open(&link.join(name))
}
