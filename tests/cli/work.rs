//! Work loops with real scanners, actions, files and repositories.

use chrono::{SubsecRound, TimeDelta, Utc};

use crate::support::*;

#[test]
fn the_lesson_review_example_reviews_and_then_waits_for_its_budget() {
    require_program("python3");
    let home = Home::with("");
    home.copy(&repository("assets/examples/lesson-review"), ".");
    home.ok("doctor");
    home.ok("up");
    home.wait("/metrics/0/today", 1);
    home.wait("/findings/56/state", "reported");
    home.wait_until_it_contains("/agents/0/causes", "budget_spent");
    assert!(home.ok("report").starts_with("# tutor reviewed +1\n"));
    home.ok("dismiss tutor review-lesson-02");
    home.run("retry tutor review-lesson-2")
        .fails(1, "did you mean");
}

#[test]
fn a_findings_text_reaches_its_action_as_data() {
    let target = "a b; touch pwned $(touch pwned)";
    let scan = say(
        json!([{"id": "ok", "action": "fix", "target": target}, {"id": "dash", "action": "fix", "target": "--force", "priority": 9}]),
    );
    let action = json!([
        "sh",
        "-c",
        "printf '%s\\n' \"$1\" \"$DOGWATCH_TARGET\" > got",
        "sh",
        "{target}"
    ]);
    let home = Home::with(&format!(
        "[agents.a]\nevery = '1h'\nscanners.s.command = {}\nactions.fix = {{ command = {action}, cwd = 'sub' }}",
        json!(scan)
    ));
    home.write("sub/keep", "");
    home.ok("up");
    assert_eq!(home.lines("sub/got", 2), [target; 2]);
    home.wait_until_it_contains("/findings/0/why", "option");
    assert!(!home.path("sub/pwned").exists());
}

#[test]
fn a_scanner_that_prints_rubbish_is_shown_with_its_stderr() {
    let home =
        Home::up("[agents.a]\nevery = '1h'\nscanners.s.command = 'echo rubbish; echo oops >&2'");
    let cause = home.wait_for_cause("run_failed");
    assert!(
        cause.contains("not JSON") && cause.contains("oops"),
        "{cause}"
    );
}

#[test]
fn a_run_in_the_wrong_folder_is_told_where_its_file_is() {
    let home = Home::with("[agents.a]\ncommand = 'true; cat data/lessons.txt'\ncwd = 'elsewhere'");
    home.write("data/lessons.txt", "");
    home.write("elsewhere/keep", "");
    home.ok("up");
    assert!(
        home.wait_for_cause("missing_path")
            .contains("failed on data/lessons.txt")
    );
}

#[test]
fn an_empty_git_folder_does_not_hide_the_repository_around_it() {
    require_program("git");
    let home = Home::with(
        "[agents.a]\ncommand = 'echo more >> f'\ncwd = 'repository/inner'\nmax_runs = 2",
    );
    std::fs::create_dir_all(home.path("repository/inner/.git")).unwrap();
    assert_eq!(Ran::from(home.spawn("git init -q repository")).code, 0);
    home.ok("up");

    home.wait("/metrics/1/today", 2);
}

#[test]
fn commits_are_progress_where_no_metric_is_declared() {
    require_program("git");
    let temporary = std::env::temp_dir();
    assert!(
        !temporary
            .ancestors()
            .any(|folder| folder.join(".git/HEAD").exists()),
        "this test needs a TMPDIR that is outside any git repository"
    );

    // Without maintenance, git leaves no process behind in the run.
    let commit = "git init -q .; echo more >> f; git add f; git -c maintenance.auto=false -c user.name=t -c user.email=t@example.invalid commit -qm w";
    let home = Home::agent(commit, "max_runs = 2");
    home.wait("/runs/1/ok", true);
    home.wait("/metrics/0/today", 2);
    home.wait("/agents/0/verdict", "done");

    let outside = Home::agent("true", "");
    outside.wait("/agents/0/verdict", "done");
    assert!(outside.ok("explain a").contains("cannot measure"));
}

#[test]
fn progress_files_read_the_same_however_they_were_saved() {
    let home = Home::with(
        "[agents.a]\nmetrics.m = { file = 'p.json', pointer = '/done' }\nmetrics.n.command = 'echo 7'",
    );
    home.write(
        "p.json",
        "\u{feff}{\"done\": \"3\"}\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    home.ok("up");
    home.wait("/metrics/1/value", 7);
    home.wait("/metrics/0/value", 3);
    home.write("p.json", "{\"done\": [1, 2");
    home.ok("tick a");
    assert_eq!(
        home.wait("/agents/0/causes/0/code", "metric_unreadable")["metrics"][0]["value"],
        3
    );
    home.write("p.json", "{\"done\": [1, 2, 3, 4]}");
    home.ok("tick a");
    assert_eq!(
        home.wait("/agents/0/verdict", "working")["metrics"][0]["today"],
        1
    );
}

#[test]
fn a_heal_leaves_what_it_starts_running() {
    let home = Home::up(
        "[checks.c]\ncommand = 'test -e pid'\nevery = '1s'\nheal = 'sleep 600 & echo $! > pid'",
    );
    home.wait("/checks/0/ok", true);
    home.ok("down");
    let pid = home.lines("pid", 1)[0].parse().unwrap();
    assert!(is_alive(pid));
    signal(pid, Signal::SIGKILL);
}

/// Returns a supervisor that has taken in `event`, and whose report was still to come when it had.
///
/// The report's time must be chosen before the start. So a start that took too long is made again, with more time.
fn home_before_its_report(command: &str, event: &Value) -> Home {
    for seconds_ahead in [3, 10, 60] {
        let due = Utc::now().trunc_subsecs(0) + TimeDelta::seconds(seconds_ahead);
        let at = due.format("%H:%M:%S");

        let home = Home::up(&format!("[report]\nat = '{at}'\ncommand = '{command}'"));
        home.emit("a", event.to_string());

        if Utc::now() < due {
            return home;
        }
    }

    panic!("the supervisor took over a minute to start");
}

#[test]
fn the_report_is_written_and_sent_at_its_time() {
    let home = home_before_its_report(
        "cat > sent; exit 1",
        &json!({"type": "metric", "name": "<b>[x](y)", "add": 2}),
    );
    assert_eq!(home.lines("sent", 3)[0], r"# a \<b\>\[x\](y) +2");
    until("the failure is shown", || {
        home.ok("status")
            .contains("[report] command exited with code 1")
    });
    assert_eq!(home.path("state/reports").read_dir().unwrap().count(), 1);
}

#[test]
fn doctor_names_each_fault_and_runs_nothing() {
    let home = Home::with(
        "[budgets.b]\nunit = 'usd'\nper_hour = 4
        [agents.folder]\ncommand = 'true'\ncwd = 'gone'
        [agents.script]\ncommand = ['sh', 'gone.sh']
        [agents.keys]\ncommand = 'sleep 600'\nenv = { API_KEY = 'mcp_b5...bab9' }
        [agents.blind]\nprotocol = 'text'\ncommand = 'true'\nbudgets = ['b']
        [agents.dear]\nevery = '1h'\nbudgets = ['b']\nscanners.s.command = 'true'\nactions.fix = { command = 'true', cost = 6 }
        [agents.fine]\ncommand = 'touch ran'
        [checks.c]\ncommand = 'true'\nheal = ['./gone']\nenv = { TOKEN = '${UNSET}' }",
    );
    let ran = home.run("doctor --json");
    let faults: Vec<Value> = serde_json::from_str(&ran.out).unwrap();
    let expected = [
        "missing_path",
        "missing_path",
        "placeholder_secret",
        "spend_unknown",
        "cost_exceeds_limit",
        "no_metric",
        "placeholder_secret",
        "missing_path",
    ];
    assert_eq!(
        faults
            .iter()
            .map(|fault| &fault["code"])
            .collect::<Vec<_>>(),
        expected
    );
    assert!(ran.code == 1 && !ran.out.contains("bab9") && !home.path("ran").exists());
    home.run("up").fails(0, "dear is blocked");
    home.wait("/agents/5/verdict", "done");
    home.write("gone.sh", "");
    home.wait("/agents/1/verdict", "done");
}
