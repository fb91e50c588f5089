//! What the operator sees.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn resize(bench: &mut Bench, width: u16, height: u16) {
    bench.buffer = Buffer::empty(Rect::new(0, 0, width, height));
    bench.receive(Incoming::Terminal(TerminalEvent::Resize(width, height)));
}

fn snapshot(name: &str, bench: &mut Bench) {
    let screens = [(80, 24), (120, 36)].map(|(width, height)| {
        resize(bench, width, height);
        bench.screen()
    });
    insta::assert_snapshot!(name, screens.join("\n"));
}

#[test]
fn every_screen() {
    let mut bench = Bench::new(night(), 80, 24);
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
        ("activity", "7kk"),
        ("runs", "8"),
        ("filter", "\x1b5/lint-3"),
    ];
    for (name, keys) in tour {
        bench.press(keys);
        snapshot(name, &mut bench);
    }
    bench.press("\x1b");
    resize(&mut bench, 200, 60);
    insta::assert_snapshot!("large", bench.screen());
    bench.receive(Incoming::Standing(Standing::Gone(
        "The supervisor is gone".into(),
    )));
    snapshot("gone", &mut bench);
    snapshot("welcome", &mut Bench::new(Sim::watching(""), 80, 24));
}

#[test]
fn a_replay_plays_steps_and_jumps() {
    let log = include_bytes!("../../../assets/examples/spinning.jsonl");
    let mut replay = crate::supervisor::Replay::read(
        &log[..],
        crate::supervisor::LogSource {
            agent: "log".into(),
            protocol: Protocol::Native,
        },
        Default::default(),
        &Default::default(),
        None,
    )
    .unwrap();
    replay.seek(Seek::Rewind);
    replay.seek(Seek::NextMoment);
    let view = replay.view(&Query {
        reach: 9,
        ..Query::default()
    });
    assert_eq!(
        (view.now.to_string(), view.agents.rows[0].verdict),
        ("2026-03-02 09:30:00 UTC".into(), Verdict::Spinning)
    );
    let screens = [(80, 24), (120, 36)].map(|(width, height)| {
        let mut bench = Bench::new(Sim::watching(""), width, height);
        bench.console.view = view.clone();
        bench.buffer.reset();
        bench.console.draw(&mut bench.buffer, bench.now);
        bench.screen()
    });
    insta::assert_snapshot!("replay", screens.join("\n"));
    replay.seek(Seek::Toggle);
    replay.play(Duration::from_secs(60));
    assert_eq!(replay.snapshot().now - view.now, Span::hours(1));
}

#[test]
fn ascii_and_no_color_leave_nothing_else() {
    let mut bench = Bench::new(Sim::watching("[agents.a]"), 120, 36);
    bench.sim.pass(minutes(1));
    bench.console.options.theme = Theme::of(
        &[("NO_COLOR".into(), "1".into()), ("LANG".into(), "C".into())].into(),
        None,
    );
    bench.settle();
    assert!(bench.screen().is_ascii() && bench.screen().contains("o idle"));
    assert!(
        bench
            .buffer
            .content
            .iter()
            .all(|cell| cell.fg == ratatui::style::Color::Reset)
    );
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

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_keys_size_or_text_panic_or_reach_the_terminal(
        text in hostile_text(),
        moves in prop::collection::vec((prop::sample::select("jkgG12345678z\n\x1b/?neirw]osxy".chars().collect::<Vec<_>>()), prop_oneof![1..12_u16, 1..130_u16], 1..50_u16), 30),
    ) {
        let events = [
            json!({"type": "pause", "resume_token": 1, "message": text, "detail": text, "reason": text, "options": [text], "input": {"a": text}}),
            json!({"type": "step", "tool": text, "input": text, "output": text}),
            json!({"type": "metric", "name": text, "add": -3}),
            json!({"type": "finding", "id": text, "title": text, "action": text}),
            json!({"type": "budget", "name": text, "limit": 0, "used": 2, "window": text}),
            json!({"type": "spend", "amount": 1, "unit": text}),
        ];
        let mut sim = Sim::new("[agents.'汉👩‍💻']\ncommand = 'x'", move |_, _| Play { seconds: 99, ..prints(events.clone()) });
        sim.pass(Span::seconds(2));
        let mut bench = Bench::new(sim, 80, 24);
        bench.stderr = vec![TailLine { source: text.clone(), text, ..TailLine::default() }];
        for (key, width, height) in moves {
            resize(&mut bench, width, height);
            bench.type_in(&key.to_string(), 500);
            prop_assert!(bench.buffer.content.iter().all(|cell| !cell.symbol().contains(|c: char| c.is_control() || c == '\u{202e}')), "a control reached the screen");
            let screen = bench.screen();
            let mut framed = screen.lines().filter(|row| row.starts_with('│') && bench.console.overlay.is_none() && width > 1);
            prop_assert!(framed.all(|row| row.ends_with(['│', '╮', '╯']) && crate::text::width(row) == usize::from(width)), "{screen}");
        }
    }
}
