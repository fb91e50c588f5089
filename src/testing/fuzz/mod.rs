//! A seeded mutation fuzzer for every parser of ours, and for the engine behind them. Nothing may
//! panic. The targets for a module's private parsers are beside them, each in a `fuzz.rs`.
//!
//! `DOGWATCH_FUZZ_ROUNDS` and `DOGWATCH_FUZZ_SEED` turn the quick test into a long run.

mod literals;
mod mutator;
pub mod samples;
mod texts;

use std::mem;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

pub use self::literals::literals_in;
use self::mutator::Mutator;
pub use self::mutator::for_each_round;
use self::samples::sample_logs;
use crate::api::{Query, Snapshot, View};
use crate::config::{self, Config, Context};
use crate::filter::Filter;
use crate::model::{Answer, Body, Decision, Environment, Time, lenient};
use crate::probe;
use crate::protocol::{self, Conversation, Setup};
use crate::supervisor::{Checkup, LogBytes, LogSource, Replay, ReplayWindow};
use crate::testing::sim::LESSONS;
use crate::text::{self, Masker};
use crate::transport::{Framer, Rings};

pub const QUICK_ROUNDS: usize = 300;
/// A round of stderr costs far less than one of the others.
const QUICK_STDERR_ROUNDS: usize = 500;

/// After one line in this many the operator says something, and after another interrupts.
const OPERATOR_ODDS: usize = 12;

const FILTER: &str = r#"def name($a; f): "é \($a | f) \u00e9"; # 汉
    . as {kind: $kind, data: [$first]} | label $out
    | if $kind == "halt" then {type: "pause", "resume_token": .id, (.key): @base64 "\(.)"}
      elif .n[1:-2]? // 1e3 > 0 then reduce .[] as $x (0; . + $x), break $out
      else try name(.; .a.b |= -1) catch empty end"#;

const SECRET: &str = "hunter2-sécret";
const STDERR: &str = "a \x1b[31mhunter2-sécret\x1b[0m\r\n\
                      \x1b]0;t\x07 Bearer abcdefghijklmnopqrstuvwxyz 汉👩‍💻\n\
                      2026-01-15 18:00:00+08:00\n\
                      1,234.5";

#[test]
fn any_log_gives_a_snapshot_that_reads_back() {
    let samples = sample_logs();
    let masker = Arc::new(Masker::default());
    let query = Query {
        deep: true,
        reach: 9,
        ..Query::default()
    };

    for_each_round(QUICK_ROUNDS, |mutator| {
        let sample = mutator.pick(&samples);
        let log = mutator.damage_log(&sample.frames);
        let source = LogSource {
            agent: "a".into(),
            protocol: sample.protocol,
            filter: None,
        };

        let window = ReplayWindow::default();
        let replay = Replay::of_log(
            LogBytes::of_stream(&log[..]).unwrap(),
            source,
            Config::default(),
            masker.clone(),
            window,
        );
        let mut replay = replay.unwrap();

        serde_json::from_value::<Snapshot>(json!(replay.snapshot())).unwrap();
        serde_json::from_value::<View>(json!(replay.view(&query))).unwrap();
    });
}

#[test]
fn any_conversation_sends_only_objects() {
    let samples = sample_logs();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let sample = mutator.pick(&samples);
        let log = mutator.damage_log(&sample.frames);

        let mut conversation = Conversation::new(sample.protocol, Setup::default());
        conversation.start();

        for line in log.split(|byte| *byte == b'\n') {
            conversation.line(line);
            read_in_every_other_way(line);
            act_as_operator(&mut conversation, mutator);
        }

        for frame in &conversation.out.sends {
            assert!(frame.is_object(), "{frame}");
        }
    });
}

#[test]
fn any_filter_is_checked_and_its_mistake_has_a_remedy() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        let damaged = mutator.damage_text(FILTER);

        if let Err(mistake) = Filter::parse(&String::from_utf8_lossy(&damaged)) {
            assert!(mistake.help.is_some(), "{mistake}");
        }
    });
}

/// Reads `line` as a hook's frame, as a scanner's output and as a line of the log.
fn read_in_every_other_way(line: &[u8]) {
    let frame: Value = serde_json::from_slice(line).unwrap_or_default();
    let text = String::from_utf8_lossy(line);

    let call = protocol::hook::HookCall::new(frame);
    call.events_at(&call.moment());
    if let Some(prompt) = call.prompt(call.cwd()) {
        prompt.questions("");
    }

    drop(protocol::scan(&text));
    protocol::read_logged(&text);
    protocol::hook::shows_decided(line, "call");
}

/// Answers each new pause at random, and now and then says something or interrupts.
fn act_as_operator(conversation: &mut Conversation, mutator: &mut Mutator) {
    for event in mem::take(&mut conversation.out.events) {
        let Body::Pause(question) = event.body else {
            continue;
        };

        let input = mutator.odd_value();
        let mut answer = Answer::plain(*mutator.pick(Decision::ALL));
        if !input.is_null() {
            answer.input = Some(input);
        }

        conversation.answer(&question.resume_token, &answer);
    }

    match mutator.below(OPERATOR_ODDS) {
        0 => conversation.say("go on"),
        1 => conversation.interrupt(),
        _ => {}
    }
}

#[test]
fn any_config_is_read_or_refused_with_its_place() {
    let samples = [
        include_str!("../../../assets/demo.toml"),
        include_str!("../../../assets/examples/overnight-coder/dogwatch.toml"),
        LESSONS,
    ];

    for_each_round(QUICK_ROUNDS, |mutator| {
        let sample = mutator.pick(&samples);
        let Ok(text) = text::decode(&mutator.damage_text(sample)) else {
            return;
        };

        match config::parse(&text, Some(Path::new("/c.toml")), &Context::default()) {
            Ok(config) => drop(Checkup::of(config, &Environment::new())),
            Err(error) => assert!(error.to_string().starts_with("/c.toml:"), "{error}"),
        }
    });
}

#[test]
fn any_bytes_give_lines_that_are_safe_to_show() {
    let mut masker = Masker::default();
    masker.learn([SECRET]);

    for_each_round(QUICK_STDERR_ROUNDS, |mutator| {
        let bytes = mutator.damage_text(STDERR);

        // Small enough that lines, and the secret, are cut at every place.
        let max_frame = mutator.below(60);
        let max_tail = mutator.below(150);
        let read_size = 1 + mutator.below(20);

        let mut framer = Framer::new(max_frame);
        let mut tails = Rings::default();
        let ring = tails.open("", None, max_tail);

        for piece in bytes.chunks(read_size) {
            framer.feed(piece, &mut |_| {});
            tails.push(ring, piece, Time::UNIX_EPOCH);

            for line in tails.lines(None, None, 9, &masker) {
                assert_safe_to_show(&line.text);
                read_as_every_kind_of_text(&line.text);
            }
        }
    });
}

fn assert_safe_to_show(line: &str) {
    let without_colours = line.replace("\x1b[", "");

    assert!(!line.contains(SECRET), "{line:?}");
    assert!(!without_colours.contains(char::is_control), "{line:?}");
}

fn read_as_every_kind_of_text(line: &str) {
    drop(lenient::time(&line.into()));
    drop(probe::metric_from_output(line));
    drop(text::markdown(line));
}
