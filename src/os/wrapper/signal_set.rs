//! Signals by their numbers, since a command may use real-time ones, which have no names.

use std::mem::MaybeUninit;
use std::ptr;
use std::thread;
use std::time::Duration;

use nix::sys::resource::{Resource, setrlimit};

use crate::os::procfs::Pid;

/// What a shell adds to a signal's number to make an exit code of it.
const SIGNALLED: i32 = 128;

pub type SignalNumber = libc::c_int;

/// A signal that has come.
pub struct SentSignal {
    pub number: SignalNumber,
    /// The process that sent it with `kill`. Only Linux tells.
    pub sender: Option<Pid>,
}

#[derive(Clone, Copy)]
pub(super) struct SignalSet(libc::sigset_t);

impl SignalSet {
    fn of(signals: &[SignalNumber]) -> Self {
        let mut set = MaybeUninit::zeroed();

        // SAFETY: sigemptyset initialises the set, and sigaddset refuses a number that is no signal.
        unsafe {
            libc::sigemptyset(set.as_mut_ptr());
            for &signal in signals {
                libc::sigaddset(set.as_mut_ptr(), signal);
            }

            Self(set.assume_init())
        }
    }

    fn all() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: the set is valid.
        unsafe { libc::sigfillset(&raw mut set.0) };

        set
    }

    /// Returns the signals that this thread blocks.
    pub fn blocked() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: the set is valid, and with no new mask nothing is changed.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &raw mut set.0) };

        set
    }

    fn pending() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: the set is valid.
        unsafe { libc::sigpending(&raw mut set.0) };

        set
    }

    fn contains(&self, signal: SignalNumber) -> bool {
        // SAFETY: the set is valid.
        unsafe { libc::sigismember(&raw const self.0, signal) == 1 }
    }

    fn remove(&mut self, signal: SignalNumber) {
        // SAFETY: the set is valid.
        unsafe { libc::sigdelset(&raw mut self.0, signal) };
    }

    /// Has this thread block exactly these. It is safe between fork and exec.
    pub fn make_mask(&self) {
        self.change_mask(libc::SIG_SETMASK);
    }

    fn change_mask(&self, how: libc::c_int) {
        // SAFETY: the set is valid.
        unsafe { libc::pthread_sigmask(how, &raw const self.0, ptr::null_mut()) };
    }

    /// Waits for one of these, which must be blocked, and takes it.
    #[cfg(target_os = "linux")]
    fn take(&self) -> SentSignal {
        // SAFETY: it holds only numbers and raw pointers, so all zeroes are valid.
        let mut details: libc::siginfo_t = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are valid for the call.
        while unsafe { libc::sigwaitinfo(&raw const self.0, &raw mut details) } == -1 {}

        let mut sender = None;
        if details.si_code == libc::SI_USER {
            // SAFETY: with that code, the union holds the sender.
            sender = Some(unsafe { details.si_pid() });
        }

        SentSignal {
            number: details.si_signo,
            sender,
        }
    }

    /// Waits for one of these, which must be blocked, and takes it.
    #[cfg(not(target_os = "linux"))]
    fn take(&self) -> SentSignal {
        let mut number = 0;
        // SAFETY: both pointers are valid for the call.
        while unsafe { libc::sigwait(&raw const self.0, &raw mut number) } != 0 {}

        SentSignal {
            number,
            sender: None,
        }
    }
}

/// Signals that do nothing to this process, and wait to be taken.
pub struct BlockedSignals {
    blocked: SignalSet,
    /// Those that had come by the last call of [`Self::note_early`], and have not been asked about since.
    early: SignalSet,
}

impl BlockedSignals {
    /// Blocks every signal, in this thread and in the threads and forks that it goes on to make.
    pub fn all() -> Self {
        extern "C" fn do_nothing(_signal: SignalNumber) {}

        // macOS drops a SIGCHLD that has no handler.
        let handler: extern "C" fn(SignalNumber) = do_nothing;
        set_action(libc::SIGCHLD, handler as libc::sighandler_t);

        Self::block(SignalSet::all())
    }

    /// Blocks Ctrl-C, TERM and HUP, but for those that the caller has us ignore, as `nohup` does.
    pub fn requests_to_end() -> Self {
        let mut signals = vec![libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
        signals.retain(|&signal| !is_ignored(signal));

        Self::block(SignalSet::of(&signals))
    }

    fn block(blocked: SignalSet) -> Self {
        blocked.change_mask(libc::SIG_BLOCK);

        Self {
            blocked,
            early: SignalSet::of(&[]),
        }
    }

    /// Waits for the next signal.
    pub fn next(&self) -> SentSignal {
        self.blocked.take()
    }

    /// Takes this signal if it has come, and says whether it had.
    pub fn take_if_pending(&self, signal: SignalNumber) -> bool {
        let is_pending = SignalSet::pending().contains(signal);
        if is_pending {
            SignalSet::of(&[signal]).take();
        }

        is_pending
    }

    /// Remembers which signals have come so far.
    pub fn note_early(&mut self) {
        self.early = SignalSet::pending();
    }

    /// Whether this signal was among those. It says so once.
    pub fn was_early(&mut self, signal: SignalNumber) -> bool {
        let was_early = self.early.contains(signal);
        self.early.remove(signal);

        was_early
    }

    /// Has [`Self::next`] return SIGCHLD after this long.
    pub fn wake_after(&self, wait: Duration) {
        thread::spawn(move || {
            thread::sleep(wait);
            let _ = nix::sys::signal::kill(nix::unistd::getpid(), nix::sys::signal::SIGCHLD);
        });
    }

    /// Stops this process by a signal that stops, and returns once it is continued.
    pub fn stop_by(&self, signal: SignalNumber) {
        deliver_to_self(signal);

        self.blocked.change_mask(libc::SIG_BLOCK);
    }
}

/// Ends this process by a signal, so that its caller sees the same as of a command that the signal ended.
pub fn die_by(signal: SignalNumber) -> ! {
    // A core of ours would overwrite the command's.
    let _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
    deliver_to_self(signal);

    // The first process of a container cannot signal itself.
    std::process::exit(SIGNALLED + signal)
}

fn deliver_to_self(signal: SignalNumber) {
    restore_default(signal);

    // SAFETY: it takes only a number.
    unsafe { libc::raise(signal) };
    SignalSet::of(&[signal]).change_mask(libc::SIG_UNBLOCK);
}

pub(super) fn is_ignored(signal: SignalNumber) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();

    // SAFETY: with no new action nothing is changed, and all zeroes are a valid action.
    unsafe {
        libc::sigaction(signal, ptr::null(), action.as_mut_ptr());

        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

pub(super) fn ignore(signal: SignalNumber) {
    set_action(signal, libc::SIG_IGN);
}

pub(super) fn restore_default(signal: SignalNumber) {
    set_action(signal, libc::SIG_DFL);
}

fn set_action(signal: SignalNumber, action: libc::sighandler_t) {
    // SAFETY: each action here is the default, to ignore, or a handler that does nothing.
    unsafe { libc::signal(signal, action) };
}
