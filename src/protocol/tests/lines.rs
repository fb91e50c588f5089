//! What becomes of single lines that no recording holds.

use serde_json::json;

use super::trace::Trace;
use crate::model::{Amount, Body, Event, Fact, Protocol, Time};
use crate::protocol::{Conversation, Out, Setup, read_logged};

/// Returns all that comes of a conversation in which the agent writes `lines` and ends.
pub fn hear(protocol: Protocol, lines: &[impl ToString]) -> Out {
    let mut conversation = Conversation::new(protocol, Setup::default());

    for line in lines {
        conversation.line(line.to_string().as_bytes());
    }
    conversation.end();

    conversation.out
}

fn only_native_event(line: &str) -> Event {
    let mut events = hear(Protocol::Native, &[line]).events;

    assert_eq!(events.len(), 1, "{events:?}");

    events.remove(0)
}

#[test]
fn an_unknown_request_is_refused_and_shown() {
    let claude = r#"{"type":"control_request","request_id":"x","request":{"subtype":"novel"}}"#;
    let requests = [
        (Protocol::Claude, claude),
        (Protocol::Codex, r#"{"id":0,"method":"novel"}"#),
        (
            Protocol::Acp,
            r#"{"jsonrpc":"2.0","id":0,"method":"novel"}"#,
        ),
    ];

    for (protocol, request) in requests {
        let out = hear(protocol, &[request]);
        let reply = out.sends[0].to_string();
        let kind = "unsupported novel".into();

        assert!(reply.contains("error"), "{protocol}: {reply}");
        assert_eq!(out.events[0].body, Body::Other { kind }, "{protocol}");
    }
}

#[test]
fn usage_that_repeats_on_each_block_counts_once() {
    let blocks = [3, 3, 90].map(|output| {
        let usage = json!({"input_tokens": 1_000, "output_tokens": output});

        json!({"type": "assistant", "message": {"id": "m1", "usage": usage}})
    });

    let mut trace = Trace::default();
    trace.take(&mut hear(Protocol::Claude, &blocks));

    assert_eq!(trace.spend["tokens"], Amount::whole(1_090));
}

#[test]
fn native_lines_are_events_noise_or_skipped_with_a_cause() {
    let lines = [
        r#"{"event_type":"autonomy_paused","step":4,"data":{"resume_token":7,"reason":"timeout"}}"#,
        r#"{"type":"metric","name":"m","value":"12"}"#,
        "starting up",
        "[1]",
        r#"{"type":"metric","name":"m"}"#,
        r#"{"type":"dogwatch.verdict"}"#,
        r#"{"type":"#,
    ];

    let out = hear(Protocol::Native, &lines);

    let Body::Pause(question) = &out.events[0].body else {
        panic!("{:?} is no pause", out.events[0]);
    };
    assert_eq!(question.resume_token, 7);
    assert_eq!(out.events.len(), 2);
    assert_eq!(out.noise, [&b"starting up"[..], b"[1]"]);

    let skipped: Vec<&str> = out.skipped.iter().map(|line| line.start.as_str()).collect();
    assert_eq!(skipped, lines[4..]);
    assert_eq!(
        out.skipped[0].why,
        "bad `metric` event: it needs `value` or `add`"
    );
}

#[test]
fn half_a_surrogate_pair_costs_one_character() {
    let line = r#"{"type":"message","text":"\ud83d\ude00 \udce9 \\udce9 \ud83d"}"#;
    let text = "😀 \u{fffd} \\udce9 \u{fffd}".into();

    assert_eq!(only_native_event(line).body, Body::Message { text });
}

#[test]
fn a_result_that_cannot_be_read_is_no_success() {
    let event = only_native_event(r#"{"type":"result","ok":false,"retry_after":"soon"}"#);

    let Body::Result(outcome) = event.body else {
        panic!("{event:?} is no result");
    };
    assert!(!outcome.ok, "{outcome:?}");
}

#[test]
fn dollars_are_dollars_in_any_case() {
    let event = only_native_event(r#"{"type":"spend","amount":5,"unit":"USD"}"#);

    let Body::Spend(spent) = event.body else {
        panic!("{event:?} is no spend");
    };
    assert_eq!(spent.unit, "usd");
}

#[test]
fn a_logged_event_or_fact_reads_back_as_it_was() {
    let events = [
        only_native_event(r#"{"type":"pause","resume_token":7,"options":["a"],"mood":"calm"}"#),
        only_native_event(r#"{"type":"step","tool":"t","ok":true,"event_id":"e1"}"#),
        Event::from(Fact::Tick { missed: 2 }),
    ];

    for event in events {
        let line = event.to_json(Some("coder"), Time::UNIX_EPOCH);
        let stamped = Event {
            agent: Some("coder".into()),
            ts: Some(Time::UNIX_EPOCH),
            ..event
        };

        assert_eq!(read_logged(&line), Some(stamped));
    }
}

#[test]
fn a_fact_of_a_later_version_reads_back_as_an_unknown_event() {
    let event = read_logged(r#"{"type":"dogwatch.novel","why":"new"}"#).unwrap();
    let kind = "dogwatch.novel".into();

    assert_eq!(event.body, Body::Other { kind });
    assert_eq!(event.extra["why"], "new");
}

const TOKEN: &str = r#"{"type":"token","content":"a"}"#;
const DONE: &str = r#"{"type":"done"}"#;
const CUT_FRAME: &str = r#"{"type":"err"#;
const BAD_PAUSE: &str = r#"{"type":"pause","resumeToken":"t"}"#;

/// Returns the message of each `error` event that comes of these native lines.
fn errors_of(lines: &[&str]) -> Vec<String> {
    let error = Body::Other {
        kind: "error".into(),
    };

    let mut events = hear(Protocol::Native, lines).events;
    events.retain(|event| event.body == error);

    let messages = events.iter().map(|event| &event.extra["message"]);
    messages.map(ToString::to_string).collect()
}

#[test]
fn an_error_goes_before_a_done_that_follows_an_unreadable_frame() {
    let errors = errors_of(&[TOKEN, CUT_FRAME, DONE]);

    assert!(errors[0].contains("malformed JSON"), "{errors:?}");
}

#[test]
fn more_words_do_not_make_up_for_a_pause_that_could_not_be_read() {
    let errors = errors_of(&[TOKEN, BAD_PAUSE, TOKEN, DONE]);

    assert!(
        errors[0].contains("`resume_token` is missing"),
        "{errors:?}"
    );
}

#[test]
fn a_frame_that_cannot_have_failed_a_turn_makes_no_error() {
    let answer = r#"{"type":"final_answer"}"#;

    for lines in [
        &[TOKEN, CUT_FRAME, TOKEN, DONE][..],
        &[TOKEN, answer, CUT_FRAME, DONE],
        &[TOKEN, r#"{"type":"metric"}"#, DONE],
        &[TOKEN, r#"{"level":"warn","error":"slow"}"#, DONE],
        &[r#"{"error":"plain data"}"#, CUT_FRAME, DONE],
    ] {
        assert_eq!(errors_of(lines), [""; 0], "{lines:?}");
    }
}
