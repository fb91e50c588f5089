//! The flags by which `watch` speaks to an agent in its own frames.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use tokio_tungstenite::tungstenite::WebSocket;

use crate::support::*;

const FLAGS: &str = r#"--name a --detach
    --jq 'select(.halt) | {type: "pause", resume_token: .halt}'
    --hello-frame '{"op":"hi"}' --say-frame '{"op":"task","body":"{text}"}'
    --resume-frame '{"go":"{resume_token}"}' --cancel-frame '{"no":"{resume_token}"}'"#;

const DEPLOY: &str = r#"{"op":"task","body":"deploy"}"#;

fn watch(home: &Home, address: &str, more: &str) {
    home.ok(&format!(
        "watch ws://{address} {} {more}",
        FLAGS.replace('\n', " ")
    ));
}

/// Waits for the next connection, and for its hello.
#[track_caller]
fn greeted(listener: &TcpListener) -> WebSocket<TcpStream> {
    let mut socket = socket(listener);
    assert_eq!(heard(&mut socket), r#"{"op":"hi"}"#);

    socket
}

/// Asserts that nothing has been sent since the hello, by having something else said.
#[track_caller]
fn assert_nothing_was_said(home: &Home, socket: &mut WebSocket<TcpStream>) {
    until("it is connected", || home.run("say a other").code == 0);

    assert_eq!(heard(socket), r#"{"op":"task","body":"other"}"#);
}

/// Whether any file in the state folder holds this text.
fn is_stored(home: &Home, text: &str) -> bool {
    Ran::from(home.spawn(&format!("grep -rq -D skip -- '{text}' state"))).code == 0
}

#[test]
fn the_filter_and_the_frames_of_a_watch_outlast_a_restart() {
    let (home, (listener, address)) = (Home::new(), listen());
    watch(&home, &address, "");
    let _first = greeted(&listener);

    home.ok("down");
    home.ok("up");
    let mut socket = greeted(&listener);

    for (pause, verb, frame) in [(0, "resume", r#"{"go":10}"#), (1, "cancel", r#"{"no":11}"#)] {
        socket
            .send(json!({"halt": 10 + pause}).to_string().into())
            .unwrap();
        home.wait_until_it_contains("/agents/0/verdict", "waiting");
        home.ok(&format!("{verb} {}", pause + 1));

        assert_eq!(heard(&mut socket), frame);
    }
}

#[test]
fn say_is_sent_after_the_first_hello_and_never_again() {
    let (home, (listener, address)) = (Home::up(""), listen());
    watch(&home, &address, "--say deploy");

    // A connection that fails its handshake is not the first.
    drop(request(&listener));
    let mut socket = greeted(&listener);
    assert_eq!(heard(&mut socket), DEPLOY);

    home.ok("reload");
    assert_nothing_was_said(&home, &mut socket);

    drop(socket);
    let mut socket = greeted(&listener);
    assert_nothing_was_said(&home, &mut socket);

    for end in [Home::crash, |home: &Home| drop(home.ok("down"))] {
        end(&home);
        home.ok("up");

        socket = greeted(&listener);
        assert_nothing_was_said(&home, &mut socket);
    }
}

#[test]
fn say_waits_through_a_restart_for_a_first_connection() {
    let (home, (listener, address)) = (Home::new(), listen());
    watch(&home, &address, "--say deploy");
    let _unanswered = request(&listener);

    home.crash();
    home.ok("up");

    assert_eq!(heard(&mut greeted(&listener)), DEPLOY);
}

#[test]
fn a_second_watch_of_a_connected_source_says_its_own_text() {
    let (home, (listener, address)) = (Home::new(), listen());
    watch(&home, &address, "");
    let mut socket = greeted(&listener);

    watch(&home, &address, "--say deploy");

    assert_eq!(heard(&mut socket), DEPLOY);
}

#[test]
fn say_reaches_server_sent_events_by_their_answer_url() {
    let (home, (events, address), (answers, back)) = (Home::new(), listen(), listen());
    home.ok(&format!(
        "watch http://{address} --answer-url http://{back} --say deploy --detach"
    ));

    let (_head, mut stream) = request(&events);
    stream
        .write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
        .unwrap();

    let (post, _reply) = request(&answers);
    assert!(
        post.ends_with(r#"{"type":"say","text":"deploy"}"#),
        "{post}"
    );
}

#[test]
fn a_credential_in_a_frame_is_sent_and_not_stored() {
    let (mut home, (listener, address)) = (Home::new(), listen());
    home.set("CHAT_TOKEN", "exported-3141");
    let hello =
        r#"{"sign":"v1 exported-3141","again":"${CHAT_TOKEN}","auth":{"token":"pasted-2718"}}"#;

    let ran = home.run(&format!(
        "watch ws://{address} --detach --hello-frame '{hello}' --say 'use exported-3141'"
    ));
    ran.fails(0, "its credential is not stored");

    let sent = hello.replace("${CHAT_TOKEN}", "exported-3141");
    let mut first = socket(&listener);
    assert_eq!(heard(&mut first), sent);
    assert_eq!(
        heard(&mut first),
        r#"{"type":"say","text":"use exported-3141"}"#
    );

    home.ok("down");
    assert!(is_stored(&home, "CHAT_TOKEN"));
    assert!(!is_stored(&home, "exported-3141"));
    assert!(!is_stored(&home, "pasted-2718"));

    home.set("DOGWATCH_WATCH_SECRET", "pasted-2718");
    home.ok("up");
    assert_eq!(heard(&mut socket(&listener)), sent);

    home.run(r#"watch log --detach --jq 'select(.key == "exported-3141")'"#)
        .fails(2, "--jq holds a secret");
}

#[test]
fn a_flag_that_cannot_work_is_refused_before_anything_starts() {
    let (home, (_listener, address)) = (Home::new(), listen());
    let cases = [
        (
            "log --say go",
            "--say cannot be sent: this source has no way back",
        ),
        ("http://HOST --say go", "add --answer-url"),
        ("ws://HOST --protocol text --say go", "takes nothing in"),
        ("log --hello-frame {}", "a frame cannot be sent"),
        ("ws://HOST --say-frame '{oops'", "the frame is not JSON"),
        (
            "ws://HOST --protocol claude --resume-frame {}",
            "has frames of its own",
        ),
        (
            "ws://HOST --answer-url http://HOST",
            "only for server-sent events",
        ),
        ("http://HOST --answer-url HOST", "not a URL that works here"),
    ];

    for (flags, refusal) in cases {
        let flags = flags.replace("HOST", &address);

        home.run(&format!("watch --detach {flags}"))
            .fails(2, refusal);
    }

    assert!(!home.path("state/socket").exists());
}

#[test]
fn a_say_frame_that_would_drop_the_text_gets_a_warning() {
    let (home, (_listener, address)) = (Home::new(), listen());

    for (body, is_dropped) in [("do {text}", true), ("{text}", false)] {
        let frame = json!({"parts": [body]});
        let ran = home.run(&format!(
            "watch ws://{address} --detach --say-frame '{frame}'"
        ));

        assert_eq!(ran.code, 0);
        assert_eq!(ran.err.contains("no place for the text"), is_dropped);
    }
}

#[test]
fn doctor_warns_of_a_say_frame_that_would_drop_the_text() {
    for (body, is_dropped) in [("do {text}", true), ("{text}", false)] {
        let frame = json!({"parts": [body]});
        let home = Home::with(&format!(
            "agents.a = {{ url = 'ws://127.0.0.1:1', say_frame = '{frame}' }}"
        ));

        let ran = home.run("doctor");

        assert_eq!(ran.code, 0);
        assert_eq!(ran.err.contains("no place for the text"), is_dropped);
    }
}
