use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::*;
use crate::model::Body;
use crate::testing::fuzz::samples::{SampleLog, sample_logs};

/// Quoting, escaping and joining lines each change its middle.
const SECRET: &str = "Zq7Kx9/W\"J'P&\\\n $Rt2Yc6";
/// No part of it as long as its start or its end may be left, in either case.
const TELLTALES: [&str; 2] = ["zq7kx9", "rt2yc6"];

/// A text of this length is past each bound at which an adapter cuts a name, a summary or a quotation.
const PAST_THE_CUTS: usize = 8_300;

fn masker() -> Masker {
    let mut masker = Masker::default();
    masker.learn([SECRET]);
    masker
}

/// Calls `visit` with each string, number and flag, and the name of the field that it is in.
fn for_each_leaf(name: &str, value: &mut Value, visit: &mut impl FnMut(&str, &mut Value)) {
    match value {
        Value::Array(items) => {
            for item in items {
                for_each_leaf(name, item, visit);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                for_each_leaf(name, field, visit);
            }
        }
        leaf => visit(name, leaf),
    }
}

/// Returns all that comes of a log whose fields of this name hold `text`, but for resume tokens.
fn outcome_of(log: &SampleLog, field: &str, text: &str, masker: &Masker) -> String {
    let mut conversation = Conversation::new(log.protocol, Setup::default());
    conversation.start();

    for mut frame in log.frames.clone() {
        for_each_leaf("", &mut frame, &mut |name, leaf| {
            if name == field {
                *leaf = text.into();
            }
        });
        conversation.line(frame.to_string().as_bytes());
    }

    let mut batch = take_batch(&mut conversation.out, masker);
    for event in &mut batch.events {
        if let Body::Pause(question) = &mut event.body {
            question.resume_token = Value::Null;

            // A source draws these, before it takes the batch.
            if let Some(call) = &mut question.tool_call {
                call.undrawn_edits.clear();
            }
        } else if let Body::PauseClosed { resume_token } = &mut event.body {
            *resume_token = Value::Null;
        }
    }

    let noise = conversation.out.noise.iter();
    let lines = noise.flat_map(|bytes| bytes.split(|byte| *byte == b'\n'));
    let tail = Vec::from_iter(lines.map(|line| masker.tail_line(line, Missing::NOTHING)));

    format!("{:?} {:?} {tail:?}", batch.events, batch.skipped).to_lowercase()
}

#[test]
fn a_secret_in_any_field_of_any_protocol_is_masked_whole_or_cut() {
    let masker = masker();
    let long = format!("{SECRET} ").repeat(PAST_THE_CUTS / SECRET.len());

    let mut logs = sample_logs();
    logs.sort_by_key(|log| log.frames.len());

    let mut tried = BTreeSet::new();
    let mut leaks = Vec::new();

    for log in logs {
        let mut fields = Vec::new();
        for_each_leaf("", &mut json!(log.frames), &mut |name, _| {
            if tried.insert((log.protocol.as_str(), name.to_owned())) {
                fields.push(name.to_owned());
            }
        });

        for field in fields {
            for text in [SECRET, &long] {
                let outcome = outcome_of(&log, &field, text, &masker);

                if let Some(place) = TELLTALES.iter().find_map(|it| outcome.find(it)) {
                    let around = &outcome[outcome.floor_char_boundary(place.saturating_sub(60))..];

                    leaks.push(format!(
                        "{} {field}: {}",
                        log.protocol,
                        words::clip(around, 120)
                    ));
                }
            }
        }
    }

    assert!(tried.len() > 100, "{tried:?}");
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn a_secret_in_pieces_that_come_together_is_in_none_of_them() {
    let (start, end) = SECRET.split_at(4);
    let (middle, end) = end.split_at(4);

    let mut conversation = Conversation::new(Protocol::Native, Setup::default());
    for frame in [
        json!({"type": "token", "content": format!("Use {start}")}),
        json!({"type": "thinking", "content": "hm"}),
        json!({"type": "token", "content": middle}),
        json!({"type": "token", "content": format!("{end} now")}),
    ] {
        conversation.line(frame.to_string().as_bytes());
    }

    let batch = take_batch(&mut conversation.out, &masker());
    let pieces = Vec::from_iter(batch.events.iter().map(|it| &it.extra["content"]));

    assert_eq!(pieces, ["Use [masked]", "hm", "", " now"]);
}
