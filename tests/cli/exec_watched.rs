//! What a supervisor makes of a command that `exec` runs.

use std::process::Child;

use crate::support::*;

/// Waits for a file named by its first argument, and exits with its second.
const WAITER: &str = "echo waiting; until [ -e $1 ]; do sleep 0.05; done; echo over; exit $2";

fn start_waiter(home: &Home, file: &str, code: i32) -> Child {
    home.write("job.sh", WAITER);

    home.spawn(&format!("exec dogwatch exec -- sh job.sh {file} {code}"))
}

/// Asserts that a replay of the log gives the live verdict, and the same runs.
#[track_caller]
fn assert_replay_agrees(home: &Home) {
    home.write("log.jsonl", home.ok("events"));
    let live = home.json("status");
    let replayed = home.json("replay log.jsonl");

    let outcomes = |status: &Value| -> Vec<Value> {
        let runs = status["runs"].as_array().unwrap();
        runs.iter().map(|run| run["outcome"].clone()).collect()
    };
    assert_eq!(
        replayed["agents"][0]["verdict"],
        live["agents"][0]["verdict"]
    );
    assert_eq!(outcomes(&replayed), outcomes(&live));
}

#[test]
fn a_failure_has_its_evidence_and_tail_until_the_next_success() {
    let mut home = Home::up("");
    home.set("SHOP_API_KEY", "hunter2-secret");

    let ran = home.run("exec --agent job -- sh -c 'echo out; echo bad $SHOP_API_KEY >&2; exit 3'");
    assert_eq!(ran.err, "bad hunter2-secret\n");

    let cause = home.wait_for_cause("run_failed");
    assert!(cause.contains("code 3; stderr: bad [masked]"), "{cause}");
    assert_eq!(home.json("runs")[0]["exit_code"], 3);
    assert!(home.ok("tail job --run 1").contains("bad [masked]\n"));
    assert!(home.ok("tail job").contains("out\n"));
    assert_replay_agrees(&home);

    home.ok("exec --agent job -- true > /dev/null 2>&1");
    home.wait("/agents/0/verdict", "idle");
    assert_replay_agrees(&home);
}

#[test]
fn runs_overlap_under_one_name_and_one_does_not_excuse_another() {
    let home = Home::up("");
    let slow = start_waiter(&home, "first", 0);
    home.wait_for_first_pid();
    let failing = start_waiter(&home, "second", 5);
    home.wait("/runs/1/agent", "job");
    assert_eq!(home.json("status")["agents"][0]["verdict"], "active");
    assert_replay_agrees(&home);

    home.write("second", "");
    assert_eq!(Ran::from(failing).code, 5);
    home.wait("/runs/1/outcome", "failed");
    home.write("first", "");
    assert_eq!(Ran::from(slow).code, 0);

    let status = home.wait("/runs/0/outcome", "succeeded");
    assert_eq!(status["agents"][0]["verdict"], "failing");
    assert_replay_agrees(&home);
}

#[test]
fn steps_that_the_command_emits_do_not_leave_its_agent_at_work() {
    let home = Home::up("");

    home.ok(r#"exec --agent job -- dogwatch emit --agent job '{"type":"step","tool":"sync"}'"#);

    home.wait("/runs/1/outcome", "succeeded");
    home.wait("/agents/0/verdict", "idle");
    assert_replay_agrees(&home);
}

#[test]
fn the_command_cannot_answer_a_pause() {
    let home = Home::up("");
    let asker = home.spawn("exec dogwatch ask Deploy?");
    home.wait("/pauses/0/state", "open");
    home.write(
        "job.sh",
        "until dogwatch runs | grep -q running; do sleep 0.05; done; dogwatch resume 1",
    );

    home.run("exec -- sh job.sh")
        .fails(1, "cannot answer a pause");

    home.ok("cancel 1");
    assert_eq!(Ran::from(asker).code, 1);
}

#[test]
fn it_nests() {
    let home = Home::up("");

    let ran = home.run("exec --agent a -- dogwatch exec --agent a -- sh -c 'echo in; exit 4'");

    assert_eq!(ran.out, "in\n");
    home.wait("/runs/0/exit_code", 4);
    home.wait("/runs/1/exit_code", 4);
}

#[test]
fn a_configured_agents_metrics_are_read_after_its_run() {
    let home = Home::with(
        "[agents.tutor]\nexpect_every = '1h'\n[agents.tutor.metrics.done]\ncommand = 'cat count'",
    );
    home.write("count", "1");
    home.ok("up");
    home.wait("/metrics/0/value", 1);

    home.ok("exec --agent tutor -- true");
    home.wait("/agents/0/since_progress/runs", 1);

    home.ok("exec --agent tutor -- sh -c 'echo 2 > count'");
    home.wait("/metrics/0/value", 2);
    home.wait("/agents/0/verdict", "working");
}

#[test]
fn a_quiet_command_is_silent() {
    let home =
        Home::with("[agents.job]\nsilent_after = '1s'\n[agents.job.metrics.n]\ncommand = 'echo 1'");
    home.ok("up");
    let exec = start_waiter(&home, "go", 0);

    let cause = home.wait_for_cause("silent");
    assert!(
        cause.contains(&format!("kill {}", home.wait_for_first_pid())),
        "{cause}"
    );
    assert_replay_agrees(&home);

    home.write("go", "");
    assert_eq!(Ran::from(exec).code, 0);
    home.wait("/agents/0/verdict", "idle");
}

#[test]
#[cfg(target_os = "linux")]
fn a_wrapper_that_reads_only_stdout_is_blocked_on_a_pipe() {
    let home = Home::up("");
    home.write(
        "wrapper.py",
        "from subprocess import PIPE, Popen\n\
         Popen('head -c 200000 /dev/zero >&2; echo done', shell=True, stdout=PIPE, stderr=PIPE).stdout.read()",
    );
    let exec = home.spawn("exec dogwatch exec --timeout 2m -- python3 wrapper.py");

    let cause = home.wait_for_cause("pipe_blocked");
    assert!(cause.contains("head (pid"), "{cause}");

    signal(exec.id().into(), Signal::SIGTERM);
    assert_ne!(Ran::from(exec).code, 0);
    home.wait_for_cause("run_failed");
}

#[test]
fn a_killed_exec_leaves_a_failure_and_no_open_run() {
    let home = Home::up("");
    let exec = start_waiter(&home, "go", 0);
    let pid = home.wait_for_first_pid();
    until("it has printed", || home.ok("tail job") == "waiting\n");

    signal(exec.id().into(), Signal::SIGKILL);

    assert!(
        home.wait_for_cause("run_failed")
            .contains("`exec` was killed")
    );
    if cfg!(target_os = "linux") {
        until("the command has gone too", || !is_alive(pid));
    }
    home.write("go", "");
    assert!(Ran::from(exec).out.starts_with("waiting\n"));
}

#[test]
fn the_command_outlives_its_supervisors_and_the_next_takes_it_up() {
    let home = Home::up("");
    let exec = start_waiter(&home, "go", 6);
    let pid = home.wait_for_first_pid();

    home.crash();
    home.ok("up");
    home.wait("/runs/1/pid", pid);
    home.ok("down");
    home.ok("up");
    let status = home.wait("/runs/2/pid", pid);
    assert_eq!(status["runs"][0]["ok"], Value::Null);
    assert_eq!(status["runs"][1]["ok"], Value::Null);

    home.write("go", "");
    let ran = Ran::from(exec);
    assert_eq!(ran.code, 6);
    assert_eq!(ran.out, "waiting\nover\n");
    home.wait("/runs/2/exit_code", 6);
    assert_replay_agrees(&home);
}

#[test]
fn the_operators_verbs_leave_the_command_alone_and_say_so() {
    let home = Home::up("");
    let exec = start_waiter(&home, "go", 0);
    let pid = home.wait_for_first_pid();

    home.run("stop job").fails(1, &format!("kill {pid}"));
    assert!(home.ok("hold job").contains("not frozen"));
    assert!(!is_stopped(pid));
    home.ok("forget job");

    home.write("go", "");
    assert_eq!(Ran::from(exec).code, 0);
    assert_eq!(home.json("status")["agents"], json!([]));
}

#[test]
fn a_failure_on_a_path_of_another_folder_names_that_folder() {
    let home = Home::with("[agents.tutor]\nexpect_every = '1h'\ncwd = 'edu'");
    home.write("edu/data/one.html", "");
    home.ok("up");

    home.run("exec --agent tutor -- cat data/one.html")
        .fails(1, "data/one.html");

    home.wait_until_it_contains("/agents/0/causes", "failed on data/one.html, which is in");
}
