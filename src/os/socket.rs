//! Unix sockets at paths of any length.

use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{self, AddressFamily, SockFlag, SockType, UnixAddr};

/// The smaller of Linux's and macOS's limits on a socket's path, in bytes.
const LONGEST_PATH: usize = 103;
/// Where links are made. `TMPDIR` may itself be too long.
const SHORT_FOLDER: &str = "/tmp";

/// Listens at a path, where there must be no file.
pub fn bind(path: &Path) -> io::Result<UnixListener> {
    open_by_short_path(path, |short_path| UnixListener::bind(short_path))
}

/// Connects to whoever listens at a path.
pub fn connect(path: &Path) -> io::Result<UnixStream> {
    open_by_short_path(path, |short_path| UnixStream::connect(short_path))
}

/// Connects as [`connect`] does, but fails where that would wait for a listener whose queue is full.
pub fn connect_at_once(path: &Path) -> io::Result<UnixStream> {
    let flags = SockFlag::empty();
    let unconnected = socket::socket(AddressFamily::Unix, SockType::Stream, flags, None)?;
    fcntl(&unconnected, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;

    let stream = UnixStream::from(unconnected);
    stream.set_nonblocking(true)?;
    open_by_short_path(path, |short_path| {
        let address = UnixAddr::new(short_path)?;

        Ok(socket::connect(stream.as_raw_fd(), &address)?)
    })?;
    stream.set_nonblocking(false)?;

    Ok(stream)
}

/// Whether the other end has closed the connection.
pub fn has_hung_up(stream: &UnixStream) -> bool {
    let mut watched = [PollFd::new(stream.as_fd(), PollFlags::POLLIN)];
    let _ = poll(&mut watched, PollTimeout::ZERO);

    let events = watched[0].revents();
    events.is_some_and(|events| events.contains(PollFlags::POLLHUP))
}

/// Calls `open` with the path or, if that is too long, with one through a link that lasts only for the call.
fn open_by_short_path<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    if path.as_os_str().len() <= LONGEST_PATH {
        return open(path);
    }

    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return open(path);
    };

    let temporary = tempfile::Builder::new()
        .prefix("dogwatch")
        .tempdir_in(SHORT_FOLDER)?;
    let link = temporary.path().join("state");
    symlink(folder, &link)?;

    open(&link.join(name))
}
