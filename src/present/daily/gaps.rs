//! What a report did not see or could not read, so that a gap does not pass for a quiet time.

use std::collections::BTreeMap;

use super::lists;
use crate::api::{Downtime, Report};
use crate::model::{Span, words};
use crate::present::document::{Phrase, TextRole};

/// So many hosts that were away are named, and so many times for each.
const HOSTS: usize = 10;
const TIMES: usize = 3;

/// Says when dogwatch was away, in a line for each host.
pub fn downtime_lines(report: &Report) -> Vec<Phrase> {
    let mut by_host = BTreeMap::<&str, Vec<&Downtime>>::new();

    for downtime in &report.away {
        let host = downtime.host.as_deref().unwrap_or("dogwatch");
        by_host.entry(host).or_default().push(downtime);
    }

    let lines = by_host.iter();
    let lines = lines.map(|(host, away)| downtime_line(host, away, report));

    lists::first_of(lines, HOSTS)
}

/// Returns how long dogwatch was away, if that was most of the period. One host of a fleet is not
/// all of it.
pub fn long_downtime(report: &Report) -> Option<Span> {
    let own = report.away.iter().filter(|it| it.host.is_none());
    let total: Span = own.map(Downtime::length).sum();

    if report.away.is_empty() || total * 2 <= report.until - report.since {
        return None;
    }

    Some(total)
}

/// Says which of the period's records are missing, or are not dogwatch's own.
pub fn records_line(report: &Report) -> Option<Phrase> {
    let mut gaps = Vec::new();

    if report.deltas.iter().any(|delta| delta.from_history) {
        gaps.push(
            "Counts from before an agent was first seen are of its repository, whoever committed."
                .to_owned(),
        );
    }

    if let Some(at) = report.kept_since {
        let at = report.calendar.date_and_time(at);
        gaps.push(format!(
            "Runs, commits and findings from before {at} are past `retention`, and may be missing."
        ));
    }

    if report.unread > 0 {
        let records = words::count(report.unread, "record");
        gaps.push(format!(
            "The earliest {records} of runs, changes and findings were left unread. \
             A shorter period has them."
        ));
    }

    if gaps.is_empty() {
        return None;
    }

    Some(Phrase::new(TextRole::Aside, gaps.join(" ")))
}

fn downtime_line(host: &str, away: &[&Downtime], report: &Report) -> Phrase {
    let total = words::age(away.iter().map(|it| it.length()).sum());

    let times = away.iter().map(|downtime| {
        let since = report.calendar.clock(downtime.since, report.until);
        let until = report.calendar.clock(downtime.until, report.until);

        Phrase::of_text(format!("{since} to {until}"))
    });
    let times = Phrase::joined(lists::first_of(times, TIMES), ", ");

    let lead = Phrase::new(TextRole::Bad, format!("Not watched for {total}"))
        .and_text(format!(": {host} was down or asleep from"));

    Phrase::joined([lead, times], " ")
}
