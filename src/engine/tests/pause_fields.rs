//! What a pause carries under names of its own.

use crate::present::pause_fields;
use crate::testing::sim::*;

fn pause_with(fields: Value) -> Value {
    json!({"type": "autonomy_paused", "resume_token": "t", "data": fields})
}

fn paused(fields: Value) -> Sim {
    let mut sim = Sim::watching("");
    sim.emit("a", [pause_with(fields)]);

    sim
}

fn rows(sim: &Sim) -> Vec<String> {
    let fields = pause_fields::of(&sim.open_pause());

    fields
        .iter()
        .map(|it| format!("{}: {}", it.name, it.text))
        .collect()
}

#[test]
fn every_field_is_in_words_before_a_restart_and_after() {
    let mut sim = paused(json!({
        "elapsed_seconds": 312.4,
        "progress": {"step": 2, "total_steps": 10, "phase": "tests"},
        "files": ["a.py", "b.py"],
        "tries": [{"ok": false}],
    }));
    let expected = [
        "elapsed_seconds: 312.4 (5m 12s)",
        "progress: step 2 of 10",
        "progress.phase: tests",
        "files: a.py, b.py",
        "tries.1.ok: false",
    ];
    assert_eq!(rows(&sim), expected);

    sim.crash(seconds(1));
    assert_eq!(rows(&sim), expected);
}

#[test]
fn a_huge_field_is_cut_and_costs_neither_the_pause_nor_the_next_field() {
    let sim = paused(json!({"history": "x".repeat(2 * limits::PAUSE), "cost": 3}));
    let rows = rows(&sim);

    assert!(rows[0].len() < limits::PAUSE_FIELDS);
    assert!(rows[0].ends_with('…'));
    assert_eq!(rows[1], "cost: 3");
}

#[test]
fn a_repeat_is_the_same_pause_unless_more_than_its_time_has_changed() {
    let mut sim = paused(json!({"elapsed_seconds": 1, "command": "ls"}));

    sim.emit(
        "a",
        [pause_with(json!({"elapsed_seconds": 2, "command": "ls"}))],
    );
    assert_eq!(sim.open_pause().id, "1");

    sim.emit(
        "a",
        [pause_with(
            json!({"elapsed_seconds": 3, "command": "rm -rf /srv"}),
        )],
    );
    assert_eq!(sim.open_pause().id, "2");
    assert!(sim.open_pause().risky);
}

#[test]
fn a_field_of_another_shape_is_shown_and_does_not_cost_the_pause() {
    for (fields, row) in [
        (json!({"options": [{"id": "a"}]}), "options.1.id: a"),
        (json!({"options": {"yes": "go"}}), "options.yes: go"),
        (json!({"expires_in": "5m", "risky": null}), "expires_in: 5m"),
    ] {
        let sim = paused(fields);

        assert_eq!(rows(&sim), [row]);
        assert!(!sim.open_pause().risky, "{row}");
    }
}

#[test]
fn a_risk_that_cannot_be_read_is_a_risk() {
    let mut sim = paused(json!({"risky": "high"}));
    sim.crash(seconds(1));

    assert_eq!(rows(&sim), ["risky: high"]);
    assert!(sim.open_pause().risky);
}

#[test]
fn fields_whose_names_are_taken_are_shown_and_a_new_seq_is_no_new_pause() {
    let numbered = |seq: u32| {
        let mut pause = pause_with(json!({"type": "budget_approval", "step": 9, "seq": seq}));
        pause["step"] = 3.into();

        pause
    };

    let mut sim = Sim::watching("");
    sim.emit("a", [numbered(5)]);

    let mut shown = rows(&sim);
    shown.sort();
    let expected = [
        "data.seq: 5",
        "data.step: 9",
        "data.type: budget_approval",
        "step: 3",
    ];
    assert_eq!(shown, expected);

    sim.emit("a", [numbered(6)]);
    assert_eq!(sim.open_pause().id, "1");
}
