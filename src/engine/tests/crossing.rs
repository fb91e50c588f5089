//! A `say` that is accepted while the agent's result is on its way to the engine.

use crate::testing::sim::*;

/// A run of an agent of this protocol, to which the operator has just said something.
fn said_to(protocol: &str) -> Sim {
    let config = format!("[agents.a]\ncommand = 'x'\nprotocol = '{protocol}'\nprompt = 'go'");
    let mut sim = Sim::new(&config, |_, _| runs_on([]));

    sim.pass(seconds(5));
    sim.command("a", Verb::Say("and the docs".into()));

    sim
}

fn hear_result(sim: &mut Sim, result: Value, says_taken: u64) {
    let mut batch = events(&[result]);
    batch.says_taken = Some(says_taken);

    let process = sim.runs()[0].launch.id;
    sim.step(Input::Heard(Source::Process(process), batch));
    sim.pass(minutes(1));
}

#[test]
fn the_run_goes_on_until_the_say_has_had_its_turn() {
    for protocol in ["claude", "codex", "acp", "gemini", "pi"] {
        let mut sim = said_to(protocol);

        hear_result(&mut sim, json!({"type": "result", "summary": "first"}), 0);
        assert_eq!(sim.logged("dogwatch.run_ended").len(), 0, "{protocol}");

        hear_result(&mut sim, json!({"type": "result", "summary": "second"}), 1);
        let ended = sim.logged("dogwatch.run_ended");
        assert_eq!(ended[0]["summary"], "second", "{protocol}");
    }
}

#[test]
fn a_failure_ends_the_run_all_the_same() {
    let mut sim = said_to("claude");

    hear_result(&mut sim, json!({"type": "result", "ok": false}), 0);

    assert_eq!(sim.logged("dogwatch.run_ended")[0]["ok"], false);
}

#[test]
fn a_native_agent_owes_a_say_no_second_result() {
    let mut sim = said_to("native");

    hear_result(&mut sim, json!({"type": "result"}), 0);

    assert_eq!(sim.logged("dogwatch.run_ended")[0]["ok"], true);
}

#[test]
fn what_the_first_turn_was_denied_is_not_forgotten() {
    let mut sim = said_to("claude");

    hear_result(&mut sim, json!({"type": "result", "denied": ["Bash"]}), 0);
    hear_result(&mut sim, json!({"type": "result"}), 1);

    assert_eq!(sim.logged("result")[0]["denied"], json!(["Bash"]));
}
