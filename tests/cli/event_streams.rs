//! How a subscription to server-sent events connects again, by the HTML standard.

use std::io::Write;
use std::net::TcpListener;
use std::time::{Duration, Instant};

use crate::support::*;

fn subscribed() -> (Home, TcpListener) {
    let (listener, address) = listen();
    let home = Home::up(&format!("[agents.a]\nurl = 'http://{address}'"));

    (home, listener)
}

/// Gives the next request a stream that ends after `events`, and returns the request.
fn serve(listener: &TcpListener, events: &str) -> String {
    let (head, mut stream) = request(listener);
    let reply = format!("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{events}");
    stream.write_all(reply.as_bytes()).unwrap();

    head
}

#[test]
fn a_retry_holds_for_every_later_connection() {
    let (_home, listener) = subscribed();
    let began = Instant::now();

    for events in ["retry: 1500\n\n", "", ""] {
        serve(&listener, events);
    }

    let waited = began.elapsed();
    assert!(waited >= Duration::from_secs(3), "{waited:?}");
}

#[test]
fn an_id_is_sent_until_an_empty_one_takes_it_back() {
    let (_home, listener) = subscribed();

    let first = serve(&listener, "id: é7\n\n");
    assert!(first.contains("cache-control: no-cache"), "{first}");

    for events in ["", "id\n\n"] {
        let head = serve(&listener, events);
        assert!(head.contains("last-event-id: é7"), "{head}");
    }

    let last = serve(&listener, "");
    assert!(!last.contains("last-event-id"), "{last}");
}

#[test]
fn a_204_is_shown_and_a_start_connects_again() {
    let (home, listener) = subscribed();

    let (_head, mut stream) = request(&listener);
    let reply = b"HTTP/1.1 204 No Content\r\ncontent-type: text/html\r\n\r\n";
    stream.write_all(reply).unwrap();

    let evidence = home.wait_for_cause("unreachable");
    assert!(evidence.contains("204 No Content"), "{evidence}");

    home.ok("stop a");
    assert!(listener.accept().is_err());

    home.ok("start a");
    serve(
        &listener,
        "data: {\"type\":\"pause\",\"resume_token\":1}\n\n",
    );
    home.wait("/pauses/0/state", "open");
}
