//! The eight ways in which a loop can be busy for days and make nothing. Each has its own cause,
//! which clears when the link is mended.

use crate::present::entries;
use crate::testing::sim::*;

/// A check of the lesson loop's. More settings may follow it.
const BRIDGE_CHECK: &str = "[checks.bridge]\ncommand = 'x'\nagent = 'tutor'\n";

/// Returns the lesson loop with one link broken.
fn broken_by(condition: Condition, config: &str) -> Sim {
    let mut sim = Sim::new(config, lessons);
    sim.machine.set(condition);

    sim
}

#[track_caller]
fn assert_clears_within(sim: &mut Sim, wait: Span) {
    sim.pass(wait);

    assert_eq!(sim.faults(), NO_FAULTS);
}

/// Returns an agent's own word on one of its findings.
fn finding(id: &str, state: FindingState) -> Value {
    json!({"type": "finding", "id": id, "action": "review", "state": state})
}

#[test]
fn findings_are_only_ever_reported() {
    let mut sim = broken_by(Condition::ScannerOnlyReports, LESSONS);

    sim.pass(minutes(40));
    assert_eq!(sim.faults(), [CauseCode::ReportOnly]);

    sim.machine.clear(Condition::ScannerOnlyReports);
    assert_clears_within(&mut sim, minutes(15));
}

#[test]
fn the_same_reports_go_round() {
    let work = finding("work", FindingState::Queued);
    let report = json!({"type": "finding", "id": "lint", "state": "reported"});
    let mut sim = Sim::watching("");

    for _tick in 0..2 {
        sim.emit("tutor", [work.clone(), report.clone()]);
        sim.pass(minutes(15));
    }
    assert_eq!(sim.faults(), [CauseCode::RepeatingReports]);

    assert_clears_within(&mut sim, hours(5));
}

#[test]
fn an_action_costs_more_than_its_cap() {
    let mut sim = Sim::new(&LESSONS.replace("per_hour = 8", "per_hour = 4"), lessons);

    sim.pass(minutes(1));
    assert_eq!(
        entries::cause_sentence(&sim.cause()),
        "review_lesson costs 6 calls but llm allows 4 an hour, so it can never run. Raise per_hour to 6."
    );
    assert_eq!(sim.finding("lesson-01").state, FindingState::Blocked);

    sim.reload(LESSONS);
    assert_clears_within(&mut sim, minutes(15));
    assert_eq!(sim.runs().len(), 1);
}

#[test]
fn a_watched_action_costs_more_than_its_cap() {
    let budget = |limit: u32| json!({"type": "budget", "name": "llm", "limit": limit, "unit": "calls", "window": "hour"});
    let costly = json!({"type": "finding", "id": "a", "action": "review", "cost": 6});
    let mut sim = Sim::watching("");

    sim.emit("tutor", [budget(4), costly]);
    assert_eq!(sim.faults(), [CauseCode::CostExceedsLimit]);

    sim.emit("tutor", [budget(8)]);
    assert_clears_within(&mut sim, Span::zero());
}

#[test]
fn a_subprocess_runs_in_the_wrong_folder() {
    let mut sim = broken_by(Condition::WrongFolder, LESSONS);

    sim.pass(minutes(1));
    assert_eq!(sim.faults(), [CauseCode::MissingPath, CauseCode::RunFailed]);

    sim.machine.clear(Condition::WrongFolder);
    assert_clears_within(&mut sim, minutes(70));
}

#[test]
fn success_never_writes_progress_back() {
    let mut sim = broken_by(Condition::ProgressNotWritten, LESSONS);

    sim.pass(minutes(62));
    assert_eq!(sim.faults(), [CauseCode::ProgressNotWritten]);

    sim.machine.clear(Condition::ProgressNotWritten);
    assert_clears_within(&mut sim, hours(1));
}

#[test]
fn failures_are_filed_as_handled() {
    let mut sim = Sim::watching("");
    sim.emit("tutor", [finding("lost", FindingState::Failed)]);

    for number in 0..5 {
        assert_eq!(sim.faults(), NO_FAULTS, "before finding {number}");

        sim.emit("tutor", [finding(&number.to_string(), FindingState::Done)]);
        sim.pass(minutes(50));
    }
    assert_eq!(sim.faults(), [CauseCode::FailureNotRetried]);

    sim.emit("tutor", [finding("lost", FindingState::Running)]);
    assert_clears_within(&mut sim, Span::zero());
}

#[test]
fn the_heal_script_is_not_there() {
    let config = format!("{LESSONS}{BRIDGE_CHECK}heal = 'y'");
    let mut sim = broken_by(Condition::HealNotFound, &config);
    sim.machine.set(Condition::BridgeDown);

    sim.pass(minutes(1));
    assert_eq!(
        sim.faults(),
        [CauseCode::HealBroken, CauseCode::CheckFailing]
    );

    sim.machine.clear(Condition::HealNotFound);
    assert_clears_within(&mut sim, minutes(10));
}

#[test]
fn a_check_uses_a_placeholder_token() {
    let placeholder = Flaw::Credential {
        owner: ConfigPart::Check("bridge".into()),
        name: "Authorization".into(),
        fault: CredentialFault::StandIn,
    };
    let mut sim = broken_by(Condition::BridgeDown, &format!("{LESSONS}{BRIDGE_CHECK}"));

    sim.pass(minutes(1));
    sim.step(Input::Inspected(vec![placeholder]));
    assert_eq!(
        sim.faults(),
        [CauseCode::PlaceholderSecret, CauseCode::CheckFailing]
    );

    sim.machine.clear(Condition::BridgeDown);
    assert_clears_within(&mut sim, minutes(2));

    // On an agent that works, it is only a warning.
    let mildest = sim.agent().causes.pop().unwrap();
    assert_eq!(mildest.code, CauseCode::PlaceholderSecret);
    assert_eq!(mildest.verdict, None);
}
