//! A run that one of our gates has stopped goes on only once its resume is stored.

use crate::testing::sim::*;

/// Takes the engine's effects, and returns the signals among them.
fn take_signals(sim: &mut Sim) -> Vec<Signal> {
    let (_, effects) = sim.engine.take();
    let mut signals = Vec::new();

    for effect in effects {
        if let Effect::Signal(_, signal) = effect {
            signals.push(signal);
        }
    }

    signals
}

/// A run that has passed its time, with a resume that is yet to be stored.
fn resumed_at_gate() -> Sim {
    let config = "[agents.a]\ncommand = 'x'\nsilent_after = '45s'\npause_after = { time = '30s' }";
    let mut sim = Sim::new(config, |_, _| Play {
        seconds: 3_600,
        ..exits(0)
    });
    sim.pass(minutes(1));

    let resume = Operation::Answer {
        pause: "1".into(),
        answer: Answer::plain(Decision::Resume),
    };
    sim.engine.operate(resume, "tester", sim.now).unwrap();

    sim
}

fn deliver(sim: &mut Sim, delivery: Delivery) {
    let input = Input::Delivery(PauseId::new(1), delivery);

    sim.engine.step(input, sim.now);
}

#[test]
fn a_run_thaws_when_its_resume_is_stored() {
    let mut sim = resumed_at_gate();
    assert_eq!(take_signals(&mut sim), []);

    deliver(&mut sim, Delivery::Written);
    assert_eq!(take_signals(&mut sim), [Signal::Thaw]);
}

#[test]
fn a_run_stays_frozen_when_its_resume_cannot_be_stored() {
    let mut sim = resumed_at_gate();

    deliver(&mut sim, Delivery::Unstored);

    assert_eq!(take_signals(&mut sim), []);
    assert_eq!(sim.agent().verdict, Verdict::Waiting);
}

#[test]
fn a_run_that_is_still_frozen_is_not_blamed_for_its_silence() {
    let sim = resumed_at_gate();

    assert_eq!(sim.faults(), []);
}
