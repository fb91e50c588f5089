//! Cuts a snapshot down to a summary that fits one message.

use crate::api::{PauseEntry, Snapshot};
use crate::config::Fleet;
use crate::fleet::wire::codec::encode;
use crate::fleet::wire::message::HostSummary;
use crate::model::words;
use crate::present::entries;

/// A summary has this many of the latest decided pauses.
const DECIDED_KEPT: usize = 10;
/// A larger open pause goes as its headline. A console fetches the rest before it can be answered.
const LARGEST_WHOLE_PAUSE: usize = 8 << 10;
/// A summary that is too large keeps this many warnings.
const WARNINGS_KEPT: usize = 3;
/// A note or a warning that is cut keeps this many bytes.
const LINE_BYTES: usize = 200;
const CUT_TO_FIT: &str =
    "its summary was cut to fit the server's payload limit, so totals may fall short";

/// Returns what every fleet console gets unasked, in at most `limit` bytes.
pub fn summarize(mut snapshot: Snapshot, config: &Fleet, limit: usize) -> HostSummary {
    snapshot.runs.clear();
    drop_older_decided_pauses(&mut snapshot);

    let mut summary = HostSummary {
        control: config.control,
        snapshot,
        clipped: Vec::new(),
        unstored: false,
    };
    clip_pauses(&mut summary, |pause| {
        !pause.is_open() || encode(pause).len() > LARGEST_WHOLE_PAUSE
    });

    let fits = |summary: &HostSummary| encode(summary).len() <= limit;
    if fits(&summary) {
        return summary;
    }

    // Nothing is counted or answered by these, so their loss needs no warning.
    summary.snapshot.days.clear();
    if fits(&summary) {
        return summary;
    }

    clip_pauses(&mut summary, |_| true);
    clip_warnings(&mut summary.snapshot.warnings);

    while !fits(&summary) && has_rows(&summary.snapshot) {
        halve_least_needed_list(&mut summary);
    }

    summary
}

fn drop_older_decided_pauses(snapshot: &mut Snapshot) {
    let all = snapshot.pauses.iter();
    let mut decided: Vec<&PauseEntry> = all.filter(|pause| !pause.is_open()).collect();
    decided.sort_by_key(|pause| (pause.closed_at.unwrap_or(snapshot.now), &pause.id));

    decided.truncate(decided.len().saturating_sub(DECIDED_KEPT));
    let older: Vec<String> = decided.iter().map(|pause| pause.id.clone()).collect();

    snapshot.pauses.retain(|pause| !older.contains(&pause.id));
}

/// Cuts each chosen pause down to its headline, and lists the open ones among them as clipped.
fn clip_pauses(summary: &mut HostSummary, is_chosen: impl Fn(&PauseEntry) -> bool) {
    for pause in &mut summary.snapshot.pauses {
        if !is_chosen(pause) {
            continue;
        }

        pause.message = Some(entries::pause_headline(pause));
        pause.reason = None;
        pause.detail = None;
        pause.input = None;
        pause.command = None;
        pause.other_fields.clear();
        pause.options.clear();

        if let Some(note) = &mut pause.note {
            *note = words::line(note, LINE_BYTES);
        }

        if pause.is_open() {
            summary.clipped.push(pause.id.clone());
        }
    }
}

/// Keeps the start of the first few warnings, and adds one that says that the summary was cut.
fn clip_warnings(warnings: &mut Vec<String>) {
    warnings.truncate(WARNINGS_KEPT);

    for warning in warnings.iter_mut() {
        *warning = words::line(warning, LINE_BYTES);
    }

    warnings.push(CUT_TO_FIT.into());
}

/// Whether anything is left that [`halve_least_needed_list`] could drop.
fn has_rows(snapshot: &Snapshot) -> bool {
    !snapshot.metrics.is_empty()
        || !snapshot.budgets.is_empty()
        || !snapshot.checks.is_empty()
        || !snapshot.agents.is_empty()
        || !snapshot.pauses.is_empty()
}

fn halve_least_needed_list(summary: &mut HostSummary) {
    let snapshot = &mut summary.snapshot;

    if !snapshot.metrics.is_empty() {
        halve(&mut snapshot.metrics);
    } else if !snapshot.budgets.is_empty() {
        halve(&mut snapshot.budgets);
    } else if !snapshot.checks.is_empty() {
        halve(&mut snapshot.checks);
    } else if snapshot.agents.len() > snapshot.pauses.len() {
        halve(&mut snapshot.agents);
    } else {
        halve(&mut snapshot.pauses);
    }

    let is_kept = |id: &String| snapshot.pauses.iter().any(|pause| pause.id == *id);
    summary.clipped.retain(is_kept);
}

fn halve<T>(list: &mut Vec<T>) {
    list.truncate(list.len() / 2);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fleet::samples::{agent, decided_pause, metric, open_pause, snapshot_of};

    const ROOMY: usize = 1 << 20;

    fn ids(summary: &HostSummary) -> Vec<&str> {
        let pauses = summary.snapshot.pauses.iter();

        pauses.map(|pause| pause.id.as_str()).collect()
    }

    #[test]
    fn a_large_pause_goes_as_its_headline_and_a_small_one_whole() {
        let mut snapshot = snapshot_of([agent("coder")]);
        snapshot.pauses = vec![open_pause(1, 0), open_pause(2, 0)];
        snapshot.pauses[1].detail = Some("x".repeat(LARGEST_WHOLE_PAUSE));

        let summary = summarize(snapshot, &Fleet::default(), ROOMY);

        assert_eq!(summary.clipped, ["2"]);
        assert_eq!(summary.snapshot.pauses[0], open_pause(1, 0));
        assert_eq!(summary.snapshot.pauses[1].detail, None);
    }

    #[test]
    fn every_open_pause_is_kept_and_only_the_latest_decided_ones() {
        let mut snapshot = snapshot_of([agent("coder")]);
        snapshot.pauses.push(open_pause(1, 0));
        snapshot
            .pauses
            .extend((2..=13).map(|id| decided_pause(id, id.into())));

        let summary = summarize(snapshot, &Fleet::default(), ROOMY);

        let kept = ["1", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13"];
        assert_eq!(ids(&summary), kept);
    }

    #[test]
    fn a_summary_that_is_too_large_loses_metrics_first_and_says_so() {
        let limit = 4_000;
        let mut snapshot = snapshot_of([agent("coder")]);
        snapshot.pauses.push(open_pause(1, 0));
        snapshot.metrics = vec![metric("coder", 1); 100];

        let summary = summarize(snapshot, &Fleet::default(), limit);

        assert!(encode(&summary).len() <= limit);
        assert_eq!(summary.snapshot.agents.len(), 1);
        assert_eq!(ids(&summary), ["1"]);
        assert_eq!(summary.snapshot.warnings, [CUT_TO_FIT]);
    }

    #[test]
    fn the_agents_days_go_before_anything_else() {
        let mut snapshot = snapshot_of([agent("coder")]);
        snapshot.pauses.push(open_pause(1, 0));

        let without_days = summarize(snapshot.clone(), &Fleet::default(), ROOMY);
        let limit = encode(&without_days).len();
        snapshot.days.insert("coder".into(), Default::default());

        assert_eq!(summarize(snapshot, &Fleet::default(), limit), without_days);
    }

    #[test]
    fn cutting_ends_even_if_nothing_would_fit() {
        let mut snapshot = snapshot_of([agent("coder")]);
        snapshot.pauses.push(open_pause(1, 0));

        let summary = summarize(snapshot, &Fleet::default(), 0);

        assert_eq!(summary.snapshot.agents, []);
        assert_eq!(summary.clipped, [""; 0]);
    }
}
