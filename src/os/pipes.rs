//! What the kernel can tell of a pipe or a terminal, and do for it.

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
    !events_now(reading_end, PollFlags::POLLIN).contains(PollFlags::POLLHUP)
}

/// Whether nobody is left to read what is written to a pipe, a socket or a terminal.
pub fn has_lost_its_reader(writing_end: impl AsFd) -> bool {
    events_now(writing_end, PollFlags::POLLOUT).intersects(PollFlags::POLLERR | PollFlags::POLLHUP)
}

/// Returns how long a `poll` that asks a descriptor for no event may sleep before [`has_lost_its_reader`] is asked.
///
/// Linux ends such a sleep at a hang-up. macOS does not watch the descriptor at all.
pub fn hang_up_timeout() -> PollTimeout {
    const MACOS_PERIOD_MS: u16 = 250;

    if cfg!(target_os = "macos") {
        PollTimeout::from(MACOS_PERIOD_MS)
    } else {
        PollTimeout::NONE
    }
}

/// Returns what `poll` says at once. macOS tells of a hang-up only beside an event that is `wanted`.
fn events_now(descriptor: impl AsFd, wanted: PollFlags) -> PollFlags {
    let mut watched = [PollFd::new(descriptor.as_fd(), wanted)];
    let _ = poll(&mut watched, PollTimeout::ZERO);

    watched[0].revents().unwrap_or(PollFlags::empty())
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

/// Returns a terminal's columns and rows.
pub fn terminal_size(terminal: impl AsFd) -> Option<(u16, u16)> {
    let mut size = libc::winsize {
        ws_row: 0,
        ws_col: 0,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };

    // SAFETY: TIOCGWINSZ writes one `winsize`, and the pointer is valid for the call.
    let status = unsafe {
        libc::ioctl(
            terminal.as_fd().as_raw_fd(),
            libc::TIOCGWINSZ,
            &raw mut size,
        )
    };

    if status == 0 {
        Some((size.ws_col, size.ws_row))
    } else {
        None
    }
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

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::Shutdown;
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn unread_bytes_are_no_hang_up_and_hide_none() {
        let (reader, mut writer) = UnixStream::pair().unwrap();
        writer.write_all(b"unread").unwrap();
        assert!(has_writer(&reader));

        // Another test's child may hold a copy for a moment, so a close would not show at once.
        writer.shutdown(Shutdown::Both).unwrap();
        assert!(!has_writer(&reader));
    }

    /// Only Linux tells a writer that its reader has shut down.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_reader_that_only_stops_writing_is_not_lost() {
        let (reader, writer) = UnixStream::pair().unwrap();

        reader.shutdown(Shutdown::Write).unwrap();
        assert!(!has_lost_its_reader(&writer));

        reader.shutdown(Shutdown::Read).unwrap();
        assert!(has_lost_its_reader(&writer));
    }
}
