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
