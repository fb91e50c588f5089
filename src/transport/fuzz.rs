//! The fuzz target for server-sent events.

use reqwest::{Method, StatusCode};

use super::address::Address;
use super::event_parser::EventParser;
use super::framer::Frame;
use super::redirect::Redirect;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const STREAM: &str = "\u{feff}: alive\r\nid: 7\nevent: step\ndata: {\"tool\":\ndata: \"é\"}\n\n\
                      retry: 500\rdata\r\rdata: [DONE]\r\n\r\nevent: text\ndata: hello\n\n";

/// Returns each event, or `None` for one that was too long, and then the last id.
fn events(bytes: &[u8], read_size: usize, limit: usize) -> (Vec<Option<Vec<u8>>>, Option<String>) {
    let mut parser = EventParser::new(limit);
    let mut events = Vec::new();

    for piece in bytes.chunks(read_size) {
        parser.feed(piece, &mut |frame| match frame {
            Frame::Whole(data) => events.push(Some(data.to_vec())),
            Frame::Oversized(_) => events.push(None),
        });
    }

    (events, parser.last_id().map(String::from))
}

#[test]
fn any_stream_gives_the_same_events_however_it_is_cut() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        let bytes = mutator.damage_text(STREAM);
        let read_size = 1 + mutator.below(20);
        let limit = mutator.below(100);

        assert_eq!(
            events(&bytes, read_size, limit),
            events(&bytes, usize::MAX, limit),
            "{:?} by {read_size}, up to {limit}",
            String::from_utf8_lossy(&bytes)
        );
    });
}

#[test]
fn any_address_is_read_or_refused_and_any_redirect_from_it_is_judged() {
    let addresses = [
        "https://me:p%40ss@example.com:8443/a/?k=1",
        "ws://[::1]:80/ws",
    ];
    let locations = [
        "/login",
        "//other.example/a",
        "../b?x=%2F",
        "http://example.com/a",
    ];

    for_each_round(QUICK_ROUNDS, |mutator| {
        let Ok(address) = Address::parse(&mutator.maybe_damage_one_of(&addresses), &[]) else {
            return;
        };
        assert_eq!(address.url.password(), None);

        let location = mutator.damage_one_of(&locations);
        let status = StatusCode::TEMPORARY_REDIRECT;

        if let Some(redirect) = Redirect::new(&address.url, status, location.as_bytes())
            && redirect.check(&Method::POST, &address.url).is_ok()
        {
            assert!(!redirect.leaves(&address.url), "{location:?}");
        }
    });
}
