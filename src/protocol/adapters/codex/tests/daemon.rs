//! A guest in the shared daemon.

use serde_json::{Value, json};

use crate::model::{Answer, Body, Decision, TerminalState};
use crate::protocol::{DaemonGuest, PromptGone};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

fn status(flags: &[&str]) -> Value {
    json!({"type": "active", "activeFlags": flags})
}

fn changed(status: Value) -> Value {
    json!({"method": "thread/status/changed", "params": {"threadId": "t", "status": status}})
}

fn request(method: &str) -> Value {
    let params = json!({"threadId": "t", "turnId": "u", "itemId": "i", "command": "ls"});

    json!({"id": 0, "method": method, "params": params})
}

/// What the daemon says from our greeting until we have joined the thread `t` of the session `s`.
fn opening() -> Vec<Value> {
    let thread = json!({"id": "t", "sessionId": "s", "status": status(&["waitingOnApproval"])});
    let change = json!({"path": "/a", "kind": {"type": "add"}, "diff": "new\n"});
    let edit =
        json!({"type": "fileChange", "id": "i", "status": "inProgress", "changes": [change]});

    vec![
        json!({"id": 1, "result": {}}),
        json!({"id": 2, "result": {"data": ["t"]}}),
        json!({"id": 3, "result": {"thread": thread}}),
        json!({"id": 4, "result": {"thread": thread, "initialTurnsPage": {"data": [{"items": [edit]}]}}}),
    ]
}

fn hear(guest: &mut DaemonGuest, frame: &Value) {
    guest.read(frame.to_string().as_bytes());
}

fn guest_following(session: &str) -> DaemonGuest {
    let mut guest = DaemonGuest::default();
    guest.start();
    guest.follow([session.into()].into());

    for frame in opening() {
        hear(&mut guest, &frame);
    }

    guest
}

fn asked(method: &str) -> DaemonGuest {
    let mut guest = guest_following("s");
    guest.take_sends();
    hear(&mut guest, &request(method));

    guest
}

fn methods(guest: &mut DaemonGuest) -> Vec<Value> {
    let sends = guest.take_sends();

    sends.iter().map(|it| it["method"].clone()).collect()
}

#[test]
fn a_sub_agents_edit_is_asked_in_its_session_with_its_diff() {
    let mut guest = asked("item/fileChange/requestApproval");

    let [(session, event)] = &guest.take_events()[..] else {
        panic!("not one event");
    };
    let Body::Pause(question) = &event.body else {
        panic!("no pause: {event:?}");
    };

    assert_eq!(session, "s");
    assert_eq!(event.thread.as_deref(), Some("t"));
    assert!(json!(question).to_string().contains("+new"), "{question:?}");
    assert_eq!(guest.take_sends(), [] as [Value; 0]);
}

#[test]
fn a_request_that_we_cannot_show_gets_no_reply_and_its_session_waits() {
    for method in ["item/tool/call", "attestation/generate", "some/new/request"] {
        let mut guest = asked(method);

        assert_eq!(guest.take_sends(), [] as [Value; 0]);
        assert_eq!(guest.take_events(), []);
        assert_eq!(guest.states()["s"], TerminalState::Waiting(None));
    }
}

#[test]
fn a_prompt_that_was_answered_elsewhere_takes_no_answer_and_its_thread_is_left() {
    let mut guest = asked("item/commandExecution/requestApproval");
    guest.take_events();

    hear(&mut guest, &changed(status(&[])));
    let answered = guest.answer(&json!(0), &Answer::plain(Decision::Resume));

    let closed = Body::PauseClosed {
        resume_token: json!(0),
    };
    assert_eq!(guest.take_events()[0].1.body, closed);
    assert_eq!(answered, Err(PromptGone));
    assert_eq!(methods(&mut guest), ["thread/unsubscribe"]);
}

#[test]
fn a_thread_is_joined_only_once_its_session_is_listed() {
    let mut guest = guest_following("other");
    hear(
        &mut guest,
        &request("item/commandExecution/requestApproval"),
    );

    assert_eq!(methods(&mut guest).last().unwrap(), "thread/read");
    assert_eq!(guest.take_events(), []);

    guest.follow(["s".into()].into());
    assert_eq!(methods(&mut guest), ["thread/resume"]);
}

#[test]
fn fuzz_whatever_the_daemon_says_a_guest_answers_nothing_unasked() {
    let mut frames = opening();
    frames.extend([
        request("item/commandExecution/requestApproval"),
        request("mcpServer/elicitation/request"),
        request("item/tool/call"),
        changed(json!({"type": "idle"})),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let mut guest = DaemonGuest::default();
        guest.start();
        guest.follow(["s".into()].into());

        for line in mutator.damage_log(&frames).split(|byte| *byte == b'\n') {
            guest.read(line);
        }

        for frame in guest.take_sends() {
            assert!(frame["method"].is_string(), "{frame}");
        }
    });
}
