//! Filters that would hang or exhaust whatever runs them.

use std::time::{Duration, Instant};

use crate::support::*;

/// Loops for ever on a frame that has `spin`, and passes any other on.
const SPINS: &str = "jq = 'if .spin then until(false; .) else . end'";

/// Far longer than a command takes, and far shorter than a backlog of frames that each spin.
const PROMPTLY: Duration = Duration::from_secs(20);

fn spinning_frames() -> String {
    "{\"spin\":1}\n".repeat(3_000)
}

/// Returns the processes in which a supervisor's filters run.
fn workers(home: &Home, supervisor: u64) -> Vec<u64> {
    let listing = Ran::from(home.spawn("ps -A -o ppid= -o pid= -o args="));
    assert_eq!(listing.code, 0, "this test needs `ps`: {listing:?}");

    let mut pids = Vec::new();
    for line in listing.out.lines().filter(|line| line.contains("__filter")) {
        let words: Vec<&str> = line.split_whitespace().collect();

        if words[0] == supervisor.to_string() {
            pids.push(words[1].parse().unwrap());
        }
    }

    pids
}

#[track_caller]
fn wait_for_worker(home: &Home) -> u64 {
    let supervisor = home.supervisor();

    eventually(|| {
        workers(home, supervisor)
            .pop()
            .ok_or("no filter runs".into())
    })
}

#[track_caller]
fn wait_for_a_skip(home: &Home) {
    home.wait_until_it_contains("/agents/0/last_skip", "time limit");
}

#[test]
fn each_kind_of_runaway_costs_only_its_own_frame() {
    let runaways = [
        ("until(false; .)", "time limit"),
        (r#"repeat({type: "heartbeat"})"#, "passed its"),
        (r#""x" * 9000000"#, "output limit"),
        ("def f: 1 + f; f", "memory limit"),
        (r#""x" * 10000000000"#, "passed its"),
        (r#""x" * 1000000000000000000"#, "memory limit"),
        ("[range(1e10)]", "passed its"),
        (r#""x" | until(false; . + .)"#, "passed its"),
        ("reduce range(99) as $_ (null; [., .])", "time limit"),
        (r#""a" * 1000000 | test("(a?){999}b")"#, "time limit"),
        (
            "[-9223372036854775807 - 1] | .[0] % -1 | [1] * .",
            "the jq filter failed",
        ),
        (r#""abc" * 9223372036854775807"#, "the jq filter"),
    ];

    let home = Home::new();
    let result = json!({"type": "result", "ok": true, "output": "survived"});
    home.write("out", format!("{{\"bad\":1}}\n{result}\n"));

    for (number, (runaway, cause)) in runaways.into_iter().enumerate() {
        let filter = format!("if .bad then {runaway} else . end");
        let printed = home.ok(&format!(
            "run --wait --name a{number:02} --jq '{filter}' -- cat out"
        ));
        assert_eq!(printed.trim(), "survived", "{runaway}");

        let status = home.json("status");
        let why = status["agents"][number]["last_skip"].to_string();
        assert!(why.contains(cause), "{runaway}: {why}");
    }
}

#[test]
fn a_filter_that_spins_on_every_frame_holds_up_no_answer_reload_or_other_agent() {
    let (listener, address) = listen();
    let home = Home::with(&format!(
        "[agents.a]\nurl = 'ws://{address}'\n{SPINS}
         [agents.b]\nfile = 'spins'\n{SPINS}
         [agents.c]\nfile = 'calm'\n{SPINS}"
    ));
    home.write("spins", spinning_frames());
    home.write("calm", "");
    home.ok("up");

    let pause = json!({"type": "pause", "resume_token": 1}).to_string();
    let mut socket = socket(&listener);
    socket.send(pause.as_str().into()).unwrap();
    for frame in spinning_frames().lines() {
        socket.send(frame.into()).unwrap();
    }
    wait_for_a_skip(&home);
    home.wait_until_it_contains("/agents/1/last_skip", "time limit");

    let began = Instant::now();
    home.ok("resume 1");
    assert_eq!(heard(&mut socket), r#"{"type":"resume","resume_token":1}"#);

    home.write("calm", pause);
    home.wait("/agents/2/verdict", "waiting");

    home.ok("reload");
    home.ok("down");
    assert!(began.elapsed() < PROMPTLY, "{:?}", began.elapsed());
}

#[test]
fn down_does_not_wait_for_the_backlog_of_a_process_whether_or_not_it_has_exited() {
    for command in ["cat spins", "while cat spins; do :; done"] {
        let home = Home::with(&format!("[agents.a]\ncommand = '{command}'\n{SPINS}"));
        home.write("spins", spinning_frames());
        home.ok("up");
        wait_for_a_skip(&home);

        let began = Instant::now();
        home.ok("down");

        assert!(began.elapsed() < PROMPTLY, "{:?}", began.elapsed());
        assert_eq!(home.json("status")["runs"][0]["ok"], false);
    }
}

#[test]
fn a_filter_at_work_does_not_outlive_a_killed_supervisor() {
    let home = Home::with(&format!("[agents.a]\nfile = 'log'\n{SPINS}"));

    // So long a frame is allowed 15 seconds.
    home.write(
        "log",
        format!("{}\n", json!({"spin": " ".repeat(14 << 20)})),
    );
    home.ok("up");
    let worker = wait_for_worker(&home);

    home.crash();
    let began = Instant::now();
    until("the filter has ended", || !is_alive(worker));

    assert!(
        began.elapsed() < Duration::from_secs(5),
        "{:?}",
        began.elapsed()
    );
}

#[test]
fn a_filter_has_a_process_only_while_it_has_work_and_loses_nothing_if_that_is_killed() {
    let (listener, address) = listen();
    let home = Home::up(&format!("[agents.a]\nurl = 'ws://{address}'\n{SPINS}"));
    let supervisor = home.supervisor();
    let mut socket = socket(&listener);
    let mut count_to = |value: u32| {
        let metric = json!({"type": "metric", "name": "n", "value": value});
        socket.send(metric.to_string().into()).unwrap();

        home.wait("/metrics/0/value", value)
    };
    assert_eq!(workers(&home, supervisor), [0; 0]);

    count_to(1);
    let worker = wait_for_worker(&home);
    if cfg!(target_os = "linux") {
        assert_eq!(
            std::fs::read(format!("/proc/{worker}/environ")).unwrap(),
            b""
        );
    }

    signal(worker, Signal::SIGKILL);
    until("it has died", || !is_alive(worker));
    count_to(2);

    until("the idle filter has ended", || {
        workers(&home, supervisor).is_empty()
    });
    assert_eq!(count_to(3)["agents"][0]["skipped"], 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_filter_runs_after_the_binary_has_been_replaced() {
    let home = Home::with("[agents.a]\nfile = 'log'\njq = '.event'");
    let started = Ran::from(home.spawn(&format!("cp '{BINARY}' old && ./old up")));
    assert_eq!(started.code, 0, "{started:?}");

    home.write("new", "no program");
    std::fs::rename(home.path("new"), home.path("old")).unwrap();
    home.write("log", r#"{"event": {"type": "pause", "resume_token": 1}}"#);

    home.wait("/agents/0/verdict", "waiting");
}
