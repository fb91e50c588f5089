//! Children: their pipes, their endings, and what they leave behind.

use crate::support::*;

const RESULT: &str = r#"echo '{"type":"result"}'"#;

#[test]
fn a_large_result_behind_a_flood_of_stderr_comes_at_once() {
    let home = Home::new();
    home.write("child.sh", r#"head -c 200000 /dev/zero >&2; printf '{"type":"result","output":"%s"}\n' $(head -c 70000 /dev/zero | tr '\0' x); sleep 60"#);
    assert_eq!(
        home.ok("run --wait -- sh child.sh"),
        "x".repeat(70_000) + "\n"
    );
    let run = &home.json("runs")[0];
    assert_eq!((&run["ok"], &run["agent"]), (&json!(true), &json!("child")));
    home.ok("down");
    assert!(!is_alive(run["pid"].as_u64().unwrap()));
}

#[test]
fn a_name_can_be_used_again_once_its_run_has_given_its_result() {
    let home = Home::new();
    home.write(
        "child.sh",
        r#"echo '{"type":"result","output":"'$1'"}'; sleep 0.3"#,
    );
    for word in ["first", "second", "third"] {
        assert_eq!(
            home.ok(&format!("run --wait --name job -- sh child.sh {word}"))
                .trim(),
            word
        );
    }
    home.ok("run --detach --name job -- sleep 600");
    home.run("run --detach --name job -- true")
        .fails(1, "the name `job` is in use");
}

#[test]
fn every_ending_is_named_and_leaves_no_process() {
    let escapee = if cfg!(target_os = "linux") {
        "setsid"
    } else {
        ""
    };
    let cases = [
        ("echo 'login token expired' >&2; exit 1", "", "exit", false),
        // The timeout leaves a slow machine time to start the three processes.
        (
            "trap '' TERM; sleep 600",
            "timeout = '3s'\ngrace = '200ms'",
            "timeout",
            false,
        ),
        ("yes", "max_output = '1MiB'", "output_limit", false),
        (
            &format!("{RESULT}; wait"),
            "linger = '200ms'",
            "linger",
            true,
        ),
        (RESULT, "", "exit", true),
    ];
    for (script, settings, ended_by, ok) in cases {
        let home = Home::agent(
            &format!(
                "echo $$ >> pids; sleep 600 & echo $! >> pids; ({escapee} sleep 600 & echo $! >> pids); {script}"
            ),
            settings,
        );
        let status = home.wait("/runs/0/ended_by", ended_by);
        assert_eq!(status["runs"][0]["ok"], ok, "{script}");
        assert!(
            !home
                .lines("pids", 3)
                .iter()
                .any(|pid| is_alive(pid.parse().unwrap())),
            "{script}"
        );
        if script.contains("login") {
            assert!(
                home.wait_for_cause("run_failed")
                    .contains("exited with code 1; stderr: login token expired")
            );
        }
    }
}

#[test]
fn a_missing_program_says_how_to_install_it() {
    let home = Home::new();
    Ran::from(home.spawn(&format!("PATH=/nowhere {BINARY} run codex hello --detach")))
        .fails(1, "npm install -g @openai/codex");
    assert_eq!(home.json("runs")[0]["ended_by"], "spawn_error");
    home.run("run --wait -- sh -c 'exit 3'")
        .fails(1, "exited with code 3");
}

#[test]
fn bad_lines_are_counted_and_reading_goes_on() {
    let script = r#"printf '\357\273\277{"type":"metric","name":"m","add":1}\r\n\nstarting up\n\377\376\n[1]\n{"type":\n'
        head -c 5000 /dev/zero; echo; head -c 400 /dev/zero | tr '\0' '[' | sed 's/^/{"a":/'; echo
        printf '{"type":"spend","amount":"lots"}\n{"type":"novel"}\n{"type":"result","summary":"fine"}'"#;
    let home = Home::agent(script, "max_frame = '1KiB'");
    let status = home.wait("/runs/0/ended_by", "exit");
    assert_eq!(
        (
            &status["agents"][0]["skipped"],
            &status["metrics"][0]["value"],
            &status["runs"][0]["summary"]
        ),
        (&json!(5), &json!(1), &json!("fine"))
    );
    assert!(
        status["agents"][0]["last_skip"]
            .as_str()
            .unwrap()
            .contains("amount")
    );
    assert!(
        home.ok("tail a").starts_with("starting up\n")
            && home.events().iter().any(|event| event["type"] == "novel")
    );
}

#[test]
fn an_endless_line_costs_no_memory() {
    let home = Home::with(&format!(
        "[agents.a]\ncommand = {}",
        json!(format!(
            "head -c 900000000 /dev/zero | tee /dev/stderr; echo; {RESULT}"
        ))
    ));
    assert_eq!(
        Ran::from(home.spawn("ulimit -d 400000; dogwatch up")).code,
        0
    );
    assert_eq!(home.wait("/runs/0/ok", true)["agents"][0]["skipped"], 1);
}

#[test]
fn hold_freezes_the_whole_tree_and_stop_ends_it() {
    let home = Home::agent(
        "sleep 600 & echo $! > pid; read -r said; echo \"$said\" > said; wait",
        "",
    );
    let pid = home.lines("pid", 1)[0].parse().unwrap();
    home.ok("hold a");
    until("it is frozen", || is_stopped(pid));
    home.wait("/agents/0/verdict", "held");
    home.ok("release a");
    home.ok("say a 'go left'");
    assert_eq!(
        home.lines("said", 1),
        [r#"{"type":"say","text":"go left"}"#]
    );
    home.ok("hold a");
    home.ok("stop a");
    home.wait("/runs/0/ended_by", "operator");
    assert!(!is_alive(pid));
    home.ok("start a");
    home.ok("forget a");
    home.wait("/agents", json!([]));
}

#[test]
fn a_text_agent_gets_no_stdin_to_hang_on() {
    let home = Home::agent("cat; echo finished", "protocol = 'text'");
    home.wait("/agents/0/verdict", "done");
    home.ok("down");
    assert_eq!(
        home.ok("tail a") + &home.ok("run text hello --wait -- echo"),
        "finished\nhello\n"
    );
}

#[test]
fn a_green_run_that_was_denied_its_tools_is_blocked() {
    let result = json!({"type": "result", "subtype": "success", "is_error": false, "total_cost_usd": 0.2, "permission_denials": [{"tool_name": "Bash"}]});
    let home = Home::agent(&say(result), "protocol = 'claude'\nprompt = 'go'");
    assert!(
        home.wait_for_cause("permission_denied")
            .contains("Bash was not allowed")
    );
}

#[test]
fn a_usage_limit_is_named_and_not_retried_at_once() {
    let result = json!({"type": "result", "subtype": "success", "is_error": true, "result": "usage limit, resets 13:00"});
    let home = Home::agent(
        &format!("{}; exit 1", say(result)),
        "protocol = 'claude'\nprompt = 'go'\nrestart = 'always'",
    );
    assert!(home.wait_for_cause("rate_limited").contains("13:00"));
}

#[test]
fn time_with_the_supervisor_stopped_is_not_silence() {
    let home = Home::agent(
        "echo $$ > pid; while sleep 0.2; do date >&2; done",
        "silent_after = '3s'\ntimeout = '1h'",
    );
    let pids = [home.supervisor(), home.lines("pid", 1)[0].parse().unwrap()];
    pids.iter().for_each(|pid| signal(*pid, Signal::SIGSTOP));
    // The stop is the input under test.
    std::thread::sleep(std::time::Duration::from_secs(4));
    pids.iter().for_each(|pid| signal(*pid, Signal::SIGCONT));
    assert_eq!(home.json("status")["agents"][0]["verdict"], "active");
    until("the absence is logged", || {
        home.ok("events").contains("dogwatch.away")
    });
    assert!(!home.ok("events").contains("silent"));
}

/// The innocent are started first, so they have been watched for longer by the time that the guilty are named.
#[cfg(target_os = "linux")]
#[test]
fn stalls_are_named_and_their_look_alikes_are_not() {
    let agents = [
        ("sleeper", "sleep 99 | cat"),
        ("backpressure", "seq 999999 | xargs -n 1 sh -c 'sleep 1'"),
        (
            "listener",
            "exec 3<&0; cat <&3 >/dev/null & while :; do sleep 0.3; done",
        ),
        ("reader", "cat >/dev/null"),
        (
            "wrapper",
            "mkfifo out; (head -c 200000 /dev/zero; echo done > out) | (cat out; cat)",
        ),
    ];
    let home = Home::up(
        &agents
            .map(|(name, script)| format!("[agents.{name}]\ncommand = {}\n", json!(script)))
            .concat(),
    );
    home.wait_until_it_contains("/agents/3/causes", "stdin_wait");
    let status = home.wait("/agents/4/causes/0/code", "pipe_blocked");
    let causes: Vec<String> = status["agents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|agent| agent["causes"].to_string())
        .collect();
    assert_eq!(causes[..3], ["[]"; 3]);
    assert!(
        causes[3].contains("stdin_wait") && causes[3].contains("cat") && causes[4].contains("head"),
        "{causes:?}"
    );
}
