//! `run --wait` as a script's way to an agent: it loses nothing in silence.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;

use crate::support::*;

#[track_caller]
fn assert_each_gets_its_own(home: &Home, count: usize, flags: &str) {
    let start = |number| {
        home.spawn(&format!(
            "exec dogwatch run text --wait {flags} -- echo {number}"
        ))
    };
    let callers: Vec<_> = (0..count).map(start).collect();

    for (number, caller) in callers.into_iter().enumerate() {
        let ran = Ran::from(caller);

        assert_eq!(ran.code, 0, "{ran:?}");
        assert_eq!(ran.out, format!("{number}\n"));
    }
}

#[test]
fn many_at_once_each_get_their_own_output() {
    let home = Home::new();

    assert_each_gets_its_own(&home, 50, "");
    assert_each_gets_its_own(&home, 5, "");
    assert_each_gets_its_own(&home, 50, "--name job");
}

#[test]
fn a_run_does_not_wait_for_the_one_that_it_is_inside() {
    let home = Home::new();

    home.run("run text --wait --name job -- dogwatch run text --wait --name job -- true")
        .fails(1, "the name `job` is in use");
}

#[test]
fn a_lost_result_is_a_failure_with_its_reason() {
    let home = Home::new();
    home.write(
        "huge.sh",
        r#"printf '{"type":"result","output":"'; head -c 17000000 /dev/zero | tr '\0' x; echo '"}'; $1"#,
    );

    home.run(r#"run --wait -- printf '{"type":"result","output":"abc'"#)
        .fails(1, "its result could not be read: malformed JSON");
    home.run("run --wait -- sh huge.sh").fails(1, "max_frame");
    home.run("run claude hi --wait -- sh huge.sh cat")
        .fails(1, "max_frame");
    home.run("run claude hi --wait -- true")
        .fails(1, "gave no result");
}

#[test]
fn a_failed_result_gives_its_reason_beside_its_output() {
    let home = Home::new();
    let result = json!({"type": "result", "ok": false, "error": "no disk", "output": "half"});

    let ran = home.run(&format!("run --wait -- echo '{result}'"));

    assert_eq!(ran.out, "half\n");
    ran.fails(1, "the run failed: no disk");
}

#[test]
fn text_that_no_result_holds_is_pointed_to() {
    let home = Home::new();

    let ran = home.run("run --wait -- echo hi");

    assert_eq!(ran.out, "");
    ran.fails(0, "dogwatch tail echo --run 1");

    home.run(r#"run --wait -- echo '{"type":"token","content":"hi"}'"#)
        .fails(0, "no `result` had any output");
    assert_eq!(home.run("run --wait -- true < /dev/null").err, "");
}

#[test]
fn text_output_is_whole_up_to_its_bound_and_the_rest_is_told_of() {
    let home = Home::new();
    let numbers: String = (1..=100_000).map(|number| format!("{number}\n")).collect();

    let whole = home.run("run text --wait -- seq 100000 < /dev/null");
    assert!(whole.out == numbers, "{} bytes", whole.out.len());
    assert_eq!(whole.err, "");
    assert_eq!(home.ok(r"run text --wait -- printf 'a\tb'"), "a\tb\n");

    let cut = home.run("run text --wait -- sh -c 'yes $(seq 300) | head -n 17000; echo last'");
    assert!(cut.out.ends_with(" 300\nlast\n"));
    assert!(cut.err.contains("the output is cut"), "{}", cut.err);
}

#[test]
fn a_signal_ends_the_run_and_then_the_command() {
    for ending in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let home = Home::new();
        let caller = home.spawn("exec dogwatch run text --wait -- sleep 600");
        let pid = home.wait_for_first_pid();

        signal(caller.id().into(), ending);
        let output = caller.wait_with_output().unwrap();

        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.signal(), Some(ending as i32));
        assert!(said.contains("the run was stopped"), "{said}");
        assert!(!is_alive(pid));
    }
}

#[test]
fn the_callers_sudden_death_ends_the_run() {
    let home = Home::new();
    let mut caller = home.spawn("exec dogwatch run text --wait -- sleep 600");
    let pid = home.wait_for_first_pid();

    caller.kill().unwrap();
    caller.wait().unwrap();

    home.wait("/runs/0/outcome", "stopped");
    assert!(!is_alive(pid));
}

#[test]
fn piped_stdin_is_left_unread_and_told_of() {
    let home = Home::new();

    let ran = Ran::from(home.spawn("echo data | { dogwatch run text --wait -- echo hi; cat; }"));

    assert_eq!(ran.out, "hi\ndata\n");
    assert_eq!(ran.err.matches("stdin is not passed").count(), 1, "{ran:?}");
}

#[test]
fn a_pause_is_told_of_while_it_waits() {
    let home = Home::new();
    let result = say(json!({"type": "result", "output": "done"}));
    home.write(
        "agent.sh",
        format!("{}; read answer; {result}", pause(1, "Deploy?")),
    );
    let mut caller = home.spawn("exec dogwatch run --wait -- sh agent.sh");

    let mut said = BufReader::new(caller.stderr.take().unwrap()).lines();
    assert_eq!(
        said.next().unwrap().unwrap(),
        "dogwatch: agent waits on pause 1: Deploy?"
    );
    assert!(
        said.next()
            .unwrap()
            .unwrap()
            .contains("`dogwatch resume 1`")
    );

    home.ok("resume 1");
    assert_eq!(Ran::from(caller).out, "done\n");
}

#[test]
fn a_prompt_comes_from_a_file_or_from_stdin() {
    let home = Home::new();
    home.write("utf16.md", b"\xff\xfeh\0\xe9\0");
    home.write("large.md", "x".repeat(3_000_000));
    home.write(
        "count.py",
        "import json\nprint(json.dumps({'type': 'result', 'output': len(json.loads(input())['text'])}))",
    );

    assert_eq!(
        home.ok("run text --prompt-file utf16.md --wait -- echo"),
        "hé\n"
    );
    assert_eq!(
        home.ok("run --prompt-file - --wait -- python3 count.py < large.md"),
        "3000000\n"
    );

    home.run("run text --prompt-file large.md --wait -- echo")
        .fails(2, "as an argument");
    home.run("run claude --prompt-file /dev/zero --wait")
        .fails(2, "larger than");
    home.run("run claude --prompt-file - --wait")
        .fails(2, "it is empty");
    home.run("run claude --prompt-file gone.md --wait")
        .fails(2, "gone.md");
}

#[test]
fn a_timeout_ends_a_run_whether_or_not_it_is_waited_for() {
    let home = Home::new();

    let ran = home.run("run text --wait --timeout 1s -- sh -c 'echo begun; sleep 600'");
    assert_eq!(ran.out, "begun\n");
    ran.fails(1, "timed out after 1s");

    home.ok("run text --detach --timeout 1s -- sleep 600");
    home.wait("/runs/1/ended_by", "timeout");
}

#[test]
fn output_that_passes_through_another_process_is_waited_for() {
    let home = Home::new();
    let result = say(json!({"type": "result", "ok": false, "output": "boom"}));
    home.write(
        "tee.sh",
        format!("exec > >(sleep .3; tee -a job.log) 2>&1; {result}"),
    );

    home.run("run --wait -- bash tee.sh").fails(1, "boom");

    let ran = home
        .run("run text --wait -- bash -c 'exec 2> >(sleep .3; cat >&2); echo hi >&2' < /dev/null");
    assert_eq!(ran.out, "hi\n");
    assert_eq!(ran.err, "");
}

#[test]
fn a_leftover_that_holds_the_output_is_ended_and_told_of() {
    let home = Home::new();

    let ran = home.run("run text --wait --name job -- sh -c 'sleep 600 & echo $!'");

    ran.fails(0, "still held its output");
    assert!(!is_alive(ran.out.trim().parse().unwrap()));
    assert!(
        home.ok("tail job --run 1")
            .contains("still held its output")
    );
}

#[test]
fn a_leftover_that_does_not_hold_the_output_is_ended_without_a_word() {
    let home = Home::new();

    let ran =
        home.run("run text --wait -- sh -c 'sleep 600 > /dev/null 2>&1 & echo $!' < /dev/null");

    assert_eq!(ran.err, "");
    assert!(!is_alive(ran.out.trim().parse().unwrap()));
}

#[test]
fn a_leftover_goes_with_a_supervisor_that_dies_while_it_waits_for_the_output() {
    let home = Home::new();
    home.ok("run text --detach -- sh -c 'echo $$ >> pids; sleep 600 & echo $! >> pids'");
    let pids: Vec<u64> = home
        .lines("pids", 2)
        .iter()
        .map(|pid| pid.parse().unwrap())
        .collect();
    until("the first process has exited", || !is_alive(pids[0]));

    home.crash();

    until("the leftover has gone", || !is_alive(pids[1]));
}

/// Writes a script that answers TERM with a successful result.
fn write_partial(home: &Home) {
    let result = say(json!({"type": "result", "output": "partial"}));

    home.write(
        "partial.sh",
        format!("bye() {{ {result}; exit 143; }}; trap bye TERM; echo > ready; sleep 600 & wait"),
    );
}

#[test]
fn a_result_that_answers_a_timeout_is_no_success() {
    let home = Home::new();
    write_partial(&home);

    home.run("run --wait --timeout 1s -- sh partial.sh")
        .fails(1, "timed out after 1s");

    home.wait("/runs/0/outcome", "failed");
}

#[test]
fn a_result_that_comes_within_the_grace_of_a_stop_stands() {
    for command in ["stop partial", "down"] {
        let home = Home::new();
        write_partial(&home);
        let caller = home.spawn("exec dogwatch run --wait -- sh partial.sh");
        home.lines("ready", 1);

        home.ok(command);

        assert_eq!(Ran::from(caller).code, 0, "{command}");
    }
}

#[test]
fn the_first_result_stands_whatever_follows_it() {
    let home = Home::new();
    let good = say(json!({"type": "result", "output": "whole"}));
    let bad = say(json!({"type": "result", "ok": false}));
    home.write("fickle.sh", format!("{good}; {bad}; exit 3"));
    home.write("slow.sh", format!("{good}; sleep 600"));

    assert_eq!(home.ok("run --wait -- sh fickle.sh"), "whole\n");
    home.wait("/runs/0/outcome", "succeeded");

    assert_eq!(home.ok("run --wait -- sh slow.sh"), "whole\n");
    home.ok("stop slow");
    let status = home.wait("/runs/1/ended_by", "operator");
    assert_eq!(status["runs"][1]["outcome"], "succeeded");
}

#[test]
fn skipped_lines_are_told_of_to_their_own_caller() {
    let home = Home::new();

    home.run(r#"run --wait --name job -- echo "{'rows': 3}""#)
        .fails(0, "skipped 1 line of the run's");

    assert_eq!(
        home.run("run --wait --name job -- true < /dev/null").err,
        ""
    );
}

#[test]
fn a_payload_that_is_not_printed_is_told_of() {
    let home = Home::new();
    let bare = say(json!({"type": "result"}));
    home.write("stderr.sh", format!("{bare} >&2"));
    home.write("bare.sh", format!("echo working >&2; {bare}"));

    for fields in [r#""data":{"score":42}"#, r#""stdout":"a""#, r#""value":42"#] {
        home.run(&format!(
            r#"run --wait -- echo '{{"type":"result",{fields}}}'"#
        ))
        .fails(0, "the result has no `output`");
    }

    home.run("run --wait -- sh stderr.sh")
        .fails(0, "a result is not read from stderr");
    assert_eq!(home.run("run --wait -- sh bare.sh < /dev/null").err, "");
}

#[test]
fn text_that_follows_an_emitted_result_is_pointed_to() {
    let home = Home::new();
    home.write("job.sh", r#"dogwatch emit '{"type":"result"}'; sleep 600"#);

    home.run("run text --wait -- sh job.sh")
        .fails(0, "its later output is not printed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_pause_that_the_run_raises_under_another_name_is_told_of() {
    let home = Home::new();
    let mut caller = home.spawn("exec dogwatch run text --wait -- dogwatch ask --agent other go");

    let mut said = BufReader::new(caller.stderr.take().unwrap()).lines();
    assert_eq!(
        said.next().unwrap().unwrap(),
        "dogwatch: other waits on pause 1: go"
    );

    home.ok("resume 1");
    assert_eq!(Ran::from(caller).code, 0);
}
