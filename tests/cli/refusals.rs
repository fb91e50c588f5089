//! A request is refused or it takes effect: never both.

#![cfg(target_os = "linux")]

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::support::*;

const ONE_DOLLAR: &str = "{\"type\":\"spend\",\"amount\":1}\n";

fn alter_store(home: &Home, sql: &str) {
    open_store(home).execute_batch(sql).unwrap();
}

/// Fails the commits that log a spend, and no smaller write: a disk that fills at that moment.
fn fail_commits_of_spend(home: &Home) {
    alter_store(
        home,
        "CREATE TRIGGER full BEFORE INSERT ON events WHEN NEW.json LIKE '%\"type\":\"spend\"%' \
         BEGIN SELECT RAISE(ABORT, 'full'); END",
    );
}

fn mend_commits(home: &Home) {
    alter_store(home, "DROP TRIGGER full");
}

fn wait_until_the_store_has_failed(home: &Home) {
    until("the store has failed", || {
        home.read("state/supervisor.log")
            .contains("the store cannot be written")
    });
}

#[track_caller]
fn assert_dollars_spent(home: &Home, dollars: usize) {
    let events = home.events();
    let logged = events.iter().filter(|event| event["type"] == "spend");

    assert_eq!(logged.count(), dollars);
    assert_eq!(
        home.json("report --since 1d")["total_spend"]["usd"],
        dollars
    );
}

#[test]
fn a_refused_emit_is_not_counted_so_its_retry_counts_once() {
    let home = Home::up("");

    fill_disk(&home);
    // The first finds the store failing, and the second comes when that is known.
    home.emit("a", ONE_DOLLAR).fails(1, "could not be stored");
    home.emit("a", ONE_DOLLAR).fails(1, "could not be stored");
    assert_eq!(home.json("status")["agents"], json!([]));

    free_disk(&home);
    assert_eq!(home.emit("a", ONE_DOLLAR).code, 0);

    assert_dollars_spent(&home, 1);
}

#[test]
fn an_emit_that_was_counted_before_its_commit_failed_waits_until_it_is_stored() {
    let home = Home::up("");
    fail_commits_of_spend(&home);

    let mut emit = home.spawn(&format!("dogwatch emit --agent a '{}'", ONE_DOLLAR.trim()));
    wait_until_the_store_has_failed(&home);
    home.emit("a", ONE_DOLLAR).fails(1, "could not be stored");
    assert_eq!(emit.try_wait().unwrap(), None);

    mend_commits(&home);
    assert_eq!(Ran::from(emit).code, 0);

    home.crash();
    assert_dollars_spent(&home, 1);
}

#[test]
fn an_emit_that_still_waits_when_the_supervisor_ends_is_spooled_and_counts_once() {
    let home = Home::up("");
    fail_commits_of_spend(&home);

    let emit = home.spawn(&format!("dogwatch emit --agent a '{}'", ONE_DOLLAR.trim()));
    wait_until_the_store_has_failed(&home);
    home.ok("down");
    assert_eq!(Ran::from(emit).code, 0);

    mend_commits(&home);
    home.ok("up");

    assert_dollars_spent(&home, 1);
}

#[test]
fn a_stream_that_is_refused_midway_says_how_much_of_it_was_stored() {
    let home = Home::up("");
    let mut emit = home.spawn("exec dogwatch emit --agent a");
    let mut stdin = emit.stdin.take().unwrap();

    stdin.write_all(ONE_DOLLAR.as_bytes()).unwrap();
    home.wait("/agents/0/name", "a");

    fill_disk(&home);
    stdin.write_all(ONE_DOLLAR.as_bytes()).unwrap();
    home.wait_for_cause("store_failing");

    free_disk(&home);
    home.wait("/agents/0/causes", json!([]));
    stdin.write_all(ONE_DOLLAR.as_bytes()).unwrap();
    drop(stdin);

    Ran::from(emit).fails(1, "after 1 earlier event, which must not be sent again");
    assert_dollars_spent(&home, 1);
}

/// Waits for the supervisor to connect.
fn accept(listener: &TcpListener) -> WebSocket<TcpStream> {
    let (stream, _peer) = eventually(|| listener.accept().map_err(|error| error.to_string()));

    stream.set_nonblocking(false).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    tungstenite::accept(stream).unwrap()
}

#[test]
fn a_refused_resume_is_not_sent_when_its_agent_connects_again() {
    let home = Home::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();

    home.ok(&format!("watch ws://{address} --name a --detach"));
    let mut socket = accept(&listener);
    socket
        .send(r#"{"type":"pause","resume_token":"t"}"#.into())
        .unwrap();
    home.wait("/pauses/0/state", "open");

    drop(socket);
    home.wait("/pauses/0/unconfirmed", true);

    fill_disk(&home);
    home.run("resume 1").fails(1, "could not be stored");
    assert_eq!(home.json("status")["pauses"][0]["state"], "open");

    free_disk(&home);
    until("the store works again", || {
        home.ok("events").contains("the store works again")
    });
    home.ok("cancel 1");

    let mut socket = accept(&listener);
    let mut messages = std::iter::repeat_with(|| socket.read().unwrap());
    let first = messages.find(Message::is_text).unwrap();

    assert_eq!(first.to_string(), r#"{"type":"cancel","resume_token":"t"}"#);
}

#[test]
fn a_refused_forget_leaves_the_tail() {
    let config = "[agents.a]\ncommand = 'test -e ran || { touch ran; seq 600 >&2; }'";
    let home = Home::up(config);
    home.wait("/runs/0/ended_by", "exit");

    home.write("dogwatch.toml", "");
    home.ok("reload");
    home.run("forget a").fails(1, "there is no agent `a`");

    home.write("dogwatch.toml", config);
    home.ok("reload");

    // The store has only the end of a tail while its supervisor runs.
    assert_eq!(home.ok("tail a -n 1000").lines().count(), 600);
}
