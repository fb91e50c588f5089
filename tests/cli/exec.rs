//! `exec` is transparent: a caller sees the same with it as without it.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

use nix::sys::signal::killpg;
use nix::unistd::Pid;

use crate::support::*;

/// Counts each signal in the file `signals`, and exits 7 at USR2.
const COUNTER: &str = r#"
import os, signal, sys
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
open("pid", "w").write(f"{os.getpid()}\n")
while (number := signal.sigwait(wanted)) != signal.SIGUSR2:
    open("signals", "a").write(signal.Signals(number).name + "\n")
sys.exit(7)
"#;

/// Asserts that a shell line does the same whether `$X` is nothing or `exec`, watched or not.
#[track_caller]
fn assert_transparent(line: &str) {
    let home = Home::with("");
    let run = |prefix: &str| {
        let child = home.spawn(&format!("X='{prefix}'; {line}"));
        let output = child.wait_with_output().unwrap();

        (output.status, output.stdout, output.stderr)
    };

    let plain = run("");
    assert_eq!(run("dogwatch exec --"), plain, "alone: {line}");
    assert_eq!(run("dogwatch exec --timeout 1m --"), plain, "timed: {line}");
    assert!(!home.path("state").exists(), "it made a state folder");

    home.ok("up");
    assert_eq!(run("dogwatch exec --"), plain, "watched: {line}");
}

fn start_in_own_group(home: &Home, args: &[&str]) -> Child {
    let mut command = home.command(BINARY);
    command.arg("exec").args(args).process_group(0);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());

    command.spawn().unwrap()
}

fn pid_in(home: &Home, file: &str) -> u64 {
    home.lines(file, 1)[0].parse().unwrap()
}

#[test]
fn bytes_and_exit_codes_pass_unchanged() {
    assert_transparent(r"printf 'in\0\377' | $X sh -c 'cat; printf \\376 >&2; exit 42'");
    assert_transparent(r#"$X printf %s "$(printf '\377\376')" --agent"#);
    assert_transparent("$X head -c 50000000 /dev/zero | cksum");
    assert_transparent("$X sh -c 'env | sort; pwd'");
    assert_transparent("printf 'a\\nb\\n' | { $X true; cat; }");
}

#[test]
fn output_is_in_place_and_in_order_when_it_exits() {
    let both = "sh -c 'for n in $(seq 500); do echo out $n; echo err $n >&2; done'";

    assert_transparent(&format!("{{ $X {both}; echo next; }} 2>&1 | cat"));
    assert_transparent(&format!("$X {both} > log 2>&1; cat log"));
    assert_transparent("{ $X seq 40000; echo next; } | { sleep 1; cksum; }");
}

#[test]
fn death_by_a_signal_is_passed_on_as_that() {
    assert_transparent("exec $X sh -c 'kill -TERM $$'");
    assert_transparent("exec $X sh -c 'kill -KILL $$'");
    assert_transparent("{ $X yes; echo $? >&2; } | head -1");
}

#[test]
fn ignored_signals_and_other_descriptors_are_inherited() {
    assert_transparent("trap '' HUP PIPE; $X sh -c 'kill -HUP $$; kill -PIPE $$; echo alive'");
    assert_transparent("$X sh -c 'echo seven >&7' 7> file; cat file");
    assert_transparent("$X sh -c 'echo lost 2> /dev/null || echo closed >&2' >&-");
    assert_transparent("$X python3 -c 'import os; print(len(os.listdir(\"/dev/fd\")))'");
}

#[test]
fn a_program_that_cannot_run_exits_as_in_a_shell() {
    let home = Home::with("");
    home.write("plain.txt", "text");

    home.run("exec -- nowhere")
        .fails(127, "`nowhere` was not found");
    home.run("exec -- ./plain.txt")
        .fails(126, "ermission denied");

    home.write("lacking.sh", "#!/nowhere/sh\n");
    home.write("windows.sh", "#!/bin/sh\r\n");
    assert_eq!(Ran::from(home.spawn("chmod +x *.sh")).code, 0);
    home.run("exec -- ./lacking.sh")
        .fails(127, "`/nowhere/sh`, which the `#!` line");
    home.run("exec -- ./windows.sh").fails(127, "CRLF");

    home.ok("up");
    home.run("exec -- nowhere")
        .fails(127, "`nowhere` was not found");
    home.run("exec -- ./plain.txt")
        .fails(126, "ermission denied");
    home.wait("/runs/0/ended_by", "spawn_error");
}

#[test]
fn a_signal_arrives_once_whether_it_is_for_exec_or_for_its_group() {
    let home = Home::up("");
    let exec = start_in_own_group(&home, &["--", "python3", "-c", COUNTER]);
    let front = u64::from(exec.id());
    pid_in(&home, "pid");

    signal(front, Signal::SIGTERM);
    home.lines("signals", 1);
    killpg(Pid::from_raw(exec.id().cast_signed()), Signal::SIGINT).unwrap();
    home.lines("signals", 2);
    signal(front, Signal::SIGHUP);
    home.lines("signals", 3);
    signal(front, Signal::SIGUSR2);

    assert_eq!(Ran::from(exec).code, 7);
    assert_eq!(home.read("signals"), "SIGTERM\nSIGINT\nSIGHUP\n");
}

/// The processes in this home whose name or command line has these words, as `pkill` would find them.
#[cfg(target_os = "linux")]
fn found_by(home: &Home, words: &str) -> Vec<u64> {
    let folder = home.folder().display().to_string();
    let is_found = |pid: &u64| {
        let read = |file| std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
        let text = |file| String::from_utf8_lossy(&read(file)).replace('\0', " ");

        text("environ").contains(&folder) && (text("comm") + &text("cmdline")).contains(words)
    };

    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());

    pids.filter(is_found).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_that_is_sent_by_name_arrives() {
    let home = Home::up("");

    for words in ["dogwatch exec", "--agent nightly", "counter.py"] {
        home.write("pid", "");
        home.write("signals", "");
        home.write("counter.py", COUNTER);
        let exec = start_in_own_group(
            &home,
            &["--agent", "nightly", "--", "python3", "counter.py"],
        );
        let front = u64::from(exec.id());
        pid_in(&home, "pid");

        let mut others = found_by(&home, words);
        others.retain(|pid| *pid != front);
        for pid in others {
            signal(pid, Signal::SIGTERM);
        }
        signal(front, Signal::SIGTERM);
        home.lines("signals", 1);
        signal(front, Signal::SIGUSR2);

        assert_eq!(Ran::from(exec).code, 7);
        assert_eq!(home.read("signals"), "SIGTERM\n", "{words}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_for_its_parent_does_not_come_back_to_the_command() {
    let home = Home::up("");
    let script = COUNTER.replace("print(", "os.kill(os.getppid(), signal.SIGHUP)\nprint(");
    let exec = start_in_own_group(&home, &["--", "python3", "-c", &script]);
    pid_in(&home, "pid");

    signal(exec.id().into(), Signal::SIGTERM);
    home.lines("signals", 1);
    signal(exec.id().into(), Signal::SIGUSR2);

    assert_eq!(Ran::from(exec).code, 7);
    assert_eq!(home.read("signals"), "SIGTERM\n");
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_goes_by_the_commands_name_once_it_has_ended() {
    let home = Home::up("");
    home.write(
        "daemon.sh",
        "touch begun; until [ -e go ]; do sleep 0.05; done; echo gone",
    );
    home.write(
        "job.sh",
        "sh daemon.sh & until [ -e begun ]; do sleep 0.05; done",
    );

    home.ok("exec -- sh job.sh > log 2>&1");
    let found = found_by(&home, "job.sh");
    home.write("go", "");

    assert!(found.is_empty(), "{found:?}");
    assert_eq!(home.lines("log", 1), ["gone"]);
}

#[test]
fn a_terminal_stays_a_terminal_with_its_job_control() {
    let home = Home::up("");
    home.write("counter.py", COUNTER);
    let mut terminal = Terminal::shell(&home, "exec bash --norc -i", 100, 30);

    terminal.send("dogwatch exec -- sh -c 'test -t 0 -a -t 1 -a -t 2 && echo tty$?'\n");
    terminal.shows("tty0");

    terminal.send("dogwatch exec -- python3 counter.py; echo code $?\n");
    let pid = pid_in(&home, "pid");
    terminal.send("\x03");
    home.lines("signals", 1);

    terminal.send("\x1a");
    terminal.shows("Stopped");
    assert!(is_stopped(pid));

    terminal.send("fg; echo code $?\n");
    until("it goes on", || !is_stopped(pid));
    signal(pid, Signal::SIGUSR2);
    terminal.shows("code 7");
    assert_eq!(home.read("signals"), "SIGINT\n");
}

#[test]
fn a_daemon_neither_holds_it_up_nor_loses_its_output() {
    let home = Home::up("");
    home.write(
        "start.sh",
        "{ until [ -e go ]; do sleep 0.05; done; echo later; echo $? > wrote; } &\necho now",
    );

    home.ok("exec -- sh start.sh > log 2>&1");
    assert_eq!(home.read("log"), "now\n");
    home.wait("/runs/0/outcome", "succeeded");

    home.write("go", "");
    assert_eq!(home.lines("wrote", 1), ["0"]);
    assert_eq!(home.lines("log", 2), ["now", "later"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_timeout_ends_the_whole_tree() {
    let home = Home::up("");
    home.write(
        "tree.sh",
        "(setsid sh -c 'trap \"\" TERM; echo $$ > escaped; exec sleep 600' &)\necho begun; sleep 600",
    );

    let ran = home.run("exec --timeout 2s -- sh tree.sh");

    assert_eq!(ran.code, 124);
    assert_eq!(ran.out, "begun\n");
    assert!(!is_alive(pid_in(&home, "escaped")));
    home.wait("/runs/0/ended_by", "timeout");
    assert!(
        home.wait_for_cause("run_failed")
            .contains("timed out after 2s")
    );
}

#[test]
fn a_caller_that_does_not_read_can_still_end_it() {
    let home = Home::up("");
    let mut exec = start_in_own_group(&home, &["--", "yes"]);
    home.wait_for_first_pid();

    signal(exec.id().into(), Signal::SIGTERM);

    assert_eq!(exec.wait().unwrap().signal(), Some(Signal::SIGTERM as i32));
}

#[test]
fn output_that_a_file_would_not_take_is_no_success() {
    let home = Home::up("");

    let ran = Ran::from(home.spawn("ulimit -f 1; dogwatch exec -- seq 5000 > log"));

    ran.fails(1, "output was lost");
    home.wait("/runs/0/outcome", "failed");
}

#[test]
fn no_fault_of_dogwatchs_own_holds_it_up() {
    let home = Home::up("");
    let supervisor = home.supervisor();
    home.write("dogwatch.toml", "this is [ no config");

    signal(supervisor, Signal::SIGSTOP);
    let frozen = home.run("exec -- sh -c 'seq 500000 | tail -1; seq 500000 >&2'");
    signal(supervisor, Signal::SIGCONT);
    assert_eq!(frozen.code, 0);
    assert_eq!(frozen.out, "500000\n");
    assert_eq!(frozen.err.lines().count(), 500_000);

    home.crash();
    assert_eq!(home.ok("exec -- echo stale socket"), "stale socket\n");

    let bare = Ran::from(home.spawn(&format!(
        "env -i {BINARY} --state-dir /dev/null/x exec -- echo hi"
    )));
    assert_eq!(bare.out, "hi\n");
}
