//! Waiting on conditions.

use std::time::{Duration, Instant};

/// How long anything may take. Only a failing test waits this long, so it is generous.
pub const PATIENCE: Duration = Duration::from_secs(60);
const POLL_PERIOD: Duration = Duration::from_millis(25);

/// Polls until `probe` succeeds, and returns what it found. If it never does, its last error fails the test.
#[track_caller]
pub fn eventually<T>(probe: impl FnMut() -> Result<T, String>) -> T {
    eventually_within(PATIENCE, probe)
}

#[track_caller]
fn eventually_within<T>(patience: Duration, mut probe: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + patience;

    loop {
        match probe() {
            Ok(found) => return found,
            Err(seen) => assert!(Instant::now() < deadline, "waited in vain:\n{seen}"),
        }

        std::thread::sleep(POLL_PERIOD);
    }
}

/// Polls until a condition holds. `what` names it, should it never.
#[track_caller]
pub fn until(what: &str, holds: impl FnMut() -> bool) {
    until_within(PATIENCE, what, holds);
}

#[track_caller]
pub fn until_within(patience: Duration, what: &str, mut holds: impl FnMut() -> bool) {
    eventually_within(patience, || {
        if holds() {
            Ok(())
        } else {
            Err(what.to_owned())
        }
    });
}
