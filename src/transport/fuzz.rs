//! The fuzz target for server-sent events.

use super::event_parser::EventParser;
use super::framer::Frame;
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
