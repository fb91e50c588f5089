//! A metric command or a git that hangs holds up only its own agent, for a while, and by name.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Home, is_alive, until};

/// More than can look at one folder at once.
const TEAM: usize = 40;

#[test]
fn a_hung_metric_command_is_named_and_its_agent_starts() {
    let home = Home::agent(
        "echo >> ran; sleep 600",
        "metrics.tests.command = 'sleep 600'",
    );

    let cause = home.wait_for_cause("slow_probe");
    assert!(cause.contains("metric tests"), "{cause}");

    home.lines("ran", 1);
    assert!(home.ok("explain a").contains("goes on without it"));
    home.ok("down");
}

/// Returns a home in whose folders `slow*` git never answers.
///
/// That git is a script, which notes its own process id and its child's in `gits`.
fn with_hung_git(config: &str) -> Home {
    let mut home = Home::with(config);
    let path = home.env()["PATH"].clone();

    let git = format!(
        "#!/bin/sh\n\
         case $PWD in */slow*) sleep 600 & printf '%s\\n' $$ $! >> \"$HOME/gits\"; wait;; esac\n\
         PATH='{path}' exec git \"$@\"\n"
    );
    home.write("bin/git", git);
    fs::set_permissions(home.path("bin/git"), Permissions::from_mode(0o755)).unwrap();
    home.set("PATH", &format!("{}:{path}", home.path("bin").display()));

    home
}

#[test]
fn a_team_whose_git_hangs_holds_up_nobody_else() {
    let mut config = String::new();
    for number in 0..TEAM {
        config += &format!("[agents.a{number}]\ncommand = 'echo >> ../team'\ncwd = 'slow'\n");
    }
    config += "[agents.other]\ncommand = 'echo >> ../other'\ncwd = 'quick'\n";

    let home = with_hung_git(&config);
    for folder in ["slow", "quick"] {
        let made = home.command("git").args(["init", "-q", folder]).status();
        assert!(made.unwrap().success());
    }
    home.ok("up");

    home.lines("other", 1);
    assert_eq!(home.read("team"), "");

    let cause = home.wait_for_cause("slow_probe");
    assert!(cause.contains("git"), "{cause}");
    home.lines("team", TEAM);

    home.ok("down");
    for pid in home.lines("gits", 2) {
        until("git has ended", || !is_alive(pid.parse().unwrap()));
    }
}
