//! Successes that are none: a closing question, a denied tool, an MCP server that never started.

use crate::testing::sim::*;

const ONCE: &str = "[agents.a]\ncommand = 'x'\n";
const QUESTION: &str = "I found three tasks. Which one should I start with?";

fn result(summary: &str) -> Value {
    json!({"type": "result", "summary": summary})
}

fn progress() -> Value {
    json!({"type": "metric", "name": "reviewed", "add": 1})
}

/// Returns an agent whose runs have printed these.
fn after(config: &str, printed: Vec<Value>) -> Sim {
    let mut sim = Sim::new(config, move |launch, _| {
        if launch.purpose == Purpose::Work {
            prints(printed.clone())
        } else {
            exits(0)
        }
    });
    sim.pass(seconds(30));

    sim
}

fn first_run(sim: &Sim) -> RunEntry {
    let runs = sim.snapshot().runs;

    runs.into_iter().min_by_key(|run| run.id).unwrap()
}

#[test]
fn a_run_that_only_asks_waits_for_the_operator_through_a_restart() {
    let mut sim = after(&format!("{ONCE}every = '1d'"), vec![result(QUESTION)]);
    sim.crash(minutes(1));

    assert_eq!(sim.agent().verdict, Verdict::Waiting);
    assert_eq!(sim.agent().doing, "asked question");
    assert_eq!(sim.cause().code, CauseCode::AskedQuestion);
    assert_contains(
        &sim.cause().evidence,
        "asking: Which one should I start with?",
    );
    assert_eq!(first_run(&sim).outcome, Some(RunOutcome::Asked));
}

#[test]
fn a_run_that_only_asks_is_told_of_once_and_is_never_done() {
    let config = format!("{ONCE}[notify]\ncommand = 'tell'");
    let sim = after(&config, vec![result(QUESTION)]);

    let verdicts = sim.logged("dogwatch.verdict");
    let verdicts: Vec<&Value> = verdicts.iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, ["waiting"]);

    let starts = sim.starts.iter();
    let notices: Vec<&str> = starts.filter_map(|it| it.launch.input.as_deref()).collect();
    assert_eq!(notices.len(), 1, "{notices:?}");
    assert_contains(notices[0], "a is waiting: ");
    assert_contains(notices[0], "Which one should I start with?");
}

#[test]
fn a_loop_that_is_stuck_in_every_run_is_told_of_once() {
    let config = format!("{ONCE}restart = 'always'\n[notify]\ncommand = 'tell'");
    let denied = json!({"type": "result", "denied": ["Bash"]});

    for ending in [result(QUESTION), denied] {
        let sim = after(&config, vec![ending]);

        assert!(sim.runs().len() > 3);
        assert_eq!(sim.logged("dogwatch.verdict").len(), 1);
    }
}

#[test]
fn a_question_after_real_work_is_only_an_offer() {
    let edit = json!({"type": "step", "tool": "Write", "input": "report.md", "ok": true});

    for work in [progress(), edit] {
        let sim = after(ONCE, vec![work, result(QUESTION)]);

        assert_eq!(sim.agent().verdict, Verdict::Done);
        assert_eq!(first_run(&sim).outcome, Some(RunOutcome::Succeeded));
    }
}

#[test]
fn a_question_is_no_fault_once_the_goal_is_met() {
    let mut checks = 0;
    let mut sim = Sim::new(&format!("{ONCE}until = 'test'"), move |launch, _| {
        if launch.purpose == Purpose::Work {
            checks = 1;
            return prints([result(QUESTION)]);
        }
        exits(1 - checks)
    });
    sim.pass(seconds(30));

    assert_eq!(sim.agent().verdict, Verdict::Done);
    assert_eq!(first_run(&sim).outcome, Some(RunOutcome::Succeeded));
}

#[test]
fn progress_that_is_read_just_after_a_run_is_its_own() {
    let mut sim = after(ONCE, vec![result(QUESTION)]);

    sim.emit("a", [progress()]);

    assert_eq!(sim.faults(), []);
    assert_eq!(first_run(&sim).outcome, Some(RunOutcome::Succeeded));
}

#[test]
fn later_progress_ends_the_wait_and_is_not_the_runs() {
    let mut sim = after(ONCE, vec![result(QUESTION)]);
    sim.pass(hours(8));

    sim.emit("a", [progress()]);

    assert_eq!(sim.faults(), []);
    assert_eq!(first_run(&sim).outcome, Some(RunOutcome::Asked));
}

#[test]
fn a_watched_agent_may_have_somebody_to_ask() {
    let mut sim = Sim::watching("");

    sim.emit("a", [result(QUESTION)]);

    assert_eq!(sim.faults(), []);
}

#[test]
fn a_success_with_a_denied_tool_and_no_progress_is_blocked() {
    let denied = json!({"type": "result", "summary": "All set! More?", "denied": ["Bash"]});
    let sim = after(ONCE, vec![denied]);

    assert_eq!(sim.faults(), [CauseCode::PermissionDenied]);
    assert_eq!(first_run(&sim).outcome, Some(RunOutcome::Blocked));
    assert_contains(&first_run(&sim).summary.unwrap(), "Bash was denied");
}

#[test]
fn a_failure_names_its_denied_tools_before_its_summary() {
    let denied = ["Bash", "Edit"];
    let failed = json!({"type": "result", "ok": false, "summary": "All set!", "denied": denied});
    let sim = after(ONCE, vec![failed]);

    let reason = "Bash, Edit were denied; it said: All set!";
    assert_contains(&sim.cause().evidence, reason);
    assert_eq!(first_run(&sim).summary.as_deref(), Some(reason));
}

fn server(state: &str) -> Value {
    json!({"type": "tool_server", "name": "ops", "state": state, "why": "No such file"})
}

/// Returns the causes after each of two runs. The first finds its server down.
fn causes_after_server_was_down(then: Vec<Value>) -> [Vec<Cause>; 2] {
    let mut runs = [vec![server("down")], then].into_iter();
    let mut sim = Sim::new(&format!("{ONCE}every = '1h'"), move |_, _| {
        prints(runs.next().unwrap_or_default())
    });

    [minutes(30), hours(1)].map(|wait| {
        sim.pass(wait);
        sim.agent().causes
    })
}

#[test]
fn a_server_that_did_not_start_is_a_warning_while_it_stays_down() {
    let [first, second] = causes_after_server_was_down(vec![server("down")]);

    assert_eq!(first, second);
    assert_eq!(first[0].code, CauseCode::ToolServerDown);
    assert_eq!(first[0].verdict, None);
    assert_contains(&first[0].evidence, "ops did not start");
    assert_contains(&first[0].evidence, "No such file");
}

#[test]
fn the_warning_goes_when_the_server_starts_or_is_no_longer_listed() {
    for then in [vec![server("up")], vec![]] {
        let [_, second] = causes_after_server_was_down(then);

        assert_eq!(second, []);
    }
}
