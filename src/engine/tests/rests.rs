//! What a rest does to `no_progress`: it neither raises the alarm nor clears it.

use super::replay::assert_both_say;
use crate::testing::sim::*;

const SPINS_WHEN_RUN: &str = "[agents.a]\ncommand = 'x'\nevery = '20m'";

fn reading(value: i64) -> Value {
    json!({"type": "metric", "name": "m", "value": value})
}

/// Has the watched agent make a barren run every ten minutes.
fn work(sim: &mut Sim, span: Span) {
    let end = sim.now + span;

    while sim.now < end {
        let step = json!({"type": "step", "tool": "edit", "input": sim.now});
        sim.emit("a", [step, json!({"type": "result"})]);
        sim.pass(minutes(10));
    }
}

/// Returns an agent that made progress, and then worked for this long with none.
fn barren_for(span: Span) -> Sim {
    let mut sim = Sim::watching("");

    sim.emit("a", [reading(1), reading(2)]);
    work(&mut sim, span);

    sim
}

/// Checks that the agent is spinning, and that no other verdict has been logged since it first was.
#[track_caller]
fn assert_spinning_throughout(sim: &Sim) {
    let logged = sim.logged("dogwatch.verdict");
    let verdicts = logged.iter().map(|fact| fact["verdict"].as_str().unwrap());
    let mut since_alarm: Vec<&str> = verdicts.skip_while(|it| *it != "spinning").collect();
    since_alarm.dedup();

    assert_eq!(since_alarm, ["spinning"]);
    assert_both_say(sim, Verdict::Spinning);
}

#[test]
fn an_alarm_stands_through_a_rest_and_the_work_after_it_until_there_is_progress() {
    for rest in [hours(10), hours(24 * 9)] {
        let mut sim = barren_for(hours(5));

        sim.pass(rest);
        assert_spinning_throughout(&sim);

        work(&mut sim, hours(1));
        assert_spinning_throughout(&sim);

        sim.emit("a", [reading(3)]);
        assert_both_say(&sim, Verdict::Working);
    }
}

#[test]
fn the_remedy_says_how_to_clear_the_alarm_of_an_agent_that_rests() {
    let mut sim = barren_for(hours(5));
    let remedy = |sim: &Sim| sim.cause().remedy.to_string();
    assert!(!remedy(&sim).contains("resting"), "{}", remedy(&sim));

    sim.pass(hours(10));
    assert_contains(&remedy(&sim), "`dogwatch forget a` clears this");

    sim.command("a", Verb::Forget);
    work(&mut sim, minutes(20));
    sim.emit("a", [reading(2)]);
    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn an_alarm_from_git_stands_through_the_night_and_a_restart_until_there_is_new_work() {
    let working_days = "timezone = 'UTC'\n[agents.a]\ncommand = 'x'\ncron = '0 9,11,13,15 * * *'";
    let mut sim = Sim::watching(working_days);
    sim.machine.repository();

    sim.pass(minutes(830));
    assert_contains(
        &sim.cause().evidence,
        "No new work in its repository for 13h, despite 3 runs.",
    );

    sim.pass(hours(10));
    sim.crash(minutes(1));
    sim.pass(hours(10));
    assert_spinning_throughout(&sim);

    sim.machine.repository().commit(&["tax.py"], Worth::New);
    sim.pass(minutes(90));
    assert_both_say(&sim, Verdict::Working);
}

#[test]
fn an_alarm_that_came_just_after_the_last_step_stands_too() {
    let mut sim = barren_for(minutes(230));

    sim.pass(hours(10));
    work(&mut sim, hours(1));

    assert_spinning_throughout(&sim);
}

#[test]
fn an_alarm_stands_across_restarts_and_sleep() {
    let mut sim = barren_for(hours(5));

    sim.crash(hours(10));
    sim.pass(hours(10));
    work(&mut sim, minutes(20));
    sim.crash(minutes(1));
    sim.sleep(hours(10));
    work(&mut sim, minutes(20));

    assert_spinning_throughout(&sim);
}

#[test]
fn an_alarm_stands_through_a_rate_limit() {
    let mut sim = barren_for(hours(5));

    sim.emit(
        "a",
        [json!({"type": "result", "ok": false, "retry_after": 36_000})],
    );
    sim.pass(hours(11));
    work(&mut sim, minutes(20));

    assert_spinning_throughout(&sim);
}

#[test]
fn an_alarm_is_back_as_soon_as_a_hold_ends() {
    let mut sim = barren_for(minutes(230));
    sim.pass(minutes(20));

    sim.command("a", Verb::Hold);
    sim.pass(hours(10));
    sim.command("a", Verb::Release);

    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn the_alarm_of_a_nightly_job_stands_through_a_week_off() {
    let mut sim = barren_for(minutes(10));
    for _night in 0..2 {
        sim.pass(hours(24));
        work(&mut sim, minutes(10));
    }

    sim.pass(hours(24 * 7));
    work(&mut sim, minutes(10));

    assert_spinning_throughout(&sim);
}

#[test]
fn a_first_reading_long_before_the_first_night_is_no_barren_night() {
    let mut sim = Sim::watching("");
    sim.emit("a", [reading(1)]);

    sim.pass(hours(12));
    work(&mut sim, minutes(10));
    sim.pass(hours(23));

    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_watched_file_stays_flagged_when_its_agent_takes_up_work() {
    let mut sim = Sim::watching("[agents.a]\nmetrics.m = { file = 'f', goal = 5 }");
    sim.pass(hours(10));

    work(&mut sim, hours(1));

    assert_spinning_throughout(&sim);
}

#[test]
fn an_agent_that_stops_well_within_spin_after_raises_no_alarm() {
    for wrapping_up in [minutes(10), hours(1), hours(2)] {
        let mut sim = barren_for(wrapping_up);

        sim.pass(hours(24 * 9));
        work(&mut sim, hours(1));

        assert_eq!(sim.alarms(), [], "after {wrapping_up}");
    }
}

#[test]
fn an_afternoon_with_nothing_to_show_is_flagged_through_the_night() {
    let mut sim = barren_for(hours(3));

    sim.pass(hours(14));

    assert_spinning_throughout(&sim);
}

#[test]
fn a_late_look_in_raises_no_alarm() {
    let mut sim = barren_for(minutes(10));

    sim.pass(minutes(220));
    work(&mut sim, minutes(20));
    sim.pass(hours(24 * 9));

    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_met_goal_clears_the_alarm_for_good() {
    let goal = |goal| json!({"type": "metric", "name": "m", "value": 2, "goal": goal});
    let mut sim = barren_for(hours(5));

    sim.emit("a", [goal(2)]);
    assert_both_say(&sim, Verdict::Done);

    sim.emit("a", [goal(9)]);
    work(&mut sim, hours(1));
    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn a_longer_spin_after_clears_the_alarm() {
    let mut sim = barren_for(hours(5));

    sim.reload("[agents.a]\nspin_after = '12h'");
    assert_eq!(sim.faults(), NO_FAULTS);

    work(&mut sim, hours(1));
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn start_gives_an_agent_its_time_again_and_tick_does_not() {
    let mut sim = Sim::new(SPINS_WHEN_RUN, |_, _| prints([reading(1)]));
    sim.pass(minutes(310));

    sim.command("a", Verb::Tick);
    sim.pass(minutes(1));
    assert_spinning_throughout(&sim);

    sim.command("a", Verb::Start);
    sim.pass(minutes(210));
    assert_both_say(&sim, Verdict::Idle);

    sim.pass(hours(1));
    assert_both_say(&sim, Verdict::Spinning);
}

#[test]
fn an_agent_that_is_given_its_first_metric_gets_its_time() {
    let mut sim = Sim::watching("");
    work(&mut sim, hours(9));

    sim.emit("a", [reading(1)]);
    work(&mut sim, hours(3));

    assert_eq!(sim.alarms(), []);
}
