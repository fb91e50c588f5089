//! Fuzz targets for what goes to a filter's worker, and what comes back.

use std::time::Duration;

use serde::de::IgnoredAny;

use super::json::{JsonLines, read_values};
use super::wire;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const INPUTS: [&str; 2] = [
    r#"{"a": [1, -2.5e3, NaN, "é\ud83d\ude00"], "b": {"c": null}} [{"d": true}, 12345678901234567890]"#,
    "{\"type\": \"step\"}\n{\"n\": -Infinity}",
];

#[test]
fn a_message_reads_back_and_a_damaged_one_holds_no_more_than_was_sent() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&INPUTS);

        let mut request = Vec::new();
        wire::send_request(&mut request, Duration::from_secs(1), &[&text, ""]).unwrap();
        let received = wire::receive_request(&mut &request[..]).unwrap();
        assert_eq!(received.texts, [&text, ""]);

        let damaged = mutator.damage_bytes(request);
        if let Ok(received) = wire::receive_request(&mut &damaged[..]) {
            assert!(received.texts.concat().len() < damaged.len());
        }

        let mut reply = Vec::new();
        wire::send_reply(&mut reply, &Ok(text.into_bytes())).unwrap();

        let damaged = mutator.damage_bytes(reply);
        if let Ok(Ok(output)) = wire::receive_reply(&mut &damaged[..]) {
            assert!(output.len() < damaged.len());
        }
    });
}

#[test]
fn whatever_a_filter_reads_it_writes_as_standard_json() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&INPUTS);
        let mut lines = JsonLines::new(usize::MAX);

        for value in read_values(&text).unwrap_or_default() {
            if lines.push(&value).is_err() {
                return;
            }
        }

        for line in String::from_utf8(lines.into_bytes()).unwrap().lines() {
            let parsed = serde_json::from_str::<IgnoredAny>(line);
            assert!(parsed.is_ok(), "{text:?} gives {line:?}");
        }
    });
}
