//! What this process was started with, so that a command can be started with exactly the same.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::sys::signal::{Signal, raise};
use nix::unistd::{getpid, getppid};

use super::signal_set::{self, SignalSet};
use crate::os::process::die_with_parent;
use crate::os::procfs::numbered_entries;

const STANDARD_DESCRIPTORS: [RawFd; 3] = [0, 1, 2];

static WAS_SIGPIPE_IGNORED: AtomicBool = AtomicBool::new(false);
static WAS_SIGCHLD_IGNORED: AtomicBool = AtomicBool::new(false);
static WAS_CLOSED: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];

/// Rust's runtime ignores SIGPIPE and opens closed standard descriptors before `main`, so the loader calls this first.
#[used]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
static BEFORE_MAIN: extern "C" fn() = note_what_the_runtime_changes;

extern "C" fn note_what_the_runtime_changes() {
    WAS_SIGPIPE_IGNORED.store(signal_set::is_ignored(libc::SIGPIPE), Ordering::Relaxed);

    for (descriptor, was_closed) in STANDARD_DESCRIPTORS.into_iter().zip(&WAS_CLOSED) {
        was_closed.store(!is_open(descriptor), Ordering::Relaxed);
    }
}

/// Lets this process learn how its children end, which it cannot if its caller has left SIGCHLD ignored.
pub fn keep_exit_statuses() {
    if signal_set::is_ignored(libc::SIGCHLD) {
        WAS_SIGCHLD_IGNORED.store(true, Ordering::Relaxed);
        signal_set::restore_default(libc::SIGCHLD);
    }
}

/// The signal state and the descriptors that the caller gave this process.
pub struct Inheritance {
    mask: SignalSet,
    /// Those beyond the standard three.
    descriptors: Vec<RawFd>,
}

impl Inheritance {
    /// Call it before this process opens anything of its own, or touches a signal.
    pub fn note() -> Self {
        let mut descriptors = numbered_entries("/dev/fd");
        descriptors.retain(|&descriptor| descriptor > libc::STDERR_FILENO && is_open(descriptor));

        Self {
            mask: SignalSet::blocked(),
            descriptors,
        }
    }

    /// Whether the caller left this standard descriptor closed.
    pub(super) fn was_closed(descriptor: RawFd) -> bool {
        let mut standard = STANDARD_DESCRIPTORS.into_iter().zip(&WAS_CLOSED);

        standard.any(|(it, was_closed)| it == descriptor && was_closed.load(Ordering::Relaxed))
    }

    /// Returns a command that starts as it would have if the caller had started it.
    pub fn command(&self, program: &OsString, arguments: &[OsString]) -> Command {
        let mask = self.mask;

        let restore = move || {
            if WAS_SIGPIPE_IGNORED.load(Ordering::Relaxed) {
                signal_set::ignore(libc::SIGPIPE);
            }
            if WAS_SIGCHLD_IGNORED.load(Ordering::Relaxed) {
                signal_set::ignore(libc::SIGCHLD);
            }

            for descriptor in STANDARD_DESCRIPTORS {
                if Self::was_closed(descriptor) {
                    // SAFETY: it only marks a descriptor to be closed as the command starts.
                    unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
                }
            }

            mask.make_mask();
            Ok(())
        };

        let mut command = Command::new(program);
        command.args(arguments);
        // SAFETY: signal, fcntl and sigprocmask are async-signal-safe, and the closure allocates nothing.
        unsafe { command.pre_exec(restore) };

        command
    }

    /// Returns the same for a child. A KILL for this process cannot be passed on, so the child dies with it.
    pub fn child_command(&self, program: &OsString, arguments: &[OsString]) -> Command {
        let parent = getpid();
        let bind = move || {
            die_with_parent()?;

            // The parent may have been killed since the fork.
            if getppid() != parent {
                raise(Signal::SIGKILL)?;
            }
            Ok(())
        };

        let mut command = self.command(program, arguments);
        // SAFETY: these are plain system calls, and the closure allocates nothing.
        unsafe { command.pre_exec(bind) };

        command
    }

    /// Lets signals reach this process as they did at its start.
    pub fn restore_mask(&self) {
        self.mask.make_mask();
    }

    /// Gives up every inherited descriptor, so that we hold no pipe or lock that the command has let go of.
    pub fn release(&mut self) {
        for descriptor in self.descriptors.drain(..) {
            // SAFETY: no value owns these, since they were open before this process had opened anything.
            unsafe { libc::close(descriptor) };
        }

        let Ok(null) = File::options().read(true).write(true).open("/dev/null") else {
            return;
        };
        for descriptor in STANDARD_DESCRIPTORS {
            // SAFETY: both are open, and the standard streams may be pointed anywhere.
            unsafe { libc::dup2(null.as_raw_fd(), descriptor) };
        }
    }
}

fn is_open(descriptor: RawFd) -> bool {
    // SAFETY: it only reads the descriptor's flags.
    unsafe { libc::fcntl(descriptor, libc::F_GETFD) != -1 }
}
