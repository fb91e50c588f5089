//! The queue, what guards its actions, and what ends a loop.

use crate::testing::sim::*;

/// Has the action's `before` and `after` commands run.
const GUARDED: &str = "actions.fix.before = 'x'\nactions.fix.after = 'x'";

/// Returns the ids of the findings that were done or reported, earliest first.
fn handled_ids(sim: &Sim) -> Vec<Value> {
    let mut ids = Vec::new();

    for fact in sim.logged("dogwatch.finding") {
        if fact["state"] == "done" || fact["state"] == "reported" {
            ids.push(fact["id"].clone());
        }
    }

    ids
}

/// Returns when each run started, in whole minutes since the first scan.
fn start_minutes(sim: &Sim) -> Vec<i64> {
    let first_scan = sim.starts[0].at;
    let runs = sim.runs().into_iter();

    runs.map(|run| (run.at - first_scan).num_minutes())
        .collect()
}

// Whose turn it is

#[test]
fn actions_go_by_priority_then_age_and_before_reports() {
    let mut sim = Sim::new(&format!("{WORK_LOOP}per_tick = 3"), |_, _| {
        prints([
            json!({"id": "note", "priority": 9}),
            json!({"id": "old", "action": "fix", "priority": 0}),
            json!({"id": "new", "action": "fix", "priority": 0}),
            json!({"id": "urgent", "action": "fix", "priority": 1}),
            json!({"id": "odd", "action": "fxi"}),
        ])
    });

    sim.pass(minutes(1));

    assert_eq!(handled_ids(&sim), ["urgent", "old", "new", "note"]);
    assert_eq!(sim.faults(), [CauseCode::UnknownAction]);
}

#[test]
fn a_finding_that_is_always_told_to_wait_starves_no_other() {
    let findings = ["greedy", "meek"].map(|id| json!({"id": id, "action": "fix", "target": id}));
    let mut sim = Sim::new(WORK_LOOP, move |launch, _| {
        if launch.purpose != Purpose::Work {
            prints(findings.clone())
        } else if target(launch) == "greedy" {
            exits(TRY_LATER)
        } else {
            exits(0)
        }
    });

    sim.pass(hours(2));

    assert_eq!(sim.finding("greedy").state, FindingState::Queued);
    assert_eq!(sim.finding("meek").state, FindingState::Done);
}

#[test]
fn two_scanners_that_share_an_id_do_not_defeat_the_cooldown() {
    let config = format!("{WORK_LOOP}scanners.t.command = 'x'\nactions.other.command = 'x'");
    let mut sim = Sim::new(&config, |launch, _| {
        let action = if launch.label == "s" { "fix" } else { "other" };

        prints([json!({"id": "f", "action": action})])
    });

    sim.pass(hours(2));

    assert_eq!(sim.runs().len(), 1);
    assert_contains(&sim.agent().last_skip.unwrap(), "different actions");
}

// Actions that fail

#[test]
fn a_failure_backs_off_is_parked_and_can_be_retried() {
    let mut sim = one_finding("backoff = '15m'\nmax_attempts = 3\npause_after = { failures = 0 }");

    sim.machine.set(Condition::ActionFails);
    sim.pass(hours(5));
    assert_eq!(start_minutes(&sim), [0, 20, 60]);
    assert_eq!(sim.finding("f").state, FindingState::Parked);

    sim.machine.clear(Condition::ActionFails);
    sim.command("a", Verb::Retry("f".into()));
    sim.pass(minutes(2));
    assert_eq!(sim.finding("f").state, FindingState::Done);
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn rate_limited_work_stays_queued_and_is_never_parked() {
    let mut sim = one_finding("max_attempts = 2");
    sim.machine.set(Condition::ActionRateLimited);

    sim.pass(hours(6) + minutes(5));

    assert_eq!(sim.finding("f").state, FindingState::Queued);
    assert_eq!(sim.finding("f").attempts, 0);
    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_before_command_that_fails_refuses_the_action() {
    let mut sim = one_finding(GUARDED);
    sim.machine.set(Condition::BeforeRefuses);

    sim.pass(minutes(2));

    assert_eq!(sim.finding("f").state, FindingState::Refused);
    assert_eq!(sim.runs().len(), 0);
}

#[test]
fn an_after_command_that_fails_fails_the_action() {
    let mut sim = one_finding(GUARDED);
    sim.machine.set(Condition::AuditFails);

    sim.pass(minutes(2));

    assert_eq!(sim.finding("f").state, FindingState::Failed);
}

#[test]
fn a_queue_in_which_everything_is_parked_is_not_idle() {
    let mut sim = one_finding("actions.fix.before = 'x'\nmax_attempts = 2");
    sim.machine.set(Condition::BeforeRefuses);

    sim.pass(hours(1));
    assert_eq!(sim.faults(), [CauseCode::QueueStuck]);

    sim.command("a", Verb::Dismiss("f".into()));
    assert_eq!(sim.agent().verdict, Verdict::Idle);
}

#[test]
fn an_idempotent_action_that_a_crash_cut_off_is_repeated_unasked() {
    let mut sim = one_finding("idempotent = true");
    sim.pass(seconds(30));

    sim.crash(minutes(1));
    sim.pass(hours(1));

    assert_eq!(sim.runs().len(), 2);
    assert_eq!(sim.open_pauses(), []);
}

// Scans

#[test]
fn only_a_good_scan_resolves() {
    for bad_scan in [Condition::ScanFails, Condition::ScanPrintsRubbish] {
        let mut sim = one_finding("");
        sim.pass(minutes(5));

        sim.machine.set(Condition::FindingGone);
        sim.machine.set(bad_scan);
        sim.pass(minutes(10));
        assert_eq!(sim.finding("f").state, FindingState::Done, "{bad_scan:?}");
        assert_eq!(sim.faults(), [CauseCode::RunFailed], "{bad_scan:?}");

        sim.machine.clear(bad_scan);
        sim.pass(minutes(10));
        let state = sim.finding("f").state;
        assert_eq!(state, FindingState::Resolved, "{bad_scan:?}");
        assert_eq!(sim.faults(), NO_FAULTS, "{bad_scan:?}");
    }
}

#[test]
fn a_failed_scan_is_remembered_through_a_crash() {
    let mut sim = one_finding("");
    sim.machine.set(Condition::ScanFails);
    sim.pass(minutes(1));

    sim.crash(minutes(1));

    assert_eq!(sim.faults(), [CauseCode::RunFailed]);
}

/// Returns a loop after half an hour of scans that cost this much, out of 4 an hour.
fn scanning_at_a_cost_of(cost: u32) -> Sim {
    let budget = "[budgets.b]\nunit = 'calls'\nper_hour = 4";
    let settings = format!("budgets = ['b']\nscanners.s.cost = {cost}\n{budget}");

    let mut sim = one_finding(&settings);
    sim.machine.set(Condition::FindingGone);
    sim.pass(minutes(30));

    sim
}

#[test]
fn a_scanner_that_never_fits_its_budget_says_so() {
    let sim = scanning_at_a_cost_of(6);

    assert_eq!(sim.agent().causes[0].code, CauseCode::CostExceedsLimit);
}

#[test]
fn a_scanner_that_has_spent_its_budget_says_so() {
    let sim = scanning_at_a_cost_of(3);

    assert_eq!(sim.agent().causes[0].code, CauseCode::BudgetSpent);
}

// The end of a loop

/// Returns a loop after an hour. Its `until` command holds once it has run three times.
fn loop_of_at_most(max_runs: u32) -> Sim {
    let endless = "[agents.a]\ncommand = 'x'\nrestart = 'always'";
    let config = format!("{endless}\nuntil = 'y'\nmax_runs = {max_runs}");

    let mut sim = Sim::new(&config, |launch, machine| {
        if launch.purpose == Purpose::Work {
            machine.bump("runs");
        }

        if launch.purpose == Purpose::Until && machine.metric("runs") < 3 {
            exits(1)
        } else {
            exits(0)
        }
    });
    sim.pass(hours(1));

    sim
}

#[test]
fn a_loop_ends_when_until_holds() {
    let sim = loop_of_at_most(9);

    assert_eq!(sim.runs().len(), 3);
    assert_eq!(sim.agent().verdict, Verdict::Done);
}

#[test]
fn a_loop_ends_when_max_runs_is_reached() {
    let sim = loop_of_at_most(2);

    assert_eq!(sim.runs().len(), 2);
    assert_eq!(sim.faults(), [CauseCode::GaveUp]);
}

#[test]
fn a_scan_that_is_too_long_to_read_resolves_nothing() {
    let mut scans = 0;
    let mut sim = Sim::new(WORK_LOOP, move |_, _| {
        scans += 1;

        let others = if scans == 1 { 0 } else { limits::SCAN_ENTRIES };
        let others = std::iter::repeat_n(json!({"id": "other"}), others);

        prints(others.chain([json!({"id": "last"})]))
    });

    sim.pass(minutes(11));

    let facts = sim.logged("dogwatch.finding");
    assert!(facts.iter().any(|fact| fact["id"] == "other"));
    assert!(facts.iter().all(|fact| fact["state"] != "resolved"));
    assert_eq!(sim.logged("dogwatch.skipped").len(), 1);
}
