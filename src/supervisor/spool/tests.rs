//! The golden file. The first release made `spooled.json` of `emitted.jsonl`, which has every type
//! of event. It is never written again: a change that breaks these tests strands spooled events.

use serde_json::Value;

use super::format::{decode, encode, file_name};
use super::{list, read, spool};
use crate::api::Emission;
use crate::model::{Event, Time};
use crate::supervisor::batch;
use crate::text::Masker;

const EMITTED: &str = include_str!("emitted.jsonl");
const SPOOLED: &str = include_str!("spooled.json");

fn emission(lines: &str) -> Emission {
    Emission {
        id: "da69808bef381132".into(),
        agent: "coder".into(),
        lines: lines.lines().map(String::from).collect(),
        skipped: Vec::new(),
    }
}

fn masker() -> Masker {
    let mut masker = Masker::default();
    masker.learn(["hunter2hunter2hunter2"]);

    masker
}

fn arrival() -> Time {
    "2026-02-01T00:00:00Z".parse().unwrap()
}

fn spooled(lines: &str) -> String {
    let emission = emission(lines);
    let batch = batch::parse_emission(&emission, &masker());

    String::from_utf8(encode(&emission, &batch, arrival()).unwrap()).unwrap()
}

#[test]
fn a_file_is_written_byte_for_byte_as_the_first_release_wrote_it() {
    assert_eq!(spooled(EMITTED), SPOOLED);
}

#[test]
fn a_file_of_the_first_release_reads_as_the_events_that_were_emitted() {
    let emitted = batch::parse_emission(&emission(EMITTED), &masker());

    let decoded = decode(SPOOLED.as_bytes()).unwrap();
    let read = batch::parse_emission(&decoded, &Masker::default());

    assert_eq!(decoded.id, "da69808bef381132");
    assert_eq!(decoded.agent, "coder");
    assert_eq!(read.events.len(), 16);
    assert_eq!(read.events, emitted.events);
    assert_eq!(batch::skip_reasons(&read), batch::skip_reasons(&emitted));
}

#[test]
fn a_file_is_named_by_its_microsecond_and_its_id() {
    assert_eq!(file_name("ab", arrival()), "00001769904000000000-ab.json");
}

#[test]
fn an_event_with_no_time_or_a_later_one_gets_its_time_of_arrival() {
    let lines =
        "{\"type\":\"heartbeat\"}\n{\"type\":\"heartbeat\",\"ts\":\"2030-01-01T00:00:00Z\"}";
    let expected = r#"{"ts":"2026-02-01T00:00:00Z","type":"heartbeat"}"#;

    let file: Value = serde_json::from_str(&spooled(lines)).unwrap();

    assert_eq!(file["lines"][0], expected);
    assert_eq!(file["lines"][1], expected);
}

#[test]
fn files_come_back_in_the_order_in_which_they_were_spooled() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");

    for id in ["second-by-name", "first-by-name"] {
        let mut emission = emission(&format!(r#"{{"type":"heartbeat","event_id":"{id}"}}"#));
        emission.id = id.into();
        spool(&state, emission, &masker()).unwrap();
    }

    let mut events: Vec<Event> = Vec::new();
    for path in list(&state) {
        let Ok((_, batch)) = read(&path, &masker()) else {
            panic!("{} cannot be read", path.display());
        };
        events.extend(batch.events);
    }

    let ids: Vec<_> = events.iter().map(|it| it.event_id.as_deref()).collect();
    assert_eq!(ids, [Some("second-by-name"), Some("first-by-name")]);
}
