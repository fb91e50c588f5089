//! Weeks that must raise no alarm, and the hours that must.

use crate::testing::sim::*;

const WEEK: Span = Span::days(7);

fn step(number: i64) -> Value {
    json!({"type": "step", "tool": "edit", "input": format!("file {number}"), "output": "ok"})
}

fn assert_quiet(mut sim: Sim, span: Span) -> Sim {
    sim.pass(span);
    assert_eq!(sim.alarms(), []);
    sim
}

#[test]
fn a_healthy_week_is_quiet() {
    let config = "[agents.a]\ncommand = 'x'\nevery = '20m'";
    let sim = Sim::new(config, |launch, _| {
        prints([
            step(launch.id.get().cast_signed()),
            json!({"type": "metric", "name": "done", "add": 1}),
        ])
    });
    assert_eq!(assert_quiet(sim, WEEK).agent().verdict, Verdict::Working);
}

#[test]
fn an_idle_week_is_quiet_and_leaves_no_trace() {
    let config =
        "[agents.a]\nevery = '15m'\nscanners.s.command = 'x'\nmetrics.m = { file = 'f', goal = 5 }";
    let sim = assert_quiet(Sim::new(config, |_, _| prints([])), WEEK);
    assert_eq!(
        (sim.agent().verdict, sim.log.len() < 5),
        (Verdict::Idle, true)
    );
}

#[test]
fn a_met_goal_is_no_fault() {
    let sim = assert_quiet(
        Sim::new(
            &LESSONS.replace("per_day = 24", "").replace("15m", "1h"),
            lessons,
        ),
        WEEK,
    );
    assert_eq!(
        (sim.files.metrics["reviewed"], sim.agent().verdict),
        (57, Verdict::Idle)
    );
}

#[test]
fn an_audit_only_promises_to_report() {
    let config =
        "[agents.a]\nevery = '1h'\naudit = true\nscanners.s.command = 'x'\nmetrics.m.file = 'f'";
    assert_quiet(
        Sim::new(config, |_, _| prints([json!({"id": "smell"})])),
        WEEK,
    );
}

#[test]
fn slow_polling_is_no_loop() {
    let mut sim = Sim::watching("");
    for _ in 0..7 * 24 * 6 {
        sim.emit(
            "a",
            [json!({"type": "step", "tool": "status", "input": "job 7", "output": "running"})],
        );
        sim.pass(minutes(10));
    }
    let causes = assert_quiet(sim, minutes(0)).agent().causes;
    assert_eq!(
        (causes[0].code.as_str(), causes[0].verdict),
        ("no_metric", None)
    );
}

#[test]
fn nights_asleep_are_not_time_stuck() {
    let config =
        "[agents.a]\ncommand = 'x'\nrestart = 'always'\ntimeout = '20m'\nexpect_every = '30m'";
    let mut sim = Sim::new(config, |_, _| Play {
        seconds: 600,
        ..prints([json!({"type": "metric", "name": "done", "add": 1})])
    });
    for _ in 0..7 {
        sim.pass(minutes(605));
        sim.sleep(hours(14));
    }
    let sim = assert_quiet(sim, minutes(1));
    assert!(
        sim.snapshot()
            .runs
            .iter()
            .all(|run| run.ended_by != Some(EndedBy::Timeout))
    );
}

#[test]
fn heartbeats_are_not_activity() {
    let mut sim = Sim::watching("");
    for _ in 0..48 {
        sim.emit(
            "a",
            [
                json!({"type": "heartbeat"}),
                json!({"type": "metric", "name": "m", "value": 1, "goal": 9}),
            ],
        );
        sim.pass(hours(1));
    }
    assert_quiet(sim, minutes(0));
}

#[test]
fn effort_without_outcome_is_spinning_within_spin_after() {
    let mut sim = Sim::watching("");
    sim.emit(
        "a",
        [json!({"type": "metric", "name": "reviewed", "value": 1, "goal": 57})],
    );
    for number in 0..25 {
        assert_eq!(sim.faults().is_empty(), number < 24);
        sim.emit("a", [step(number), json!({"type": "spend", "amount": 0.1})]);
        sim.pass(minutes(10));
    }
    assert_eq!(
        sim.agent().causes[0].evidence,
        "No progress for 4h, despite 1 run, 25 steps, $2.50: reviewed is at 1 of 57."
    );
    sim.emit(
        "a",
        [json!({"type": "metric", "name": "reviewed", "value": 2})],
    );
    assert_eq!(sim.agent().verdict, Verdict::Working);
}

#[test]
fn a_progress_file_that_stands_still_short_of_its_goal_is_spinning() {
    let mut sim = Sim::watching("[agents.a]\nmetrics.m = { file = 'f', goal = 1 }");
    sim.pass(minutes(241));
    assert_eq!(sim.faults(), ["no_progress"]);
    sim.files.bump("m");
    sim.pass(hours(9));
    assert_eq!(sim.agent().verdict, Verdict::Done);
}

#[test]
fn a_run_that_goes_silent_says_where() {
    for (event, evidence) in [
        (step(1), "no model reply since the tool result"),
        (
            json!({"type": "step_started", "tool": "make"}),
            "has been running",
        ),
    ] {
        let mut sim = Sim::watching("");
        sim.emit("a", [event]);
        sim.pass(minutes(15));
        let [cause] = sim.agent().causes.try_into().unwrap();
        assert!(
            cause.code == "silent"
                && cause.evidence.contains(evidence)
                && cause.remedy.to_string().contains("never announced"),
            "{cause:?}"
        );
    }
}

/// What is said of a run that went silent after `line` was skipped.
fn evidence_of_silence_after_skipping(line: &str) -> String {
    let mut sim = Sim::watching("");
    sim.emit("a", [step(1)]);

    let source = Source::Emit {
        agent: "a".into(),
        id: "skipped".into(),
    };
    let skip = Skip {
        why: format!("malformed JSON: {line}"),
        subject: crate::protocol::skip_subject(line),
    };
    let batch = Batch {
        skipped: vec![skip],
        ..Batch::default()
    };
    sim.step(Input::Heard(source, batch));
    sim.pass(minutes(15));

    let [cause] = sim.agent().causes.try_into().unwrap();
    cause.evidence
}

#[test]
fn a_skipped_pause_is_reported_as_unread() {
    let evidence = evidence_of_silence_after_skipping(r#"{"type":"pause","#);

    assert!(evidence.contains("A pause of its own"), "{evidence}");
}

#[test]
fn a_skipped_metric_named_after_pauses_is_not_an_unread_pause() {
    let evidence = evidence_of_silence_after_skipping(r#"{"type":"metric","name":"gc_pause_ms","#);

    assert!(!evidence.contains("A pause of its own"), "{evidence}");
}

#[test]
fn silence_from_a_mode_that_prints_only_at_the_end_says_so() {
    let mut sim = Sim::new(
        "[agents.a]\ncommand = 'claude -p hi --output-format json'",
        |_, _| Play {
            seconds: 9_999,
            ..exits(0)
        },
    );
    sim.pass(minutes(16));
    assert!(
        sim.agent().causes[0]
            .remedy
            .to_string()
            .contains("non-streaming")
    );
}

#[test]
fn denials_block_only_when_nothing_moved() {
    let denied = json!({"type": "result", "denied": ["Bash"]});
    let mut sim = Sim::watching("");
    sim.emit("a", [step(1), denied.clone()]);
    assert_eq!(sim.faults(), ["permission_denied"]);
    sim.pass(minutes(1));
    sim.emit(
        "a",
        [
            step(2),
            json!({"type": "metric", "name": "m", "add": 1}),
            denied,
        ],
    );
    assert_eq!(sim.agent().verdict, Verdict::Working);
}

#[test]
fn an_agent_that_stops_reporting_is_overdue() {
    let mut sim = Sim::watching("[agents.a]\nexpect_every = '20m'");
    sim.pass(minutes(21));
    assert_eq!(
        (sim.agent().verdict, sim.faults()),
        (Verdict::Offline, vec!["overdue".into()])
    );
    sim.emit("a", [json!({"type": "heartbeat"})]);
    assert_eq!(sim.faults(), [""; 0]);
}

#[test]
fn notices_go_once_for_each_change_and_never_in_a_storm() {
    let mut sim = Sim::new(
        "[notify]\ncommand = 'x'\n[agents.a]\nexpect_every = '20m'",
        |_, _| exits(1),
    );
    sim.pass(hours(5));
    sim.emit(
        "b",
        (0..200).map(|token| json!({"type": "pause", "resume_token": token})),
    );
    sim.pass(hours(1));
    let sent: Vec<Value> = sim
        .starts
        .iter()
        .map(|(_, launch)| serde_json::from_str(launch.input.as_ref().unwrap()).unwrap())
        .collect();
    assert_eq!(
        (
            &sent[0]["type"],
            &sent[0]["verdict"],
            sent.len(),
            &sent[10]["folded"]
        ),
        (&json!("verdict"), &json!("offline"), 11, &json!(190))
    );
    assert!(sim.snapshot().warnings[0].contains("[notify] exited with code 1"));
}

#[test]
fn time_held_back_by_a_limit_is_not_spinning() {
    let spent = json!({"type": "budget", "name": "b", "limit": 4, "used": 4, "window": "day"});
    for waiting in [
        json!({"type": "result", "ok": false, "retry_after": 900}),
        spent,
    ] {
        let mut sim = Sim::watching("");
        sim.emit(
            "a",
            [
                json!({"type": "metric", "name": "m", "value": 1}),
                waiting.clone(),
            ],
        );
        for number in 0..96 {
            sim.pass(minutes(14));
            sim.emit("a", [step(number), waiting.clone()]);
        }
        assert_eq!(
            assert_quiet(sim, minutes(0)).agent().verdict,
            Verdict::Throttled
        );
    }
}

#[test]
fn a_nightly_job_is_spinning_after_its_second_barren_night() {
    let mut sim = Sim::watching("");
    for night in 0..2 {
        sim.emit(
            "a",
            [
                json!({"type": "metric", "name": "m", "value": 0}),
                step(night),
                json!({"type": "result"}),
            ],
        );
        sim.pass(hours(24));
        assert_eq!(sim.faults().is_empty(), night == 0);
    }
}

#[test]
fn a_job_that_prints_nothing_is_not_overdue() {
    assert_quiet(
        Sim::watching("[agents.a]\ncommand = 'x'\nevery = '1h'\nexpect_every = '2h'"),
        hours(9),
    );
}

#[test]
fn a_metric_that_leaves_the_config_takes_its_goal_with_it() {
    let mut sim = Sim::watching("[agents.a]\nmetrics.old = { file = 'f', goal = 5 }");
    sim.pass(hours(1));
    sim.reload("[agents.a]\nmetrics.new = { file = 'f', goal = 0 }");
    assert_quiet(sim, hours(9));
}

#[test]
fn a_check_that_bears_on_no_agent_is_notified_by_itself() {
    let mut sim = Sim::new(
        "[notify]\ncommand = 'x'\n[checks.c]\ncommand = 'x'",
        |launch, _| exits((launch.purpose != Purpose::Notify).into()),
    );
    sim.pass(hours(1));
    let notices: Vec<&String> = sim
        .starts
        .iter()
        .filter_map(|(_, launch)| launch.input.as_ref())
        .collect();
    assert!(notices.len() == 1 && notices[0].contains("check c fails"));
}

#[test]
fn a_replay_of_our_own_log_keeps_the_causes_that_only_we_could_see() {
    let mut sim = Sim::new(
        "[agents.a]\nevery = '1h'\nscanners.s.command = 'x'",
        |_, _| prints([json!({"id": "f", "action": "novel"})]),
    );
    sim.pass(hours(2));
    let replay = replayed(&sim);
    assert_eq!(
        (&replay.agents[0].causes, replay.findings[0].state),
        (&sim.agent().causes, FindingState::Blocked)
    );
}

fn replayed(sim: &Sim) -> Snapshot {
    let log: String = sim
        .log
        .iter()
        .map(|line| format!("{}\n", line.json))
        .collect();
    let (source, config, masker) = Default::default();
    crate::supervisor::Replay::read(log.as_bytes(), source, config, &masker, None)
        .unwrap()
        .snapshot()
}

#[test]
fn a_replay_of_our_own_log_agrees_on_a_backlog_and_on_a_watched_file() {
    let mut backlog = Sim::watching("");
    for hour in (0..120).rev() {
        let ts = backlog.now - hours(hour);
        backlog.emit(
            "a",
            [
                json!({"type": "step", "tool": "read", "input": hour, "ts": ts}),
                json!({"type": "metric", "name": "m", "value": 1, "ts": ts}),
                json!({"type": "result", "ts": ts}),
            ],
        );
    }
    let mut watched = Sim::watching("[agents.a]\nmetrics.m = { file = 'f', goal = 5 }");
    watched.pass(hours(9));
    for sim in [backlog, watched] {
        assert_eq!(sim.faults(), ["no_progress"]);
        assert_eq!(replayed(&sim).agents[0].verdict, Verdict::Spinning);
    }
}

#[test]
fn three_ticks_of_a_watched_queue_with_only_reports_are_report_only() {
    let findings = || ["x", "y", "z"].map(|id| json!({"type": "finding", "id": id}));
    for (ending, gap) in [("result", Span::seconds(1)), ("heartbeat", minutes(15))] {
        let mut sim = Sim::watching("");
        for _ in 0..3 {
            assert!(sim.alarms().is_empty());
            sim.emit(
                "a",
                findings()
                    .into_iter()
                    .chain(findings())
                    .chain([json!({"type": ending})]),
            );
            sim.pass(gap);
        }
        assert_eq!(sim.faults(), ["report_only"]);
    }
}
