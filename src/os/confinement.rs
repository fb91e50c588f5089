//! Ends this process when its work takes too much time or memory, or its parent has gone.
//!
//! A timer that counts processor time interrupts the work, whatever that is doing. So a busy or
//! sleeping machine uses up none of an allowance, and an idle process is never woken.

use std::io;
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU64};
use std::time::Duration;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

/// The processor time between two checks.
const TICK: Duration = Duration::from_millis(10);

/// How far the process lowers its priority, so that it takes a processor from no other.
const NICENESS: libc::c_int = 5;

/// The bytes in one unit of `ru_maxrss`.
const RESIDENT_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

static TICKS_LEFT: AtomicI64 = AtomicI64::new(i64::MAX);
static MOST_RESIDENT: AtomicU64 = AtomicU64::new(u64::MAX);
static PARENT: AtomicI32 = AtomicI32::new(0);

/// Why a confined process ended itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overrun {
    Time,
    /// It held too much, was refused more, or overflowed its stack.
    Memory,
    Panic,
}

impl Overrun {
    /// Returns the overrun that a confined process's exit code stands for, if any.
    pub fn from_exit_code(code: i32) -> Option<Self> {
        [Self::Time, Self::Memory, Self::Panic]
            .into_iter()
            .find(|overrun| overrun.exit_code() == code)
    }

    fn exit_code(self) -> i32 {
        match self {
            Self::Time => 71,
            Self::Memory => 72,
            Self::Panic => 73,
        }
    }
}

/// The limits on this process. They cannot be lifted.
pub struct Confinement {
    /// The most that it had held before, which Linux carries over from its parent.
    resident_at_start: u64,
    memory: u64,
}

impl Confinement {
    /// Begins to check this process, which has no limit until it is given an allowance.
    pub fn begin() -> io::Result<Self> {
        PARENT.store(nix::unistd::getppid().as_raw(), Relaxed);

        // A refused allocation and an overflowed stack both abort, which would leave a core file.
        std::panic::set_hook(Box::new(|_| exit(Overrun::Panic)));
        handle(Signal::SIGABRT, on_abort)?;
        handle(Signal::SIGPROF, on_tick)?;
        start_ticking()?;

        // SAFETY: it takes and returns plain numbers. If it fails, only the priority is unchanged.
        unsafe { libc::nice(NICENESS) };

        Ok(Self {
            resident_at_start: peak_resident(),
            memory: 0,
        })
    }

    /// Allows this much processor time from now on, and this much memory in all.
    ///
    /// Only the peak of memory is known, so its allowance never shrinks.
    pub fn allow(&mut self, time: Duration, memory: u64) {
        let ticks = time.as_millis() / TICK.as_millis();
        TICKS_LEFT.store(ticks.try_into().unwrap_or(i64::MAX), Relaxed);

        self.memory = self.memory.max(memory);
        MOST_RESIDENT.store(self.resident_at_start + self.memory, Relaxed);
    }
}

fn handle(signal: Signal, handler: extern "C" fn(libc::c_int)) -> nix::Result<()> {
    let flags = SaFlags::SA_RESTART | SaFlags::SA_ONSTACK;
    let action = SigAction::new(SigHandler::Handler(handler), flags, SigSet::empty());

    // SAFETY: both handlers only use atomics and make system calls.
    unsafe { sigaction(signal, &action) }?;

    Ok(())
}

fn start_ticking() -> io::Result<()> {
    let period = libc::timeval {
        tv_sec: 0,
        tv_usec: TICK.as_micros() as libc::suseconds_t,
    };
    let timer = libc::itimerval {
        it_interval: period,
        it_value: period,
    };

    // SAFETY: the timer outlives the call, and the old one is not asked for.
    if unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) } != 0 {
        return Err(io::Error::last_os_error());
    }

    Ok(())
}

extern "C" fn on_tick(_signal: libc::c_int) {
    let is_orphan = nix::unistd::getppid().as_raw() != PARENT.load(Relaxed);

    if is_orphan || TICKS_LEFT.fetch_sub(1, Relaxed) <= 0 {
        exit(Overrun::Time);
    }

    if peak_resident() > MOST_RESIDENT.load(Relaxed) {
        exit(Overrun::Memory);
    }
}

extern "C" fn on_abort(_signal: libc::c_int) {
    exit(Overrun::Memory);
}

/// Returns the most memory that this process has held, in bytes.
fn peak_resident() -> u64 {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();

    // SAFETY: the call only fills the struct, and all zeros is a valid one if it does not.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init()
    };

    usage.ru_maxrss.unsigned_abs() * RESIDENT_UNIT
}

fn exit(overrun: Overrun) -> ! {
    // SAFETY: `_exit` runs none of this process's code, so it is safe in a signal handler.
    unsafe { libc::_exit(overrun.exit_code()) }
}
