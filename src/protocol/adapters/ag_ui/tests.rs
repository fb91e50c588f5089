//! What the adapter makes of streams that the recordings do not hold.

use std::mem;

use serde_json::{Value, json};

use crate::model::{Answer, Body, Decision, Fault, Outcome, Protocol, Question, ThreadId, packed};
use crate::protocol::{Conversation, Setup};

/// A conversation whose first prompt has been posted.
fn prompted() -> Conversation {
    let mut conversation = Conversation::new(Protocol::AgUi, Setup::default());
    conversation.say("go");

    conversation
}

/// Has the conversation hear these frames, and returns its events since the last call.
fn hear(conversation: &mut Conversation, frames: &[Value]) -> Vec<Body> {
    for frame in frames {
        conversation.line(frame.to_string().as_bytes());
    }

    let events = mem::take(&mut conversation.out.events);

    events.into_iter().map(|event| event.body).collect()
}

fn finished() -> Value {
    json!({"type": "RUN_FINISHED"})
}

fn finished_with(outcome: Value) -> Value {
    json!({"type": "RUN_FINISHED", "outcome": outcome})
}

fn interrupted_by(interrupt: Value) -> Value {
    finished_with(json!({"type": "interrupt", "interrupts": [interrupt]}))
}

fn chunk(delta: &str) -> Value {
    json!({"type": "TEXT_MESSAGE_CHUNK", "delta": delta})
}

fn call(tool: &str, arguments: &str) -> Value {
    json!({"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": tool, "delta": arguments})
}

fn outcome_of(frames: &[Value]) -> Outcome {
    match hear(&mut prompted(), frames).pop() {
        Some(Body::Result(outcome)) => *outcome,
        other => panic!("{other:?} is no result"),
    }
}

fn question_of(frames: &[Value]) -> Question {
    match hear(&mut prompted(), frames).pop() {
        Some(Body::Pause(question)) => *question,
        other => panic!("{other:?} is no pause"),
    }
}

fn last_post(conversation: &Conversation) -> &Value {
    conversation.out.sends.last().unwrap()
}

#[test]
fn a_chunk_with_no_id_continues_the_latest_message() {
    let mut first = chunk("Do not ");
    let unnamed = outcome_of(&[first.clone(), chunk("deploy."), finished()]);

    first["messageId"] = "m".into();
    let named = outcome_of(&[first, json!({"type": "RAW"}), chunk("deploy."), finished()]);

    assert_eq!(unnamed.output, "Do not deploy.");
    assert_eq!(named.output, "Do not deploy.");
}

#[test]
fn a_sub_agents_words_stay_in_its_thread() {
    let mut aside = chunk("Deploy.");
    aside["subagentRunId"] = "s".into();

    let mut conversation = prompted();
    for frame in [chunk("Do not "), aside, chunk("deploy."), finished()] {
        conversation.line(frame.to_string().as_bytes());
    }

    let events = &conversation.out.events;
    let threads: Vec<_> = events.iter().map(|event| event.thread.clone()).collect();
    assert_eq!(threads, [None, Some(ThreadId::from("s")), None]);

    let Body::Result(outcome) = &events[2].body else {
        panic!("{events:?} end with no result");
    };
    assert_eq!(outcome.output, "Do not deploy.");
}

#[test]
fn an_interrupt_shows_the_call_that_was_streamed() {
    let question = question_of(&[
        call("shell", r#"{"command": "git "#),
        json!({"type": "TOOL_CALL_CHUNK", "delta": r#"restore .", "user": "root"}"#}),
        interrupted_by(json!({"id": "i", "reason": "tool_call", "toolCallId": "c"})),
    ]);

    let shown = question.tool_call.unwrap();
    assert_eq!(
        question.detail.unwrap().lines().next(),
        Some("git restore .")
    );
    assert_eq!(shown.tool, "shell");
    assert_eq!(shown.cwd, None);
    assert_eq!(shown.other_fields["user"], "root");
    assert_eq!(question.input, Some(json!(true)));
}

#[test]
fn an_interrupt_says_when_its_call_was_never_shown() {
    let interrupt =
        json!({"id": "i", "message": "OK?", "toolCallId": "c", "metadata": {"to": "prod"}});
    let detail = question_of(&[interrupted_by(interrupt)]).detail.unwrap();

    assert!(detail.starts_with("to: prod\n"), "{detail}");
    assert!(detail.contains("which the agent has not shown"), "{detail}");
}

#[test]
fn state_and_tool_history_go_with_a_resume() {
    let mut conversation = prompted();
    let delta = json!([{"op": "add", "path": "/seen/-", "value": "b"}]);
    hear(
        &mut conversation,
        &[
            json!({"type": "STATE_SNAPSHOT", "snapshot": {"seen": ["a"]}}),
            json!({"type": "STATE_DELTA", "delta": delta}),
            json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "Looking."}),
            json!({"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "ls", "parentMessageId": "m"}),
            json!({"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": "{}"}),
            json!({"type": "TOOL_CALL_END", "toolCallId": "c"}),
            json!({"type": "TOOL_CALL_RESULT", "toolCallId": "c", "messageId": "r", "content": "a"}),
            interrupted_by(json!({"id": "i"})),
        ],
    );

    conversation.answer(&"i".into(), &Answer::plain(Decision::Resume));

    let post = last_post(&conversation);
    let made =
        json!({"id": "c", "type": "function", "function": {"name": "ls", "arguments": "{}"}});
    assert_eq!(post["state"], json!({"seen": ["a", "b"]}));
    assert_eq!(
        post["messages"],
        json!([
            {"id": "dogwatch--message-0", "role": "user", "content": "go"},
            {"id": "m", "role": "assistant", "content": "Looking.", "toolCalls": [made]},
            {"id": "r", "role": "tool", "toolCallId": "c", "content": "a"},
        ])
    );
}

#[test]
fn a_delta_that_does_not_fit_or_would_fill_memory_is_skipped_whole() {
    let doubling = (0..100).map(|it| json!({"op": "copy", "from": "", "path": format!("/{it}")}));
    let misfit = json!([{"op": "remove", "path": "/a"}, {"op": "remove", "path": "/b"}]);
    let state = json!({"a": "x".repeat(1 << 20)});

    let mut conversation = prompted();
    hear(
        &mut conversation,
        &[
            json!({"type": "STATE_SNAPSHOT", "snapshot": state}),
            json!({"type": "STATE_DELTA", "delta": doubling.collect::<Value>()}),
            json!({"type": "STATE_DELTA", "delta": misfit}),
            finished(),
        ],
    );
    conversation.say("again");

    assert_eq!(conversation.out.skipped.len(), 2);
    assert!(last_post(&conversation)["state"] == state);
}

#[test]
fn a_run_that_waits_for_a_clients_tool_is_no_success_and_the_next_is_told() {
    let pending = finished_with(json!({"type": "success", "pendingToolCallIds": ["c"]}));
    let frames = [call("confirm", "{}"), pending];

    let outcome = outcome_of(&frames);
    assert!(!outcome.ok);
    assert_eq!(outcome.denied, ["confirm"]);

    let mut conversation = prompted();
    hear(&mut conversation, &frames);
    conversation.say("go on without it");
    assert_eq!(last_post(&conversation)["messages"][2]["toolCallId"], "c");
}

#[test]
fn a_last_call_with_no_result_is_denied_unless_the_agent_went_on() {
    let left = outcome_of(&[call("confirm", "{}"), finished()]);
    let went_on = outcome_of(&[call("search", "{}"), chunk("Found it."), finished()]);

    assert_eq!(left.denied, ["confirm"]);
    assert_eq!(went_on.denied, [""; 0]);
}

#[test]
fn an_outcome_that_is_not_understood_is_no_success() {
    for outcome in [
        json!({"type": "interrupt"}),
        json!("interrupt"),
        json!({"type": "deferred"}),
    ] {
        assert!(
            !outcome_of(&[finished_with(outcome.clone())]).ok,
            "{outcome}"
        );
    }
}

#[test]
fn an_errors_code_tells_its_fault() {
    let error = json!({"type": "RUN_ERROR", "message": "No.", "code": "rate_limit_exceeded"});

    assert_eq!(outcome_of(&[error]).fault, Some(Fault::RateLimit));
}

#[test]
fn the_operator_is_told_of_a_note_that_has_no_place() {
    let mut conversation = prompted();
    hear(&mut conversation, &[interrupted_by(json!({"id": "i"}))]);

    let answer = Answer {
        note: Some("Only to staging.".into()),
        ..Answer::plain(Decision::Resume)
    };
    conversation.answer(&"i".into(), &answer);

    let events = hear(&mut conversation, &[]);
    let [Body::Step(told)] = &events[..] else {
        panic!("{events:?} is not one step");
    };
    assert_eq!(told.input, "Only to staging.");
    assert_eq!(told.ok, Some(false));
}

#[test]
fn streamed_words_are_work_and_status_is_not() {
    let is_work = |frame: Value| {
        let mut conversation = prompted();
        let events = hear(&mut conversation, &[frame]);

        conversation.out.is_at_work || !events.is_empty()
    };

    assert!(is_work(chunk("a")));
    assert!(is_work(call("ls", "{")));
    assert!(is_work(
        json!({"type": "REASONING_MESSAGE_CHUNK", "delta": "a"})
    ));

    assert!(!is_work(chunk("")));
    assert!(!is_work(
        json!({"type": "ACTIVITY_SNAPSHOT", "content": {}})
    ));
    assert!(!is_work(json!({"type": "STATE_SNAPSHOT", "snapshot": {}})));
}

#[test]
fn a_say_during_a_response_is_answered_before_the_result() {
    let mut conversation = prompted();
    conversation.say("and the docs");

    let first = hear(&mut conversation, &[chunk("first"), finished()]);
    assert!(!first.iter().any(|body| matches!(body, Body::Result(_))));
    assert_eq!(
        last_post(&conversation)["messages"][2]["content"],
        "and the docs"
    );

    let second = hear(&mut conversation, &[chunk("second"), finished()]);
    assert!(matches!(second.last(), Some(Body::Result(it)) if it.output == "second"));
}

#[test]
fn a_bulky_state_takes_a_delta_at_its_true_place_and_goes_back_whole() {
    let mut rows = vec![0; 60_000];
    let delta = json!([{"op": "replace", "path": "/rows/59999", "value": 1}]);

    let mut conversation = prompted();
    hear(
        &mut conversation,
        &[
            json!({"type": "STATE_SNAPSHOT", "snapshot": {"rows": rows}}),
            json!({"type": "STATE_DELTA", "delta": delta}),
            interrupted_by(json!({"id": "i"})),
        ],
    );
    conversation.answer(&"i".into(), &Answer::plain(Decision::Resume));

    rows[59_999] = 1;
    let sent = packed::text(&last_post(&conversation)["state"]);

    let patched = json!({"rows": rows}).to_string();
    assert!(sent == patched, "{sent:.200}");
}
