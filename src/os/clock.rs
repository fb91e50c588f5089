//! The wall clock, and one that nobody can set.

use std::time::Duration;

use chrono::{DateTime, SubsecRound, Utc};
use nix::time::{ClockId, clock_gettime};

/// Times are stored and sent in milliseconds, so a finer one would not come back the same.
const FRACTION_DIGITS: u16 = 3;

#[cfg(target_os = "linux")]
const CLOCK_THROUGH_SLEEP: ClockId = ClockId::CLOCK_BOOTTIME;
#[cfg(not(target_os = "linux"))]
const CLOCK_THROUGH_SLEEP: ClockId = ClockId::CLOCK_MONOTONIC;

/// Returns the wall clock's time, to the millisecond.
pub fn now() -> DateTime<Utc> {
    Utc::now().trunc_subsecs(FRACTION_DIGITS)
}

/// Reads a clock that runs on through sleep and that nobody can set. Against it, a jump of the wall clock shows.
pub fn since_boot() -> Duration {
    // It fails only for a clock that the system does not have.
    clock_gettime(CLOCK_THROUGH_SLEEP).map_or(Duration::ZERO, Duration::from)
}
