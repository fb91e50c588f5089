//! What a console makes of clocks that are off: a host's, the server's and its own.

use super::*;
use crate::api::{HostEntry, Snapshot};
use crate::fleet::samples::{agent, at, open_pause, snapshot_of, summary_of};
use crate::fleet::wire::codec::{Received, encode};
use crate::fleet::wire::message::HostSummary;
use crate::model::Span;

const HOUR: i64 = 3_600;

/// Returns the summary that a host makes when its clock shows `second`, with a pause a minute old.
fn written_at(second: i64) -> HostSummary {
    summary_of(Snapshot {
        now: at(second),
        pauses: vec![open_pause(1, second - 60)],
        ..snapshot_of([agent("coder")])
    })
}

fn hear(hosts: &mut Hosts, written: i64, now: i64) {
    let message = Received {
        headers: None,
        payload: &encode(&written_at(written)),
    };

    hosts.hear_summary("a", message, at(now));
}

fn reading(shown: i64, now: i64) -> ClockReading {
    ClockReading {
        shown: at(shown),
        answered_at: at(now),
        round_trip: Span::zero(),
    }
}

fn stored(host: &str, written: i64, stored_at: i64, answer: HostAnswer) -> StoredSummary {
    StoredSummary {
        host: host.into(),
        summary: written_at(written),
        stored_at: at(stored_at),
        answer,
    }
}

fn first_entry(stored: Vec<StoredSummary>) -> HostEntry {
    hosts_of(stored, at(0))[0].entry()
}

#[test]
fn news_from_another_time_has_the_clock_read_once_and_is_then_corrected() {
    let mut hosts = Hosts::default();

    hear(&mut hosts, 2 * HOUR, 0);
    assert_eq!(hosts.take_doubted_clocks(), ["a"]);

    hosts.hear_clock("a", reading(2 * HOUR, 0));
    assert_eq!(snapshot(&hosts, at(0)).pauses[0].opened_at, at(-60));

    hear(&mut hosts, 2 * HOUR + 30, 30);
    let shown = snapshot(&hosts, at(30));

    assert_eq!(hosts.take_doubted_clocks(), [""; 0]);
    assert_eq!(shown.pauses[0].opened_at, at(-30));
    assert!(shown.warnings[0].starts_with("the clock of host a is 2h ahead of"));
}

#[test]
fn news_that_was_only_held_up_blames_no_clock() {
    let mut hosts = Hosts::default();

    hear(&mut hosts, 0, 20);
    hosts.hear_clock("a", reading(20, 20));
    let shown = snapshot(&hosts, at(20));

    assert_eq!(shown.pauses[0].opened_at, at(-60));
    assert_eq!(shown.warnings, [""; 0]);
}

#[test]
fn a_jump_of_our_own_clock_neither_kills_a_host_nor_keeps_it_alive() {
    for jump in [HOUR, -HOUR] {
        let mut hosts = Hosts::default();
        hear(&mut hosts, 0, 0);
        hosts.follow_our_clock(Span::seconds(jump));

        hosts.notice_silence(at(jump + 6));
        assert!(hosts.can_reach("a/1"));

        hosts.notice_silence(at(jump + 7));
        assert!(!hosts.can_reach("a/1"));
        assert_eq!(
            snapshot(&hosts, at(jump)).pauses[0].opened_at,
            at(jump - 60)
        );
    }
}

#[test]
fn a_silent_host_is_as_old_as_the_server_says() {
    let entry = first_entry(vec![stored("a", HOUR - 90, -90, HostAnswer::Silent)]);

    assert_eq!(entry.seen_at, at(-90));
    assert_eq!(entry.clock_offset_seconds, HOUR);
}

#[test]
fn a_server_whose_clock_is_off_is_found_out_by_a_host_that_answers() {
    let entry = first_entry(vec![
        stored("a", -90, HOUR - 90, HostAnswer::Silent),
        stored("b", -10, HOUR - 10, HostAnswer::Clock(reading(0, 0))),
    ]);

    assert_eq!(entry.seen_at, at(-90));
    assert_eq!(entry.clock_offset_seconds, 0);
}

#[test]
fn a_clock_is_read_at_the_start_only_if_the_stored_times_disagree() {
    let agree = |written, stored_at| {
        stored("a", written, stored_at, HostAnswer::Present).clocks_agree(at(0))
    };

    assert!(agree(-20, -20));
    assert!(!agree(-20, 0));
    assert!(!agree(HOUR, HOUR));
    assert!(!agree(-HOUR, -HOUR));
}
