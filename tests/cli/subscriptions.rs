//! WebSocket, server-sent events and files, with peers that misbehave.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use tokio_tungstenite::tungstenite::WebSocket;

use crate::support::*;

const PAUSED: &str =
    r#"{"event_type":"autonomy_paused","step":4,"data":{"resume_token":"t","reason":"timeout"}}"#;

#[test]
fn a_websocket_pause_gets_its_answer() {
    let (home, (listener, address)) = (Home::new(), listen());
    home.ok(&format!("watch ws://{address}/ws --name chat --detach"));
    let mut socket = socket(&listener);
    socket.send(PAUSED.into()).unwrap();
    assert_eq!(
        home.wait("/agents/0/verdict", "waiting")["pauses"][0]["reason"],
        "timeout"
    );
    home.ok("resume 1");
    assert_eq!(
        heard(&mut socket),
        r#"{"type":"resume","resume_token":"t"}"#
    );
    home.wait("/pauses/0/state", "delivered");
}

#[test]
fn a_websocket_that_drops_resends_and_floods_loses_and_doubles_nothing() {
    let (listener, address) = listen();
    let frames = "hello_frame = '{\"hi\":1}'\ncancel_frame = '{\"no\":\"{resume_token}\",\"why\":\"{note}\"}'";
    let home = Home::up(&format!(
        "[agents.a]\nurl = 'ws://{address}'\nmax_frame = '1KiB'\n{frames}"
    ));
    let greet = || {
        let mut socket = socket(&listener);
        assert_eq!(heard(&mut socket), r#"{"hi":1}"#);
        [r#"{"type":"spend","amount":1,"event_id":"e"}"#, PAUSED]
            .into_iter()
            .for_each(|frame| socket.send(frame.into()).unwrap());
        socket
    };
    let mut first = greet();
    first.send("x".repeat(5_000).into()).unwrap();
    home.wait("/pauses/0/unconfirmed", true);
    let mut second = greet();
    let status = home.wait("/pauses/0/unconfirmed", false);
    assert_eq!(
        (
            &status["agents"][0]["spend_today"]["usd"],
            &status["agents"][0]["skipped"],
            &status["pauses"][1]
        ),
        (&json!(1), &json!(1), &Value::Null)
    );
    home.ok("cancel 1 --note later");
    assert_eq!(heard(&mut second), r#"{"no":"t","why":"later"}"#);
    drop((second, listener));
    home.wait_for_cause("unreachable");
}

#[test]
fn an_event_stream_resumes_from_its_last_id_and_answers_by_post() {
    let ((events, address), (answers, back)) = (listen(), listen());
    let home = Home::up(&format!(
        "[agents.a]\nurl = 'http://{address}'\nanswer_url = 'http://{back}'\nmax_frame = '1KiB'\nheaders.X-Team = 'blue'"
    ));
    let open = || {
        let (head, mut stream) = request(&events);
        stream
            .write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
            .unwrap();
        (head, stream)
    };
    let (head, mut stream) = open();
    assert!(head.contains("x-team: blue"));
    write!(
        stream,
        "data: {}\n\nid: 7\ndata: {PAUSED}\n\ndata: {{\"half",
        "x".repeat(1 << 20)
    )
    .unwrap();
    drop(stream);
    assert_eq!(
        home.wait("/pauses/0/state", "open")["agents"][0]["skipped"],
        1
    );
    let (head, _stream) = open();
    assert!(head.contains("last-event-id: 7"));
    home.ok("resume 1");
    let (posted, mut reply) = request(&answers);
    assert!(posted.ends_with(r#"{"type":"resume","resume_token":"t"}"#));
    reply
        .write_all(b"HTTP/1.1 500 Oops\r\ncontent-length: 0\r\n\r\n")
        .unwrap();
    assert!(
        home.wait("/pauses/0/state", "lost")["pauses"][0]["why"]
            .as_str()
            .unwrap()
            .contains("500")
    );
}

#[test]
fn a_file_is_read_once_through_rotation_and_a_crash() {
    let home = Home::new();
    let append = |line: &str| {
        assert_eq!(
            Ran::from(home.spawn(&format!("echo '{line}' >> log.jsonl"))).code,
            0
        )
    };
    let add =
        |count: u32| append(&json!({"type": "metric", "name": "m", "add": count}).to_string());
    home.ok("watch log.jsonl --detach");
    home.wait_for_cause("unreachable");
    add(1);
    home.wait("/metrics/0/value", 1);
    home.crash();
    add(10);
    std::fs::rename(home.path("log.jsonl"), home.path("log.1")).unwrap();
    add(100);
    append(PAUSED);
    home.ok("up");
    assert_eq!(
        home.wait("/pauses/0/answerable", false)["metrics"][0]["value"],
        111
    );
    home.run("resume 1").fails(1, "no way back");
}

#[test]
fn checks_and_notices_go_by_url_and_prometheus_can_scrape() {
    let ((health, address), (pager, paged), (_, metrics)) = (listen(), listen(), listen());
    let home = Home::up(&format!(
        "[notify]\nurl = 'http://{paged}'\n[prometheus]\nlisten = '{metrics}'\n[agents.a]\n[checks.c]\nurl = 'http://{address}'\nagent = 'a'"
    ));
    request(&health)
        .1
        .write_all(b"HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n")
        .unwrap();
    assert!(
        request(&pager)
            .0
            .contains("a is failing: Check c has failed")
    );
    home.run("status --check").fails(1, "401");
    home.emit(
        "a",
        format!(
            "{PAUSED}\n{}",
            json!({"type": "metric", "name": "say \"hi\"", "add": 2})
        ),
    );
    let mut scrape = eventually(|| TcpStream::connect(&metrics).map_err(|error| error.to_string()));
    scrape.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").unwrap();
    let page = std::io::read_to_string(scrape).unwrap();
    for sample in [
        "dogwatch_pauses_open 1",
        r#"{agent="a",verdict="waiting"} 1"#,
        r#"dogwatch_metric_value{agent="a",metric="say \"hi\""} 2"#,
    ] {
        assert!(page.contains(sample), "{page}");
    }
}

#[test]
fn a_websocket_that_always_breaks_is_not_idle_and_an_unsent_answer_is_not_lost() {
    let (home, (listener, address)) = (Home::new(), listen());
    home.ok(&format!("watch ws://{address} --detach"));
    for _ in 0..3 {
        let mut socket = socket(&listener);
        socket.send(PAUSED.into()).unwrap();
        socket.get_mut().write_all(b"\x81\x01\xff").unwrap();
        assert!(socket.read().is_err());
    }
    assert!(
        home.wait_for_cause("unreachable")
            .contains("breaks at once")
    );
    assert!(home.ok("resume 1").contains("not connected"));
    home.ok("down");
    assert_eq!(home.json("pauses")[0]["state"], "open");
}

/// Refuses the next request, and returns how long it was until the one after it.
fn wait_after_refusal(listener: &TcpListener, status: &str, headers: &str) -> Duration {
    let (_head, mut stream) = request(listener);
    let reply = format!("HTTP/1.1 {status}\r\n{headers}\r\ncontent-length: 0\r\n\r\n");

    let refused_at = Instant::now();
    stream.write_all(reply.as_bytes()).unwrap();
    request(listener);

    refused_at.elapsed()
}

#[test]
fn a_subscription_stays_away_for_as_long_as_its_server_asks() {
    let in_seconds = "retry-after: 2";
    let as_a_date =
        "date: Sun, 27 Dec 2026 07:00:00 GMT\r\nretry-after: Sun, 27 Dec 2026 07:00:02 GMT";

    for (scheme, headers) in [("ws", in_seconds), ("http", as_a_date)] {
        let (listener, address) = listen();
        let _home = Home::up(&format!("[agents.a]\nurl = '{scheme}://{address}'"));

        let waited = wait_after_refusal(&listener, "429 Too Many Requests", headers);

        assert!(waited >= Duration::from_secs(2), "{scheme}: {waited:?}");
    }
}

#[test]
fn an_agent_behind_http_is_run_again_when_its_server_says() {
    let (listener, address) = listen();
    let home = Home::up(&format!(
        "[agents.a]\nprotocol = 'ag-ui'\nurl = 'http://{address}'\nprompt = 'go'\nmax_runs = 1\nbackoff = '1h'"
    ));

    let waited = wait_after_refusal(&listener, "503 Service Unavailable", "retry-after: 2");

    assert!(waited >= Duration::from_secs(2), "{waited:?}");
    home.wait_for_cause("provider_down");
}

/// A home whose first pause came in `frame`, before `down` and `up`, and its new connection.
fn paused_before_a_restart(protocol: &str, frame: Value) -> (Home, WebSocket<TcpStream>) {
    let (listener, address) = listen();
    let mut home = Home::with(&format!(
        "[agents.a]\nurl = 'ws://{address}'\nprotocol = '{protocol}'"
    ));
    home.set("DEPLOY_TOKEN", "hunter2-hunter2");

    home.ok("up");
    let mut first = socket(&listener);
    first.send(frame.to_string().into()).unwrap();
    home.wait("/pauses/0/state", "open");

    home.ok("down");
    home.ok("up");

    (home, socket(&listener))
}

fn claude_asks(tool: &str, input: Value) -> Value {
    let request = json!({"subtype": "can_use_tool", "tool_name": tool, "input": input});

    json!({"type": "control_request", "request_id": "r1", "request": request})
}

#[test]
fn a_resume_reaches_claude_after_a_restart() {
    let frame = claude_asks("Bash", json!({"command": "ls"}));
    let (home, mut socket) = paused_before_a_restart("claude", frame);

    home.ok("resume 1");

    let sent: Value = serde_json::from_str(&heard(&mut socket)).unwrap();
    assert_eq!(sent["response"]["request_id"], "r1");
    assert_eq!(
        sent["response"]["response"],
        json!({"behavior": "allow", "updatedInput": {"command": "ls"}})
    );
    home.wait("/pauses/0/state", "delivered");
}

#[test]
fn claudes_questions_can_be_answered_after_a_restart() {
    let questions = json!({"questions": [{"question": "Which?"}, {"question": "When?"}]});
    let frame = claude_asks("AskUserQuestion", questions);
    let (home, mut socket) = paused_before_a_restart("claude", frame);

    home.ok("resume 1 --note red");
    home.ok("resume 2 --note now");

    let sent: Value = serde_json::from_str(&heard(&mut socket)).unwrap();
    assert_eq!(
        sent["response"]["response"]["updatedInput"]["answers"],
        json!({"Which?": "red", "When?": "now"})
    );
    home.wait("/pauses/0/state", "delivered");
    home.wait("/pauses/1/state", "delivered");
}

#[test]
fn an_answer_that_cannot_be_sent_after_a_restart_is_lost() {
    let question = json!({"questions": [{"question": "Is it hunter2-hunter2?"}]});
    let codex = json!({
        "id": 0,
        "method": "item/commandExecution/requestApproval",
        "params": {"command": "ls"},
    });
    let acp = json!({
        "jsonrpc": "2.0",
        "id": 0,
        "method": "session/request_permission",
        "params": {"toolCall": {"title": "ls"}, "options": [{"optionId": "y", "kind": "allow_once"}]},
    });
    let pi =
        json!({"type": "extension_ui_request", "id": "r", "method": "confirm", "title": "Go?"});

    for (protocol, frame) in [
        ("claude", claude_asks("AskUserQuestion", question)),
        ("codex", codex),
        ("acp", acp.clone()),
        ("gemini", acp),
        ("pi", pi),
    ] {
        let (home, _socket) = paused_before_a_restart(protocol, frame);

        home.ok("resume 1 --note yes");

        home.wait("/pauses/0/state", "lost");
        home.wait_until_it_contains("/pauses/0/why", "was not sent");
    }
}

#[test]
fn a_mask_is_never_sent_for_a_secret_that_a_restart_forgot() {
    let input = json!({"key": "hunter2-hunter2", "count": 1});
    let frame = json!({"type": "pause", "resume_token": "t", "input": input});
    let (home, mut socket) = paused_before_a_restart("native", frame);

    let mut edited = home.json("status")["pauses"][0]["input"].clone();
    edited["count"] = 2.into();
    home.ok(&format!("resume 1 --input '{edited}'"));

    assert!(heard(&mut socket).contains(r#""type":"cancel""#));
    home.wait_until_it_contains("/pauses/0/why", "cancelled instead");
}
