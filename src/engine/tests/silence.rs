//! What keeps a run from being `silent`, and what only looks alive.

use crate::testing::sim::*;

/// Something that a child does over and over.
#[derive(Clone, Copy, Debug)]
enum Habit {
    WritesToStderr,
    SendsStatus,
    RetriesForNoKnownReason,
    SendsHeartbeat,
    StreamsReply,
}

impl Habit {
    fn input(self, child: ProcessId) -> Input {
        let batch = match self {
            Self::WritesToStderr => return Input::Process(child, ProcessNews::Alive),
            Self::SendsStatus => events(&[json!({"type": "status"})]),
            Self::RetriesForNoKnownReason => events(&[json!({"type": "model_error", "text": "?"})]),
            Self::SendsHeartbeat => events(&[json!({"type": "heartbeat"})]),
            Self::StreamsReply => Batch {
                is_at_work: true,
                ..Batch::default()
            },
        };

        Input::Heard(Source::Process(child), batch)
    }
}

/// Returns an agent that has done nothing else for 20 minutes.
fn after_habit(protocol: &str, habit: Habit) -> Sim {
    let config = format!("[agents.a]\ncommand = 'x'\nprotocol = '{protocol}'\nprompt = 'Go.'");
    let mut sim = Sim::new(&config, |_, _| runs_on([]));
    sim.pass(seconds(1));
    let child = sim.runs()[0].launch.id;

    for _ in 0..20 {
        sim.pass(minutes(1));
        sim.step(habit.input(child));
    }

    sim
}

#[test]
fn chatter_does_not_hide_a_hang_in_a_model_protocol() {
    let habits = [
        Habit::WritesToStderr,
        Habit::SendsStatus,
        Habit::RetriesForNoKnownReason,
    ];

    for protocol in ["claude", "codex", "codex-exec", "acp", "gemini", "pi"] {
        for habit in habits {
            let sim = after_habit(protocol, habit);

            assert_eq!(sim.faults(), [CauseCode::Silent], "{protocol} {habit:?}");
            assert_contains(&sim.cause().evidence, "only status or stderr");
        }
    }
}

#[test]
fn a_streamed_reply_or_a_heartbeat_is_no_hang() {
    for habit in [Habit::StreamsReply, Habit::SendsHeartbeat] {
        assert_eq!(after_habit("claude", habit).faults(), [], "{habit:?}");
    }
}

#[test]
fn any_output_counts_for_text_and_native() {
    for protocol in ["text", "native"] {
        for habit in [Habit::WritesToStderr, Habit::SendsStatus] {
            let sim = after_habit(protocol, habit);

            assert_eq!(sim.faults(), [], "{protocol} {habit:?}");
        }
    }
}
