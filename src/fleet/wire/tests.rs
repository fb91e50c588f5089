//! The golden encodings of what crosses the fleet.
//!
//! tests/goldens/fleet/1 has messages that the first release sent over a real server. They never
//! change. The folder of the current version has the same messages as we write them.

use std::fs;
use std::path::{Path, PathBuf};

use async_nats::HeaderMap;
use serde_json::Value;

use super::codec::*;
use super::message::*;
use super::subject::*;
use super::version::{self, VERSION_HEADER};
use crate::api::{Reply, Request};
use crate::model::Problem;

const CURRENT: &str = "2";
const LATER: &str = "3";
/// The name of the host that the goldens are from.
const HOST: &str = "a";
/// Any call but a ping, whose reply has no version.
const A_READ: Call = Call::Read(Request::Summary);

fn folder(version: &str) -> PathBuf {
    let goldens = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/goldens/fleet");

    goldens.join(version)
}

fn message_names() -> Vec<String> {
    let files = fs::read_dir(folder("1")).unwrap();
    let names: Vec<String> = files
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .filter_map(|file| file.strip_suffix(".json").map(String::from))
        .collect();

    assert!(!names.is_empty());

    names
}

/// A message as a sender of some version sends it.
struct Sent {
    headers: Option<HeaderMap>,
    payload: String,
}

impl Sent {
    fn fixture(version: &str, name: &str) -> Self {
        let path = folder(version).join(format!("{name}.json"));

        Self {
            headers: headers_of(version),
            payload: fs::read_to_string(path).unwrap().trim_end().to_owned(),
        }
    }

    /// Returns a message that we could read, but for the version that it states.
    fn by_later_version(name: &str) -> Self {
        Self {
            headers: headers_of(LATER),
            ..Self::fixture(CURRENT, name)
        }
    }

    fn received(&self) -> Received<'_> {
        Received {
            headers: self.headers.as_ref(),
            payload: self.payload.as_bytes(),
        }
    }
}

fn headers_of(version: &str) -> Option<HeaderMap> {
    if version == "1" {
        return None;
    }

    let mut headers = HeaderMap::new();
    headers.insert(VERSION_HEADER, version);

    Some(headers)
}

/// Reads a fixture of one version, and returns it as we write it for a reader of another.
fn rewritten(name: &str, from: &str, reader: &str) -> String {
    let sent = Sent::fixture(from, name);
    let message = sent.received();

    let bytes = if name == "summary" {
        encode(&decode_summary(HOST, message).unwrap())
    } else if name == "beat" {
        encode(&serde_json::from_slice::<Beat>(message.payload).unwrap())
    } else if name.starts_with("call-") {
        encode(&decode_call(message).unwrap())
    } else {
        let reply = decode_reply(HOST, &A_READ, message).unwrap();
        encode_reply(reply, headers_of(reader).as_ref())
    };

    String::from_utf8(bytes).unwrap()
}

/// Returns `ours` without the fields that `theirs` lacks, which their reader would ignore.
fn without_added_fields(ours: &Value, theirs: &Value) -> Value {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => ours
            .iter()
            .filter_map(|(key, our)| Some((key, without_added_fields(our, theirs.get(key)?))))
            .collect(),
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => ours
            .iter()
            .zip(theirs)
            .map(|(our, their)| without_added_fields(our, their))
            .collect(),
        _ => ours.clone(),
    }
}

#[test]
fn every_message_of_version_1_is_read_and_becomes_its_golden_encoding() {
    for name in message_names() {
        let golden = Sent::fixture(CURRENT, &name).payload;

        assert_eq!(rewritten(&name, "1", CURRENT), golden, "{name}");
    }
}

#[test]
fn every_golden_encoding_is_read_and_written_unchanged() {
    for name in message_names() {
        let golden = Sent::fixture(CURRENT, &name).payload;

        assert_eq!(rewritten(&name, CURRENT, CURRENT), golden, "{name}");
    }
}

#[test]
fn a_reader_of_version_1_gets_every_field_that_it_knows() {
    for name in message_names() {
        // A console of version 1 would make this one change itself.
        let theirs = Sent::fixture("1", &name).payload;
        let theirs = match name.as_str() {
            "summary" | "reply-snapshot" => theirs.replace(" broken`", " a/broken`"),
            _ => theirs,
        };

        let theirs: Value = serde_json::from_str(&theirs).unwrap();
        let ours: Value = serde_json::from_str(&rewritten(&name, CURRENT, "1")).unwrap();

        assert_eq!(without_added_fields(&ours, &theirs), theirs, "{name}");
    }
}

#[test]
fn a_remedy_of_version_1_comes_to_name_its_host() {
    let summary = decode_summary(HOST, Sent::fixture("1", "summary").received()).unwrap();

    assert_eq!(
        summary.snapshot.agents[1].causes[1].remedy.to_string(),
        "See `dogwatch tail a/broken`. It clears with the next success."
    );
}

#[test]
fn a_refusal_of_version_1_has_its_help_taken_apart() {
    let sent = Sent::fixture("1", "reply-refused");

    let problem = Problem::new("host a does not let the fleet edit a tool call")
        .with_help("cancel with a note, or answer on that host");
    assert_eq!(
        decode_reply(HOST, &A_READ, sent.received()),
        Ok(Reply::Refused(problem))
    );
}

#[test]
fn nothing_of_a_later_version_is_taken_on_trust() {
    let summary = Sent::by_later_version("summary");
    let command = Sent::by_later_version("call-answer");
    let reply = Sent::by_later_version("reply-done");

    let later = Unreadable::Later(version::Version::of(summary.headers.as_ref()).unwrap_err());
    assert_eq!(decode_summary(HOST, summary.received()), Err(later.clone()));
    assert_eq!(decode_call(command.received()), Err(later.clone()));
    assert_eq!(decode_reply(HOST, &A_READ, reply.received()), Err(later));
}

#[test]
fn a_ping_and_its_reply_are_read_in_every_version() {
    let ping = Sent::by_later_version("call-ping");
    let ticket = Sent::by_later_version("reply-ticket");

    assert_eq!(decode_call(ping.received()), Ok(Call::Ping));
    assert!(decode_reply(HOST, &Call::Ping, ticket.received()).is_ok());
}

#[test]
fn our_messages_state_the_current_version() {
    assert_eq!(
        version::headers().get("Dogwatch-Version").unwrap().as_str(),
        CURRENT
    );
}

#[test]
fn the_subjects_and_streams_keep_their_names() {
    assert_eq!(SubjectKind::Summary.of(HOST), "dogwatch.host.a");
    assert_eq!(SubjectKind::Beat.of(HOST), "dogwatch.beat.a");
    assert_eq!(SubjectKind::Log.of(HOST), "dogwatch.log.a");
    assert_eq!(SubjectKind::Call.of(HOST), "dogwatch.call.a");

    assert_eq!(HOSTS_STREAM, "DOGWATCH_HOSTS");
    assert_eq!(LOG_STREAM, "DOGWATCH_LOG");
}

#[test]
fn a_position_in_the_log_keeps_its_spelling() {
    let position = LogPosition::parse("6de6cd4c4baaf6c6:16").unwrap();

    assert_eq!(POSITION_HEADER, "Dogwatch-Position");
    assert_eq!(position.seq, 16);
    assert_eq!(position.to_string(), "6de6cd4c4baaf6c6:16");
}
