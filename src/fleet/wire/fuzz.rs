//! The fuzz target for the fleet's messages, in each version.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::codec::{self, Received};
use super::message::{Call, LogPosition};
use super::version;
use crate::api::Request;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

/// Returns the golden encodings of every version.
fn samples() -> Vec<Value> {
    let goldens = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/goldens/fleet");
    let mut paths = Vec::new();

    for folder in fs::read_dir(goldens).unwrap() {
        let files = fs::read_dir(folder.unwrap().path()).unwrap();
        paths.extend(files.map(|file| file.unwrap().path()));
    }
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    paths.sort();

    let read = |path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    paths.into_iter().map(read).collect()
}

#[test]
fn any_message_that_is_read_can_be_passed_on() {
    let samples = samples();
    let read = Call::Read(Request::Summary);
    let current = version::headers();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let mut value = mutator.pick(&samples).clone();
        mutator.damage_value(&mut value);

        let payload = value.to_string();
        let headers = *mutator.pick(&[None, Some(&current)]);
        let message = Received {
            headers,
            payload: payload.as_bytes(),
        };

        let passed_on = |payload| Received {
            headers: Some(&current),
            payload,
        };

        let summary = codec::decode_summary("h", message).map(|it| codec::encode(&it));
        if let Ok(payload) = &summary {
            codec::decode_summary("h", passed_on(payload)).unwrap();
        }

        let call = codec::decode_call(message).map(|it| codec::encode(&it));
        if let Ok(payload) = &call {
            codec::decode_call(passed_on(payload)).unwrap();
        }

        let reply = codec::decode_reply("h", &read, message);
        let reply = reply.map(|it| codec::encode_reply(it, headers));
        if let Ok(payload) = &reply {
            codec::decode_reply("h", &read, Received { headers, payload }).unwrap();
        }

        LogPosition::parse(&mutator.damage_one_of(&["a1b2:7"]));
    });
}
