//! Commands and supervisors of different versions of the link.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::mpsc::{self, Receiver, Sender};

use crate::support::*;

/// Stands in for a supervisor that speaks only version `link`. Returns the requests that it gets.
fn supervisor_of_version(home: &Home, link: u32) -> Receiver<Value> {
    std::fs::create_dir(home.path("state")).unwrap();
    let listener = UnixListener::bind(home.path("state/socket")).unwrap();
    let (sender, requests) = mpsc::channel();

    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            serve(&stream, link, &sender);
        }
    });

    requests
}

/// Stores every emission, and refuses every pause as version 1 words a refusal.
fn serve(mut stream: &UnixStream, link: u32, requests: &Sender<Value>) {
    let hello = json!({"hello": {"version": "0.1.0", "link": link, "pid": 1}});
    writeln!(stream, "{hello}").unwrap();

    for line in BufReader::new(stream).lines().map_while(Result::ok) {
        let request: Value = serde_json::from_str(&line).unwrap();
        if request.get("learn").is_some() {
            continue;
        }

        let reply = match request.get("emit") {
            Some(_) => json!({"emitted": {"skipped": []}}),
            None => json!({"refused": "too many pauses\nhelp: answer some"}),
        };

        requests.send(request).unwrap();
        writeln!(stream, "{reply}").unwrap();
    }
}

/// Sends these requests on a bare connection. Returns the greeting and the first reply.
fn exchange(home: &Home, requests: &[Value]) -> [Value; 2] {
    let mut stream = UnixStream::connect(home.path("state/socket")).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();

    for request in requests {
        writeln!(stream, "{request}").unwrap();
    }

    let mut lines = BufReader::new(stream).lines();

    std::array::from_fn(|_| serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap())
}

fn resume_of_no_pause() -> Value {
    let answer = json!({"pause": "7", "answer": {"decision": "resume"}});

    json!({"operate": {"operation": {"answer": answer}, "via": "cli"}})
}

#[test]
fn a_command_says_that_its_supervisor_is_older() {
    let home = Home::new();
    let _requests = supervisor_of_version(&home, 1);

    let status = home.run("status");

    status.fails(1, "an older build than this command: it speaks version 1");
    status.fails(1, "help: `dogwatch down`, then `dogwatch up`");
}

#[test]
fn an_older_supervisor_is_not_given_flags_that_it_would_ignore() {
    let home = Home::new();
    let requests = supervisor_of_version(&home, 1);

    for command in ["watch log --jq . --detach", "run --jq . --wait -- true"] {
        home.run(command)
            .fails(1, "an older build than this command");
    }

    assert_eq!(requests.try_recv().ok(), None);
}

#[test]
fn a_command_says_that_its_supervisor_is_newer() {
    let home = Home::new();
    let _requests = supervisor_of_version(&home, 99);

    let emit = home.run(r#"emit '{"type":"heartbeat"}'"#);

    emit.fails(1, "a newer build than this command: it speaks version 99");
    emit.fails(1, "help: use the dogwatch that started it");
}

#[test]
fn a_supervisor_of_the_first_release_still_gets_what_agents_send() {
    let home = Home::new();
    let requests = supervisor_of_version(&home, 1);

    home.ok(r#"emit --agent a '{"type":"heartbeat"}'"#);
    assert_eq!(requests.try_recv().unwrap()["emit"]["agent"], "a");

    let frame = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": "/app"});
    let hook = Ran::from(home.spawn(&format!("{} | dogwatch hook claude", say(frame))));
    assert_eq!(hook.code, 0);
    assert_eq!(requests.try_recv().unwrap()["emit"]["agent"], "claude-app");

    home.run("ask Go? --agent b")
        .fails(1, "too many pauses\nhelp: answer some");
    assert_eq!(requests.try_recv().unwrap()["ask"]["agent"], "b");
}

#[test]
fn a_command_of_the_first_release_is_greeted_and_refused_in_its_own_version() {
    let home = Home::up("");

    let [hello, reply] = exchange(&home, &[resume_of_no_pause()]);

    assert_eq!(hello["hello"]["link"], 1);
    assert_eq!(
        reply["refused"],
        "there is no pause 7\nhelp: `dogwatch pauses` lists the open ones"
    );
}

#[test]
fn a_command_that_asks_for_version_2_gets_a_refusal_in_parts() {
    let home = Home::up("");

    let [hello, reply] = exchange(&home, &[json!({"speak": 2}), resume_of_no_pause()]);

    assert_eq!(hello["hello"]["newest_link"], 2);
    assert_eq!(reply["refused"]["what"], "there is no pause 7");
}
