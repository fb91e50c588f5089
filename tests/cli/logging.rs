//! dogwatch's own log.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const LOG: &str = "state/supervisor.log";

#[test]
fn a_start_and_a_stop_are_logged_privately_and_not_printed() {
    let home = Home::new();
    home.write(LOG, "an earlier line\n");

    assert_eq!(home.run("up").err, "");
    home.ok("down");

    until("the stop is logged", || {
        home.read(LOG).contains("the supervisor has stopped")
    });
    let log = home.read(LOG);
    assert!(log.starts_with("an earlier line\n"), "{log}");
    assert!(log.contains("the supervisor has started"), "{log}");

    let mode = home.path(LOG).metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_secret_that_only_the_config_declares_is_masked_in_the_log() {
    let mut home = Home::with("secrets = ['STOCK']");
    let state = home.path("hunter-two");
    home.set("STOCK", "hunter-two");
    home.set("DOGWATCH_STATE_DIR", &state.display().to_string());

    home.ok("up");

    let log = home.read("hunter-two/supervisor.log");
    assert!(log.contains("/[masked]"), "{log}");
    assert!(!log.contains("hunter"), "{log}");
}

#[test]
fn the_level_can_turn_the_log_off() {
    let mut home = Home::new();
    home.set("DOGWATCH_LOG", "off");

    home.ok("run --wait -- true");
    home.ok("down");

    assert_eq!(home.read(LOG), "");
}

#[test]
fn an_unknown_level_is_exit_2_and_starts_nothing() {
    let mut home = Home::new();
    home.set("DOGWATCH_LOG", "loud");

    for command in ["up", "up --foreground", "run --detach -- true"] {
        let ran = home.run(command);
        ran.fails(2, "DOGWATCH_LOG is `loud`, which is not a log level");
        ran.fails(2, "help: use off, error, warn, info, debug or trace");
    }

    assert_eq!(home.json("status")["supervisor"], Value::Null);
}

#[test]
fn reading_commands_write_no_log() {
    let mut home = Home::up("");
    home.ok("down");
    std::fs::remove_file(home.path(LOG)).unwrap();
    home.set("DOGWATCH_LOG", "trace");

    for command in ["status", "events", "report", "doctor"] {
        home.ok(command);
    }
    Terminal::open(&home, "--read-only", 100, 24).shows("No supervisor is running");

    assert!(!home.path(LOG).exists());
}
