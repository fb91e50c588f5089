//! A supervisor with nothing due sleeps, and still does what is owed though no command wakes it.

use std::fs;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use crate::support::*;

/// Longer than the shortest stop that counts as time away.
const LONG_STOP: Duration = Duration::from_secs(3);

const LONGER_THAN_A_START: Duration = Duration::from_secs(2);

/// Less than the minute after which a supervisor wakes anyway, and would pass these tests by chance.
const LESS_THAN_A_REST: Duration = Duration::from_secs(45);

/// Waits until all that a start has set alarms for is over, so that none of those wakes it.
fn until_at_rest(home: &Home) {
    let path = format!("/proc/{}/schedstat", home.supervisor());
    let mut last_seen = None;
    let mut unchanged_since = Instant::now();

    until("it is at rest", || {
        let seen = fs::read(&path).ok();

        if seen != last_seen {
            last_seen = seen;
            unchanged_since = Instant::now();
        }

        unchanged_since.elapsed() > LONGER_THAN_A_START
    });
}

fn count_rows(home: &Home, sql: &str) -> u64 {
    let store = open_store(home);

    store.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn a_line_of_stderr_is_stored() {
    let home = Home::agent("echo 'last words' >&2; sleep 600", "");
    let sql = "SELECT count(*) FROM tails WHERE lines LIKE '%last words%'";

    until_within(LESS_THAN_A_REST, "the line is stored", || {
        count_rows(&home, sql) == 1
    });
}

#[test]
fn a_socket_that_is_removed_is_made_again() {
    let home = Home::up("");
    let socket = home.path("state/socket");

    for _ in 0..3 {
        until_at_rest(&home);
        fs::remove_file(&socket).unwrap();

        until_within(LESS_THAN_A_REST, "the socket is back", || socket.exists());
    }
}

#[test]
fn a_stop_is_logged_as_time_away_once_it_is_over() {
    let home = Home::up("");
    let supervisor = home.supervisor();
    let sql = "SELECT count(*) FROM events WHERE json LIKE '%dogwatch.away%'";

    until_at_rest(&home);
    signal(supervisor, Signal::SIGSTOP);
    until("it has stopped", || is_stopped(supervisor));

    let stopped_at = Instant::now();
    until("the stop is long", || stopped_at.elapsed() > LONG_STOP);
    signal(supervisor, Signal::SIGCONT);

    until_within(LESS_THAN_A_REST, "the absence is logged", || {
        count_rows(&home, sql) > 0
    });
}
