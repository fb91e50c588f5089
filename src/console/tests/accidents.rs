//! Nothing is answered by accident, and a deliberate key answers exactly the pause on screen.

use crossterm::event::KeyCode;
use serde_json::{Value, json};

use super::bench::{Bench, agent_that_sent, answer, pause};
use crate::console::pane_id::PaneId;
use crate::console::{Incoming, Options, Standing};
use crate::model::{Answer, Decision, Operation, Verb};
use crate::testing::sim::{Sim, runs_on, seconds};

fn resume(pause: &str) -> Operation {
    answer(pause, Answer::plain(Decision::Resume))
}

fn pause_with_input(input: Value) -> Value {
    json!({"type": "pause", "resume_token": 1, "input": input})
}

fn resume_with_input(input: Value) -> Operation {
    let edited = Answer {
        input: Some(input),
        ..Answer::plain(Decision::Resume)
    };

    answer("1", edited)
}

#[test]
fn typing_pasting_and_holding_answer_nothing() {
    let held = "r".repeat(40);
    let texts = [
        "rm -rf build\n",
        "cargo run\n",
        "the quick brown fox\n",
        "cd r\n",
        "xr",
        "too far\n",
        "add it\n",
        "No\n\x1b",
        ":r\n\x1b",
        &held,
    ];

    for text in texts {
        let mut bench = Bench::after(vec![pause(1, "ls")]);
        bench.wait(1_000);

        bench.type_in(text, 120);
        bench.paste("r");
        bench.wait(1_000);
        assert_eq!(bench.operations, [], "{text}");
        bench.assert_shows("Ignored");

        bench.press("r");
        assert_eq!(bench.operations, [resume("1")], "{text}");
    }
}

#[test]
fn a_card_must_have_been_seen_and_must_still_be_there() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    bench.type_in("r", 600);
    bench.assert_shows("only just appeared");

    bench.type_in("r", 100);
    bench.agent_sends(pause(1, "ls /etc"));
    bench.wait(1_000);
    bench.assert_shows("no longer on screen");

    bench.press("3zr");
    bench.assert_shows("No pause is on screen");
    assert_eq!(bench.operations, []);
}

#[test]
fn a_card_takes_400_ms_to_read() {
    for (millis, expected) in [(399, vec![]), (400, vec![resume("1")])] {
        let mut bench = Bench::after(vec![pause(1, "ls")]);

        bench.wait(millis);
        bench.type_in("r", 1_000);

        assert_eq!(bench.operations, expected, "{millis}");
    }
}

#[test]
fn an_answer_takes_300_ms_of_quiet_on_each_side() {
    for keys in ["wr", "rw"] {
        for (millis, expected) in [(299, vec![]), (300, vec![resume("1")])] {
            let mut bench = Bench::after(vec![pause(1, "ls")]);
            bench.wait(1_000);

            bench.type_in(keys, millis);
            bench.wait(1_000);

            assert_eq!(bench.operations, expected, "{keys} {millis}");
        }
    }
}

#[test]
fn a_card_is_read_again_after_the_help_has_covered_it() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    bench.press("?");

    bench.key(KeyCode::Esc);
    bench.type_in("r", 1_000);

    assert_eq!(bench.operations, []);
}

#[test]
fn a_waiting_key_sends_nothing_once_the_supervisor_is_gone() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    bench.wait(1_000);

    bench.type_in("r", 100);
    bench.receive(Incoming::Standing(Standing::Gone("Gone".into())));
    bench.wait(1_000);

    assert_eq!(bench.operations, []);
}

#[test]
fn a_read_only_console_sends_nothing() {
    let options = Options {
        read_only: true,
        ..Options::default()
    };
    let mut bench = Bench::with_options(agent_that_sent(vec![pause(1, "ls")]), options);

    bench.press("rchxySi");

    assert_eq!(bench.operations, []);
    bench.assert_shows("This console is read-only.");
}

#[test]
fn a_new_pause_does_not_move_the_selection_and_a_note_stays_with_its_own() {
    let mut bench = Bench::after(vec![pause(1, "ls"), pause(2, "pwd")]);
    bench.press("]n");
    bench.type_in("rc 世界\n", 50);

    bench.agent_sends(json!({"type": "pause_closed", "resume_token": 1}));
    bench.agent_sends(pause(3, "id"));
    assert_eq!(bench.operations, []);

    bench.press("c");
    bench.press("r");

    let cancel = Answer {
        note: Some("rc 世界".into()),
        ..Answer::plain(Decision::Cancel)
    };
    assert_eq!(bench.operations, [answer("2", cancel), resume("3")]);
}

#[test]
fn a_risky_or_long_pause_opens_in_full_and_takes_a_second_press() {
    for command in ["git push --force", &"echo line\n".repeat(16)] {
        let mut bench = Bench::after(vec![pause(1, command)]);

        bench.press("r");
        assert_eq!(bench.operations, []);
        assert!(bench.console.scene().focus.is_zoomed_on(PaneId::Pause));

        bench.press("r");
        assert_eq!(bench.operations, [resume("1")]);
        assert!(!bench.console.scene().focus.is_zoomed());
    }
}

#[test]
fn a_first_press_is_forgotten_on_leaving_its_pause() {
    for leaving in ["\x1b", "]["] {
        let mut bench = Bench::after(vec![pause(1, "git push --force"), pause(2, "ls")]);

        bench.press("r");
        bench.press(leaving);
        bench.press("r");

        assert_eq!(bench.operations, []);
    }
}

#[test]
fn edited_input_is_checked_before_it_is_kept() {
    let mut bench = Bench::after(vec![pause_with_input(json!(1))]);

    bench.press("e");
    bench.type_in("e\n", 50);
    bench.assert_shows("Not valid JSON");

    bench.type_in("1\n", 50);
    bench.press("r");
    assert_eq!(bench.operations, [resume_with_input(json!(10.0))]);
}

#[test]
fn an_editor_keeps_its_text_when_the_pause_is_answered_elsewhere() {
    let mut bench = Bench::after(vec![pause(1, "ls"), pause(2, "pwd")]);
    bench.press("n");
    bench.type_in("careful", 50);

    bench.sim.operate(resume("1")).unwrap();
    bench.serve_and_draw();
    bench.assert_shows("careful");
    bench.assert_shows("has closed (resumed by tester");

    bench.press("\nn");
    bench.assert_shows("careful");
    bench.assert_shows("Note for pause 2");
}

#[test]
fn each_pause_keeps_its_own_draft_and_backspace_calls_a_key_off() {
    let mut bench = Bench::after(vec![pause_with_input(json!(1)), pause(2, "ls")]);
    bench.press("e7\n]nx\n[");

    bench.type_in("r", 80);
    bench.key(KeyCode::Backspace);
    bench.press("r");

    assert_eq!(bench.operations, [resume_with_input(json!(17))]);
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
        let mut bench = Bench::after(vec![json!({"type": "finding", "id": "f"})]);
        bench.press(keys);

        let agent = "a".into();
        assert_eq!(bench.operations, [Operation::Agent { agent, verb }]);
    }
}

#[test]
fn a_start_asks_before_it_leaves_a_session_that_was_cut_off() {
    let config = "[agents.a]\nprotocol = 'claude'\nprompt = 'go'\nevery = '1d'";
    let sent = [
        json!({"type": "agent_session", "id": "s"}),
        json!({"type": "step", "tool": "edit"}),
    ];

    let mut sim = Sim::new(config, move |_, _| runs_on(sent.clone()));
    sim.pass(seconds(5));
    sim.crash(seconds(5));
    let mut bench = Bench::new(sim);

    bench.press("S");
    bench.assert_shows("Leave the session of a behind?");
    bench.assert_shows("a prompt would go on");
    bench.press("n");
    assert_eq!(bench.operations, []);

    bench.press("Sy");
    let start = Operation::Agent {
        agent: "a".into(),
        verb: Verb::StartAfresh,
    };
    assert_eq!(bench.operations, [start]);
}

fn numbered_lines(count: usize) -> String {
    (1..=count)
        .map(|line| format!("echo line-{line:03}\n"))
        .collect()
}

#[test]
fn a_long_pause_is_resumed_only_once_every_line_has_been_on_screen() {
    let mut bench = Bench::after(vec![pause(1, &numbered_lines(100))]);
    let mut seen = String::new();

    for _ in 0..20 {
        seen += &bench.screen();
        if bench.operations.is_empty() {
            bench.press("r");
        }
    }

    assert_eq!(bench.operations, [resume("1")]);
    for line in numbered_lines(100).lines() {
        assert!(seen.contains(line), "{line} was never shown");
    }
}

#[test]
fn jumping_to_the_end_or_resizing_does_not_count_as_reading() {
    let mut bench = Bench::after(vec![pause(1, &numbered_lines(100))]);

    bench.press("rG");
    bench.assert_shows("line-100");
    bench.press("r");
    assert_eq!(bench.operations, []);
    bench.assert_shows("line-020");

    bench.resize(60, 24);
    bench.press("r");
    assert_eq!(bench.operations, []);
    bench.assert_shows("line-001");
}

#[test]
fn a_page_that_comes_after_the_key_was_pressed_has_not_been_read() {
    let mut bench = Bench::after(vec![pause(1, &numbered_lines(25))]);
    bench.press("r");
    bench.wait(1_000);

    bench.type_in("r", 100);
    bench.key(KeyCode::PageDown);
    bench.wait(200);
    assert_eq!(bench.operations, []);

    bench.press("r");
    assert_eq!(bench.operations, [resume("1")]);
}

#[test]
fn a_text_too_long_to_lay_out_is_never_whole_however_little_room_it_takes() {
    let command = format!("echo a{}; reboot", "\u{301}".repeat(20_000));
    let mut bench = Bench::after(vec![pause(1, &command)]);

    bench.press("r");

    assert_eq!(bench.operations, []);
    bench.assert_shows("reboot");
}

#[test]
fn a_typed_word_chooses_no_option() {
    let mut asked = pause(1, "ls");
    asked["options"] = json!(["once", "always"]);

    for word in ["too", "food", "door", "aoo"] {
        let mut bench = Bench::after(vec![asked.clone()]);
        bench.wait(1_000);

        bench.type_in(word, 100);
        bench.press("r");

        assert_eq!(bench.operations, [resume("1")], "{word}");
    }
}
