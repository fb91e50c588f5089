//! A result that could not be read is a failure, in every protocol.

use crate::model::{Body, Outcome, Protocol};
use crate::protocol::{Conversation, Setup};

const MAX_FRAME: usize = 1 << 10;

fn launch(protocol: Protocol) -> Conversation {
    let setup = Setup {
        cwd: "/srv/shop".into(),
        ..Setup::default()
    };

    Conversation::new(protocol, setup)
}

fn first_result(conversation: &Conversation) -> Option<Outcome> {
    conversation.out.events.iter().find_map(|event| {
        let Body::Result(outcome) = &event.body else {
            return None;
        };

        Some(Outcome::clone(outcome))
    })
}

fn result_of(protocol: Protocol, lines: &[&[u8]]) -> Option<Outcome> {
    let mut conversation = launch(protocol);
    for line in lines {
        conversation.line(line);
    }
    conversation.end();

    first_result(&conversation)
}

#[track_caller]
fn assert_failure(outcome: Option<Outcome>, reason: &str) {
    let outcome = outcome.expect("there is no result");

    assert!(!outcome.ok, "{outcome:?}");
    assert!(outcome.reason().unwrap().contains(reason), "{outcome:?}");
}

#[test]
fn a_native_result_that_is_cut_or_garbled_fails_its_run() {
    let cases: [(&[&[u8]], &str); 16] = [
        (
            &[br#"{"type":"finalAnswer","output":"ab"#],
            "malformed JSON",
        ),
        (&[br#"{"type":"res"#], "may have been one"),
        (&[br#"{"type":"done","output":"ab"#], "may have been one"),
        (&[br#"working...{"type":"result"}"#], "a newline first"),
        (&[br#"{"type":"result","output":"abc"#], "malformed JSON"),
        (&[b"{\"type\":\"result\",\"output\":\"\xff\"}"], "not UTF-8"),
        (&[b"{'type': 'result', 'ok': False}"], "malformed JSON"),
        (&[br#"{"output":"abc"#], "may have been one"),
        (
            &[br#"{"output":"abc"#, br#"{"type":"heartbeat"}"#],
            "may have been one",
        ),
        (
            &[br#"{"rows":"#, br#"{"type":"heartbeat"}"#],
            "may have been one",
        ),
        (
            &[br#"{"type":"message","text":"a"}{"type":"result","ok":false}"#],
            "malformed JSON",
        ),
        (&[b"loading 10%\r{\"type\":\"result\"}"], "a newline first"),
        (
            &[br#"working...{"ok": false, "type": "result"}"#],
            "a newline first",
        ),
        (
            &[br#"[{"type": "system"}, {"type": "result"}]"#],
            "inside an array",
        ),
        (&[b"{", br#"  "type": "result","#, b"}"], "several lines"),
        (
            &[br#"{"type":"final_answer","#, br#"{"type":"heartbeat"}"#],
            "malformed JSON",
        ),
    ];

    for (lines, reason) in cases {
        assert_failure(result_of(Protocol::Native, lines), reason);
    }
}

#[test]
fn other_unreadable_lines_fail_nothing() {
    let cases: [&[&[u8]]; 11] = [
        &[
            br#"[{"type":"result"}]"#,
            br#"{"type":"step","tool":"rank"}"#,
        ],
        &[br#"{"rows":"#, br#"{"type":"step","tool":"count"}"#],
        &[br#"the CLI said: {"type":"result"}"#],
        &[b"{'rows': 3}"],
        &[br#"{"type":"metric","na"#],
        &[br#"{"status":"ok"}{"status":"ok"}done"#],
        &[br#"[INFO] got [{"type":"result"}]"#],
        &[br#"[{"type":"row","of":{"type":"result"}}]"#],
        &[br#"{"type":"step","output":{"type":"result"},"#],
        &[b"{", br#"  "rows": 3"#, b"}"],
        &[br#"{"rows":"#, br#"{"type":"done"}"#],
    ];

    for lines in cases {
        assert_eq!(result_of(Protocol::Native, lines), None);
    }
}

#[test]
fn an_oversized_line_whose_type_was_never_seen_may_have_been_the_result() {
    let mut conversation = launch(Protocol::Native);

    conversation.oversized(br#"{"output":"xxxx"#, MAX_FRAME);
    conversation.line(br#"{"type":"heartbeat"}"#);
    conversation.end();

    assert_failure(first_result(&conversation), "max_frame");
}

#[test]
fn a_good_result_makes_up_for_a_lost_one() {
    let lines: [&[u8]; 2] = [br#"{"type":"result","#, br#"{"type":"result"}"#];

    assert!(result_of(Protocol::Native, &lines).unwrap().ok);
}

#[test]
fn an_agent_that_would_wait_for_its_next_prompt_fails_at_once() {
    let starts = [
        (Protocol::Claude, r#"{"type":"result","result":"abc"#),
        (Protocol::Codex, r#"{"method":"turn/completed","params":{"#),
        (
            Protocol::Acp,
            r#"{"id":3,"result":{"stopReason":"end_turn","#,
        ),
        (Protocol::Pi, r#"{"type":"agent_settled","#),
    ];

    for (protocol, start) in starts {
        let mut conversation = launch(protocol);
        conversation.oversized(start.as_bytes(), MAX_FRAME);

        assert_failure(first_result(&conversation), "max_frame");
    }
}

#[test]
fn a_turn_whose_answer_was_lost_is_no_success() {
    let answer = br#"{"type":"item.completed","item":{"type":"agent_message","text":"abc"#;
    let step = br#"{"type":"item.completed","item":{"type":"command_execution","command":"ls","exit_code":0}}"#;
    let end = br#"{"type":"turn.completed"}"#;

    assert_failure(result_of(Protocol::CodexExec, &[answer, end]), "its answer");

    let worked_on = result_of(Protocol::CodexExec, &[answer, step, end]);
    assert!(worked_on.unwrap().ok);
}
