//! What a console makes of what it hears from hosts.

use std::collections::BTreeMap;

use async_nats::HeaderMap;

use super::*;
use crate::api::*;
use crate::fleet::samples::*;
use crate::fleet::wire::codec::{Received, encode};
use crate::fleet::wire::message::HostSummary;
use crate::fleet::wire::version::VERSION_HEADER;
use crate::model::*;

const A_DAY: i64 = 86_400;

/// Returns the summary of a host whose `coder` has gained 3 today, and waits in pause 1.
fn waiting_since(opened: i64) -> HostSummary {
    let mut snapshot = snapshot_of([agent("coder")]);
    snapshot.agents[0].verdict = Verdict::Waiting;
    snapshot.pauses.push(open_pause(1, opened));
    snapshot.metrics.push(metric("coder", 3));

    summary_of(snapshot)
}

fn with_fault(verdict: Verdict) -> HostSummary {
    let mut faulty = agent("coder");
    faulty.verdict = verdict;
    faulty.causes.push(Cause {
        code: CauseCode::RunFailed,
        evidence: "It failed.".into(),
        remedy: "Mend it.".into(),
        verdict: Some(verdict),
    });

    summary_of(snapshot_of([faulty]))
}

fn hear(hosts: &mut Hosts, name: &str, version: &str, payload: &[u8], now: Time) {
    let mut headers = HeaderMap::new();
    headers.insert(VERSION_HEADER, version);

    let message = Received {
        headers: Some(&headers),
        payload,
    };
    hosts.hear_summary(name, message, now);
}

/// Returns hosts `a`, `b` and so on, which have just sent these summaries.
fn fleet_of(summaries: impl IntoIterator<Item = HostSummary>) -> Hosts {
    let mut hosts = Hosts::default();

    for (name, summary) in ["a", "b", "c"].into_iter().zip(summaries) {
        hear(&mut hosts, name, "2", &encode(&summary), at(0));
    }

    hosts
}

fn wide_query() -> Query {
    Query {
        reach: 10,
        ..Query::default()
    }
}

fn view_at(hosts: &Hosts, seconds: i64) -> View {
    view(hosts, &wide_query(), &Fetched::default(), at(seconds))
}

fn pause_on_card(hosts: &Hosts) -> PauseEntry {
    view_at(hosts, 0).card.unwrap().pause
}

fn names(view: &View) -> Vec<&str> {
    view.agents.rows.iter().map(|row| &*row.name).collect()
}

fn report_of(change: i64, flat_since: Option<Time>) -> Report {
    let delta = Delta {
        agent: "coder".into(),
        name: "fixed".into(),
        change: amount(change),
        value: None,
        goal: None,
        cost_per_outcome: Spend::new(),
        from_history: false,
    };

    Report {
        since: at(-60),
        until: at(0),
        deltas: vec![delta],
        flat_since,
        ..Report::default()
    }
}

fn by_host(reports: impl IntoIterator<Item = Report>) -> BTreeMap<String, Report> {
    ["a", "b"]
        .map(String::from)
        .into_iter()
        .zip(reports)
        .collect()
}

#[test]
fn every_name_is_given_its_host() {
    let mut summary = waiting_since(0);
    summary.snapshot.warnings.push("the disk is full".into());
    summary.snapshot.budgets.push(BudgetEntry {
        name: "calls".into(),
        agent: Some("coder".into()),
        ..BudgetEntry::default()
    });

    let merged = snapshot(&fleet_of([summary]), at(0));

    assert_eq!(merged.agents[0].name, "a/coder");
    assert_eq!(merged.pauses[0].id, "a/1");
    assert_eq!(merged.pauses[0].agent, "a/coder");
    assert_eq!(merged.metrics[0].agent, "a/coder");
    assert_eq!(merged.budgets[0].name, "a/calls");
    assert_eq!(merged.budgets[0].agent.as_deref(), Some("a/coder"));
    assert_eq!(merged.warnings, ["a: the disk is full"]);
}

#[test]
fn spend_and_changes_add_up_across_hosts() {
    let hosts = fleet_of([waiting_since(0), waiting_since(0)]);

    let totals = snapshot(&hosts, at(0)).fleet.unwrap();

    assert_eq!(totals.spend_today["usd"], amount(4));
    assert_eq!(totals.change_today["fixed"], amount(6));
    assert_eq!(view_at(&hosts, 0).spend_today["usd"], amount(4));
}

#[test]
fn the_oldest_pause_of_any_host_comes_first() {
    let hosts = fleet_of([waiting_since(-10), waiting_since(-20)]);

    assert_eq!(snapshot(&hosts, at(0)).pauses[0].id, "b/1");
    assert_eq!(pause_on_card(&hosts).id, "b/1");
    assert_eq!(view_at(&hosts, 0).newest_pause.unwrap().id, "a/1");
}

#[test]
fn a_pause_that_has_closed_stays_on_the_card_that_asked_for_it() {
    let mut summary = waiting_since(0);
    summary.snapshot.pauses.push(decided_pause(2, 0));
    let mut query = wide_query();
    query.pause.id = Some("a/2".into());

    let shown = view(&fleet_of([summary]), &query, &Fetched::default(), at(0));

    assert_eq!(shown.card.unwrap().pause.id, "a/2");
    assert_eq!(shown.decided[0].id, "a/2");
    assert_eq!(shown.pauses.total, 1);
}

#[test]
fn a_filter_picks_by_host_or_verdict_and_the_header_still_counts_all() {
    let hosts = fleet_of([waiting_since(0), with_fault(Verdict::Failing)]);
    let filtered = |filter: &str| {
        let mut query = wide_query();
        query.agent_filter = filter.into();
        view(&hosts, &query, &Fetched::default(), at(0))
    };

    assert_eq!(names(&filtered("A/")), ["a/coder"]);
    assert_eq!(names(&filtered("failing")), ["b/coder"]);
    assert_eq!(filtered("failing").verdicts[&Verdict::Waiting], 1);
}

#[test]
fn the_worst_fault_of_any_host_is_named() {
    let verdicts = [Verdict::Spinning, Verdict::Failing, Verdict::Throttled];

    let worst = view_at(&fleet_of(verdicts.map(with_fault)), 0)
        .worst
        .unwrap();

    assert_eq!(worst.agent.as_deref(), Some("b/coder"));
}

#[test]
fn a_silent_host_is_offline_with_its_last_state_and_age() {
    let mut hosts = fleet_of([waiting_since(0)]);

    hosts.notice_silence(at(6));
    assert_eq!(view_at(&hosts, 6).agents.rows[0].verdict, Verdict::Waiting);

    hosts.notice_silence(at(7));
    let shown = view_at(&hosts, 7);

    assert_eq!(shown.agents.rows[0].verdict, Verdict::Offline);
    assert_eq!(shown.agents.rows[0].doing, "was waiting, 7s ago");
    assert_eq!(
        shown.worst.unwrap().cause.evidence,
        "Its host is silent, and its last news is 7s old; it was last waiting."
    );
    assert_eq!(
        pause_on_card(&hosts).why.as_deref(),
        Some("unanswerable: its host is offline")
    );
}

#[test]
fn a_beat_keeps_a_host_online_and_brings_it_back() {
    let mut hosts = fleet_of([waiting_since(0)]);

    assert_eq!(hosts.hear_beat("a", at(6)), Shown::Unchanged);
    hosts.notice_silence(at(12));
    assert!(hosts.can_reach("a/1"));

    hosts.notice_silence(at(13));
    assert!(!hosts.can_reach("a/1"));

    assert_eq!(hosts.hear_beat("a", at(14)), Shown::Changed);
    assert!(pause_on_card(&hosts).answerable);
}

#[test]
fn an_offline_hosts_spend_counts_only_until_its_day_ends() {
    let mut hosts = Hosts::default();
    hosts.insert(KnownHost::silent("a", waiting_since(0), at(0)));

    assert_eq!(hosts.spend_today(at(1))["usd"], amount(2));
    assert_eq!(hosts.spend_today(at(A_DAY)), Spend::new());
}

#[test]
fn an_offline_host_without_agents_is_a_warning() {
    let mut hosts = Hosts::default();
    hosts.insert(KnownHost::silent("a", summary_of(snapshot_of([])), at(0)));

    assert_eq!(
        view_at(&hosts, 30).warnings,
        ["host a is offline; its last news is 30s old"]
    );
}

#[test]
fn a_fleet_without_hosts_needs_attention() {
    let merged = snapshot(&Hosts::default(), at(0));

    assert!(merged.needs_attention());
    assert_eq!(
        merged.warnings,
        ["no host has joined; set [fleet] in each host's config"]
    );
}

#[test]
fn a_pause_of_a_host_without_control_cannot_be_answered() {
    let mut summary = waiting_since(0);
    summary.control = false;

    let pause = pause_on_card(&fleet_of([summary]));

    assert!(!pause.answerable);
    assert_eq!(
        pause.why.as_deref(),
        Some("unanswerable: needs control = true")
    );
}

#[test]
fn a_clipped_pause_cannot_be_answered_until_the_whole_of_it_is_fetched() {
    let mut summary = waiting_since(0);
    summary.clipped.push("1".into());
    let hosts = fleet_of([summary]);
    let is_answerable_with = |mut pause: PauseEntry| {
        rename::pause("a", &mut pause);
        let card = Card {
            pause,
            ..view_at(&hosts, 0).card.unwrap()
        };
        let fetched = Fetched {
            card: Some(card),
            detail: None,
        };

        view(&hosts, &wide_query(), &fetched, at(0))
            .card
            .unwrap()
            .pause
            .answerable
    };

    assert!(!pause_on_card(&hosts).answerable);
    assert!(!is_answerable_with(open_pause(2, 0)));
    assert!(is_answerable_with(open_pause(1, 0)));
}

#[test]
fn the_detail_of_another_agent_is_not_shown_for_the_selected_one() {
    let hosts = fleet_of([waiting_since(0), waiting_since(0)]);
    let detail_with = |fetched_for: &str| {
        let detail = Detail {
            agent: agent(fetched_for),
            actionable: 5,
            ..Detail::default()
        };
        let fetched = Fetched {
            detail: Some(detail),
            card: None,
        };

        view(&hosts, &wide_query(), &fetched, at(0)).detail.unwrap()
    };

    assert_eq!(detail_with("a/coder").actionable, 5);
    assert_eq!(detail_with("b/coder").actionable, 0);
    assert_eq!(detail_with("b/coder").metrics[0].metric.agent, "a/coder");
}

#[test]
fn a_summary_that_cannot_be_read_is_shown_as_that() {
    let mut hosts = fleet_of([waiting_since(0)]);

    hear(&mut hosts, "a", "2", b"{}", at(1));
    let shown = view_at(&hosts, 1);

    assert_eq!(
        shown.warnings,
        ["the summary of host a cannot be read: missing field `control` at line 1 column 2"]
    );
    assert_eq!(shown.agents.rows[0].verdict, Verdict::Offline);
    assert_eq!(
        shown.worst.unwrap().cause.evidence,
        "Its host's summary cannot be read; it was last waiting."
    );
    assert!(!pause_on_card(&hosts).answerable);
}

#[test]
fn neither_an_unreadable_summary_nor_a_beat_after_it_makes_old_news_fresh() {
    let mut hosts = fleet_of([waiting_since(0)]);
    hosts.notice_silence(at(10));

    hear(&mut hosts, "a", "2", b"nonsense", at(20));
    hosts.hear_beat("a", at(21));

    assert_eq!(
        view_at(&hosts, 22).agents.rows[0].doing,
        "was waiting, 22s ago"
    );
}

#[test]
fn a_readable_summary_ends_the_doubt() {
    let mut hosts = fleet_of([waiting_since(0)]);
    hear(&mut hosts, "a", "2", b"nonsense", at(1));

    hear(&mut hosts, "a", "2", &encode(&waiting_since(0)), at(2));

    assert_eq!(view_at(&hosts, 2).warnings, [""; 0]);
    assert!(pause_on_card(&hosts).answerable);
}

#[test]
fn a_host_of_a_later_version_is_listed_and_its_summary_is_not_guessed_at() {
    let mut hosts = Hosts::default();

    hear(&mut hosts, "a", "3", &encode(&waiting_since(0)), at(0));
    let merged = snapshot(&hosts, at(0));

    assert_eq!(merged.agents, []);
    assert_eq!(
        merged.warnings,
        ["the summary of host a cannot be read: \
          it is of fleet version 3, and this dogwatch reads up to 2"]
    );
    assert!(merged.needs_attention());
    assert_eq!(merged.fleet.unwrap().hosts[0].name, "a");
}

#[test]
fn reports_add_up_and_cover_every_hosts_period() {
    let hosts = fleet_of([waiting_since(0), waiting_since(0)]);
    let earlier = Report {
        since: at(-3_600),
        ..report_of(2, None)
    };

    let merged = report(&hosts, by_host([report_of(1, None), earlier]), at(0));

    assert_eq!(merged.total_change["fixed"], amount(3));
    assert_eq!(merged.deltas[1].agent, "b/coder");
    assert_eq!(merged.since, at(-3_600));
}

#[test]
fn a_fleet_is_flat_only_if_no_host_moved_and_then_since_the_last_one_did() {
    let hosts = fleet_of([waiting_since(0), waiting_since(0)]);
    let flat_since = |other: Report| {
        let reports = by_host([report_of(0, Some(at(-900))), other]);
        report(&hosts, reports, at(0)).flat_since
    };

    assert_eq!(flat_since(report_of(0, Some(at(-300)))), Some(at(-300)));
    assert_eq!(flat_since(report_of(1, None)), None);
}

#[test]
fn a_report_says_whose_figures_it_lacks() {
    let hosts = fleet_of([waiting_since(0), waiting_since(0)]);

    let merged = report(&hosts, by_host([report_of(1, None)]), at(30));

    assert_eq!(merged.causes[0].agent.as_deref(), Some("b"));
    assert_eq!(
        merged.causes[0].cause.evidence,
        "Its host is silent, and its last news is 30s old, so its figures are not in this report."
    );
}

/// Returns the summary of a host whose `coder` has worked in the present hour, and awaits a prompt.
fn in_turn() -> HostSummary {
    let mut hours = vec![Hour::Quiet; 23];
    hours.push(Hour::Worked(8));

    let day = AgentDay {
        since: Some(at(-90)),
        turn_since: Some(at(-90)),
        repository: Some("shop".into()),
        task: Some("Fix it.".into()),
        hours,
        today: Some(DayChange {
            metric: "fixed".into(),
            change: amount(3),
            better: Better::default(),
        }),
    };

    let mut snapshot = snapshot_of([agent("coder")]);
    snapshot.agents[0].your_turn = true;
    snapshot.days.insert("coder".into(), day);

    summary_of(snapshot)
}

#[test]
fn a_row_has_the_day_that_its_host_sent_and_no_snapshot_prints_it() {
    let hosts = fleet_of([in_turn()]);

    let view = view_at(&hosts, 1);
    let line = &view.agents.rows[0];

    assert_eq!(line.repository.as_deref(), Some("shop"));
    assert_eq!(line.hours[22..], [Hour::Quiet, Hour::Worked(8)]);
    assert_eq!(line.today.as_ref().unwrap().change, amount(3));
    assert_eq!(line.spend_today["usd"], amount(2));
    assert_eq!(view.newest_turn.unwrap().since, at(-90));
    assert_eq!(snapshot(&hosts, at(1)).days, BTreeMap::new());
}

#[test]
fn the_day_of_a_silent_host_moves_on_without_it() {
    let mut hosts = fleet_of([in_turn()]);
    hosts.notice_silence(at(60));

    let view = view_at(&hosts, 2 * 3_600);
    let line = &view.agents.rows[0];
    let offline = Hour::Hindered(Verdict::Offline);

    assert_eq!(line.hours[21..], [Hour::Worked(8), Hour::Quiet, offline]);
    assert_eq!(line.since, Some(at(0)));
    assert_eq!(view.newest_turn, None);

    let next_day = view_at(&hosts, A_DAY).agents.rows.remove(0);

    assert_eq!(next_day.today, None);
    assert_eq!(next_day.spend_today, Spend::new());
}

#[test]
fn a_host_of_the_first_release_gives_a_row_with_no_day() {
    let mut hosts = Hosts::default();
    hear(&mut hosts, "a", "1", &encode(&waiting_since(0)), at(0));

    let line = view_at(&hosts, 1).agents.rows.remove(0);

    assert_eq!(line.verdict, Verdict::Waiting);
    assert_eq!(line.hours, []);
    assert_eq!(line.spend_today["usd"], amount(2));
}
