//! Nothing is answered by accident, and a deliberate key answers exactly the pause on screen.

use super::*;
use crate::testing::sim::{Input, Source, events};

fn waiting(pauses: Vec<Value>) -> Bench {
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'", move |_, _| Play {
        seconds: 99_999,
        ..prints(pauses.clone())
    });
    sim.pass(Span::seconds(2));
    Bench::new(sim, 80, 24)
}

fn arrive(bench: &mut Bench, event: Value) {
    bench.sim.step(Input::Heard(
        Source::Process(crate::model::ProcessId::new(1)),
        events(&[event]),
    ));
    bench.settle();
}

#[test]
fn typing_pasting_and_holding_answer_nothing() {
    let held = "r".repeat(40);
    for text in [
        "rm -rf build\n",
        "cargo run\n",
        "the quick brown fox\n",
        "cd r\n",
        "xr",
        &held,
    ] {
        let mut bench = waiting(vec![pause(1, "ls")]);
        bench.wait(1_000);
        bench.type_in(text, 120);
        bench.receive(Incoming::Terminal(TerminalEvent::Paste("r".into())));
        bench.wait(1_000);
        assert_eq!(bench.operations, [], "{text}");
        assert!(bench.screen().contains("Ignored"));
        bench.press("r");
        assert_eq!(bench.answers().len(), 1, "{text}");
    }
}

#[test]
fn a_card_must_have_been_seen_and_must_still_be_there() {
    let mut bench = waiting(vec![pause(1, "ls")]);
    bench.type_in("r", 600);
    assert!(bench.screen().contains("only just appeared"));
    bench.type_in("r", 100);
    arrive(&mut bench, pause(1, "ls /etc"));
    bench.wait(1_000);
    bench.press("3zr");
    assert_eq!(bench.operations, []);
}

#[test]
fn a_new_pause_does_not_move_the_selection_and_a_note_stays_with_its_own() {
    let mut bench = waiting(vec![pause(1, "ls"), pause(2, "pwd")]);
    bench.press("]n");
    bench.type_in("rc 世界\n", 50);
    arrive(
        &mut bench,
        json!({"type": "pause_closed", "resume_token": 1}),
    );
    arrive(&mut bench, pause(3, "id"));
    assert_eq!(bench.answers(), []);
    bench.press("c");
    bench.press("r");
    let cancel = Answer {
        note: Some("rc 世界".into()),
        ..Answer::plain(Decision::Cancel)
    };
    assert_eq!(
        bench.answers(),
        [("2", &cancel), ("3", &Answer::plain(Decision::Resume))]
    );
}

#[test]
fn a_risky_or_long_pause_opens_in_full_and_takes_a_second_press() {
    for command in ["git push --force", &"echo line\n".repeat(9)] {
        let mut bench = waiting(vec![pause(1, command)]);
        bench.press("r");
        assert!(bench.answers().is_empty() && bench.console.is_zoomed_on(Pane::Pause));
        bench.press("r");
        assert!(bench.answers().len() == 1 && !bench.console.zoomed);
    }
}

#[test]
fn edited_input_is_checked_before_it_is_kept() {
    let mut bench = waiting(vec![
        json!({"type": "pause", "resume_token": 1, "input": 1}),
    ]);
    bench.press("e");
    bench.type_in("e\n", 50);
    assert!(bench.screen().contains("Not valid JSON"));
    bench.type_in("1\n", 50);
    bench.press("r");
    assert_eq!(bench.answers()[0].1.input, Some(json!(10.0)));
}

#[test]
fn an_editor_keeps_its_text_when_the_pause_is_answered_elsewhere() {
    let mut bench = waiting(vec![pause(1, "ls"), pause(2, "pwd")]);
    bench.press("n");
    bench.type_in("careful", 50);
    bench
        .sim
        .operate(Operation::Answer {
            pause: "1".into(),
            answer: Answer::plain(Decision::Resume),
        })
        .unwrap();
    bench.settle();
    assert!(
        bench.screen().contains("careful")
            && bench.screen().contains("has closed (resumed by tester")
    );
    bench.press("\nn");
    assert!(bench.screen().contains("careful") && bench.screen().contains("Note for pause 2"));
}

#[test]
fn keys_can_be_remapped_but_not_confused() {
    let remap = |settings: &[(&str, &str)]| {
        Keys::remapped(
            &settings
                .iter()
                .map(|(name, key)| ((*name).into(), vec![(*key).into()]))
                .collect(),
        )
    };
    let mut bench = waiting(vec![pause(1, "ls")]);
    bench.console.options.keys = remap(&[("resume", "y")]).unwrap();
    bench.press("r");
    assert!(bench.answers().is_empty() && bench.screen().contains("y resume"));
    bench.press("y");
    assert_eq!(bench.answers().len(), 1);
    for mistake in [
        &[("resume", "enter")][..],
        &[("resum", "a")],
        &[("resume", "a"), ("cancel", "a")],
        &[("zoom", "hyper")],
    ] {
        assert!(remap(mistake).is_err());
    }
}

#[test]
fn each_pause_keeps_its_own_draft_and_backspace_calls_a_key_off() {
    let mut bench = waiting(vec![
        json!({"type": "pause", "resume_token": 1, "input": 1}),
        pause(2, "ls"),
    ]);
    bench.press("e7\n]nx\n[");
    bench.type_in("r", 80);
    bench.receive(Incoming::Terminal(TerminalEvent::Key(
        KeyCode::Backspace.into(),
    )));
    bench.press("r");
    assert_eq!(
        bench.answers(),
        [(
            "1",
            &Answer {
                input: Some(json!(17)),
                ..Answer::plain(Decision::Resume)
            }
        )]
    );
}

#[test]
fn each_guarded_key_sends_its_own_verb() {
    let cases = [
        ("h", Verb::Hold),
        ("xy", Verb::Stop),
        ("S", Verb::Start),
        ("5R", Verb::Retry("f".into())),
        ("5D", Verb::Dismiss("f".into())),
    ];

    for (keys, verb) in cases {
        let mut bench = waiting(vec![json!({"type": "finding", "id": "f"})]);
        bench.press(keys);

        let agent = "a".into();
        assert_eq!(bench.operations, [Operation::Agent { agent, verb }]);
    }
}
