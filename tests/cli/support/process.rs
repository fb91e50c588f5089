//! Other processes and programs.

use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

const ZOMBIE: char = 'Z';
const STOPPED: char = 'T';

/// Fails the test, and says why, if a program that it needs does not run.
#[track_caller]
pub fn require_program(program: &str) {
    let version = Command::new(program).arg("--version").output();
    let runs = version.is_ok_and(|output| output.status.success());

    assert!(runs, "this test needs `{program}` on the PATH: install it");
}

/// Sends a signal to a process, which must exist.
#[track_caller]
pub fn signal(pid: u64, signal: Signal) {
    kill(Pid::from_raw(pid.try_into().unwrap()), signal).unwrap();
}

/// Whether a process exists, and is more than a zombie.
pub fn is_alive(pid: u64) -> bool {
    state_of(pid).is_some_and(|state| state != ZOMBIE)
}

/// Whether a signal has frozen a process.
pub fn is_stopped(pid: u64) -> bool {
    state_of(pid) == Some(STOPPED)
}

/// Returns the letter for a process's state, or `None` if it has gone.
#[cfg(target_os = "linux")]
fn state_of(pid: u64) -> Option<char> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let (_pid_and_name, after_name) = stat.rsplit_once(") ")?;

    after_name.chars().next()
}

/// Returns the letter for a process's state, or `None` if it has gone.
#[cfg(not(target_os = "linux"))]
fn state_of(pid: u64) -> Option<char> {
    let ps = Command::new("ps")
        .args(["-o", "state=", "-p", &pid.to_string()])
        .output()
        .unwrap();

    String::from_utf8_lossy(&ps.stdout).trim().chars().next()
}
