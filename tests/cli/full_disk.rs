//! The disk fills, by the store's doing or another's.

#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::*;

const DISK_BYTES: u64 = 8 << 20;

/// A home whose state folder is a small disk of its own.
struct SmallDisk {
    home: Home,
}

impl SmallDisk {
    fn under(home: Home) -> Self {
        let options = format!("size={DISK_BYTES},mode=700");
        std::fs::create_dir(home.path("state")).unwrap();

        let mount = Command::new("mount")
            .args(["-t", "tmpfs", "-o", &options, "tmpfs"])
            .arg(home.path("state"))
            .status();
        assert!(mount.unwrap().success());

        Self { home }
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        self.home.run("down");

        let state = self.home.path("state");
        let _ = Command::new("umount").arg("--lazy").arg(state).status();
    }
}

fn fill_with_a_file(home: &Home) {
    Ran::from(home.spawn("cat /dev/zero >> state/filler")).fails(1, "No space left");
}

/// Emits until the store is full, and then waits for it to make room by itself. It does so twice.
fn fill_and_recover(home: &Home) {
    let line = json!({"type": "message", "text": "x".repeat(2_000)});
    let lines = format!("{line}\n").repeat(500);

    for _ in 0..2 {
        home.write("dogwatch.toml", "retention = '1d'");
        home.ok("reload");
        until("the store is full", || home.emit("a", &lines).code != 0);
        assert!(home.wait_for_cause("store_failing").contains("full"));

        home.write("dogwatch.toml", "retention = '1s'");
        home.ok("reload");
        home.wait("/warnings", json!([]));
        until("the log is pruned", || home.events().len() < 10);
        assert_eq!(home.emit("a", &lines).code, 0);
    }
}

#[test]
fn a_store_that_has_reached_a_size_limit_recovers_by_pruning() {
    let home = Home::up("");
    set_limit(home.supervisor(), Limit::FileSize, DISK_BYTES);

    fill_and_recover(&home);
}

#[test]
#[ignore = "it needs root, to mount a small disk"]
fn a_store_that_has_filled_its_disk_recovers_by_pruning() {
    let disk = SmallDisk::under(Home::with(""));
    disk.home.ok("up");

    fill_and_recover(&disk.home);
}

#[test]
#[ignore = "it needs root, to mount a small disk"]
fn down_on_a_disk_that_another_has_filled_keeps_the_spend() {
    let spend = say(json!({"type": "spend", "amount": 5}));
    let script = format!("until [ -e go ]; do sleep 0.05; done; {spend}; sleep 600");
    let disk = SmallDisk::under(Home::with(&format!(
        "[agents.a]\ncommand = {}",
        json!(script)
    )));
    let home = &disk.home;
    home.ok("up");

    until("nothing more can be stored", || {
        fill_with_a_file(home);

        home.emit("a", r#"{"type":"heartbeat"}"#).code != 0
    });
    home.write("go", "");
    home.wait("/agents/0/spend_today/usd", 5);

    let down = home.run("down");
    assert_eq!(down.err, "");
    assert_eq!(home.json("report --since 1d")["total_spend"]["usd"], 5);
}

#[test]
#[ignore = "it needs root, to mount a small disk"]
fn a_disk_that_filled_between_two_starts_is_named_and_does_not_stop_the_second() {
    let disk = SmallDisk::under(Home::with(""));
    let home = &disk.home;
    home.ok("up");
    home.ok("down");

    fill_with_a_file(home);

    home.run("status").fails(1, "its disk is full");
    home.ok("up");
}
