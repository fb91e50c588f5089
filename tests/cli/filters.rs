//! `jq` on every kind of source.

use std::io::Write;

use crate::support::*;

/// Turns `{"kind": …}` frames into native events, and fails on those that it does not know.
const FOREIGN: &str = r#"
    if .kind == "halt" then {type: "pause", resume_token: .id, message: .why}
    elif .kind == "said" then .lines[] | {type: "message", text: .}
    elif .kind == "over" then {type: "result", ok: .good, output: "finished"}
    elif .kind == "ping" then empty
    else error("unknown kind \(.kind)") end"#;

fn jq(filter: &str) -> String {
    format!("jq = '''{filter}'''")
}

fn said(text: &str) -> Value {
    json!({"kind": "said", "lines": [text]})
}

/// Waits until the log has `count` messages, and returns the text of all that it has.
#[track_caller]
fn messages(home: &Home, count: usize) -> Vec<String> {
    eventually(|| {
        let mut events = home.events();
        events.retain(|event| event["type"] == "message");

        if events.len() < count {
            return Err(format!("fewer than {count} messages: {events:?}"));
        }

        Ok(events
            .iter()
            .map(|it| it["text"].as_str().unwrap().to_owned())
            .collect())
    })
}

#[test]
fn a_websocket_frame_gives_any_number_of_events_and_a_token_keeps_its_type() {
    let (listener, address) = listen();
    let home = Home::up(&format!(
        "[agents.a]\nurl = 'ws://{address}'\n{}",
        jq(FOREIGN)
    ));

    let mut socket = socket(&listener);
    for frame in [
        json!({"kind": "ping"}),
        json!({"kind": "said", "lines": ["one", "two"]}),
        json!({"kind": "halt", "id": 9_007_199_254_740_993_u64, "why": "Go on?"}),
    ] {
        socket.send(format!("{frame:#}").into()).unwrap();
    }

    let status = home.wait("/agents/0/verdict", "waiting");
    assert_eq!(status["agents"][0]["skipped"], 0);
    assert_eq!(messages(&home, 2), ["one", "two"]);

    home.ok("resume 1");
    assert_eq!(
        heard(&mut socket),
        r#"{"type":"resume","resume_token":9007199254740993}"#
    );
}

#[test]
fn a_filter_sees_the_name_of_a_server_sent_event_and_its_stream_resumes() {
    let (listener, address) = listen();
    let filter = jq(r#"{type: "message", text: "\(.sse_event // .type) \(.n // .data)"}"#);
    let home = Home::up(&format!("[agents.a]\nurl = 'http://{address}'\n{filter}"));

    let (_head, mut stream) = request(&listener);
    let response = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
    let events = [
        "event: tick\ndata: {\"n\": 1}",
        "event: tock\ndata: {\"n\": 2, \"type\": \"own\"}",
        "id: 7\nevent: note\ndata: plain words",
    ];
    write!(stream, "{response}{}\n\n", events.join("\n\n")).unwrap();
    assert_eq!(messages(&home, 3), ["tick 1", "tock 2", "note plain words"]);

    home.crash();
    home.ok("up");
    assert!(request(&listener).0.contains("last-event-id: 7"));
}

#[test]
fn a_file_loses_and_doubles_no_event_through_crashes() {
    const LINES: usize = 6_000;

    let home = Home::with(&format!("[agents.a]\nfile = 'log'\n{}", jq(FOREIGN)));
    let texts: Vec<String> = (0..LINES).map(|number| number.to_string()).collect();
    let log: String = texts
        .iter()
        .map(|text| format!("{}\n", said(text)))
        .collect();
    home.write("log", log);

    for count in [1, LINES / 2] {
        home.ok("up");
        messages(&home, count);
        home.crash();
    }
    home.ok("up");

    assert_eq!(messages(&home, LINES), texts);
}

#[test]
fn a_process_is_paused_and_judged_by_what_its_filter_gives() {
    let halt = say(json!({"kind": "halt", "id": {"step": 2}}));
    let over = say(json!({"kind": "over", "good": false}));
    let script = format!("{halt}; read answer; echo \"$answer\" > answer; {over}");
    let home = Home::agent(&script, &jq(FOREIGN));

    home.wait("/agents/0/verdict", "waiting");
    home.ok("resume 1");

    assert_eq!(
        home.lines("answer", 1),
        [r#"{"type":"resume","resume_token":{"step":2}}"#]
    );
    home.wait("/runs/0/outcome", "failed");
}

#[test]
fn another_protocol_reads_the_frames_that_a_filter_gives() {
    let result = json!({"type": "result", "subtype": "success", "result": "unwrapped"});
    let home = Home::new();
    home.write(
        "agent.sh",
        format!("read first; {}", say(json!({"wrapped": result}))),
    );

    assert_eq!(
        home.ok("run claude go --wait --jq .wrapped -- sh agent.sh")
            .trim(),
        "unwrapped"
    );
}

#[test]
fn what_is_no_frame_goes_to_the_tail_and_an_array_stands_for_its_items() {
    let home = Home::with(&format!(
        "[agents.a]\ncommand = 'cat out'\n{}",
        jq(r#"if type == "array" then . else .event end"#)
    ));
    let lines = [
        "[INFO] starting",
        "42",
        "[1, 2]",
        r#"{"no": "event"}"#,
        r#"[{"type": "message", "text": "a"}, {"type": "message", "text": "b"}]"#,
        r#"{"event": {"type": "message", "text": "c", "loss": NaN}}"#,
    ];
    home.write("out", lines.join("\n"));
    home.ok("up");

    let status = home.wait("/runs/0/outcome", "succeeded");
    assert_eq!(status["agents"][0]["skipped"], 0);
    assert_eq!(messages(&home, 3), ["a", "b", "c"]);

    let tail = home.ok("tail a");
    for line in &lines[..3] {
        assert!(tail.contains(line), "{tail}");
    }
}

#[test]
fn a_frame_that_a_filter_fails_on_is_counted_shown_and_masked() {
    let mut home = Home::with(&format!("[agents.a]\nfile = 'log'\n{}", jq(FOREIGN)));
    home.set("MY_TOKEN", "hunter2-hunter2");
    home.write(
        "log",
        format!(
            "{}\n{}\n",
            json!({"kind": "hunter2-hunter2"}),
            said("hunter2-hunter2")
        ),
    );
    home.ok("up");

    assert_eq!(messages(&home, 1), ["[masked]"]);
    let status = home.wait("/agents/0/skipped", 1);
    assert_eq!(
        status["agents"][0]["last_skip"],
        r#"the jq filter failed (unknown kind [masked]): {"kind":"[masked]"}"#
    );
    assert_eq!(status["agents"][0]["causes"], json!([]));
}

#[test]
fn a_last_frame_that_was_lost_is_a_cause_until_an_event_comes() {
    let (listener, address) = listen();
    let home = Home::up(&format!(
        "[agents.a]\nurl = 'ws://{address}'\n{}",
        jq(FOREIGN)
    ));
    let mut socket = socket(&listener);

    socket
        .send(json!({"kind": "confirm"}).to_string().into())
        .unwrap();
    let cause = home.wait_for_cause("filter_failing");
    assert!(cause.contains("may have been a pause"), "{cause}");

    socket.send(said("on again").to_string().into()).unwrap();
    home.wait("/agents/0/causes", json!([]));
}

#[test]
fn a_run_fails_if_its_result_may_have_been_lost_to_its_filter() {
    let (odd, over) = (
        json!({"kind": "odd"}),
        json!({"kind": "over", "good": true}),
    );
    let home = Home::new();
    let run = |frames: String| {
        home.write("out", frames);
        home.run(&format!("run --wait --jq '{FOREIGN}' -- cat out"))
    };

    run(format!("{odd}\n{}\n", said("bye"))).fails(1, "may have been lost: the jq filter failed");

    run(r#"{"type": "its own word", "good": tr"#.into()).fails(1, "may have been lost");

    assert_eq!(run(format!("{odd}\n{over}\n")).code, 0);
    assert_eq!(run(format!("{over}\n{odd}\n")).code, 0);
}

#[test]
fn a_bare_done_after_a_lost_frame_is_no_success() {
    let home = Home::up(&format!(
        "[agents.a]\nfile = 'log'\n{}",
        jq("if .bad then error end")
    ));
    let [token, bad, ping, done] = [
        json!({"type": "token", "content": "hm"}),
        json!({"bad": true}),
        json!({"type": "ping"}),
        json!({"type": "done"}),
    ];

    home.write(
        "log",
        format!("{token}\n{bad}\n{token}\n{done}\n{token}\n{bad}\n{ping}\n{done}\n"),
    );

    let status = home.wait("/runs/1/outcome", "failed");
    assert_eq!(status["runs"][0]["outcome"], "succeeded");
}

#[test]
fn a_scanner_and_an_action_each_have_their_own_filter() {
    let home = Home::with(&format!(
        "[agents.a]
         [agents.a.scanners.s]
         command = 'cat scan.json'
         jq = '.issues[] | {{id: .key, action: \"fix\"}}'
         [agents.a.actions.fix]
         command = 'cat done.json'
         {}",
        jq(FOREIGN)
    ));
    home.write(
        "scan.json",
        format!("{:#}", json!({"issues": [{"key": "k1"}]})),
    );
    home.write(
        "done.json",
        json!({"kind": "over", "good": false}).to_string(),
    );
    home.ok("up");

    let status = home.wait("/runs/0/outcome", "failed");
    assert_eq!(status["findings"][0]["id"], "k1");

    // A scan that its filter fails on resolves nothing.
    home.write("scan.json", r#"{"issues": 3}"#);
    home.ok("tick a");
    home.wait_until_it_contains("/agents/0/causes", "the jq filter failed");

    let status = home.wait("/agents/0/skipped", 1);
    assert_ne!(status["findings"][0]["state"], "resolved");
}

#[test]
fn a_log_is_replayed_through_a_filter() {
    let home = Home::new();
    home.write(
        "log",
        format!(
            "{}\n{}",
            json!({"kind": "odd"}),
            json!({"kind": "halt", "id": 1})
        ),
    );

    let replayed = home.json(&format!("replay log --jq '{FOREIGN}'"));

    assert_eq!(replayed["agents"][0]["verdict"], "waiting");
    assert_eq!(replayed["agents"][0]["skipped"], 1);
}

#[test]
fn a_bad_or_idle_filter_is_a_config_error_with_its_place() {
    let cases = [
        (
            "file = 'x'\njq = '.a | selct(.b)'",
            "3:1: agents.a.jq: there is no function `selct`, at column 6",
        ),
        (
            "command = 'true'\njq = '$ENV.HOME'",
            "3:1: agents.a.jq: `$ENV` is not available",
        ),
        (
            "[agents.a.scanners.s]\ncommand = 'true'\njq = '{'",
            "4:1: agents.a.scanners.s.jq: expected closing brace",
        ),
        (
            "jq = '.'",
            "2:1: agents.a.jq: this kind of agent has no use for it",
        ),
        (
            "jq = '.'\nscanners.s.command = 'true'",
            "move it to each scanner or action",
        ),
        (
            "jq = '.'\ncommand = 'true'\nprotocol = 'text'",
            "reads no JSON",
        ),
    ];

    for (keys, error) in cases {
        Home::with(&format!("[agents.a]\n{keys}"))
            .run("up")
            .fails(2, error);
    }

    for command in [
        "run --wait --jq env -- true",
        "watch log --detach --jq env",
        "replay log --json --jq env",
    ] {
        Home::new()
            .run(command)
            .fails(2, "--jq: `env` is not available, at column 1");
    }
}
