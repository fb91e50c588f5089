//! The usual vocabulary of streaming agents, from each kind of source.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use crate::support::*;

const TOKENS_WITH_A_SECRET: &str = r#"{"type":"token","content":"The key is hunter"}
{"type":"token","content":"2hunter"}
{"type":"token","content":"2, I think."}
{"type":"tool_call","name":"login","args":{"command":"as ada"}}
{"type":"tool_result","name":"login","content":"welcome"}
"#;

#[test]
fn emitted_tokens_are_one_masked_message_before_a_restart_and_after() {
    let mut home = Home::with("");
    home.set("SHOP_API_KEY", "hunter2hunter2");
    home.ok("up");
    home.emit("a", TOKENS_WITH_A_SECRET);

    for _ in 0..2 {
        Terminal::open(&home, "", 140, 40)
            .shows("The key is [masked], I think.")
            .shows("as ada");

        home.ok("down");
        home.ok("up");
    }
}

#[test]
fn a_process_that_prints_an_error_and_exits_0_has_failed() {
    let home = Home::new();
    home.write(
        "events",
        r#"{"event_type":"error","data":{"message":"no such model"}}"#,
    );

    let events = home.path("events");
    let ran = home.run(&format!("run native --wait -- cat {}", events.display()));

    ran.fails(1, "no such model");
}

#[test]
fn server_sent_events_may_be_bare_text() {
    let (listener, address) = listen();
    let home = Home::up(&format!("[agents.a]\nurl = 'http://{address}/events'"));

    let events = "event: token\ndata: All\n\nevent: token\ndata:  is well.\n\ndata: [DONE]\n\n";
    let _stream = serve_events(&listener, events);

    home.wait("/runs/0/outcome", "succeeded");
    Terminal::open(&home, "", 140, 40).shows("All is well.");
}

#[test]
fn a_followed_file_stalls_in_mid_turn() {
    let home = Home::with("[agents.a]\nfile = 'events.jsonl'\nsilent_after = '1s'");
    home.write("events.jsonl", TOKENS_WITH_A_SECRET);
    home.ok("up");

    home.wait_until_it_contains("/agents/0/causes/0/remedy", "never announced");
}

/// Answers the next request with an event stream, which stays open while it is held.
fn serve_events(listener: &TcpListener, events: &str) -> TcpStream {
    let (_head, mut stream) = request(listener);
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";

    write!(stream, "{head}{events}").unwrap();
    stream
}

#[test]
fn a_server_sent_error_may_have_a_type_of_its_own() {
    let (listener, address) = listen();
    let home = Home::up(&format!("[agents.a]\nurl = 'http://{address}'"));

    let events = concat!(
        "event: token\ndata: a\n\n",
        "event: error\ndata: {\"type\":\"overloaded_error\",\"message\":\"boom\"}\n\n",
        "data: [DONE]\n\n",
    );
    let _stream = serve_events(&listener, events);

    let status = home.wait("/runs/0/outcome", "failed");
    assert_eq!(status["runs"][0]["summary"], "boom");
}

#[test]
fn a_say_that_is_refused_fails_its_turn_with_the_cause() {
    let (events, address) = listen();
    let (answers, back) = listen();
    let home = Home::up(&format!(
        "[agents.a]\nurl = 'http://{address}'\nanswer_url = 'http://{back}'"
    ));
    let _stream = serve_events(&events, "data: {\"type\":\"final_answer\"}\n\n");
    home.wait("/runs/0/outcome", "succeeded");

    home.ok("say a go");
    let (_posted, mut reply) = request(&answers);
    let refusal = b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n";
    reply.write_all(refusal).unwrap();

    let evidence = home.wait_for_cause("run_failed");
    assert!(evidence.contains("404"), "{evidence}");
}

#[test]
fn one_websocket_message_may_hold_several_events() {
    let (listener, address) = listen();
    let home = Home::up(&format!("[agents.a]\nurl = 'ws://{address}'"));

    let mut socket = socket(&listener);
    socket.send(TOKENS_WITH_A_SECRET.into()).unwrap();
    socket.send(r#"[{"type":"done"}]"#.into()).unwrap();

    home.wait("/runs/0/outcome", "succeeded");
}

fn send_and_close(listener: &TcpListener, frames: &[&str]) {
    let mut socket = socket(listener);

    for frame in frames {
        socket.send((*frame).into()).unwrap();
    }
    socket.close(None).unwrap();
    while socket.read().is_ok() {}
}

#[test]
fn a_websocket_that_keeps_closing_at_once_is_unreachable_until_it_sends_anything() {
    let (listener, address) = listen();
    let home = Home::up(&format!("[agents.a]\nurl = 'ws://{address}'"));

    for _ in 0..3 {
        send_and_close(&listener, &[]);
    }
    let evidence = home.wait_for_cause("unreachable");
    assert!(evidence.contains("sent nothing"), "{evidence}");

    send_and_close(&listener, &[r#"{"type":"snapshot"}"#]);
    home.wait("/agents/0/verdict", "idle");
}

#[test]
fn an_untyped_line_that_tells_of_a_failure_counts_only_if_no_work_follows() {
    let home = Home::new();
    let token = json!({"type": "token", "content": "Hi"});
    let failure = json!({"msg": "cache miss", "error": "ENOENT"});
    let done = json!({"type": "done"});

    home.write("goes-on", format!("{token}\n{failure}\n{token}\n{done}\n"));
    home.ok("run --wait -- cat goes-on");

    home.write("ends", format!("{token}\n{failure}\n{done}\n"));
    home.run("run --wait -- cat ends").fails(1, "ENOENT");
}
