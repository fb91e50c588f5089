//! The card stays with the selected agent, and the selection moves only when the operator moves it.

use serde_json::json;

use super::bench::{Bench, answer, pause};
use super::coders::{Coder, empty_bench};
use crate::console::Options;
use crate::model::{Answer, Decision, Operation, Verb};
use crate::testing::sim::Sim;

fn resume(pause: &str) -> Operation {
    answer(pause, Answer::plain(Decision::Resume))
}

/// Returns a console on `parked`, which has pause 1, and `busy`, which has pause 2.
fn two_waiting() -> (Coder, Bench) {
    let mut bench = empty_bench(Options::default());

    let mut parked = Coder::start("parked", "Deploy it.", &mut bench);
    parked.asks_leave("Bash", json!({"command": "./deploy"}), &mut bench);

    let mut busy = Coder::start("busy", "Test it.", &mut bench);
    busy.asks_leave("Bash", json!({"command": "cargo test"}), &mut bench);

    (busy, bench)
}

#[test]
fn a_second_r_never_answers_another_agents_parked_pause() {
    let (mut busy, mut bench) = two_waiting();
    bench.assert_shows("busy waits: wants to run, in /srv/shop: cargo test");

    bench.press("]");
    assert_eq!(bench.selected(), "busy");

    bench.press("rr");
    assert_eq!(bench.operations, [resume("2")]);
    bench.assert_shows("No pause is on screen. `]` goes to that of parked.");

    busy.asks_leave("Bash", json!({"command": "cargo fmt"}), &mut bench);
    bench.press("r");
    assert_eq!(bench.operations, [resume("2"), resume("3")]);

    bench.press("]");
    assert_eq!(bench.selected(), "parked");
    bench.assert_shows("./deploy");
}

#[test]
fn from_the_last_pause_the_next_is_the_oldest() {
    let (_, mut bench) = two_waiting();

    bench.press("]]");

    assert_eq!(bench.selected(), "parked");
}

#[test]
fn a_console_opens_on_the_agent_that_has_waited_longest() {
    let mut sim = Sim::watching("");
    sim.emit("a", [json!({"type": "heartbeat"})]);
    sim.emit("c", [pause(1, "ls")]);
    sim.emit("b", [pause(1, "pwd")]);

    assert_eq!(Bench::new(sim).selected(), "c");
}

#[test]
fn a_new_agent_or_pause_leaves_the_selection_alone() {
    let mut sim = Sim::watching("");
    sim.emit("m", [json!({"type": "heartbeat"})]);
    let mut bench = Bench::new(sim);

    bench.sim.emit("a", [pause(1, "ls")]);
    bench.press("r");

    assert_eq!(bench.selected(), "m");
    assert_eq!(bench.operations, []);
}

#[test]
fn the_first_answer_after_the_selected_agent_has_left_is_refused() {
    let mut sim = Sim::watching("");
    sim.emit("a", [json!({"type": "heartbeat"})]);
    let mut bench = Bench::new(sim);
    bench.sim.emit("b", [pause(1, "ls")]);

    bench.sim.command("a", Verb::Forget);
    bench.wait(1_000);
    bench.press("r");
    assert_eq!(bench.operations, []);
    bench.assert_shows("a has left the list");

    bench.press("r");
    assert_eq!(bench.operations, [resume("1")]);
}

#[test]
fn one_key_reaches_a_pause_a_turn_or_a_fault_among_500_agents_whatever_the_filter() {
    let mut bench = empty_bench(Options::default());
    for agent in 0..500 {
        bench
            .sim
            .emit(&format!("agent-{agent:03}"), [json!({"type": "heartbeat"})]);
    }
    bench.serve_and_draw();

    Coder::start("docs", "Write it.", &mut bench).finishes("Written.", &mut bench);
    bench.sim.emit("agent-300", [pause(1, "ls")]);
    bench.sim.emit(
        "agent-400",
        [json!({"type": "result", "ok": false, "summary": "no disk"})],
    );

    for (key, agent) in [("]", "agent-300"), ("t", "docs"), ("f", "agent-400")] {
        bench.press("/00\n");
        bench.press(key);

        assert_eq!(bench.selected(), agent);
    }
}
