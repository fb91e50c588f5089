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
    bench.assert_shows("this is no longer a,");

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

/// Returns a console on `a`, whose pause is long, with a short one each of `b` and `c`.
fn three_waiting() -> Bench {
    let mut sim = Sim::watching("");
    sim.emit("a", [pause(1, &"echo line\n".repeat(80))]);
    sim.emit("b", [pause(1, "ls")]);
    sim.emit("c", [pause(1, "pwd")]);

    Bench::new(sim)
}

#[test]
fn the_keys_that_scroll_a_long_pause_never_leave_it() {
    for key in ["j", "k", "g", "G"] {
        let mut bench = three_waiting();

        bench.press(&format!("2z{key}"));

        assert_eq!(bench.selected(), "a", "{key}");
    }
}

#[test]
fn only_the_brackets_go_round_the_pauses() {
    for (keys, agent) in [
        ("[", "c"),
        ("2k", "a"),
        ("2G", "c"),
        ("2Gj", "c"),
        ("2Gg", "a"),
        ("2j", "b"),
    ] {
        let mut bench = three_waiting();

        bench.press(keys);

        assert_eq!(bench.selected(), agent, "{keys}");
    }
}

#[test]
fn stray_typing_leaves_the_selection_alone() {
    for typed in ["fix it", "then", ":x\n", ":ne\n"] {
        let mut bench = three_waiting();
        bench
            .sim
            .emit("d", [json!({"type": "result", "ok": false})]);
        bench.wait(1_000);

        bench.type_in(typed, 100);
        bench.wait(1_000);

        assert_eq!(bench.selected(), "a", "{typed}");
    }
}

#[test]
fn a_filter_that_is_cancelled_gives_the_selection_back_and_one_that_is_kept_does_not() {
    for (keys, agent) in [("j/c\x1b", "b"), ("j/c\n\x1b", "c")] {
        let mut bench = three_waiting();

        bench.press(keys);

        assert_eq!(bench.selected(), agent);
    }
}

#[test]
fn an_agent_that_was_asked_for_takes_no_answer_that_was_meant_for_its_stand_in() {
    let mut sim = Sim::watching("");
    sim.emit("early", [pause(1, "ls")]);
    let options = Options {
        agent: Some("late".into()),
        ..Options::default()
    };
    let mut bench = Bench::with_options(sim, options);
    bench.assert_shows("waiting for late to appear");

    bench.sim.emit("late", [pause(1, "drop")]);
    bench.wait(1_000);
    bench.press("r");

    assert_eq!(bench.selected(), "late");
    assert_eq!(bench.operations, []);
}
