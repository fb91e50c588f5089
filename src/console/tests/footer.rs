//! What the operator is told.

use crossterm::event::KeyCode;
use serde_json::json;

use super::bench::{Bench, pause};
use crate::api::{Reply, Tone};
use crate::console::channel::ConsoleEffect;
use crate::model::{PauseState, Problem, Span};

#[test]
fn an_answer_is_followed_until_it_is_delivered() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    bench.press("r");
    bench.assert_shows("pause 1 of a: resumed by tester, answered");
    assert_eq!(bench.console.messages().toast().unwrap().tone, Tone::Ask);

    let mut view = bench.view();
    view.decided[0].ending.as_mut().unwrap().state = PauseState::Delivered;
    bench.show(view);

    bench.assert_shows("pause 1 of a: resumed by tester, answered → delivered");
    assert_eq!(bench.console.messages().toast().unwrap().tone, Tone::Good);
}

#[test]
fn a_pause_that_is_taken_back_does_not_just_vanish() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    bench.agent_sends(json!({"type": "pause_closed", "resume_token": 1}));

    bench.assert_shows("pause 1 of a: withdrawn");
}

#[test]
fn a_refusal_is_shown_on_one_line_with_its_help() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    let problem = Problem::new("it is held").with_help("release it");
    bench.reply(Reply::Refused(problem));
    bench.draw();

    bench.assert_shows("it is held; release it");
}

#[test]
fn only_a_pause_that_opens_while_the_console_is_open_rings() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    assert_eq!(bench.terminal_effects, []);

    bench.sim.pass(Span::seconds(1));
    bench.agent_sends(pause(2, "pwd"));

    let news = "a is waiting: wants to run, in ~/app: pwd";
    assert_eq!(bench.terminal_effects, [ConsoleEffect::Alert(news.into())]);
}

#[test]
fn a_key_of_another_layout_says_so() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    bench.press("к");

    bench.assert_shows("`к` is not a command. Switch the keyboard to a Latin layout.");
    assert_eq!(bench.operations, []);
}

#[test]
fn every_key_in_every_pane_does_something_or_says_why_not() {
    let mut keys: Vec<KeyCode> = (' '..='~').map(KeyCode::Char).collect();
    keys.extend([
        KeyCode::Enter,
        KeyCode::Esc,
        KeyCode::Left,
        KeyCode::Right,
        KeyCode::PageUp,
    ]);
    keys.extend([
        KeyCode::PageDown,
        KeyCode::Backspace,
        KeyCode::F(5),
        KeyCode::Insert,
    ]);

    for pane in ["", "2", "3", "4", "5", "6", "7", "8", "z"] {
        for key in &keys {
            let mut bench = Bench::after(vec![json!({"type": "step", "tool": "ls"})]);
            bench.press(pane);
            let before = bench.screen();

            bench.key(*key);
            bench.wait(500);

            let has_answered = bench.screen() != before || !bench.terminal_effects.is_empty();
            assert!(has_answered, "{key} after `{pane}` left:\n{before}");
        }
    }
}

#[test]
fn a_pause_rings_even_if_it_is_dated_before_the_last() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    let mut late = pause(2, "pwd");
    late["ts"] = json!(bench.sim.now - Span::hours(1));
    bench.agent_sends(late);

    assert_eq!(bench.terminal_effects.len(), 1);
}
