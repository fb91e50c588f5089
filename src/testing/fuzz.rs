//! A seeded mutation fuzzer for every parser of ours, and for the engine behind them. Nothing may panic.
//!
//! `DOGWATCH_FUZZ_ROUNDS` and `DOGWATCH_FUZZ_SEED` turn the quick test into a long run.

use std::path::Path;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::api::*;
use crate::config::{self, Context};
use crate::model::*;
use crate::protocol::{self, Conversation, Setup};
use crate::supervisor::Replay;
use crate::testing::recordings::recordings;
use crate::text::{self, Masker};
use crate::transport::{Framer, Tails};

const NATIVE: &str = r#"{"type":"pause","resume_token":1,"message":"m","options":["a"],"input":{"command":"rm -rf /"},"expires_in":5,"ts":1768471200}
{"type":"step","tool":"t","input":"took 5 ms at 10:00:01","output":"0x7f3a9c0010","ok":true,"event_id":"a"}
{"type":"metric","name":"m","value":3,"goal":9,"better":"down","ts":"2026-01-15T11:00:00Z"}
{"type":"metric","name":"n","add":1,"agent":"b"}
{"type":"finding","id":"f","action":"fix","cost":6,"budget":"b","moves":"m","state":"done","priority":2}
{"type":"spend","amount":0.5,"unit":"usd","tokens":{"input":1}}
{"type":"budget","name":"b","limit":4,"used":1,"window":"hour","resets_at":1768481200}
{"type":"stderr","text":"\u001b[31mx","source":"s"}
{"type":"dogwatch.run_started","run":1,"finding":"f","reserved":{}}
{"type":"dogwatch.away","since":"2026-01-15T10:30:00Z"}
{"type":"result","ok":false,"retry_after":5,"summary":"resets 3pm (Europe/Paris)"}"#;

struct Fuzzer(TestRng);

impl Fuzzer {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count.max(1)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn odd_value(&mut self) -> Value {
        let odd = json!([
            null,
            true,
            "",
            "é👩‍💻汉\u{202e}\u{0}",
            "9999-12-31T23:59:59Z",
            "8999-12-31T23:59:59Z",
            -1,
            0,
            1e308,
            -1e18,
            9e12,
            u64::MAX,
            i64::MIN,
            [],
            [[]],
            {},
            "resets 99:99",
            "NaN"
        ]);
        self.pick(odd.as_array().unwrap())
    }

    fn value(&mut self, value: &mut Value) {
        let children: Vec<&mut Value> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => Vec::new(),
        };
        let place = self.below(children.len() + 1);
        match children.into_iter().nth(place) {
            Some(child) => self.value(child),
            None => *value = self.odd_value(),
        }
    }

    fn bytes(&mut self, text: &str) -> Vec<u8> {
        let pieces: [&[u8]; 14] = [
            b"\n",
            b"\"",
            b"\xff\xfe",
            b"\0",
            b"\x1b[",
            b"m",
            b"{",
            b"=",
            b"99999999999999",
            b"-",
            b"${",
            b"0",
            "汉".as_bytes(),
            b"999999y",
        ];
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=self.below(3) {
            let start = self.below(bytes.len());
            let end = bytes.len().min(start + self.below(4));
            bytes.splice(start..end, self.pick(&pieces).iter().copied());
        }
        bytes
    }

    fn log(&mut self, lines: &[Value]) -> Vec<u8> {
        let mut lines = lines.to_vec();
        for _ in 0..=self.below(6) {
            let place = self.below(lines.len());
            self.value(&mut lines[place]);
            let extra = self.pick(&lines);
            lines.insert(place, extra);
        }
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        if self.below(4) == 0 {
            self.bytes(&text)
        } else {
            text.into_bytes()
        }
    }
}

fn rounds(quick: usize, mut round: impl FnMut(&mut Fuzzer)) {
    let setting = |name: &str| {
        std::env::var(name)
            .ok()
            .and_then(|value| value.parse::<usize>().ok())
    };
    let mut fuzzer = Fuzzer(TestRng::from_seed(
        RngAlgorithm::ChaCha,
        &[setting("DOGWATCH_FUZZ_SEED").unwrap_or(1) as u8; 32],
    ));
    for _ in 0..setting("DOGWATCH_FUZZ_ROUNDS").unwrap_or(quick) {
        round(&mut fuzzer);
    }
}

fn logs() -> Vec<(Protocol, Vec<Value>)> {
    use Protocol::*;
    let frames = |text: &str| -> Vec<Value> {
        let lines = text.lines().filter_map(|line| {
            serde_json::from_str::<Value>(line.trim_start_matches("data:")).ok()
        });
        lines
            .filter(|line| line["dir"] != "in")
            .map(|line| line.get("msg").unwrap_or(&line).clone())
            .collect()
    };
    let folders = [
        ("claude", Claude),
        ("codex-app-server", Codex),
        ("codex-exec", CodexExec),
        ("gemini-acp", Acp),
        ("pi-rpc", Pi),
        ("ag-ui", AgUi),
        ("claude-hooks", Claude),
    ];
    let recorded = folders.into_iter().flat_map(|(folder, protocol)| {
        recordings(folder)
            .into_iter()
            .map(move |(_, text)| (protocol, frames(&text)))
    });
    recorded
        .chain(std::iter::repeat_n((Native, frames(NATIVE)), 60))
        .collect()
}

#[test]
fn any_log_gives_a_snapshot_that_reads_back() {
    let (logs, masker) = (logs(), Masker::default());
    rounds(300, |fuzzer| {
        let (protocol, lines) = fuzzer.pick(&logs);
        let mut replay = Replay::read(
            &fuzzer.log(&lines)[..],
            ("a".into(), protocol),
            Default::default(),
            &masker,
            None,
        )
        .unwrap();
        serde_json::from_value::<Snapshot>(json!(replay.snapshot())).unwrap();
        serde_json::from_value::<View>(json!(replay.view(&Query {
            deep: true,
            reach: 9,
            ..Query::default()
        })))
        .unwrap();
    });
}

#[test]
fn any_conversation_sends_only_objects() {
    let logs = logs();
    rounds(300, |fuzzer| {
        let (protocol, lines) = fuzzer.pick(&logs);
        let mut conversation = Conversation::new(protocol, Setup::default());
        conversation.start();
        for line in fuzzer.log(&lines).split(|byte| *byte == b'\n') {
            conversation.line(line);
            let frame = serde_json::from_slice(line).unwrap_or_default();
            if let Some(prompt) = protocol::hook::call(&frame).prompt {
                drop(prompt.questions(""));
            }
            drop(protocol::scan(&String::from_utf8_lossy(line)));
            for event in std::mem::take(&mut conversation.out.events) {
                let Body::Pause(question) = event.body else {
                    continue;
                };
                let answer = Answer {
                    input: Some(fuzzer.odd_value()).filter(|it| !it.is_null()),
                    ..Answer::plain(fuzzer.pick(Decision::ALL))
                };
                conversation.answer(&question.resume_token, &answer);
            }
            match fuzzer.below(12) {
                0 => conversation.say("go on"),
                1 => conversation.interrupt(),
                _ => {}
            }
        }
        assert!(conversation.out.sends.iter().all(Value::is_object));
    });
}

#[test]
fn any_config_is_read_or_refused_with_its_place() {
    let configs = [
        include_str!("../../assets/demo.toml"),
        include_str!("../../assets/examples/overnight-coder/dogwatch.toml"),
        crate::testing::sim::LESSONS,
    ];
    rounds(300, |fuzzer| {
        let config = fuzzer.pick(&configs);
        let Ok(text) = text::decode(&fuzzer.bytes(config)) else {
            return;
        };
        match config::parse(&text, Some(Path::new("/c.toml")), &Context::default()) {
            Ok(config) => drop(crate::supervisor::Offline::doctor(
                config,
                &Environment::new(),
            )),
            Err(error) => assert!(error.to_string().starts_with("/c.toml:"), "{error}"),
        }
    });
}

#[test]
fn any_bytes_give_lines_that_are_safe_to_show() {
    let mut masker = Masker::default();
    masker.learn(["hunter2-sécret"]);
    rounds(500, |fuzzer| {
        let bytes = fuzzer.bytes("a \x1b[31mhunter2-sécret\x1b[0m\r\n\x1b]0;t\x07 Bearer abcdefghijklmnopqrstuvwxyz 汉👩‍💻\n2026-01-15 18:00:00+08:00\n1,234.5");
        let (mut tails, mut framer) = (Tails::default(), Framer::new(fuzzer.below(60)));
        let ring = tails.open("", None, fuzzer.below(150));
        for piece in bytes.chunks(1 + fuzzer.below(20)) {
            framer.feed(piece, &mut |_| {});
            tails.push(ring, piece, Time::default());
            for line in tails.lines(None, None, 9, &masker) {
                assert!(
                    !line.text.contains("hunter2-sécret")
                        && !line.text.replace("\x1b[", "").contains(char::is_control),
                    "{:?}",
                    line.text
                );
                drop((
                    lenient::time(&line.text.as_str().into()),
                    crate::probe::metric_from_output(&line.text),
                    text::markdown(&line.text),
                ));
            }
        }
    });
}
