//! Children that a signal ends or stops, wherever dogwatch waits for one.

use crate::support::*;

/// Ends the shell by a real-time signal, which has a number and no name.
fn die() -> String {
    format!("kill -{} $$", real_time_signal())
}

fn real_time_signal() -> i32 {
    libc::SIGRTMIN() + 1
}

fn killed() -> String {
    format!("was killed by signal {}", real_time_signal())
}

#[test]
fn a_run_that_a_real_time_signal_kills_has_ended() {
    let home = Home::agent(&die(), "");

    assert!(home.wait_for_cause("run_failed").contains(&killed()));
    home.ok("down");
}

#[test]
fn the_highest_signal_ends_a_run_and_its_orphan() {
    let script = format!(
        "(setsid sh -c 'echo $$ > orphan; exec sleep 600' &); until [ -s orphan ]; do sleep 0.05; done
        kill -{0} $(cat orphan); kill -{0} $$",
        libc::SIGRTMAX()
    );
    let home = Home::agent(&script, "");

    let cause = home.wait_for_cause("run_failed");
    assert!(cause.contains(&format!("signal {}", libc::SIGRTMAX())));
}

#[test]
fn a_check_a_before_and_a_notifier_that_a_real_time_signal_kills_have_ended() {
    let die = die();
    let home = Home::up(&format!(
        "[notify]\ncommand = '{die}'
        [agents.a]\ncommand = 'true'\nbefore = '{die}'
        [checks.c]\ncommand = '{die}'"
    ));
    home.emit("b", r#"{"type":"pause","resume_token":1}"#);

    for pointer in ["/agents/0/causes", "/checks/0", "/warnings"] {
        home.wait_until_it_contains(pointer, &killed());
    }
    home.ok("down");
}

#[test]
fn a_run_that_has_stopped_itself_lives_on_and_is_ended_by_down() {
    let home = Home::agent("kill -STOP $$", "");
    let pid = home.wait_for_first_pid();
    until("it has stopped", || is_stopped(pid));

    home.ok("run --wait -- true");
    assert_eq!(home.json("status")["agents"][0]["verdict"], "active");

    home.ok("down");
    assert!(!is_alive(pid));
}

#[test]
fn an_unmarked_child_in_its_own_session_is_followed_once_its_parent_has_gone() {
    let child = r#"ulimit -S -x unlimited; trap "" TERM; echo $$ > pid; exec sleep 600"#;
    let home = Home::agent(
        &format!("setsid bash -c '{child}' & wait"),
        "grace = '100ms'",
    );
    let pid = home.lines("pid", 1)[0].parse().unwrap();

    home.ok("down");
    assert!(!is_alive(pid));
}

#[test]
fn git_is_waited_for_though_the_caller_ignores_sigchld() {
    let home =
        Home::with("[agents.a]\nprotocol = 'text'\ncwd = 'work'\ncommand = 'echo new > file'");
    let ignoring = "import os, signal, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
os.execvp('dogwatch', ['dogwatch', 'up'])";
    home.write("ignoring.py", ignoring);

    let up = Ran::from(home.spawn("git init -q work && exec python3 ignoring.py"));
    assert_eq!(up.code, 0, "{up:?}");

    home.wait("/agents/0/verdict", "done");
    assert!(home.ok("diff a").contains("+new"));
}
