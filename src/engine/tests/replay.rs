//! A replay of our own log says what the live engine said.

use crate::testing::sim::*;

const LONG_RUNNER: &str = "[agents.a]\ncommand = 'x'";
const HOURLY: &str = "[agents.a]\ncommand = 'x'\nevery = '1h'";

/// Returns a replay of the simulation's log, up to the present.
pub fn replayed(sim: &Sim) -> Snapshot {
    replayed_until(sim, Some(sim.now))
}

/// With no `end`, the replay ends at the log's last line.
fn replayed_until(sim: &Sim, end: Option<Time>) -> Snapshot {
    let lines = sim.log.iter().map(|line| format!("{}\n", line.json));
    let log: String = lines.collect();

    let replay = crate::supervisor::Replay::of_log(
        crate::supervisor::LogBytes::of_stream(log.as_bytes()).unwrap(),
        Default::default(),
        Default::default(),
        Default::default(),
        crate::supervisor::ReplayWindow {
            since: None,
            until: end,
        },
    );

    replay.unwrap().snapshot()
}

#[track_caller]
pub fn assert_both_say(sim: &Sim, verdict: Verdict) {
    assert_eq!(sim.agent().verdict, verdict, "live");
    assert_eq!(replayed(sim).agents[0].verdict, verdict, "replayed");
}

/// An agent whose runs last this long, a minute after it was started.
fn running_for(seconds: i64, config: &str) -> Sim {
    let mut sim = Sim::new(config, move |_, _| Play {
        seconds,
        ..exits(0)
    });

    sim.pass(minutes(1));
    sim
}

fn command(sim: &mut Sim, verbs: impl IntoIterator<Item = Verb>) {
    for verb in verbs {
        sim.command("a", verb);
        sim.pass(Span::seconds(10));
    }
}

#[test]
fn a_stop_ends_a_hold() {
    let mut sim = running_for(600, LONG_RUNNER);

    command(&mut sim, [Verb::Hold]);
    assert_both_say(&sim, Verdict::Held);

    command(&mut sim, [Verb::Stop]);
    assert_both_say(&sim, Verdict::Done);
    assert_eq!(replayed(&sim).agents[0].doing, "stopped");
}

#[test]
fn a_start_or_a_tick_ends_a_stop() {
    for verb in [Verb::Start, Verb::Tick] {
        let mut sim = running_for(2, HOURLY);

        command(&mut sim, [Verb::Stop]);
        assert_both_say(&sim, Verdict::Done);

        command(&mut sim, [verb]);
        assert_both_say(&sim, Verdict::Idle);
    }
}

#[test]
fn a_stop_of_an_agent_that_is_only_heard_gives_up_its_run_and_no_more() {
    let mut sim = Sim::watching("");
    sim.emit("a", [json!({"type": "step", "tool": "read"})]);

    command(&mut sim, [Verb::Hold, Verb::Stop]);

    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn a_hold_does_not_outlast_a_forget() {
    let mut sim = Sim::watching("");
    sim.emit("a", [json!({"type": "heartbeat"})]);

    command(&mut sim, [Verb::Hold, Verb::Forget]);
    sim.emit("a", [json!({"type": "heartbeat"})]);

    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn an_agent_that_has_run_its_course_is_done() {
    for settings in ["", "max_runs = 3", "until = 'true'"] {
        let sim = running_for(2, &format!("{LONG_RUNNER}\n{settings}"));

        assert_both_say(&sim, Verdict::Done);
    }
}

#[test]
fn a_stop_outlasts_a_crash_and_not_a_shutdown() {
    let mut sim = running_for(2, HOURLY);
    command(&mut sim, [Verb::Stop]);

    sim.crash(minutes(1));
    assert_both_say(&sim, Verdict::Done);

    sim.step(Input::Shutdown);
    sim.crash(minutes(1));
    assert_both_say(&sim, Verdict::Idle);
}

#[test]
fn a_loop_that_the_operator_let_go_on_is_no_longer_a_cause() {
    let config = format!("{LONG_RUNNER}\npause_after = {{ loop = true }}");
    let same_step = json!({"type": "step", "tool": "make", "output": "no"});

    let mut sim = Sim::new(&config, move |_, _| Play {
        seconds: 600,
        ..prints(vec![same_step.clone(); 4])
    });
    sim.pass(minutes(1));
    assert_both_say(&sim, Verdict::Waiting);

    sim.answer(Decision::Resume);
    assert_both_say(&sim, Verdict::Active);
}

#[test]
fn a_replay_of_our_own_log_keeps_the_causes_that_only_we_could_see() {
    let config = "[agents.a]\nevery = '1h'\nscanners.s.command = 'x'";
    let mut sim = Sim::new(config, |_, _| {
        prints([json!({"id": "f", "action": "novel"})])
    });
    sim.pass(hours(2));

    let replay = replayed_until(&sim, None);

    assert_eq!(replay.agents[0].causes, sim.agent().causes);
    assert_eq!(replay.findings[0].state, FindingState::Blocked);
}

#[test]
fn a_replay_of_our_own_log_agrees_on_a_backlog() {
    let mut sim = Sim::watching("");

    for hours_ago in (0..120).rev() {
        let ts = sim.now - hours(hours_ago);
        let barren_run = [
            json!({"type": "step", "tool": "read", "input": hours_ago, "ts": ts}),
            json!({"type": "metric", "name": "m", "value": 1, "ts": ts}),
            json!({"type": "result", "ts": ts}),
        ];

        sim.emit("a", barren_run);
    }

    assert_eq!(sim.faults(), [CauseCode::NoProgress]);
    assert_eq!(
        replayed_until(&sim, None).agents[0].verdict,
        Verdict::Spinning
    );
}

#[test]
fn a_replay_of_our_own_log_agrees_on_a_watched_file() {
    let mut sim = Sim::watching("[agents.a]\nmetrics.m = { file = 'f', goal = 5 }");

    sim.pass(hours(9));

    assert_eq!(sim.faults(), [CauseCode::NoProgress]);
    assert_eq!(
        replayed_until(&sim, None).agents[0].verdict,
        Verdict::Spinning
    );
}

#[test]
fn a_log_that_begins_in_mid_run_keeps_the_rate_limit_at_its_end() {
    let config = format!("{LONG_RUNNER}\nbackoff = '1h'");
    let mut sim = Sim::new(&config, |_, _| exits(75));
    sim.pass(seconds(10));

    sim.log
        .retain(|line| !line.json.contains("dogwatch.run_started"));

    assert_both_say(&sim, Verdict::Throttled);
}

#[test]
fn a_loop_whose_only_run_met_a_rate_limit_still_owes_it() {
    let config = format!("{LONG_RUNNER}\nmax_runs = 1");
    let mut sim = Sim::new(&config, |_, _| exits(75));

    sim.pass(hours(1));

    assert_both_say(&sim, Verdict::Throttled);
}

#[test]
fn an_agent_that_has_met_its_goal_is_done_for_that_reason() {
    let mut sim = Sim::watching("");

    sim.emit(
        "a",
        [json!({"type": "metric", "name": "m", "value": 5, "goal": 5})],
    );

    assert_both_say(&sim, Verdict::Done);
    assert_eq!(replayed(&sim).agents[0].doing, "goal met");
}
