//! The queue, its gates, and the pauses that dogwatch raises itself.

use crate::testing::sim::*;

const LOOP: &str =
    "[agents.a]\nevery = '10m'\nscanners.s.command = 'x'\nactions.fix.command = 'x'\n";

/// One finding, whose action exits with the code that is marked.
fn one_finding(settings: &str) -> Sim {
    Sim::new(&format!("{LOOP}{settings}"), |launch, files| {
        match launch.purpose {
            Purpose::Scan(_) if files.has("scan fails") => exits(1),
            Purpose::Scan(_) if files.has("rubbish") => prints([json!("rubbish")]),
            Purpose::Scan(_) => {
                prints((!files.has("gone")).then(|| json!({"id": "f", "action": "fix"})))
            }
            Purpose::Work => Play {
                seconds: 60,
                ..exits(
                    files
                        .marks
                        .iter()
                        .find_map(|mark| mark.parse().ok())
                        .unwrap_or(0),
                )
            },
            Purpose::Before => exits(files.has("refuse").into()),
            _ => exits(files.has("audit fails").into()),
        }
    })
}

fn with(mark: &str, mut sim: Sim, span: Span) -> Sim {
    sim.files.marks.push(mark.into());
    sim.pass(span);
    sim
}

#[test]
fn actions_go_by_priority_then_age_and_before_reports() {
    let mut sim = Sim::new(&format!("{LOOP}per_tick = 3"), |_, _| {
        let fix =
            |id: &str, priority: u32| json!({"id": id, "action": "fix", "priority": priority});
        prints([
            json!({"id": "note", "priority": 9}),
            fix("old", 0),
            fix("new", 0),
            fix("urgent", 1),
            json!({"id": "odd", "action": "fxi"}),
        ])
    });
    sim.pass(minutes(1));
    let handled = sim
        .logged("dogwatch.finding")
        .into_iter()
        .filter(|fact| fact["state"] == "done" || fact["state"] == "reported");
    assert_eq!(
        handled.map(|fact| fact["id"].clone()).collect::<Vec<_>>(),
        ["urgent", "old", "new", "note"]
    );
    assert_eq!(sim.faults(), ["unknown_action"]);
}

#[test]
fn a_failure_backs_off_is_parked_and_can_be_retried() {
    let mut sim = with(
        "1",
        one_finding("backoff = '15m'\nmax_attempts = 3\npause_after = { failures = 0 }"),
        hours(5),
    );
    let starts: Vec<i64> = sim
        .runs()
        .iter()
        .map(|(at, _)| (*at - sim.starts[0].0).num_minutes())
        .collect();
    assert_eq!(
        (starts, sim.finding("f").state),
        (vec![0, 20, 60], FindingState::Parked)
    );
    sim.files.marks.clear();
    sim.command("a", Verb::Retry("f".into()));
    sim.pass(minutes(2));
    assert_eq!(
        (sim.finding("f").state, sim.faults().len()),
        (FindingState::Done, 0)
    );
}

#[test]
fn rate_limited_work_stays_queued_and_is_never_parked() {
    let sim = with("75", one_finding("max_attempts = 2"), hours(6) + minutes(5));
    assert_eq!(
        (
            sim.finding("f").state,
            sim.finding("f").attempts,
            sim.alarms()
        ),
        (FindingState::Queued, 0, vec![])
    );
}

#[test]
fn only_a_good_scan_resolves() {
    for mark in ["scan fails", "rubbish"] {
        let mut sim = with("", one_finding(""), minutes(5));
        sim.files.marks = vec![mark.into(), "gone".into()];
        sim.pass(minutes(10));
        assert_eq!(
            (sim.finding("f").state, sim.faults()),
            (FindingState::Done, vec!["run_failed".into()])
        );
        sim.files.marks.remove(0);
        sim.pass(minutes(10));
        assert_eq!(
            (sim.finding("f").state, sim.faults().len()),
            (FindingState::Resolved, 0)
        );
    }
}

#[test]
fn gates_refuse_and_audit() {
    let gates = "actions.fix.before = 'x'\nactions.fix.after = 'x'";
    let refused = with("refuse", one_finding(gates), minutes(2));
    assert_eq!(
        (refused.finding("f").state, refused.runs().len()),
        (FindingState::Refused, 0)
    );
    assert_eq!(
        with("audit fails", one_finding(gates), minutes(2))
            .finding("f")
            .state,
        FindingState::Failed
    );
}

#[test]
fn an_approval_holds_the_action_until_it_is_answered() {
    for (decision, runs) in [(Decision::Resume, 1), (Decision::Cancel, 0)] {
        let mut sim = with("", one_finding("actions.fix.approve = true"), hours(3));
        assert_eq!(sim.runs().len(), 0);
        sim.answer(decision);
        sim.pass(hours(1));
        assert_eq!((sim.runs().len(), sim.open_pauses().len()), (runs, 0));
    }
}

#[test]
fn a_changed_pin_pauses_with_its_diff() {
    let pin = |text: &str| {
        vec![PinnedFile {
            path: "/project/plan.md".into(),
            sha256: text.into(),
            text: text.into(),
        }]
    };
    let mut sim = one_finding("pin = ['plan.md']\ncooldown = '5m'");
    sim.files.pins = pin("careful\n");
    sim.pass(minutes(5));
    sim.files.pins = pin("reckless\n");
    sim.pass(hours(1));
    assert_eq!(sim.runs().len(), 1);
    assert!(
        sim.answer(Decision::Resume)
            .detail
            .unwrap()
            .contains("-careful\n+reckless")
    );
    sim.pass(minutes(25));
    assert_eq!((sim.runs().len() > 2, sim.open_pauses().len()), (true, 0));
}

#[test]
fn an_action_cut_off_by_a_crash_is_repeated_only_if_that_is_safe() {
    for (settings, runs, pauses) in [("idempotent = true", 2, 0), ("", 1, 1)] {
        let mut sim = with("", one_finding(settings), Span::seconds(30));
        sim.crash(minutes(1));
        sim.pass(hours(1));
        assert_eq!((sim.runs().len(), sim.open_pauses().len()), (runs, pauses));
    }
}

#[test]
fn three_failures_in_a_row_pause_the_agent() {
    let mut sim = Sim::new(
        "[agents.a]\ncommand = 'x'\nrestart = 'on-failure'",
        |_, _| exits(3),
    );
    sim.pass(hours(9));
    assert_eq!(sim.runs().len(), 3);
    assert!(
        sim.answer(Decision::Resume)
            .detail
            .unwrap()
            .contains("exited with code 3")
    );
    assert_eq!(sim.runs().len(), 4);
}

#[test]
fn running_time_and_a_step_loop_pause_the_run_and_cancel_ends_it() {
    let same = json!({"type": "step", "tool": "make", "output": "no"});
    for (limit, reason) in [("time = '30m'", "time"), ("loop = true", "loop")] {
        let steps = vec![same.clone(); 4];
        let mut sim = Sim::new(
            &format!("[agents.a]\ncommand = 'x'\ntimeout = '1h'\npause_after = {{ {limit} }}"),
            move |_, _| Play {
                seconds: 99_999,
                ..prints(steps.clone())
            },
        );
        sim.pass(hours(5));
        assert!(sim.effects.contains(&Effect::Signal(
            crate::model::ProcessId::new(1),
            Signal::Freeze
        )));
        assert_eq!(sim.answer(Decision::Cancel).reason.unwrap(), reason);
        assert_eq!(sim.snapshot().runs[0].ended_by, Some(EndedBy::Operator));
    }
}

#[test]
fn a_loop_ends_when_until_holds_or_max_runs_is_reached() {
    for (most, runs) in [(9, 3), (2, 2)] {
        let mut sim = Sim::new(
            &format!(
                "[agents.a]\ncommand = 'x'\nrestart = 'always'\nuntil = 'y'\nmax_runs = {most}"
            ),
            |launch, files| {
                files
                    .marks
                    .extend((launch.purpose == Purpose::Work).then(String::new));
                exits((launch.purpose == Purpose::Until && files.marks.len() < 3).into())
            },
        );
        sim.pass(hours(1));
        assert_eq!(
            (sim.runs().len(), sim.agent().verdict),
            (runs, Verdict::Done)
        );
    }
}

#[test]
fn a_queue_in_which_everything_is_parked_is_not_idle() {
    let mut sim = with(
        "refuse",
        one_finding("actions.fix.before = 'x'\nmax_attempts = 2"),
        hours(1),
    );
    assert_eq!(sim.faults(), ["queue_stuck"]);
    sim.command("a", Verb::Dismiss("f".into()));
    assert_eq!(sim.agent().verdict, Verdict::Idle);
}

#[test]
fn a_scanner_that_does_not_fit_its_budget_says_so() {
    for (cost, code) in [(6, "cost_exceeds_limit"), (3, "budget_spent")] {
        let settings = format!(
            "budgets = ['b']\nscanners.s.cost = {cost}\n[budgets.b]\nunit = 'calls'\nper_hour = 4"
        );
        assert_eq!(
            with("gone", one_finding(&settings), minutes(30))
                .agent()
                .causes[0]
                .code,
            code
        );
    }
}

#[test]
fn a_failed_scan_is_remembered_and_an_action_has_its_own_pause_after() {
    let mut sim = with("scan fails", one_finding(""), minutes(1));
    sim.crash(minutes(1));
    assert_eq!(sim.faults(), ["run_failed"]);
    let sim = with(
        "1",
        one_finding("actions.fix.pause_after.failures = 1"),
        hours(2),
    );
    assert_eq!((sim.runs().len(), sim.open_pauses().len()), (1, 1));
}

#[test]
fn two_scanners_that_share_an_id_do_not_defeat_the_cooldown() {
    let mut sim = Sim::new(
        &format!("{LOOP}scanners.t.command = 'x'\nactions.other.command = 'x'"),
        |launch, _| {
            prints([
                json!({"id": "f", "action": if launch.label == "s" { "fix" } else { "other" }}),
            ])
        },
    );
    sim.pass(hours(2));
    assert!(sim.runs().len() == 1 && sim.agent().last_skip.unwrap().contains("different actions"));
}

#[test]
fn a_finding_that_is_always_told_to_wait_starves_no_other() {
    let mut sim = Sim::new(LOOP, |launch, _| match launch.purpose {
        Purpose::Work => exits(if target(launch) == "greedy" { 75 } else { 0 }),
        _ => prints(["greedy", "meek"].map(|id| json!({"id": id, "action": "fix", "target": id}))),
    });
    sim.pass(hours(2));
    assert_eq!(
        (sim.finding("greedy").state, sim.finding("meek").state),
        (FindingState::Queued, FindingState::Done)
    );
}
