//! Turns signals into something that `poll` can wait for.

use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use nix::errno::Errno;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

/// A child's exit rings the bell. TERM and its kin do only that: the keeper ends when the supervisor has.
const RINGING_SIGNALS: [Signal; 4] = [
    Signal::SIGCHLD,
    Signal::SIGTERM,
    Signal::SIGINT,
    Signal::SIGHUP,
];

/// How many rings are cleared at once. Any more only wake the loop again.
const RINGS_PER_READ: usize = 256;

/// The socket that the signal handler writes to. It is never closed.
static BELL_PULL: OnceLock<UnixStream> = OnceLock::new();

/// A descriptor that becomes readable when a signal arrives.
pub struct Bell {
    rings: UnixStream,
}

impl Bell {
    /// Takes over the signals for the rest of this process's life. It can be done only once.
    pub fn install() -> io::Result<Self> {
        let (rings, pull) = UnixStream::pair()?;
        rings.set_nonblocking(true)?;
        pull.set_nonblocking(true)?;

        if BELL_PULL.set(pull).is_err() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }

        let action = SigAction::new(
            SigHandler::Handler(ring),
            SaFlags::SA_RESTART,
            SigSet::empty(),
        );

        for signal in RINGING_SIGNALS {
            // SAFETY: the handler only loads a value that is already set, and calls write.
            unsafe { sigaction(signal, &action) }?;
        }

        Ok(Self { rings })
    }

    /// Clears the rings so far, if there are any.
    pub fn reset(&mut self) {
        let _ = self.rings.read(&mut [0; RINGS_PER_READ]);
    }
}

impl AsFd for Bell {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.rings.as_fd()
    }
}

extern "C" fn ring(_signal: libc::c_int) {
    let Some(pull) = BELL_PULL.get() else {
        return;
    };

    // The code that was interrupted may be about to read errno.
    let errno = Errno::last_raw();
    let byte = [0_u8];

    // SAFETY: write is async-signal-safe, the byte outlives the call, and the descriptor is never closed.
    unsafe { libc::write(pull.as_raw_fd(), byte.as_ptr().cast(), byte.len()) };

    Errno::set_raw(errno);
}
