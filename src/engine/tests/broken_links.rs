//! The eight ways in which a loop can be busy for days and make nothing. Each has its own cause, which clears.

use crate::present::entries;
use crate::testing::sim::*;

fn broken(mark: &str, config: &str) -> Sim {
    let mut sim = Sim::new(config, lessons);
    sim.files.marks.push(mark.into());
    sim
}

fn mend(sim: &mut Sim, mark: &str, wait: Span) {
    sim.files.marks.retain(|known| known != mark);
    sim.pass(wait);
    assert_eq!(sim.faults(), [""; 0]);
}

fn finding(id: &str, state: &str) -> Value {
    json!({"type": "finding", "id": id, "action": "review", "state": state})
}

#[test]
fn findings_are_only_ever_reported() {
    let mut sim = broken("no actions", LESSONS);
    sim.pass(minutes(40));
    assert_eq!(sim.faults(), ["report_only"]);
    mend(&mut sim, "no actions", minutes(15));
}

#[test]
fn the_same_reports_go_round() {
    let mut sim = Sim::watching("");
    for _ in 0..2 {
        sim.emit(
            "tutor",
            [
                finding("work", "queued"),
                json!({"type": "finding", "id": "lint", "state": "reported"}),
            ],
        );
        sim.pass(minutes(15));
    }
    assert_eq!(sim.faults(), ["repeating_reports"]);
    mend(&mut sim, "", hours(5));
}

#[test]
fn an_action_costs_more_than_its_cap() {
    let mut sim = broken("", &LESSONS.replace("per_hour = 8", "per_hour = 4"));
    sim.pass(minutes(1));
    let [cause] = sim.agent().causes.try_into().unwrap();
    assert_eq!(
        entries::cause_sentence(&cause),
        "review_lesson costs 6 calls but llm allows 4 an hour, so it can never run. Raise per_hour to 6."
    );
    assert_eq!(sim.finding("lesson-01").state, FindingState::Blocked);
    sim.reload(LESSONS);
    mend(&mut sim, "", minutes(15));
    assert_eq!(sim.runs().len(), 1);
}

#[test]
fn a_watched_action_costs_more_than_its_cap() {
    let mut sim = Sim::watching("");
    let budget = |limit: u32| json!({"type": "budget", "name": "llm", "limit": limit, "unit": "calls", "window": "hour"});
    sim.emit(
        "tutor",
        [
            budget(4),
            json!({"type": "finding", "id": "a", "action": "review", "cost": 6}),
        ],
    );
    assert_eq!(sim.faults(), ["cost_exceeds_limit"]);
    sim.emit("tutor", [budget(8)]);
    mend(&mut sim, "", minutes(0));
}

#[test]
fn a_subprocess_runs_in_the_wrong_folder() {
    let mut sim = broken("wrong folder", LESSONS);
    sim.pass(minutes(1));
    assert_eq!(sim.faults(), ["missing_path", "run_failed"]);
    mend(&mut sim, "wrong folder", minutes(70));
}

#[test]
fn success_never_writes_progress_back() {
    let mut sim = broken("forgets progress", LESSONS);
    sim.pass(minutes(62));
    assert_eq!(sim.faults(), ["progress_not_written"]);
    mend(&mut sim, "forgets progress", hours(1));
}

#[test]
fn failures_are_filed_as_handled() {
    let mut sim = Sim::watching("");
    sim.emit("tutor", [finding("lost", "failed")]);
    for number in 0..5 {
        assert_eq!(sim.faults(), [""; 0]);
        sim.emit("tutor", [finding(&number.to_string(), "done")]);
        sim.pass(minutes(50));
    }
    assert_eq!(sim.faults(), ["failure_not_retried"]);
    sim.emit("tutor", [finding("lost", "running")]);
    mend(&mut sim, "", minutes(0));
}

#[test]
fn the_heal_script_is_not_there() {
    let mut sim = broken(
        "wrong heal",
        &format!("{LESSONS}[checks.bridge]\ncommand = 'x'\nagent = 'tutor'\nheal = 'y'"),
    );
    sim.files.marks.push("bridge down".into());
    sim.pass(minutes(1));
    assert_eq!(sim.faults(), ["heal_broken", "check_failing"]);
    mend(&mut sim, "wrong heal", minutes(10));
}

#[test]
fn a_check_uses_a_placeholder_token() {
    let mut sim = broken(
        "bridge down",
        &format!("{LESSONS}[checks.bridge]\ncommand = 'x'\nagent = 'tutor'"),
    );
    sim.pass(minutes(1));
    let flaw = Flaw::Credential {
        owner: ConfigPart::Check("bridge".into()),
        name: "Authorization".into(),
        fault: CredentialFault::StandIn,
    };
    sim.step(Input::Inspected(vec![flaw]));
    assert_eq!(sim.faults(), ["placeholder_secret", "check_failing"]);
    mend(&mut sim, "bridge down", minutes(2));
    assert_eq!(
        sim.agent()
            .causes
            .pop()
            .map(|cause| (cause.code, cause.verdict)),
        Some((CauseCode::PlaceholderSecret, None)),
        "on an agent that works, it is only a warning"
    );
}
