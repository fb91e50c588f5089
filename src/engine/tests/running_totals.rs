//! A session's running total, over several processes and supervisors.

use crate::engine::Source;
use crate::protocol::{Conversation, Setup};
use crate::testing::sim::*;

/// Has an agent report a turn of `codex exec`, after which its thread has made `calls` model calls.
fn report_turn(sim: &mut Sim, thread: &str, calls: u64) {
    let usage = json!({
        "input_tokens": 1_200 * calls,
        "cached_input_tokens": 200 * calls,
        "output_tokens": 50 * calls,
    });
    let frames = [
        json!({"type": "thread.started", "thread_id": thread}),
        json!({"type": "turn.completed", "usage": usage}),
    ];

    let mut conversation = Conversation::new(Protocol::CodexExec, Setup::default());
    for frame in frames {
        conversation.line(frame.to_string().as_bytes());
    }

    let source = Source::Emit {
        id: sim.logged("spend").len().to_string(),
        agent: "a".into(),
    };
    let batch = Batch {
        events: conversation.out.events,
        ..Batch::default()
    };
    sim.step(Input::Heard(source, batch));
}

fn booked(sim: &Sim) -> Vec<Value> {
    let spends = sim.logged("spend").into_iter();

    spends.map(|spend| spend["amount"].clone()).collect()
}

#[test]
fn a_resumed_session_books_only_what_is_new_even_after_a_crash() {
    let mut sim = Sim::watching("");

    report_turn(&mut sim, "one", 1);
    report_turn(&mut sim, "other", 4);
    report_turn(&mut sim, "one", 2);
    sim.crash(minutes(1));
    report_turn(&mut sim, "one", 3);

    assert_eq!(booked(&sim), [1_250, 5_000, 1_250, 1_250]);
    assert_eq!(
        sim.logged("spend")[3]["tokens"],
        json!({"input": 1_000, "cached": 200, "output": 50})
    );
}

#[test]
fn a_total_that_has_not_grown_is_all_new() {
    let mut sim = Sim::watching("");

    for calls in [2, 2, 1] {
        report_turn(&mut sim, "one", calls);
    }

    assert_eq!(booked(&sim), [2_500, 2_500, 1_250]);
}
