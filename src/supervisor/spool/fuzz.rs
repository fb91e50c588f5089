//! The fuzz target for the spool's files.

use serde_json::Value;

use super::format::{decode, encode};
use crate::model::Time;
use crate::supervisor::batch;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};
use crate::text::Masker;

#[test]
fn no_event_is_lost_by_being_spooled() {
    let file: Value = serde_json::from_str(include_str!("spooled.json")).unwrap();
    let now: Time = "2026-01-15T10:00:00Z".parse().unwrap();
    let masker = Masker::default();

    let lines = include_str!("emitted.jsonl").lines();
    let frames: Vec<Value> = lines.flat_map(serde_json::from_str).collect();

    for_each_round(QUICK_ROUNDS, |mutator| {
        drop(decode(&mutator.damage_text(&file.to_string())));

        let mut emission = decode(file.to_string().as_bytes()).unwrap();
        let log = String::from_utf8_lossy(&mutator.damage_log(&frames)).into_owned();
        emission.lines = log.lines().map(String::from).collect();

        let emitted = batch::parse_emission(&emission, &masker);
        let spooled = decode(&encode(&emission, &emitted, now).unwrap()).unwrap();
        let unspooled = batch::parse_emission(&spooled, &masker);

        assert_eq!(
            unspooled.skipped.len(),
            emitted.skipped.len(),
            "{:?}",
            unspooled.skipped
        );
        assert_eq!(unspooled.events.len(), emitted.events.len(), "{log}");
    });
}
