//! An agent's own plan, among its findings.

use super::replay::replayed;
use crate::present::{self, Viewer};
use crate::testing::sim::*;

fn plan(steps: &[(&str, &str)]) -> Value {
    let steps = steps
        .iter()
        .map(|(title, state)| json!({"title": title, "state": state}));

    json!({"type": "agent_plan", "steps": steps.collect::<Vec<_>>()})
}

fn session(id: &str) -> Value {
    json!({"type": "agent_session", "id": id})
}

fn planned() -> Sim {
    let steps = [
        ("Reproduce", "done"),
        ("Mend", "running"),
        ("Test", "queued"),
    ];
    let mut sim = Sim::watching("");
    sim.emit("a", [session("one"), plan(&steps)]);

    sim
}

fn titles(findings: Vec<FindingEntry>) -> Vec<String> {
    findings.into_iter().filter_map(|it| it.title).collect()
}

fn shown(sim: &Sim, filter: &str, order: FindingOrder) -> Vec<String> {
    let query = Query {
        reach: 10,
        finding_filter: filter.into(),
        finding_order: order,
        ..Query::default()
    };
    let view = present::view(&sim.engine, &query, &mut Viewer::default());

    titles(view.detail.unwrap().findings.rows)
}

#[test]
fn its_steps_come_first_and_can_be_filtered_and_sorted() {
    let mut sim = planned();
    sim.emit(
        "a",
        [json!({"type": "finding", "id": "a", "title": "A test fails"})],
    );

    assert_eq!(
        shown(&sim, "", FindingOrder::Queue),
        ["Reproduce", "Mend", "Test", "A test fails"]
    );
    assert_eq!(
        shown(&sim, "", FindingOrder::Name),
        ["Mend", "Reproduce", "Test", "A test fails"]
    );
    assert_eq!(
        shown(&sim, "test", FindingOrder::Queue),
        ["Test", "A test fails"]
    );
    assert_eq!(sim.finding("plan-2").state, FindingState::Running);
}

#[test]
fn it_outlives_a_restart_and_is_in_a_replay() {
    let mut sim = planned();
    let before = sim.snapshot().findings;

    sim.crash(seconds(1));

    assert_eq!(sim.snapshot().findings, before);
    assert_eq!(
        titles(replayed(&sim).findings),
        ["Reproduce", "Mend", "Test"]
    );
}

#[test]
fn a_new_list_replaces_it_and_a_new_session_clears_it() {
    let mut sim = planned();

    sim.emit("a", [session("one"), plan(&[("Start again", "queued")])]);
    assert_eq!(titles(sim.snapshot().findings), ["Start again"]);

    sim.emit("a", [session("two")]);
    assert_eq!(sim.snapshot().findings, []);
}

#[test]
fn neither_a_sub_agents_list_nor_a_call_that_failed_replaces_it() {
    let input = json!({"todos": [{"content": "Other", "status": "pending"}]});
    let mut sim = planned();

    sim.emit(
        "a",
        [
            json!({"type": "step", "tool": "TodoWrite", "input": input, "thread": "kid"}),
            json!({"type": "step", "tool": "TodoWrite", "input": input, "ok": false}),
        ],
    );

    assert_eq!(
        titles(sim.snapshot().findings),
        ["Reproduce", "Mend", "Test"]
    );
}

#[test]
fn it_is_bounded() {
    let title = "x".repeat(1_000);
    let mut sim = Sim::watching("");

    sim.emit("a", [plan(&vec![(title.as_str(), "queued"); 500])]);

    let kept = titles(sim.snapshot().findings);
    assert_eq!(kept.len(), 100);
    assert_eq!(kept[0], format!("{}…", &title[..300]));
}

#[test]
fn its_steps_are_in_no_report_and_cannot_be_retried_or_dismissed() {
    let mut sim = planned();

    let report = sim.report_of(Period::Today);
    assert_eq!(report.waiting, []);
    assert_eq!(report.done, []);

    for verb in [Verb::Retry("plan-3".into()), Verb::Dismiss("plan-3".into())] {
        let refusal = sim.try_command("a", verb).unwrap_err();

        assert_contains(&refusal.to_string(), "`plan-3` is a step of a's own plan");
    }
}
