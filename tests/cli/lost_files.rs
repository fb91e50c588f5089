//! The supervisor's own files go from under it.

use std::fs;
use std::io::{BufRead, BufReader};

use crate::support::*;

const ONE_DOLLAR: &str = r#"{"type":"spend","amount":1}"#;

/// Returns a home whose one agent notes its process id, and waits at a pause.
fn home_with_paused_agent() -> Home {
    let script = format!(
        "echo $$ >> pids; {}; read -r answer; echo \"$answer\" >> answers; sleep 600",
        pause(1, "Go?")
    );
    let home = Home::agent(&script, "");
    home.wait("/pauses/0/state", "open");

    home
}

fn first_agent(home: &Home) -> u64 {
    home.lines("pids", 1)[0].parse().unwrap()
}

fn dollars_spent(home: &Home) -> Value {
    home.json("report --since 1d")["total_spend"]["usd"].clone()
}

fn empty_state_folder(home: &Home) {
    for entry in home.path("state").read_dir().unwrap() {
        let path = entry.unwrap().path();

        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }
}

/// Emits a dollar as soon as the supervisor takes it.
fn spend_once_it_can_be_stored(home: &Home) {
    until("an emit is taken", || home.emit("a", ONE_DOLLAR).code == 0);
}

#[test]
fn down_reaches_a_supervisor_whose_socket_was_removed() {
    let home = home_with_paused_agent();

    fs::remove_file(home.path("state/socket")).unwrap();
    home.ok("down");

    assert!(!is_alive(first_agent(&home)));
}

#[test]
fn whichever_file_is_removed_it_comes_back_and_nothing_is_lost() {
    let home = home_with_paused_agent();
    let supervisor = home.supervisor();
    let names = [
        "socket",
        "lock",
        "supervisor.log",
        "dogwatch.db",
        "dogwatch.db-wal",
        "dogwatch.db-shm",
    ];

    for name in names {
        let path = home.path(&format!("state/{name}"));

        fs::remove_file(&path).unwrap();
        spend_once_it_can_be_stored(&home);

        until(&format!("{name} is back"), || path.exists());
        assert_eq!(home.supervisor(), supervisor, "after {name}");
    }

    home.ok("resume 1");
    assert_eq!(home.lines("answers", 1).len(), 1);
    assert!(home.read("state/supervisor.log").contains("written again"));

    home.crash();
    assert_eq!(dollars_spent(&home), names.len());
}

#[test]
fn up_in_an_emptied_folder_finds_the_supervisor_that_has_it() {
    let home = home_with_paused_agent();
    let supervisor = home.supervisor();
    spend_once_it_can_be_stored(&home);

    empty_state_folder(&home);
    let said = home.ok("up");

    assert!(
        said.contains(&format!("supervisor {supervisor} is up")),
        "{said}"
    );
    assert_eq!(home.lines("pids", 1).len(), 1);

    home.ok("down");
    assert_eq!(dollars_spent(&home), 1);
}

#[test]
fn a_store_that_was_removed_just_before_down_is_written_again() {
    let home = home_with_paused_agent();
    spend_once_it_can_be_stored(&home);

    fs::remove_file(home.path("state/dogwatch.db")).unwrap();
    home.ok("down");

    assert_eq!(dollars_spent(&home), 1);
}

#[test]
fn a_store_that_is_put_in_the_running_ones_place_is_kept_aside() {
    let home = home_with_paused_agent();
    spend_once_it_can_be_stored(&home);

    home.write("other.db", "another store");
    fs::rename(home.path("other.db"), home.path("state/dogwatch.db")).unwrap();
    home.wait_until_it_contains("/warnings", "replaced-");

    let mut entries = home.path("state").read_dir().unwrap().flatten();
    let aside = entries.find(|entry| {
        let name = entry.file_name().display().to_string();

        name.starts_with("replaced-") && name.ends_with(".db")
    });
    assert_eq!(fs::read(aside.unwrap().path()).unwrap(), b"another store");
    assert_eq!(dollars_spent(&home), 1);
}

#[test]
fn a_follower_of_the_log_goes_on_in_the_store_that_was_written_again() {
    let home = Home::up("");
    let mut follower = home.spawn("exec dogwatch events --follow");
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    lines.next().unwrap().unwrap();

    fs::remove_file(home.path("state/dogwatch.db")).unwrap();
    spend_once_it_can_be_stored(&home);

    assert!(lines.any(|line| line.unwrap().contains("\"spend\"")));
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
fn a_supervisor_whose_folder_is_removed_tells_the_operator_and_stops() {
    let home = Home::with(
        "[notify]\ncommand = 'cat >> notices'\n[agents.a]\ncommand = 'echo $$ >> pids; sleep 600'",
    );
    let supervisor = home.spawn("exec dogwatch up --foreground");
    let agent = first_agent(&home);

    fs::rename(home.path("state"), home.path("moved")).unwrap();

    Ran::from(supervisor).fails(1, "the state folder was removed");
    assert!(!is_alive(agent));
    assert!(home.read("notices").contains("store_failing"));
    assert!(!home.path("state").exists());
}

#[test]
fn up_after_the_folder_was_removed_never_runs_two_copies() {
    let home = Home::agent(
        "for pid in $(cat pids); do kill -0 $pid && echo $pid >> twins; done; echo $$ >> pids; sleep 600",
        "",
    );
    let first = home.supervisor();
    home.lines("pids", 1);

    fs::rename(home.path("state"), home.path("moved")).unwrap();
    home.ok("up");
    home.lines("pids", 2);
    until("the first supervisor has gone", || !is_alive(first));

    assert_eq!(home.read("twins"), "");
    assert_ne!(home.supervisor(), first);
}

#[test]
fn a_store_that_was_emptied_in_place_acknowledges_nothing_more() {
    let home = Home::up("");
    let bulk = json!({"type": "message", "text": "x".repeat(4_000)});
    home.emit("a", format!("{bulk}\n").repeat(600));
    home.ok("down");
    home.ok("up");

    home.write("state/dogwatch.db", "");

    home.emit("a", ONE_DOLLAR).fails(1, "could not be stored");
    home.wait_until_it_contains("/warnings", "cannot be written again");
    home.run("down").fails(0, "what they held is lost");
}
