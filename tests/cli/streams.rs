//! The usual vocabulary of streaming agents, from each kind of source.

use std::io::Write;
use std::net::TcpListener;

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
            .shows("login as ada");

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
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let home = Home::up(&format!("[agents.a]\nurl = 'http://{address}/events'"));

    let (mut stream, _peer) = listener.accept().unwrap();
    let response = concat!(
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n",
        "event: token\ndata: All\n\nevent: token\ndata:  is well.\n\ndata: [DONE]\n\n",
    );
    stream.write_all(response.as_bytes()).unwrap();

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
