//! Weeks that must raise no alarm, and the hours that must.

use crate::protocol;
use crate::testing::sim::*;

const WEEK: Span = Span::days(7);

/// Returns a step that is like no other with a different number.
fn step(number: i64) -> Value {
    json!({"type": "step", "tool": "edit", "input": format!("file {number}"), "output": "ok"})
}

/// Returns a reading of the metric `m`.
fn reading(value: i64) -> Value {
    json!({"type": "metric", "name": "m", "value": value})
}

// No alarm

#[test]
fn a_healthy_week_is_quiet() {
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'\nevery = '20m'", |launch, _| {
        let progress = json!({"type": "metric", "name": "done", "add": 1});

        prints([step(launch.id.get().cast_signed()), progress])
    });

    sim.pass(WEEK);

    assert_eq!(sim.alarms(), []);
    assert_eq!(sim.agent().verdict, Verdict::Working);
}

#[test]
fn an_idle_week_is_quiet_and_leaves_no_trace() {
    let config = "
        [agents.a]
        every = '15m'
        scanners.s.command = 'x'
        metrics.m = { file = 'f', goal = 5 }";
    let mut sim = Sim::new(config, |_, _| prints([]));

    sim.pass(WEEK);

    assert_eq!(sim.alarms(), []);
    assert_eq!(sim.agent().verdict, Verdict::Idle);
    assert!(sim.log.len() < 5, "{:?}", sim.log);
}

#[test]
fn a_met_goal_is_no_fault() {
    let hourly_with_no_daily_limit = LESSONS.replace("per_day = 24", "").replace("15m", "1h");
    let mut sim = Sim::new(&hourly_with_no_daily_limit, lessons);

    sim.pass(WEEK);

    assert_eq!(sim.alarms(), []);
    assert_eq!(sim.machine.metric("reviewed"), 57);
    assert_eq!(sim.agent().verdict, Verdict::Idle);
}

#[test]
fn an_audit_only_promises_to_report() {
    let config = "
        [agents.a]
        every = '1h'
        audit = true
        scanners.s.command = 'x'
        metrics.m.file = 'f'";
    let mut sim = Sim::new(config, |_, _| prints([json!({"id": "smell"})]));

    sim.pass(WEEK);

    assert_eq!(sim.alarms(), []);
}

#[test]
fn slow_polling_is_no_loop() {
    let poll = json!({"type": "step", "tool": "status", "input": "job 7", "output": "running"});
    let mut sim = Sim::watching("");

    let end = sim.now + WEEK;
    while sim.now < end {
        sim.emit("a", [poll.clone()]);
        sim.pass(minutes(10));
    }

    let worst = &sim.agent().causes[0];
    assert_eq!(sim.alarms(), []);
    assert_eq!(worst.code, CauseCode::NoMetric);
    assert_eq!(worst.verdict, None);
}

#[test]
fn nights_asleep_are_not_time_stuck() {
    let config = "
        [agents.a]
        command = 'x'
        restart = 'always'
        timeout = '20m'
        expect_every = '30m'";
    let mut sim = Sim::new(config, |_, _| Play {
        seconds: 600,
        ..prints([json!({"type": "metric", "name": "done", "add": 1})])
    });

    for _day in 0..7 {
        sim.pass(minutes(605));
        sim.sleep(hours(14));
    }
    sim.pass(minutes(1));

    assert_eq!(sim.alarms(), []);
    for run in sim.snapshot().runs {
        assert_ne!(run.ended_by, Some(EndedBy::Timeout), "run {}", run.id);
    }
}

#[test]
fn heartbeats_are_not_activity() {
    let heartbeat = json!({"type": "heartbeat"});
    let unmoved = json!({"type": "metric", "name": "m", "value": 1, "goal": 9});
    let mut sim = Sim::watching("");

    for _hour in 0..48 {
        sim.emit("a", [heartbeat.clone(), unmoved.clone()]);
        sim.pass(hours(1));
    }

    assert_eq!(sim.alarms(), []);
}

/// Returns an agent that for a day has moved nothing, and has said that it is held back by `limit`.
fn a_day_held_back_by(limit: Value) -> Sim {
    let mut sim = Sim::watching("");
    sim.emit("a", [reading(1), limit.clone()]);

    for number in 0..96 {
        sim.pass(minutes(14));
        sim.emit("a", [step(number), limit.clone()]);
    }
    sim.pass(Span::zero());

    sim
}

#[test]
fn time_held_back_by_a_rate_limit_is_not_spinning() {
    let sim = a_day_held_back_by(json!({"type": "result", "ok": false, "retry_after": 900}));

    assert_eq!(sim.alarms(), []);
    assert_eq!(sim.agent().verdict, Verdict::Throttled);
}

#[test]
fn time_held_back_by_a_spent_budget_is_not_spinning() {
    let spent = json!({"type": "budget", "name": "b", "limit": 4, "used": 4, "window": "day"});
    let sim = a_day_held_back_by(spent);

    assert_eq!(sim.alarms(), []);
    assert_eq!(sim.agent().verdict, Verdict::Throttled);
}

#[test]
fn a_job_that_prints_nothing_is_not_overdue() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'\nevery = '1h'\nexpect_every = '2h'");

    sim.pass(hours(9));

    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_metric_that_leaves_the_config_takes_its_goal_with_it() {
    let mut sim = Sim::watching("[agents.a]\nmetrics.old = { file = 'f', goal = 5 }");
    sim.pass(hours(1));

    sim.reload("[agents.a]\nmetrics.new = { file = 'f', goal = 0 }");
    sim.pass(hours(9));

    assert_eq!(sim.alarms(), []);
}

// Spinning

#[test]
fn effort_without_outcome_is_spinning_within_spin_after() {
    let work_for_ten_minutes = |sim: &mut Sim, number| {
        sim.emit("a", [step(number), json!({"type": "spend", "amount": 0.1})]);
        sim.pass(minutes(10));
    };

    let mut sim = Sim::watching("");
    let baseline = json!({"type": "metric", "name": "reviewed", "value": 1, "goal": 57});
    sim.emit("a", [baseline]);

    for number in 0..24 {
        assert_eq!(sim.faults(), NO_FAULTS, "before step {number}");
        work_for_ten_minutes(&mut sim, number);
    }
    assert_eq!(sim.faults(), [CauseCode::NoProgress]);

    work_for_ten_minutes(&mut sim, 24);
    assert_eq!(
        sim.agent().causes[0].evidence,
        "No progress for 4h, despite 1 run, 25 steps, $2.50: reviewed is at 1 of 57."
    );

    let progress = json!({"type": "metric", "name": "reviewed", "value": 2});
    sim.emit("a", [progress]);
    assert_eq!(sim.agent().verdict, Verdict::Working);
}

#[test]
fn a_progress_file_that_stands_still_short_of_its_goal_is_spinning() {
    let mut sim = Sim::watching("[agents.a]\nmetrics.m = { file = 'f', goal = 1 }");

    sim.pass(minutes(241));
    assert_eq!(sim.faults(), [CauseCode::NoProgress]);

    sim.machine.bump("m");
    sim.pass(hours(9));
    assert_eq!(sim.agent().verdict, Verdict::Done);
}

#[test]
fn a_nightly_job_is_spinning_after_its_second_barren_night() {
    let barren_night = |number| [reading(0), step(number), json!({"type": "result"})];
    let mut sim = Sim::watching("");

    sim.emit("a", barren_night(0));
    sim.pass(hours(24));
    assert_eq!(sim.faults(), NO_FAULTS);

    sim.emit("a", barren_night(1));
    sim.pass(hours(24));
    assert_eq!(sim.faults(), [CauseCode::NoProgress]);
}

/// Has an agent list the same three reports, twice over, in each of three ticks.
/// A tick ends with `last_event`, and the next comes after `gap`.
#[track_caller]
fn three_ticks_of_reports(last_event: Value, gap: Span) -> Sim {
    let ids = ["x", "y", "z", "x", "y", "z"];
    let mut tick = Vec::from(ids.map(|id| json!({"type": "finding", "id": id})));
    tick.push(last_event);

    let mut sim = Sim::watching("");
    for number in 0..3 {
        assert_eq!(sim.alarms(), [], "before tick {number}");

        sim.emit("a", tick.clone());
        sim.pass(gap);
    }

    sim
}

#[test]
fn a_watched_queue_is_report_only_after_three_ticks_that_end_in_results() {
    let sim = three_ticks_of_reports(json!({"type": "result"}), seconds(1));

    assert_eq!(sim.faults(), [CauseCode::ReportOnly]);
}

#[test]
fn a_watched_queue_is_report_only_after_three_ticks_that_only_time_parts() {
    let sim = three_ticks_of_reports(json!({"type": "heartbeat"}), minutes(15));

    assert_eq!(sim.faults(), [CauseCode::ReportOnly]);
}

// Silence

/// Returns what is said of a run that went silent after `event`.
fn silence_after(event: Value) -> Cause {
    let mut sim = Sim::watching("");

    sim.emit("a", [event]);
    sim.pass(minutes(15));

    sim.cause()
}

#[test]
fn a_run_that_goes_silent_after_a_step_says_that_the_model_has_not_replied() {
    let cause = silence_after(step(1));

    assert_eq!(cause.code, CauseCode::Silent);
    assert_contains(&cause.evidence, "no model reply since the tool result");
    assert_contains(&cause.remedy.to_string(), "never announced");
}

#[test]
fn a_run_that_goes_silent_in_a_step_says_that_the_tool_still_runs() {
    let cause = silence_after(json!({"type": "step_started", "tool": "make"}));

    assert_eq!(cause.code, CauseCode::Silent);
    assert_contains(&cause.evidence, "has been running");
    assert_contains(&cause.remedy.to_string(), "never announced");
}

/// Returns what is said of a run that went silent after `line` was skipped.
fn evidence_of_silence_after_skipping(line: &str) -> String {
    let mut sim = Sim::watching("");
    sim.emit("a", [step(1)]);

    let source = Source::Emit {
        agent: "a".into(),
        id: "skipped".into(),
    };
    let skip = Skip {
        why: format!("malformed JSON: {line}"),
        subject: protocol::skip_subject(line),
    };
    let batch = Batch {
        skipped: vec![skip],
        ..Batch::default()
    };
    sim.step(Input::Heard(source, batch));
    sim.pass(minutes(15));

    sim.cause().evidence
}

#[test]
fn a_skipped_pause_is_reported_as_unread() {
    let evidence = evidence_of_silence_after_skipping(r#"{"type":"pause","#);

    assert_contains(&evidence, "A pause of its own");
}

#[test]
fn a_skipped_metric_named_after_pauses_is_not_an_unread_pause() {
    let evidence = evidence_of_silence_after_skipping(r#"{"type":"metric","name":"gc_pause_ms","#);

    assert!(!evidence.contains("A pause of its own"), "{evidence}");
}

#[test]
fn silence_from_a_mode_that_prints_only_at_the_end_says_so() {
    let config = "[agents.a]\ncommand = 'claude -p hi --output-format json'";
    let mut sim = Sim::new(config, |_, _| runs_on([]));

    sim.pass(minutes(16));

    assert_contains(&sim.agent().causes[0].remedy.to_string(), "non-streaming");
}

// Blocked and offline

#[test]
fn denials_block_only_when_nothing_moved() {
    let denied = json!({"type": "result", "denied": ["Bash"]});
    let progress = json!({"type": "metric", "name": "m", "add": 1});
    let mut sim = Sim::watching("");

    sim.emit("a", [step(1), denied.clone()]);
    assert_eq!(sim.faults(), [CauseCode::PermissionDenied]);

    sim.pass(minutes(1));
    sim.emit("a", [step(2), progress, denied]);
    assert_eq!(sim.agent().verdict, Verdict::Working);
}

#[test]
fn an_agent_that_stops_reporting_is_overdue() {
    let mut sim = Sim::watching("[agents.a]\nexpect_every = '20m'");

    sim.pass(minutes(21));
    assert_eq!(sim.agent().verdict, Verdict::Offline);
    assert_eq!(sim.faults(), [CauseCode::Overdue]);

    sim.emit("a", [json!({"type": "heartbeat"})]);
    assert_eq!(sim.faults(), NO_FAULTS);
}
