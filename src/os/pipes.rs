//! What the kernel can tell of a pipe, and do for it.

use std::io;
use std::os::fd::{AsFd, AsRawFd};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::stat::fstat;

/// Returns the inode by which /proc names this pipe.
pub fn pipe_id(pipe: impl AsFd) -> Option<u64> {
    let stat = fstat(pipe).ok()?;

    Some(stat.st_ino)
}

/// Gives a busy pipe a larger buffer. Large pipes count against a per-user quota, so quiet ones stay small.
#[cfg(target_os = "linux")]
pub fn grow_pipe(pipe: impl AsFd, bytes: i32) {
    if let Err(error) = fcntl(pipe, FcntlArg::F_SETPIPE_SZ(bytes)) {
        tracing::debug!(%error, "a busy pipe keeps its small buffer");
    }
}

/// Does nothing: only Linux lets a pipe's size be chosen.
#[cfg(not(target_os = "linux"))]
pub fn grow_pipe(_pipe: impl AsFd, _bytes: i32) {}

/// Whether any process still has the pipe's writing end open.
pub fn has_writer(reading_end: impl AsFd) -> bool {
    // A hang-up is reported even when no event is asked for.
    let mut watched = [PollFd::new(reading_end.as_fd(), PollFlags::empty())];
    let hung_up_count = poll(&mut watched, PollTimeout::ZERO);

    hung_up_count == Ok(0)
}

/// Makes reads of the pipe wait for data, as an ordinary program expects.
pub fn make_blocking(pipe: impl AsFd) -> io::Result<()> {
    fcntl(pipe, FcntlArg::F_SETFL(OFlag::empty()))?;

    Ok(())
}

/// Returns how many bytes a read of this pipe, socket or file would find, and takes none.
pub fn unread_bytes(source: impl AsFd) -> usize {
    let mut count: libc::c_int = 0;
    // SAFETY: FIONREAD writes one int, and the pointer is valid for the call.
    unsafe { libc::ioctl(source.as_fd().as_raw_fd(), libc::FIONREAD, &raw mut count) };

    usize::try_from(count).unwrap_or(0)
}

/// What a reader of a descriptor would get.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PipedInput {
    /// It is at its end, or is a terminal or a device.
    Nothing,
    /// It is a pipe that is empty, and has a writer.
    MayCome,
    Waiting,
}

/// Looks at a descriptor, and neither reads it nor waits.
pub fn piped_input(source: impl AsFd) -> PipedInput {
    let kind = fstat(&source).map(|stat| stat.st_mode & libc::S_IFMT);

    if !matches!(kind, Ok(libc::S_IFIFO | libc::S_IFSOCK | libc::S_IFREG)) {
        PipedInput::Nothing
    } else if unread_bytes(&source) > 0 {
        PipedInput::Waiting
    } else if kind == Ok(libc::S_IFIFO) && has_writer(&source) {
        PipedInput::MayCome
    } else {
        PipedInput::Nothing
    }
}
