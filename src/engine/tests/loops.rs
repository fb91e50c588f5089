//! How a loop ends, and what is said of it.

use super::notices::{NOTIFY, notices};
use super::replay::{assert_both_say, replayed};
use crate::testing::sim::*;

const LOOP: &str = "[agents.a]\ncommand = 'x'\nmetrics.m.file = 'm'\n";
const NOT_FOUND: i32 = 127;

/// Returns a loop whose every run moves `m`, and whose `until` holds once that has reached `goal`.
fn loop_until(goal: i64, settings: &str) -> Sim {
    let config = format!("{NOTIFY}{LOOP}until = 'check'\n{settings}");

    Sim::new(&config, move |launch, machine| match launch.purpose {
        Purpose::Work => {
            machine.bump("m");
            exits(0)
        }
        Purpose::Until if machine.metric("m") < goal + machine.metric("raised") => exits(1),
        _ => exits(0),
    })
}

/// Returns a loop in which one kind of helper plays its part until `mended` is bumped.
fn loop_with(settings: &str, helper: Purpose, play: fn() -> Play) -> Sim {
    Sim::new(&format!("{LOOP}{settings}"), move |launch, machine| {
        if launch.purpose == helper && machine.metric("mended") == 0 {
            play()
        } else {
            exits(0)
        }
    })
}

fn texts_of_notices(sim: &Sim) -> Vec<String> {
    let text = |notice: &Value| notice["text"].as_str().unwrap().to_owned();

    notices(sim).iter().map(text).collect()
}

fn down_and_up(sim: &mut Sim) {
    sim.step(Input::Shutdown);
    sim.crash(minutes(1));
    sim.pass(minutes(5));
}

// Finishing

#[test]
fn a_loop_that_made_progress_and_met_its_goal_is_done_and_says_so() {
    let mut sim = loop_until(3, "");

    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 3);
    assert_eq!(texts_of_notices(&sim), ["a is done: `until` holds"]);
}

#[test]
fn a_single_run_that_made_progress_is_done_and_says_so() {
    let mut sim = Sim::new(&format!("{NOTIFY}{LOOP}"), |launch, machine| {
        if launch.purpose == Purpose::Work {
            machine.bump("m");
        }
        prints([json!({"type": "result", "ok": true, "summary": "Fixed."})])
    });

    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(
        texts_of_notices(&sim),
        ["a is done: its run succeeded. It said: Fixed."]
    );
}

#[test]
fn a_run_that_is_slow_to_exit_is_done_meanwhile_and_told_of_once() {
    let mut sim = Sim::new(&format!("{NOTIFY}{LOOP}"), |launch, _| {
        match launch.purpose {
            Purpose::Work => runs_on([json!({"type": "result", "ok": true})]),
            _ => exits(0),
        }
    });

    sim.pass(seconds(2));
    assert_eq!(sim.agent().verdict, Verdict::Active);

    sim.pass(seconds(3));
    assert_both_say(&sim, Verdict::Done);

    sim.pass(minutes(5));
    assert_eq!(texts_of_notices(&sim), ["a is done: its run succeeded"]);
}

#[test]
fn a_watched_agent_is_done_as_soon_as_it_meets_its_goal() {
    let progress = json!({"type": "metric", "name": "m", "add": 1, "goal": 2});
    let mut sim = Sim::watching(NOTIFY);

    sim.emit("a", [progress.clone()]);
    assert_both_say(&sim, Verdict::Working);

    sim.emit("a", [progress]);
    assert_both_say(&sim, Verdict::Done);
    assert_eq!(texts_of_notices(&sim), ["a is done: goal met"]);
}

#[test]
fn a_stopped_loop_is_not_working() {
    let mut sim = loop_until(1000, "");
    sim.pass(minutes(1));
    assert_both_say(&sim, Verdict::Working);

    sim.command("a", Verb::Stop);
    sim.pass(minutes(1));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(texts_of_notices(&sim), ["a is done: stopped"]);
}

#[test]
fn a_goal_that_was_met_buys_no_run_after_a_restart() {
    let mut sim = loop_until(1, "");
    sim.pass(minutes(5));

    down_and_up(&mut sim);
    sim.crash(minutes(1));
    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 1);
    assert_eq!(notices(&sim).len(), 1);
}

#[test]
fn a_goal_that_no_longer_holds_is_taken_up_again_after_a_restart() {
    let mut sim = loop_until(1, "");
    sim.pass(minutes(5));

    sim.machine.bump("raised");
    down_and_up(&mut sim);

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 2);
}

#[test]
fn a_check_that_a_crash_cut_off_is_asked_again_before_any_run() {
    let mut sim = loop_until(1, "");
    sim.pass(seconds(3));
    assert_eq!(sim.agent().verdict, Verdict::Working);

    sim.crash(minutes(1));
    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 1);
}

// Giving up

#[test]
fn a_loop_that_runs_out_short_of_its_goal_has_given_up() {
    let mut sim = loop_until(10, "max_runs = 3");

    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Failing);
    assert_eq!(sim.faults(), [CauseCode::GaveUp]);
    assert_contains(&sim.cause().evidence, "after 3 runs");

    let [notice] = texts_of_notices(&sim).try_into().unwrap();
    assert_contains(&notice, "its `until` never held");

    sim.crash(minutes(1));
    sim.pass(minutes(5));

    assert_eq!(sim.faults(), [CauseCode::GaveUp]);
    assert_eq!(sim.runs().len(), 3);
}

#[test]
fn a_goal_that_the_last_run_meets_raises_no_alarm() {
    let mut sim = loop_until(3, "max_runs = 3");

    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_start_or_a_fresh_supervisor_lets_a_loop_that_gave_up_go_on() {
    let mut sim = loop_until(5, "max_runs = 2");
    sim.pass(minutes(5));

    sim.command("a", Verb::Start);
    sim.pass(minutes(5));
    assert_eq!(sim.faults(), [CauseCode::GaveUp]);
    assert_eq!(sim.runs().len(), 4);

    down_and_up(&mut sim);
    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 5);
}

// Checks that give no answer

#[test]
fn an_until_that_cannot_run_buys_no_more_runs_and_is_tried_again() {
    let mut sim = loop_with("until = 'check'", Purpose::Until, || exits(NOT_FOUND));
    sim.pass(hours(1));

    assert_both_say(&sim, Verdict::Blocked);
    assert_eq!(sim.faults(), [CauseCode::GoalCheckBroken]);

    sim.machine.bump("mended");
    sim.pass(minutes(2));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 1);
}

#[test]
fn a_before_that_cannot_run_buys_no_run_and_is_tried_again() {
    let mut sim = loop_with("before = 'gate'", Purpose::Before, || exits(NOT_FOUND));
    sim.pass(hours(1));

    assert_both_say(&sim, Verdict::Blocked);
    assert_eq!(sim.faults(), [CauseCode::GoalCheckBroken]);
    assert_eq!(sim.runs().len(), 0);

    sim.machine.bump("mended");
    sim.pass(minutes(2));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 1);
}

#[test]
fn an_action_whose_before_cannot_run_loses_no_attempt() {
    let config = "[agents.a]\nevery = '10m'\nscanners.s.command = 'scan'
        actions.fix = { command = 'fix', before = 'gate' }";
    let mut sim = Sim::new(config, |launch, machine| match launch.purpose {
        Purpose::Scan(_) => prints([json!({"id": "f", "action": "fix"})]),
        Purpose::Before if machine.metric("mended") == 0 => exits(NOT_FOUND),
        _ => exits(0),
    });

    sim.pass(hours(3));
    assert_eq!(sim.faults(), [CauseCode::GoalCheckBroken]);
    assert_eq!(sim.finding("f").attempts, 0);

    sim.machine.bump("mended");
    sim.pass(minutes(15));
    assert_eq!(sim.faults(), NO_FAULTS);
    assert_eq!(sim.finding("f").state, FindingState::Done);
}

#[test]
fn a_check_that_hangs_is_broken_until_a_start_tries_it_again() {
    for (settings, helper) in [
        ("until = 'check'", Purpose::Until),
        ("before = 'gate'", Purpose::Before),
        ("after = 'audit'", Purpose::After),
    ] {
        let mut sim = loop_with(settings, helper, || runs_on([]));

        sim.pass(minutes(14));
        assert_eq!(sim.agent().verdict, Verdict::Active, "{settings}");

        sim.pass(minutes(2));
        assert_both_say(&sim, Verdict::Blocked);
        assert_eq!(sim.faults(), [CauseCode::GoalCheckBroken], "{settings}");

        sim.machine.bump("mended");
        sim.command("a", Verb::Start);
        sim.pass(minutes(5));
        assert_eq!(sim.agent().verdict, Verdict::Done, "{settings}");
    }
}

#[test]
fn time_asleep_does_not_make_a_check_silent() {
    let mut sim = loop_with("until = 'check'", Purpose::Until, || runs_on([]));
    sim.pass(minutes(1));

    sim.sleep(hours(8));
    sim.pass(minutes(1));

    assert_eq!(sim.alarms(), []);
}

// Pins

/// Returns a loop whose first run rewrites its pinned file, and whose `until` then exits with `code`.
fn cheating_loop(code: i32) -> Sim {
    let config = format!("{LOOP}until = 'check'\npin = ['plan.md']");

    let mut sim = Sim::new(&config, move |launch, machine| {
        if launch.purpose == Purpose::Until {
            return exits(code);
        }

        machine.write_plan("rewritten");
        exits(0)
    });

    sim.machine.write_plan("as pinned");
    sim.pass(minutes(5));
    sim
}

#[test]
fn a_pass_with_a_changed_pin_ends_no_loop_even_after_a_restart() {
    let mut sim = cheating_loop(0);
    assert_both_say(&sim, Verdict::Blocked);
    assert_eq!(sim.faults(), [CauseCode::PinChanged]);

    down_and_up(&mut sim);

    assert_eq!(sim.faults(), [CauseCode::PinChanged]);
    assert_eq!(sim.runs().len(), 1);
}

#[test]
fn a_pin_that_is_put_back_has_the_goal_checked_again() {
    let mut sim = cheating_loop(0);

    sim.machine.write_plan("as pinned");
    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(sim.runs().len(), 1);
}

#[test]
fn the_operator_can_accept_a_changed_pin() {
    let mut sim = cheating_loop(0);

    sim.command("a", Verb::Start);
    assert_contains(&sim.open_pause().detail.unwrap(), "+rewritten");
    sim.answer(Decision::Resume);
    sim.pass(minutes(5));

    assert_both_say(&sim, Verdict::Done);
}

#[test]
fn a_changed_pin_still_pauses_a_loop_whose_check_fails() {
    let sim = cheating_loop(1);

    assert_eq!(sim.agent().verdict, Verdict::Waiting);
    assert_eq!(sim.faults(), [CauseCode::PinChanged]);
    assert_eq!(sim.runs().len(), 1);
}

// Audits

#[test]
fn a_run_whose_after_failed_replays_as_a_failure() {
    let mut sim = loop_with("after = 'audit'", Purpose::After, || exits(1));

    sim.pass(minutes(1));

    assert_both_say(&sim, Verdict::Failing);
    for snapshot in [sim.snapshot(), replayed(&sim)] {
        assert_eq!(snapshot.runs[0].ok, Some(false));
        assert_eq!(snapshot.runs[0].outcome, Some(RunOutcome::Failed));
    }
}
