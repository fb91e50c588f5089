//! The fuzz target for what the hook remembers from one call to the next.

use serde_json::{Value, json};

use super::sessions::{HookSessions, Origin};
use crate::model::Time;
use crate::protocol::hook::HookCall;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};
use crate::testing::recordings::recordings;

const CALLS_IN_A_ROUND: usize = 4;

#[test]
fn any_calls_leave_a_memory_that_reads_back_and_a_damaged_one_does_no_harm() {
    let now: Time = "2026-01-15T10:00:00Z".parse().unwrap();
    let origin = Origin {
        listed: Vec::new(),
        name: None,
        project: "/nonexistent/shop".into(),
        pid: None,
    };

    let mut frames: Vec<Value> = Vec::new();
    for recording in recordings("claude-hooks") {
        let entries = recording
            .text
            .lines()
            .flat_map(serde_json::from_str::<Value>);
        frames.extend(entries.map(|entry| entry.get("msg").unwrap_or(&entry).clone()));
    }
    frames.retain(|frame| frame.get("hook_event_name").is_some());

    for_each_round(QUICK_ROUNDS, |mutator| {
        let mut sessions = HookSessions::default();
        let first = mutator.below(frames.len());

        for mut frame in frames.iter().skip(first).take(CALLS_IN_A_ROUND).cloned() {
            mutator.damage_value(&mut frame);
            let call = HookCall::new(frame);

            sessions.visit(&call, &origin, now).events(&call);
            sessions.keep_note(&call, "a note".into());

            let mut memory = json!(sessions);
            sessions = serde_json::from_str(&memory.to_string()).unwrap();

            mutator.damage_value(&mut memory);
            sessions = serde_json::from_value(memory).unwrap_or(sessions);
        }
    });
}
