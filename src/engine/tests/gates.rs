//! The pauses that dogwatch raises itself: each gate across resume, cancel, stop and a crash.

use crate::present::entries;
use crate::testing::sim::*;

/// The process of an agent that has run only once.
const FIRST_CHILD: ProcessId = ProcessId::new(1);

/// A loop that has missed ticks at a gate scans before it acts, which takes no longer than this.
const ONE_SCAN: Span = Span::seconds(5);

/// Returns what has become of the first pause, in the operator's words.
fn fate(sim: &Sim) -> String {
    entries::pause_fate(&sim.snapshot().pauses[0])
}

// Approval

/// Returns a loop whose action has waited three hours to be approved.
fn at_approval() -> Sim {
    let mut sim = one_finding("actions.fix.approve = true");
    sim.pass(hours(3));

    sim
}

#[test]
fn an_approval_holds_the_action() {
    let sim = at_approval();

    assert_eq!(sim.runs().len(), 0);
    assert_eq!(sim.open_pause().reason.unwrap(), "approve");
    assert_eq!(sim.open_pause().resume_token, "dogwatch:approve");
}

#[test]
fn a_resumed_approval_starts_the_action() {
    let mut sim = at_approval();

    sim.answer(Decision::Resume);
    sim.pass(hours(1));

    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.open_pauses(), []);
    assert_eq!(fate(&sim), "resumed by tester, delivered");
}

#[test]
fn a_cancelled_approval_skips_the_action() {
    let mut sim = at_approval();

    sim.answer(Decision::Cancel);
    sim.pass(hours(1));

    assert_eq!(sim.runs().len(), 0);
    assert_eq!(sim.open_pauses(), []);
    assert_eq!(sim.finding("f").state, FindingState::Refused);
    assert_eq!(sim.finding("f").why.unwrap(), "it was not approved");
}

#[test]
fn an_approval_that_nobody_answers_in_time_skips_the_action() {
    let mut sim = one_finding("actions.fix.approve = true\npause_timeout = '5m'");

    sim.pass(hours(1));

    assert_eq!(
        fate(&sim),
        "cancelled by dogwatch, expired: nobody answered in time"
    );
    assert_eq!(sim.runs().len(), 0);
    assert_eq!(sim.finding("f").state, FindingState::Refused);
}

#[test]
fn stopping_the_agent_withdraws_its_approval() {
    let mut sim = at_approval();

    sim.command("a", Verb::Stop);
    sim.pass(hours(1));

    assert_eq!(fate(&sim), "withdrawn: the agent was stopped");
    assert_eq!(sim.runs().len(), 0);
    assert_eq!(sim.open_pauses(), []);
}

#[test]
fn dismissing_the_finding_withdraws_its_approval() {
    let mut sim = at_approval();

    sim.command("a", Verb::Dismiss("f".into()));
    sim.pass(hours(1));

    assert_eq!(fate(&sim), "withdrawn: the finding was dealt with");
    assert_eq!(sim.runs().len(), 0);
}

#[test]
fn an_approval_is_lost_in_a_crash_and_asked_again() {
    let mut sim = at_approval();

    sim.crash(minutes(1));
    sim.pass(hours(1));

    assert_eq!(
        fate(&sim),
        "lost: the supervisor ended; it asks again when the run is next due"
    );
    assert_eq!(sim.open_pause().reason.unwrap(), "approve");
    assert_eq!(sim.runs().len(), 0);
}

// A changed pin

/// Returns a loop whose pinned plan changed after its first run.
fn at_changed_pin() -> Sim {
    let mut sim = one_finding("pin = ['plan.md']\ncooldown = '5m'");

    sim.machine.write_plan("careful\n");
    sim.pass(minutes(5));

    sim.machine.write_plan("reckless\n");
    sim.pass(hours(1));

    sim
}

#[test]
fn a_changed_pin_pauses_with_its_diff() {
    let sim = at_changed_pin();

    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.open_pause().reason.unwrap(), "pin");
    assert_contains(&sim.open_pause().detail.unwrap(), "-careful\n+reckless");
}

#[test]
fn a_resumed_pin_is_pinned_anew_and_not_asked_about_again() {
    let mut sim = at_changed_pin();

    sim.answer(Decision::Resume);
    sim.pass(minutes(25));

    let runs = sim.runs().len();
    assert!(runs > 2, "only {runs} runs");
    assert_eq!(sim.open_pauses(), []);
}

#[test]
fn a_cancelled_pin_skips_the_action_and_keeps_the_old_pin() {
    let mut sim = at_changed_pin();

    sim.answer(Decision::Cancel);
    assert_eq!(sim.finding("f").state, FindingState::Refused);

    sim.pass(minutes(25));
    assert_eq!(sim.runs().len(), 1);
    assert_contains(&sim.open_pause().detail.unwrap(), "-careful\n+reckless");
}

#[test]
fn stopping_the_agent_withdraws_its_changed_pin() {
    let mut sim = at_changed_pin();

    sim.command("a", Verb::Stop);
    sim.pass(hours(1));

    assert_eq!(fate(&sim), "withdrawn: the agent was stopped");
    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.open_pauses(), []);
}

#[test]
fn dismissing_the_finding_withdraws_its_changed_pin() {
    let mut sim = at_changed_pin();

    sim.command("a", Verb::Dismiss("f".into()));

    assert_eq!(fate(&sim), "withdrawn: the finding was dealt with");
}

#[test]
fn a_changed_pin_is_lost_in_a_crash_and_asked_about_again() {
    let mut sim = at_changed_pin();

    sim.crash(minutes(1));
    sim.pass(hours(1));

    assert_eq!(
        fate(&sim),
        "lost: the supervisor ended; it asks again when the run is next due"
    );
    assert_contains(&sim.open_pause().detail.unwrap(), "-careful\n+reckless");
    assert_eq!(sim.runs().len(), 1);
}

// Failures in a row

/// Returns an agent whose every run fails, after nine hours.
fn at_failed_runs() -> Sim {
    let config = "[agents.a]\ncommand = 'x'\nrestart = 'on-failure'";

    let mut sim = Sim::new(config, |_, _| exits(3));
    sim.pass(hours(9));

    sim
}

#[test]
fn three_failures_in_a_row_pause_the_agent() {
    let sim = at_failed_runs();

    let pause = sim.open_pause();
    assert_eq!(sim.runs().len(), 3);
    assert_eq!(pause.reason.unwrap(), "failures");
    assert_eq!(pause.message.unwrap(), "has failed 3 times in a row.");
    assert_contains(&pause.detail.unwrap(), "exited with code 3");
}

#[test]
fn resuming_after_failed_runs_tries_again_at_once_and_counts_afresh() {
    let mut sim = at_failed_runs();

    sim.answer(Decision::Resume);
    assert_eq!(sim.runs().len(), 4);

    sim.pass(hours(1));
    assert_eq!(sim.runs().len(), 6);
    assert_eq!(sim.open_pause().reason.unwrap(), "failures");
}

#[test]
fn cancelling_after_failed_runs_stops_the_agent() {
    let mut sim = at_failed_runs();

    sim.answer(Decision::Cancel);
    sim.pass(hours(1));

    assert_eq!(sim.runs().len(), 3);
    assert_eq!(sim.open_pauses(), []);
}

#[test]
fn stopping_the_agent_withdraws_the_pause_for_its_failures() {
    let mut sim = at_failed_runs();

    sim.command("a", Verb::Stop);
    sim.pass(hours(1));

    assert_eq!(fate(&sim), "withdrawn: the agent was stopped");
    assert_eq!(sim.runs().len(), 3);
    assert_eq!(sim.open_pauses(), []);
}

#[test]
fn starting_the_agent_withdraws_the_pause_for_its_failures() {
    let mut sim = at_failed_runs();

    sim.command("a", Verb::Start);

    assert_eq!(fate(&sim), "withdrawn: the agent was started");
    assert_eq!(sim.runs().len(), 4);
}

#[test]
fn the_pause_for_failures_outlives_a_crash_and_can_still_be_resumed() {
    let mut sim = at_failed_runs();
    let before = sim.open_pause();

    sim.crash(minutes(1));
    sim.pass(hours(1));
    assert_eq!(sim.open_pause(), before);
    assert_eq!(sim.runs().len(), 3);

    sim.answer(Decision::Resume);
    assert_eq!(sim.runs().len(), 4);
}

/// Returns a loop whose action pauses after one failure, two hours after that.
fn at_failed_action() -> Sim {
    let mut sim = one_finding("actions.fix.pause_after.failures = 1");

    sim.machine.set(Condition::ActionFails);
    sim.pass(hours(2));

    sim
}

#[test]
fn an_action_has_its_own_pause_after() {
    let sim = at_failed_action();

    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.open_pause().reason.unwrap(), "failures");
}

#[test]
fn resuming_after_a_failed_action_tries_it_again() {
    let mut sim = at_failed_action();

    sim.answer(Decision::Resume);
    sim.pass(ONE_SCAN);

    assert_eq!(sim.runs().len(), 2);
    assert_eq!(sim.finding("f").state, FindingState::Running);
}

#[test]
fn cancelling_after_a_failed_action_skips_its_finding() {
    let mut sim = at_failed_action();

    sim.answer(Decision::Cancel);
    sim.pass(hours(1));

    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.open_pauses(), []);
    assert_eq!(sim.finding("f").state, FindingState::Refused);
    assert_eq!(
        sim.finding("f").why.unwrap(),
        "the operator skipped it after repeated failures"
    );
}

#[test]
fn retrying_the_finding_withdraws_the_pause_for_its_failures() {
    let mut sim = at_failed_action();

    sim.command("a", Verb::Retry("f".into()));
    sim.pass(ONE_SCAN);

    assert_eq!(fate(&sim), "withdrawn: the finding was retried");
    assert_eq!(sim.runs().len(), 2);
}

// Running time and step loops

/// A limit of `pause_after` that freezes a run.
#[derive(Clone, Copy, Debug)]
enum RunLimit {
    Time,
    StepLoop,
}

const RUN_LIMITS: [RunLimit; 2] = [RunLimit::Time, RunLimit::StepLoop];

/// Returns a run that went round in circles and then hung, five hours after its start.
fn frozen_at(limit: RunLimit) -> Sim {
    let setting = match limit {
        RunLimit::Time => "time = '30m'",
        RunLimit::StepLoop => "loop = true",
    };
    let config =
        format!("[agents.a]\ncommand = 'x'\ntimeout = '1h'\npause_after = {{ {setting} }}");

    let step = json!({"type": "step", "tool": "make", "output": "no"});
    let mut sim = Sim::new(&config, move |_, _| runs_on(vec![step.clone(); 4]));
    sim.pass(hours(5));

    sim
}

/// Returns each time that the first child was frozen or thawed.
fn signals(sim: &Sim) -> Vec<Signal> {
    let mut signals = Vec::new();

    for effect in &sim.effects {
        if let Effect::Signal(FIRST_CHILD, signal) = effect {
            signals.push(*signal);
        }
    }

    signals
}

fn end_of_first_run(sim: &Sim) -> Option<EndedBy> {
    sim.snapshot().runs[0].ended_by
}

#[test]
fn running_time_freezes_the_run() {
    let sim = frozen_at(RunLimit::Time);

    assert_eq!(signals(&sim), [Signal::Freeze]);
    assert_eq!(sim.open_pause().reason.unwrap(), "time");
}

#[test]
fn a_step_loop_freezes_the_run() {
    let sim = frozen_at(RunLimit::StepLoop);

    assert_eq!(signals(&sim), [Signal::Freeze]);
    assert_eq!(sim.open_pause().reason.unwrap(), "loop");
}

#[test]
fn resuming_a_frozen_run_thaws_it_and_does_not_ask_again_at_once() {
    for limit in RUN_LIMITS {
        let mut sim = frozen_at(limit);

        sim.answer(Decision::Resume);
        sim.pass(minutes(20));

        assert_eq!(signals(&sim), [Signal::Freeze, Signal::Thaw], "{limit:?}");
        assert_eq!(sim.open_pauses(), [], "{limit:?}");
        assert_eq!(end_of_first_run(&sim), None, "{limit:?}");
    }
}

#[test]
fn cancelling_a_frozen_run_ends_it() {
    for limit in RUN_LIMITS {
        let mut sim = frozen_at(limit);

        sim.answer(Decision::Cancel);

        assert_eq!(end_of_first_run(&sim), Some(EndedBy::Operator), "{limit:?}");
        assert_eq!(fate(&sim), "cancelled by tester, delivered", "{limit:?}");
    }
}

#[test]
fn stopping_the_agent_ends_its_frozen_run_and_loses_the_pause() {
    for limit in RUN_LIMITS {
        let mut sim = frozen_at(limit);

        sim.command("a", Verb::Stop);

        assert_eq!(end_of_first_run(&sim), Some(EndedBy::Operator), "{limit:?}");
        assert_eq!(fate(&sim), "lost: its run ended", "{limit:?}");
    }
}

#[test]
fn a_crash_ends_a_frozen_run_and_loses_the_pause() {
    for limit in RUN_LIMITS {
        let mut sim = frozen_at(limit);

        sim.crash(minutes(1));

        let lost = "lost: its process ended with the supervisor";
        assert_eq!(end_of_first_run(&sim), Some(EndedBy::Crash), "{limit:?}");
        assert_eq!(fate(&sim), lost, "{limit:?}");
    }
}

// An action that was cut off

/// Returns a loop an hour after a crash in the middle of its action.
fn at_cut_off_action() -> Sim {
    let mut sim = one_finding("");
    sim.pass(seconds(30));

    sim.crash(minutes(1));
    sim.pass(hours(1));

    sim
}

#[test]
fn an_action_that_a_crash_cut_off_is_not_repeated_unasked() {
    let sim = at_cut_off_action();

    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.finding("f").state, FindingState::Parked);
    assert_eq!(sim.open_pause().reason.unwrap(), "crash");
    assert_eq!(sim.open_pause().resume_token, "dogwatch:crash:f");
}

#[test]
fn an_action_that_was_cut_off_holds_up_no_other() {
    let mut sim = Sim::new(WORK_LOOP, |launch, _| {
        if launch.purpose == Purpose::Work {
            return Play {
                seconds: 60,
                ..exits(0)
            };
        }

        prints(["first", "second"].map(|id| json!({"id": id, "action": "fix"})))
    });
    sim.pass(seconds(30));

    sim.crash(minutes(1));
    sim.pass(hours(1));

    assert_eq!(sim.open_pause().resume_token, "dogwatch:crash:first");
    assert_eq!(sim.finding("second").state, FindingState::Done);
}

#[test]
fn resuming_an_action_that_was_cut_off_runs_it_again() {
    let mut sim = at_cut_off_action();

    sim.answer(Decision::Resume);
    sim.pass(minutes(2));

    assert_eq!(sim.runs().len(), 2);
    assert_eq!(sim.finding("f").state, FindingState::Done);
    assert_eq!(fate(&sim), "resumed by tester, delivered");
}

#[test]
fn cancelling_an_action_that_was_cut_off_skips_it() {
    let mut sim = at_cut_off_action();

    sim.answer(Decision::Cancel);
    sim.pass(hours(1));

    assert_eq!(sim.runs().len(), 1);
    assert_eq!(sim.finding("f").state, FindingState::Refused);
    assert_eq!(
        sim.finding("f").why.unwrap(),
        "cut off by a crash, and the operator chose not to run it again"
    );
}

#[test]
fn the_pause_for_an_action_that_was_cut_off_outlives_a_stop() {
    let mut sim = at_cut_off_action();
    let before = sim.open_pause();

    sim.command("a", Verb::Stop);

    assert_eq!(sim.open_pause(), before);
}

#[test]
fn the_pause_for_an_action_that_was_cut_off_outlives_another_crash() {
    let mut sim = at_cut_off_action();
    let before = sim.open_pause();

    sim.crash(minutes(1));
    sim.pass(hours(1));
    assert_eq!(sim.open_pause(), before);
    assert_eq!(sim.runs().len(), 1);

    sim.answer(Decision::Resume);
    sim.pass(minutes(2));
    assert_eq!(sim.finding("f").state, FindingState::Done);
}

#[test]
fn retrying_a_finding_that_was_cut_off_withdraws_its_pause() {
    let mut sim = at_cut_off_action();

    sim.command("a", Verb::Retry("f".into()));

    assert_eq!(fate(&sim), "withdrawn: the finding was retried");
}

#[test]
fn dismissing_a_finding_that_was_cut_off_withdraws_its_pause() {
    let mut sim = at_cut_off_action();

    sim.command("a", Verb::Dismiss("f".into()));

    assert_eq!(fate(&sim), "withdrawn: the finding was dealt with");
}
