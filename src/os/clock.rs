use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use chrono::{DateTime, SubsecRound, Utc};
use nix::time::{ClockId, clock_gettime};

pub fn now() -> DateTime<Utc> {
    Utc::now().trunc_subsecs(3)
}

/// A clock that runs on through sleep and that nobody can set. Against it, a jump of the wall clock shows.
pub fn since_boot() -> Duration {
    #[cfg(target_os = "linux")]
    let clock = ClockId::CLOCK_BOOTTIME;
    #[cfg(not(target_os = "linux"))]
    let clock = ClockId::CLOCK_MONOTONIC;
    clock_gettime(clock).map_or(Duration::ZERO, Duration::from)
}

/// A word that no other call, in any process, gives.
pub fn nonce() -> String {
    format!(
        "{:016x}",
        RandomState::new().hash_one((std::process::id(), Utc::now()))
    )
}
