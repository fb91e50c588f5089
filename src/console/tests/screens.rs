//! What the operator sees.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use ratatui::style::Color;
use serde_json::{Value, json};

use super::bench::{Bench, ENDLESS_SECONDS, pause};
use super::coders::{Coder, empty_bench};
use crate::api::{Query, Seek};
use crate::console::{Incoming, Options, Standing, Theme};
use crate::model::{Environment, Protocol, RunId, Span, TailLine, Verdict};
use crate::supervisor::{LogBytes, Replay};
use crate::testing::sim::{self, Launch, Play, Purpose, Sim, minutes, prints};
use crate::text;

/// The width and height of each screen in a snapshot.
const SIZES: [(u16, u16); 2] = [(80, 24), (120, 36)];

fn coders_events() -> [Value; 4] {
    [
        json!({"type": "step", "tool": "Bash", "input": {"command": "cargo test"}, "output": "212 passed"}),
        json!({"type": "spend", "amount": 6.12}),
        pause(1, "git push origin fix/flaky-login"),
        json!({
            "type": "pause",
            "resume_token": 2,
            "message": "wants to change 汉字.rs:",
            "detail": "@@ -1 +1 @@\n-old\n+new\u{202e}",
            "options": ["once", "always"],
            "expires_in": 900,
        }),
    ]
}

fn night_script(launch: &Launch, machine: &mut sim::Machine) -> Play {
    let is_coder = launch.agent.as_deref() == Some("coder");
    let is_work = matches!(launch.purpose, Purpose::Work);

    if is_coder && launch.run == Some(RunId::new(1)) {
        sim::exits(0)
    } else if is_coder {
        Play {
            seconds: ENDLESS_SECONDS,
            ..prints(coders_events())
        }
    } else if is_work && machine.metric("reviewed") == 8 {
        sim::exits(1)
    } else {
        sim::lessons(launch, machine)
    }
}

/// Returns a coder with two pauses, and a tutor that has worked for two days and has just failed.
fn night() -> Sim {
    let coder = "[agents.coder]\ncommand = 'x'\nevery = '2d'\nsilent_after = '9d'";

    let mut sim = Sim::new(&format!("{coder}\n{}", sim::LESSONS), night_script);
    sim.pass(Span::days(2) + minutes(2));

    sim
}

fn snapshot(name: &str, bench: &mut Bench) {
    let screens = SIZES.map(|(width, height)| {
        bench.resize(width, height);
        bench.screen()
    });

    insta::assert_snapshot!(name, screens.join("\n"));
}

#[test]
fn every_screen() {
    let tour = [
        ("dashboard", ""),
        ("note", "n"),
        ("input", "\x1be"),
        ("instruction", "\x1bi"),
        ("stop", "\x1bx"),
        ("help", "\x1b?"),
        ("pauses", "\x1b2z]"),
        ("work_loop", "\x1b1j"),
        ("explain", "\n"),
        ("deltas", "3"),
        ("budgets", "4"),
        ("findings", "5"),
        ("stderr", "6w"),
        ("conversation", "7kk"),
        ("runs", "8"),
        ("filter", "\x1b5/lint-3"),
    ];

    let mut bench = Bench::new(night());
    for (name, keys) in tour {
        bench.press(keys);
        snapshot(name, &mut bench);
    }

    bench.press("\x1b");
    bench.resize(200, 60);
    insta::assert_snapshot!("large", bench.screen());

    let gone = Standing::Gone("The supervisor is gone".into());
    bench.receive(Incoming::Standing(gone));
    snapshot("gone", &mut bench);

    snapshot("welcome", &mut Bench::new(Sim::watching("")));
}

/// Returns a console on a coder with an edit to approve, and on one that has answered.
fn two_coders(options: Options) -> Bench {
    let mut bench = empty_bench(options);

    let mut coder = Coder::start("coder", "Fix the flaky login test.", &mut bench);
    coder.investigates(&mut bench);
    coder.asks_to_edit(&mut bench);

    let answer = "## 完成\n\n更新日志已经写好了，其中列出了自上次发布以来的所有更改，并按照重要程度排序。\n\n\
                  1. Search ignores accents.\n2. An export keeps its last row.\n\n\
                  ```sh\ngit log --oneline\n```\n\nShall I open a [pull request](https://example.com/pr)?";
    Coder::start("文档", "更新更改日志", &mut bench).finishes(answer, &mut bench);

    bench
}

#[test]
fn every_screen_of_coding_agents() {
    let tour = [
        ("coder", ""),
        ("coder_output", "7kk\n"),
        ("coder_search", "\x1b/cookie\n"),
        ("coder_card_in_full", "\x1b2z"),
        ("coder_your_turn", "\x1b1t"),
        ("coder_reply", "iYes"),
        ("commands", "\x1b:st"),
        ("new_agent", "\x1bNcodex\n\nAdd a test"),
    ];

    let mut bench = two_coders(Options::default());
    for (name, keys) in tour {
        bench.press(keys);
        snapshot(name, &mut bench);
    }

    let mut bench = two_coders(Options::default());
    bench.resize(200, 55);
    insta::assert_snapshot!("coder_large", bench.screen());

    let env = Environment::from([("LANG".into(), "C".into())]);
    let options = Options {
        theme: Theme::of(&env, None),
        ..Options::default()
    };
    snapshot("coder_ascii", &mut two_coders(options));
}

#[test]
fn a_replay_plays_steps_and_jumps() {
    let log = include_bytes!("../../../assets/examples/spinning.jsonl");
    let mut replay = Replay::of_log(
        LogBytes::of_stream(&log[..]).unwrap(),
        crate::supervisor::LogSource {
            agent: "log".into(),
            protocol: Protocol::Native,
            filter: None,
        },
        Default::default(),
        Default::default(),
        Default::default(),
    )
    .unwrap();

    replay.seek(Seek::Rewind);
    replay.seek(Seek::NextMoment);
    let view = replay.view(&Query {
        reach: 9,
        ..Query::default()
    });
    assert_eq!(view.now.to_string(), "2026-03-02 09:30:00 UTC");
    assert_eq!(view.agents.rows[0].verdict, Verdict::Spinning);

    let screens = SIZES.map(|(width, height)| {
        let mut bench = Bench::new(Sim::watching(""));
        bench.resize(width, height);
        bench.show(view.clone());
        bench.screen()
    });
    insta::assert_snapshot!("replay", screens.join("\n"));

    replay.seek(Seek::Toggle);
    replay.play(Duration::from_secs(60));
    assert_eq!(replay.snapshot().now - view.now, Span::hours(1));
}

#[test]
fn the_help_scrolls_to_its_end_over_a_short_text() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    bench.resize(60, 24);

    bench.press("\n?");
    bench.assert_lacks("this help");

    bench.press("G");
    bench.assert_shows("this help");
}

#[test]
fn ascii_and_no_color_leave_nothing_else() {
    let env = Environment::from([("NO_COLOR".into(), "1".into()), ("LANG".into(), "C".into())]);
    let options = Options {
        theme: Theme::of(&env, None),
        ..Options::default()
    };

    let mut bench = Bench::with_options(Sim::watching("[agents.a]"), options);
    bench.sim.pass(minutes(1));
    bench.resize(120, 36);

    let screen = bench.screen();
    assert!(screen.is_ascii(), "{screen}");
    bench.assert_shows("o idle");

    let mut cells = bench.buffer.content.iter();
    assert_eq!(cells.find(|cell| cell.fg != Color::Reset), None);
}

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "\x1b[2J",
        "\x1b]52;c;x\x07",
        "\x1b[31m",
        "\u{9b}",
        "\r",
        "\n",
        "\t",
        "\u{202e}",
        "汉",
        "👩‍💻",
        "e\u{301}",
        "a",
        " ",
        "@@",
        "wide wide wide wide",
    ];

    prop::collection::vec(prop::sample::select(pieces), 1..30)
        .prop_map(|pieces| format!("x{}", pieces.concat()))
}

/// A key, pressed on a screen of some size.
#[derive(Debug)]
struct Turn {
    key: char,
    width: u16,
    height: u16,
}

fn turn() -> impl Strategy<Value = Turn> {
    let keys: Vec<char> = "jkgG12345678z\n\x1b/?neirw]osxy:Ndtf".chars().collect();
    let widths = prop_oneof![1..12_u16, 1..130_u16];

    (prop::sample::select(keys), widths, 1..50_u16).prop_map(|(key, width, height)| Turn {
        key,
        width,
        height,
    })
}

/// Opens a console on an agent that has put this text in every field that it can.
fn bench_full_of(text: &str) -> Bench {
    let events = [
        json!({"type": "pause", "resume_token": 1, "message": text, "detail": text, "reason": text, "options": [text], "input": {"a": text}}),
        json!({"type": "step", "tool": text, "input": text, "output": text}),
        json!({"type": "message", "text": format!("# {text}\n- [{text}]({text})\n\n|{text}|\n|-|\n```\n{text}")}),
        json!({"type": "metric", "name": text, "add": -3}),
        json!({"type": "finding", "id": text, "title": text, "action": text}),
        json!({"type": "budget", "name": text, "limit": 0, "used": 2, "window": text}),
        json!({"type": "spend", "amount": 1, "unit": text}),
    ];
    let mut sim = Sim::new("[agents.'汉👩‍💻']\ncommand = 'x'", move |_, _| {
        Play {
            seconds: 99,
            ..prints(events.clone())
        }
    });
    sim.pass(Span::seconds(2));

    let mut bench = Bench::new(sim);
    bench.stderr = vec![TailLine {
        source: text.to_owned(),
        text: text.to_owned(),
        ..TailLine::default()
    }];

    bench
}

fn assert_no_control_on_screen(bench: &Bench) {
    let is_control = |character: char| character.is_control() || character == '\u{202e}';

    let mut cells = bench.buffer.content.iter();
    assert_eq!(cells.find(|cell| cell.symbol().contains(is_control)), None);
}

fn assert_borders_are_whole(bench: &Bench) {
    let screen = bench.screen();

    for row in screen.lines().filter(|row| row.starts_with('│')) {
        // The rest of the row may be a pane that is one line.
        if !row.ends_with(['│', '┃', '╮', '╯']) {
            assert!(row.matches(['│', '┃']).count() >= 2, "{screen}");
            continue;
        }

        assert_eq!(
            text::width(row),
            usize::from(bench.buffer.area.width),
            "{screen}"
        );
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_keys_size_or_text_panic_or_reach_the_terminal(
        text in hostile_text(),
        turns in prop::collection::vec(turn(), 30),
    ) {
        let mut bench = bench_full_of(&text);

        for turn in turns {
            bench.resize(turn.width, turn.height);
            bench.type_in(&turn.key.to_string(), 500);

            assert_no_control_on_screen(&bench);
            if !bench.console.has_overlay() && turn.width > 1 {
                assert_borders_are_whole(&bench);
            }
        }
    }
}
