//! Progress files that are already old when they are first read.

use super::replay::assert_both_say;
use crate::testing::sim::*;

const WATCHED: &str = "[agents.a]\nmetrics.m = { file = 'f', goal = 57 }";
const FIVE_DAYS: Span = Span::days(5);

/// Returns a supervisor that has just read a file of this age, which holds 1.
fn first_reading(config: &str, age: Span) -> Sim {
    let mut sim = Sim::watching(config);

    sim.machine.write_metric("m", 1, sim.now - age);
    sim.pass(Span::zero());

    sim
}

#[test]
fn a_stale_file_is_flagged_at_once_and_until_it_moves() {
    let mut sim = first_reading(WATCHED, FIVE_DAYS);
    assert_both_say(&sim, Verdict::Spinning);
    assert_eq!(sim.cause().evidence, "No progress for 5d: m is at 1 of 57.");

    sim.machine.write_metric("m", 1, sim.now);
    sim.crash(hours(1));
    sim.pass(minutes(2));
    assert_both_say(&sim, Verdict::Spinning);

    sim.machine.write_metric("m", 2, sim.now);
    sim.pass(hours(3));
    assert_both_say(&sim, Verdict::Working);
}

#[test]
fn a_file_that_is_three_hours_old_has_one_hour_left() {
    let mut sim = first_reading(WATCHED, hours(3));

    sim.pass(minutes(59));
    assert_eq!(sim.alarms(), []);

    sim.pass(minutes(2));
    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn its_age_counts_even_if_the_supervisor_was_down_for_all_of_it() {
    let mut sim = Sim::watching("");
    sim.pass(minutes(2));
    sim.machine.write_metric("m", 1, sim.now);
    sim.crash(FIVE_DAYS);

    sim.reload(WATCHED);
    sim.pass(Span::zero());

    assert_eq!(sim.faults(), [CauseCode::NoProgress]);
}

#[test]
fn after_its_first_reading_time_with_the_supervisor_down_does_not_count() {
    let mut sim = first_reading(WATCHED, hours(1));

    sim.crash(FIVE_DAYS);
    sim.pass(hours(2));

    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_file_that_is_dated_in_the_future_counts_as_new() {
    let mut sim = first_reading(WATCHED, -FIVE_DAYS);

    sim.pass(minutes(239));
    assert_eq!(sim.alarms(), []);

    sim.pass(minutes(2));
    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn a_stale_file_with_no_goal_or_a_met_one_is_no_fault() {
    for goal in ["", ", goal = 1"] {
        let config = format!("[agents.a]\nmetrics.m = {{ file = 'f'{goal} }}");
        let mut sim = first_reading(&config, FIVE_DAYS);

        sim.pass(hours(9));

        assert_eq!(sim.alarms(), [], "{config}");
    }
}

#[test]
fn an_agent_that_we_have_just_started_gets_one_run() {
    let config = format!("{WATCHED}\ncommand = 'x'\nevery = '1h'");
    let mut sim = Sim::new(&config, |_, _| Play {
        seconds: 600,
        ..exits(0)
    });
    sim.machine.write_metric("m", 1, sim.now - FIVE_DAYS);

    sim.pass(minutes(9));
    assert_eq!(sim.alarms(), []);

    sim.pass(minutes(2));
    assert_both_say(&sim, Verdict::Spinning);
    assert_contains(&sim.cause().evidence, "No progress for 5d, despite 1 run");

    sim.pass(minutes(55));
    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn a_first_run_that_moves_a_stale_file_raises_no_alarm() {
    let config = format!("{WATCHED}\ncommand = 'x'\nevery = '10m'");
    let mut sim = Sim::new(&config, |_, machine| {
        machine.bump("m");
        exits(0)
    });
    sim.machine.write_metric("m", 1, sim.now - FIVE_DAYS);

    sim.pass(hours(1));

    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_stale_file_with_no_goal_is_flagged_once_its_agent_is_seen_at_work() {
    let mut sim = first_reading("[agents.a]\nmetrics.m.file = 'f'", FIVE_DAYS);

    sim.emit("a", [json!({"type": "step", "tool": "edit"})]);

    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn the_newest_of_its_files_decides() {
    let mut sim = Sim::watching(&format!("{WATCHED}\nmetrics.n.file = 'g'"));
    sim.machine.write_metric("m", 1, sim.now - FIVE_DAYS);
    sim.machine.write_metric("n", 1, sim.now - hours(2));

    sim.pass(minutes(119));
    assert_eq!(sim.alarms(), []);

    sim.pass(minutes(2));
    assert_eq!(sim.faults(), [CauseCode::NoProgress]);
}

#[test]
fn start_forgives_its_age() {
    let mut sim = first_reading(WATCHED, FIVE_DAYS);

    sim.command("a", Verb::Start);
    sim.pass(hours(3));

    assert_both_say(&sim, Verdict::Idle);
}
