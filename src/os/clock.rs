//! The wall clock, one that nobody can set, and whether this process was stopped.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use chrono::{DateTime, SubsecRound, Utc};
use nix::time::{ClockId, clock_gettime};

/// Times are stored and sent in milliseconds, so a finer one would not come back the same.
const FRACTION_DIGITS: u16 = 3;

#[cfg(target_os = "linux")]
const CLOCK_THROUGH_SLEEP: ClockId = ClockId::CLOCK_BOOTTIME;
#[cfg(not(target_os = "linux"))]
const CLOCK_THROUGH_SLEEP: ClockId = ClockId::CLOCK_MONOTONIC;

static TIMES_CONTINUED: AtomicU64 = AtomicU64::new(0);

/// Returns the wall clock's time, to the millisecond.
pub fn now() -> DateTime<Utc> {
    Utc::now().trunc_subsecs(FRACTION_DIGITS)
}

/// Reads a clock that runs on through sleep and that nobody can set. Against it, a jump of the wall clock shows.
pub fn since_boot() -> Duration {
    // It fails only for a clock that the system does not have.
    clock_gettime(CLOCK_THROUGH_SLEEP).map_or(Duration::ZERO, Duration::from)
}

/// Starts the count that [`times_continued`] returns.
pub fn count_continuations() -> io::Result<()> {
    let count = || _ = TIMES_CONTINUED.fetch_add(1, Ordering::Relaxed);

    // SAFETY: the handler only adds to an atomic, which is async-signal-safe.
    unsafe { signal_hook_registry::register(libc::SIGCONT, count) }?;

    Ok(())
}

/// Returns how often this process has been sent SIGCONT, as it is after a stop.
pub fn times_continued() -> u64 {
    TIMES_CONTINUED.load(Ordering::Relaxed)
}
