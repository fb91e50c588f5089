//! Files that an agent rewrites whole: what is heard of them, and what is not heard twice.

use super::replay::assert_both_say;
use crate::testing::sim::*;

const CONFIG: &str = "
[agents.a]
metrics.reviewed = { file = 'progress.json' }
documents = [{ file = 'queue.json' }, { file = 'history.json', jq = '.[]' }]
";

fn found(id: &str) -> Value {
    json!({"type": "finding", "id": id, "action": "review", "moves": "reviewed"})
}

fn filed(id: &str, state: FindingState) -> Value {
    json!({"type": "finding", "id": id, "state": state})
}

fn spent(dollars: u32) -> Value {
    json!({"type": "spend", "amount": dollars})
}

fn dated(mut event: Value, at: Time) -> Value {
    event["ts"] = json!(at);
    event
}

fn dollars_today(sim: &Sim) -> Amount {
    sim.agent().spend_today[USD]
}

#[test]
fn a_finding_is_resolved_when_its_document_drops_it_and_queued_when_it_is_back() {
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("queue.json", [found("x"), found("y")]);
    sim.write_document("history.json", [filed("x", FindingState::Failed)]);

    sim.write_document("queue.json", [found("y")]);
    assert_eq!(sim.finding("x").state, FindingState::Resolved);
    assert_eq!(sim.finding("y").state, FindingState::Queued);

    sim.write_document("queue.json", [found("x"), found("y")]);
    assert_eq!(sim.finding("x").state, FindingState::Queued);
}

#[test]
fn a_later_document_does_not_resolve_the_finding_of_an_earlier_one() {
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("history.json", [filed("x", FindingState::Failed)]);
    sim.write_document("queue.json", [found("x")]);

    sim.write_document("history.json", []);

    assert_eq!(sim.finding("x").state, FindingState::Failed);
}

#[test]
fn a_late_word_on_a_resolved_finding_is_counted_and_leaves_it_resolved() {
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("queue.json", [found("x")]);
    sim.write_document("queue.json", []);

    sim.write_document("history.json", [filed("x", FindingState::Done)]);

    assert_eq!(sim.finding("x").state, FindingState::Resolved);
    assert_eq!(sim.finding("x").attempts, 1);
}

#[test]
fn a_dismissed_finding_stays_dismissed_when_it_goes_and_comes() {
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("queue.json", [found("x")]);
    sim.command("a", Verb::Dismiss("x".into()));

    sim.write_document("queue.json", []);
    sim.write_document("queue.json", [found("x")]);

    assert_eq!(sim.finding("x").state, FindingState::Dismissed);
}

#[test]
fn an_entry_with_a_bad_field_is_counted_once_and_resolves_nothing() {
    let bad_state = json!({"type": "finding", "id": "x", "state": "sleepy"});
    let no_id = json!({"type": "finding", "id": null});
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("queue.json", [found("x"), found("y"), found("z")]);

    sim.write_document("queue.json", [bad_state.clone(), found("y")]);
    assert_eq!(sim.finding("x").state, FindingState::Queued);
    assert_eq!(sim.finding("z").state, FindingState::Resolved);

    sim.write_document("queue.json", [bad_state, no_id]);
    assert_eq!(sim.finding("y").state, FindingState::Queued);
    assert_eq!(sim.agent().skipped, 2);
}

#[test]
fn a_document_that_gives_only_rubbish_is_a_fault() {
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("queue.json", [found("x")]);

    sim.write_document("queue.json", [json!({"id": "x"})]);

    assert_eq!(sim.faults(), [CauseCode::FileUnreadable]);
    assert_eq!(sim.finding("x").state, FindingState::Queued);
}

#[test]
fn a_half_written_file_is_no_fault_unless_it_stays_so() {
    for kind in [FileFaultKind::Absent, FileFaultKind::Unfinished] {
        let mut sim = Sim::watching(CONFIG);
        sim.write_document("queue.json", [found("x")]);

        sim.machine.spoil_document("queue.json", kind, sim.now);
        sim.tell_of_files(FileNews::DocumentsChanged);
        assert_eq!(sim.faults(), NO_FAULTS);

        sim.pass(seconds(5));
        assert_eq!(sim.faults(), [CauseCode::FileUnreadable]);
        assert_eq!(sim.finding("x").state, FindingState::Queued);
        assert_both_say(&sim, Verdict::Failing);

        sim.write_document("queue.json", [found("x")]);
        assert_eq!(sim.faults(), NO_FAULTS);
        assert_eq!(sim.logged("finding").len(), 1);
    }
}

#[test]
fn what_the_last_reading_gave_is_not_repeated_even_after_a_crash() {
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("history.json", [spent(1), spent(2)]);

    sim.crash(minutes(1));
    sim.write_document("history.json", [spent(1), spent(2), spent(2)]);

    assert_eq!(dollars_today(&sim), Amount::whole(5));
}

#[test]
fn a_new_filter_does_not_count_old_entries_again() {
    let titled = |mut event: Value| {
        event["title"] = "now with a title".into();
        event
    };
    let history = [filed("x", FindingState::Reported), spent(1)];
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("history.json", history.clone());

    sim.reload(&CONFIG.replace("'.[]'", "'.[] | .'"));
    sim.write_document("history.json", history.map(titled));

    assert_eq!(sim.finding("x").title.unwrap(), "now with a title");
    assert_eq!(dollars_today(&sim), Amount::whole(1));
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn a_document_that_leaves_the_config_takes_its_findings_along() {
    let mut sim = Sim::watching(CONFIG);
    sim.write_document("queue.json", [found("x")]);

    sim.reload(&CONFIG.replace("{ file = 'queue.json' }, ", ""));
    sim.pass(seconds(1));

    assert_eq!(sim.finding("x").state, FindingState::Resolved);
}

#[test]
fn old_successes_are_not_held_against_a_metric_that_already_has_them() {
    for is_dated in [false, true] {
        let mut sim = Sim::watching(CONFIG);
        let done = |hours_ago: i64| {
            let mut event = found(&hours_ago.to_string());
            event["state"] = "done".into();

            if is_dated {
                dated(event, sim.now - hours(hours_ago))
            } else {
                event
            }
        };
        let history = vec![done(3), done(2), done(1)];

        sim.machine
            .write_metric("reviewed", 3, sim.now - minutes(59));
        sim.machine.write_document("history.json", history, sim.now);
        sim.pass(minutes(5));

        assert_eq!(sim.faults(), NO_FAULTS, "dated: {is_dated}");
    }
}

#[test]
fn successes_since_the_progress_file_was_written_are_held_against_it() {
    let mut sim = Sim::watching(CONFIG);
    let done = |id: &str, ago: i64| dated(filed(id, FindingState::Done), sim.now - minutes(ago));
    let history = vec![done("x", 30), done("y", 15)];

    sim.machine.write_metric("reviewed", 1, sim.now - hours(1));
    sim.machine
        .write_document("queue.json", vec![found("x"), found("y")], sim.now);
    sim.machine.write_document("history.json", history, sim.now);
    sim.pass(seconds(1));

    assert_eq!(sim.faults(), [CauseCode::ProgressNotWritten]);
}

#[test]
fn a_history_with_its_newest_first_repeats_only_within_the_cooldown() {
    for (gap, faults) in [(30, vec![]), (1, vec![CauseCode::RepeatingReports])] {
        let mut sim = Sim::watching(CONFIG);
        let report = |ago| dated(filed("x", FindingState::Reported), sim.now - hours(ago));

        sim.write_document("history.json", [report(0), report(gap)]);

        assert_eq!(sim.faults(), faults);
    }
}

#[test]
fn the_latest_word_on_a_finding_stands_whichever_way_its_history_runs() {
    let with_zone = |at: Time| json!(at);
    let without_zone = |at: Time| json!(at.naive_utc());

    for written in [with_zone, without_zone] {
        for order in [[0, 1], [1, 0]] {
            let mut sim = Sim::watching(CONFIG);
            let mut history = [
                filed("x", FindingState::Done),
                filed("x", FindingState::Failed),
            ];
            history[0]["ts"] = written(sim.now - minutes(30));
            history[1]["ts"] = written(sim.now - minutes(1));

            sim.write_document("history.json", order.map(|place| history[place].clone()));

            assert_eq!(sim.finding("x").state, FindingState::Failed);
        }
    }
}

#[test]
fn a_history_of_results_has_one_verdict_whichever_way_it_runs() {
    for order in [[30, 15, 1], [1, 15, 30]] {
        let mut sim = Sim::watching(CONFIG);
        let now = sim.now;
        let result = |ago| {
            dated(
                json!({"type": "result", "ok": ago == 30}),
                now - minutes(ago),
            )
        };

        sim.write_document("history.json", order.map(result));

        assert_both_say(&sim, Verdict::Failing);
    }
}

#[test]
fn a_success_with_only_a_date_follows_the_failures_of_that_day_above_it() {
    for (days_ago, verdict) in [(0, Verdict::Idle), (1, Verdict::Failing)] {
        let mut sim = Sim::watching(CONFIG);
        sim.pass(hours(12));

        let now = sim.now;
        let failure = |ago| dated(json!({"type": "result", "ok": false}), now - minutes(ago));
        let day = (now - hours(24 * days_ago)).date_naive();
        let success = json!({"type": "result", "ok": true, "ts": day});

        sim.write_document(
            "history.json",
            [failure(3), failure(2), failure(1), success],
        );

        assert_eq!(sim.agent().verdict, verdict);
    }
}

#[test]
fn a_budget_that_is_written_again_unchanged_still_holds() {
    let budget = json!({"type": "budget", "name": "llm", "limit": 4, "used": 4, "window": "hour"});
    let mut sim = Sim::watching(CONFIG);

    for _tick in 0..8 {
        sim.write_document("queue.json", [budget.clone()]);
        sim.pass(minutes(15));
    }

    assert_eq!(sim.agent().verdict, Verdict::Throttled);
    assert_eq!(sim.logged("budget").len(), 1);
}

#[test]
fn attaching_more_to_a_watched_system_does_not_hide_that_it_stands_still() {
    let attachments = [
        "log = 'agent.log'",
        "file = 'agent.log'",
        "url = 'ws://localhost/ws'",
        "documents = [{ file = 'queue.json' }]",
    ];

    for attachment in attachments {
        let metric = "metrics.reviewed = { file = 'progress.json', goal = 57 }";
        let mut sim = Sim::watching(&format!("[agents.a]\n{metric}\n{attachment}"));

        sim.pass(hours(5));

        assert_eq!(sim.faults(), [CauseCode::NoProgress], "{attachment}");
    }
}

#[test]
fn a_queue_whose_actions_are_all_handled_is_not_said_to_have_none() {
    let mut sim = Sim::watching(CONFIG);
    let action = json!({"type": "finding", "id": "a", "action": "ship", "state": "done"});

    let mut history = vec![dated(action, sim.now - hours(30))];
    history.extend(["x", "y", "z"].map(|id| filed(id, FindingState::Reported)));
    sim.write_document("history.json", history);

    assert_contains(&sim.agent().causes[0].evidence, "none left to act on");
}

#[test]
fn a_history_with_a_recent_action_is_not_only_reports() {
    for (age, faults) in [(1, vec![]), (30, vec![CauseCode::ReportOnly])] {
        let mut sim = Sim::watching(CONFIG);
        let action = json!({"type": "finding", "id": "a", "action": "ship", "state": "done"});

        let mut history = vec![dated(action, sim.now - hours(age))];
        history.extend(["x", "y", "z"].map(|id| filed(id, FindingState::Reported)));
        sim.write_document("history.json", history);

        assert_eq!(sim.faults(), faults);
    }
}
