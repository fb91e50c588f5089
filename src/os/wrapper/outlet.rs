//! Where the caller wants a command's output, and the waits of the thread that passes it there.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::inheritance::Inheritance;
use crate::os::pipes::{hang_up_timeout, has_lost_its_reader};

/// A copy of our stdout or stderr, in front of which a pipe can stand.
pub struct Outlet {
    file: File,
    kind: OutletKind,
    device: u64,
    inode: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum OutletKind {
    /// A pipe or a socket.
    Stream,
    File,
    Null,
}

impl Outlet {
    /// Returns `None` for what a command must have for itself: a terminal, a device, or anything
    /// that a write would fail on already.
    pub fn of(stream: impl AsFd) -> Option<Self> {
        if Inheritance::was_closed(stream.as_fd().as_raw_fd()) {
            return None;
        }

        let flags = OFlag::from_bits_truncate(fcntl(&stream, FcntlArg::F_GETFL).ok()?);
        if flags & OFlag::O_ACCMODE == OFlag::O_RDONLY {
            return None;
        }

        let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        let metadata = file.metadata().ok()?;
        let outlet = Self {
            file,
            kind: kind_of(&metadata)?,
            device: metadata.dev(),
            inode: metadata.ino(),
        };

        if outlet.has_lost_its_reader() {
            return None;
        }
        Some(outlet)
    }

    /// Whether the two are one pipe or file, in which the order of their writes shows.
    pub fn is_same_place(&self, other: &Self) -> bool {
        self.kind != OutletKind::Null && self.device == other.device && self.inode == other.inode
    }

    /// Whether a write can fail with its reader still there, as on a full disk.
    pub fn is_file(&self) -> bool {
        self.kind == OutletKind::File
    }

    /// Writes all of `bytes`, and waits for room even if the caller has made the descriptor non-blocking.
    pub fn write_all(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            match self.file.write(bytes) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => bytes = &bytes[count..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    let mut watched = [PollFd::new(self.file.as_fd(), PollFlags::POLLOUT)];
                    let _ = poll(&mut watched, PollTimeout::NONE);
                }
                Err(error) => return Err(error),
            }
        }

        Ok(())
    }

    /// The descriptor that tells when its reader has gone, if it has a reader.
    fn stream(&self) -> Option<BorrowedFd<'_>> {
        match self.kind {
            OutletKind::Stream => Some(self.file.as_fd()),
            OutletKind::File | OutletKind::Null => None,
        }
    }

    fn has_lost_its_reader(&self) -> bool {
        self.stream().is_some_and(has_lost_its_reader)
    }
}

fn kind_of(metadata: &std::fs::Metadata) -> Option<OutletKind> {
    let file_type = metadata.file_type();
    let is_null = || std::fs::metadata("/dev/null").is_ok_and(|it| it.rdev() == metadata.rdev());

    if file_type.is_fifo() || file_type.is_socket() {
        Some(OutletKind::Stream)
    } else if file_type.is_file() {
        Some(OutletKind::File)
    } else if file_type.is_char_device() && is_null() {
        Some(OutletKind::Null)
    } else {
        None
    }
}

/// What ends the wait of a thread that copies a pipe to an outlet.
#[derive(Clone, Copy, PartialEq)]
pub enum PumpEvent {
    /// The pipe has bytes, or has ended.
    Readable,
    /// The writing end of the `cue` was closed.
    Cued,
    ReaderGone,
}

/// Waits until there is something for such a thread to do.
pub fn next_pump_event(
    source: BorrowedFd<'_>,
    outlet: &Outlet,
    cue: Option<BorrowedFd<'_>>,
) -> PumpEvent {
    let mut watched = Vec::new();
    let mut meanings = Vec::new();

    if let Some(stream) = outlet.stream() {
        watched.push(PollFd::new(stream, PollFlags::empty()));
        meanings.push(PumpEvent::ReaderGone);
    }
    if let Some(cue) = cue {
        watched.push(PollFd::new(cue, PollFlags::POLLIN));
        meanings.push(PumpEvent::Cued);
    }
    watched.push(PollFd::new(source, PollFlags::POLLIN));
    meanings.push(PumpEvent::Readable);

    loop {
        let _ = poll(&mut watched, hang_up_timeout());

        if let Some(place) = watched.iter().position(|it| !events_of(it).is_empty()) {
            return meanings[place];
        }

        if outlet.has_lost_its_reader() {
            return PumpEvent::ReaderGone;
        }
    }
}

fn events_of(watched: &PollFd<'_>) -> PollFlags {
    watched.revents().unwrap_or(PollFlags::empty())
}
