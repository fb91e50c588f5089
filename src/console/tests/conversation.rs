//! Reading a conversation, and the card under it.

use crossterm::event::KeyCode;
use serde_json::json;

use super::bench::{Bench, answer};
use super::coders::{Coder, empty_bench, long_answer};
use crate::console::Options;
use crate::console::channel::ConsoleEffect;
use crate::model::{Answer, Decision};
use crate::testing::sim::{minutes, seconds};

fn one_coder() -> (Coder, Bench) {
    let mut bench = empty_bench(Options::default());
    let coder = Coder::start("coder", "Fix the flaky login test.", &mut bench);

    (coder, bench)
}

#[test]
fn a_four_line_edit_takes_one_key_even_at_80_by_24_and_what_led_to_it_is_in_view() {
    let (mut coder, mut bench) = one_coder();
    coder.investigates(&mut bench);
    coder.asks_to_edit(&mut bench);

    bench.assert_shows("not for a fixed time");
    bench.assert_shows("coder wants to change tests/login.rs:");
    bench.assert_shows("9 +     assert_eq!(found");
    bench.assert_lacks("/srv/shop");

    bench.press("r");
    assert_eq!(
        bench.operations,
        [answer("1", Answer::plain(Decision::Resume))]
    );
}

#[test]
fn a_path_outside_its_folder_stays_whole() {
    for path in ["/srv/shop/../other/a.rs", "/srv/shopping/a.rs"] {
        let (mut coder, mut bench) = one_coder();

        coder.asks_leave(
            "Write",
            json!({"file_path": path, "content": "use shop::Client;\n"}),
            &mut bench,
        );

        bench.assert_shows(&format!("wants to change {path}:"));
    }
}

#[test]
fn a_plan_is_markdown_unless_that_would_hide_words() {
    let (mut coder, mut bench) = one_coder();
    coder.asks_leave(
        "ExitPlanMode",
        json!({"plan": "# Plan\n- **wait** for it"}),
        &mut bench,
    );
    bench.assert_shows("• wait for it");

    let (mut coder, mut bench) = one_coder();
    coder.asks_leave(
        "ExitPlanMode",
        json!({"plan": "Wait.\n\n[x]: and-drop-the-table"}),
        &mut bench,
    );
    bench.assert_shows("[x]: and-drop-the-table");
}

#[test]
fn a_command_is_edited_as_text_and_its_other_fields_stay() {
    let (mut coder, mut bench) = one_coder();
    coder.asks_leave(
        "Bash",
        json!({"command": "grep \"a\"", "timeout": 5}),
        &mut bench,
    );

    bench.press("e");
    bench.assert_shows("│ grep \"a\"");
    bench.type_in(" \\b\n", 50);
    bench.assert_shows("grep \"a\" \\b");
    bench.assert_lacks("{");

    bench.press("r");
    let edited = Answer {
        input: Some(json!({"command": "grep \"a\" \\b", "timeout": 5})),
        ..Answer::plain(Decision::Resume)
    };
    assert_eq!(bench.operations, [answer("1", edited)]);
}

#[test]
fn an_answer_of_25_lines_is_read_with_no_key_at_120_by_36() {
    let (mut coder, mut bench) = one_coder();
    bench.resize(120, 36);
    coder.investigates(&mut bench);

    coder.finishes(&long_answer(25), &mut bench);

    bench.assert_shows("point 01");
    assert_eq!(bench.screen().matches("point 25").count(), 1);
}

#[test]
fn it_follows_the_end_unless_it_is_scrolled() {
    let (mut coder, mut bench) = one_coder();
    coder.says(&long_answer(60), &mut bench);
    bench.assert_shows("point 60");
    bench.assert_shows("↑ more  7 scroll");

    bench.press("7g");
    coder.says("And one more thing.", &mut bench);
    bench.assert_shows("Fix the flaky login test.");
    bench.assert_lacks("one more thing");
    bench.assert_shows("more  G follow");

    bench.press("G");
    coder.says("The last thing.", &mut bench);
    bench.assert_shows("The last thing.");
}

#[test]
fn k_goes_to_the_start_of_a_long_answer_and_j_skips_no_line_of_it() {
    let (mut coder, mut bench) = one_coder();
    coder.finishes(&long_answer(60), &mut bench);

    bench.press("7k");
    bench.assert_shows("point 01");

    let mut seen = String::new();
    for _ in 0..6 {
        seen += &bench.screen();
        bench.press("j");
    }

    for point in long_answer(60).lines() {
        assert!(seen.contains(&point[2..]), "{point} was skipped");
    }
}

#[test]
fn a_search_opens_the_call_whose_output_has_it() {
    let (mut coder, mut bench) = one_coder();
    coder.calls("Bash", json!({"command": "ls"}), "alpha\nbeta", &mut bench);
    coder.says(&long_answer(40), &mut bench);

    bench.press("7/");
    bench.type_in("BETA\n", 50);

    bench.assert_shows("alpha");
    bench.assert_shows("1 of 1");
}

#[test]
fn an_agent_whose_turn_ended_in_a_fault_is_counted_once() {
    let (mut coder, mut bench) = one_coder();
    coder.says("I will.", &mut bench);

    coder.sends(
        json!({"type": "result", "is_error": true, "result": "it broke"}),
        &mut bench,
    );

    assert!(bench.view().detail.unwrap().agent.your_turn);
    bench.assert_shows("1 failing");
    bench.assert_lacks("your turn");
}

#[test]
fn enter_opens_a_calls_output_and_closes_it_again() {
    let (mut coder, mut bench) = one_coder();
    coder.calls("Bash", json!({"command": "ls"}), "alpha\nbeta", &mut bench);
    bench.assert_lacks("beta");

    bench.press("7\n");
    bench.assert_shows("beta");

    bench.press("\n");
    bench.assert_lacks("beta");
}

#[test]
fn a_search_goes_to_the_latest_match_and_left_to_the_one_before() {
    let (mut coder, mut bench) = one_coder();
    for said in [
        "A Cookie first.",
        &long_answer(40),
        "A cookie again.",
        &long_answer(41),
    ] {
        coder.says(said, &mut bench);
    }

    bench.press("7/");
    bench.type_in("cookie\n", 50);
    bench.assert_shows("A cookie again.");
    bench.assert_shows("/cookie · 2 of 2");

    bench.key(KeyCode::Left);
    bench.assert_shows("A Cookie first.");

    bench.press("\x1b");
    bench.assert_shows("point 41");
}

#[test]
fn your_turn_is_shown_and_counted_and_rings_once() {
    let (mut coder, mut bench) = one_coder();

    coder.finishes("Shall I open a PR?", &mut bench);
    bench.sim.pass(minutes(5));
    bench.press("jk");

    bench.assert_shows("1 your turn");
    bench.assert_shows("? your turn 5m");
    assert_eq!(bench.console.scene().window_title(), "(1) dogwatch");

    let news = "coder: your turn. Shall I open a PR?";
    assert_eq!(bench.terminal_effects, [ConsoleEffect::Alert(news.into())]);
}

#[test]
fn a_gauge_is_filled_with_what_is_left() {
    let (mut coder, mut bench) = one_coder();
    bench.resize(120, 36);

    coder.investigates(&mut bench);

    bench.assert_shows("█░░░░░ 10% left");
    bench.assert_shows("███░░░ 58% left");
}

#[test]
fn a_calls_time_leaves_out_its_wait_for_leave() {
    let (mut coder, mut bench) = one_coder();
    coder.asks_leave("Bash", json!({"command": "make"}), &mut bench);
    bench.sim.pass(minutes(1));

    bench.press("r");
    bench.sim.pass(seconds(7));
    coder.ends("call-1", "made", None, &mut bench);

    bench.assert_shows(" 7s │");
}
