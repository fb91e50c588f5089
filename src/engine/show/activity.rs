//! Log lines as an agent's feed shows them.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;

use crate::api::Tone::*;
use crate::api::*;
use crate::model::*;

/// Of each text in a line, the feed keeps this much. The log has it whole.
const TEXT_BYTES: usize = 4 << 10;
const HEADLINE_BYTES: usize = 300;
/// These have a pane of their own, or say nothing that the next line does not.
const UNFED: &[&str] = &[
    "heartbeat",
    "stderr",
    "budget",
    "step_started",
    "pause_closed",
    "dogwatch.picked",
    "dogwatch.admitted",
    "dogwatch.charged",
];

struct Clip;

impl TextVisitor for Clip {
    fn text(&self, text: &mut String) {
        if text.len() > TEXT_BYTES {
            *text = words::clip(text, TEXT_BYTES);
        }
    }
}

/// The line as the feed keeps it, if it does. This runs for every event, so it parses only what it must shorten.
pub fn for_feed(line: &Logged) -> Option<Logged> {
    const TYPE: &[u8] = br#""type":""#;
    static FINDER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(TYPE));
    let kind = line.json[FINDER.find(line.json.as_bytes())? + TYPE.len()..]
        .split('"')
        .next()?;
    if UNFED.contains(&kind) {
        return None;
    }
    if line.json.len() <= 2 * TEXT_BYTES {
        return Some(line.clone());
    }
    let mut event: Object = serde_json::from_str(&line.json).ok()?;
    for field in event.values_mut() {
        Clip.value(field);
        let json = field.to_string();
        if json.len() > 3 * TEXT_BYTES {
            *field = words::clip(&json, TEXT_BYTES).into();
        }
    }
    let json =
        Some(Value::Object(event).to_string()).filter(|json| json.len() <= 16 * TEXT_BYTES)?;
    Some(Logged {
        json: json.into(),
        ..line.clone()
    })
}

pub fn activity(line: &Logged, with_parts: bool) -> Option<Activity> {
    let event: Value = serde_json::from_str(&line.json).ok()?;
    let kind = event["type"].as_str()?;
    let (tone, label, text) = match kind.starts_with(FACT_PREFIX) {
        true => fact(serde_json::from_value(event.clone()).ok()?)?,
        false => said(kind, &event),
    };
    let part = |name: &str| {
        let whole = if event[name].is_string() {
            lenient::prose(&event[name])
        } else {
            format!("{:#}", event.get(name)?)
        };
        Some((name.to_owned(), whole))
    };
    let names = [
        "text", "detail", "input", "output", "summary", "why", "frame",
    ]
    .into_iter()
    .filter(|name| with_parts && !event[*name].is_null());
    Some(Activity {
        at: line.at,
        tone,
        label: label.into(),
        text: words::line(&text, HEADLINE_BYTES),
        parts: names.filter_map(part).collect(),
    })
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn said<'a>(kind: &'a str, event: &Value) -> (Tone, &'a str, String) {
    let field = |name: &str| lenient::prose(&event[name]);
    let fields = |names: &[&str]| joined(names.iter().map(|name| field(name)));
    let amount = |name: &str| lenient::amount(&event[name]).ok();
    let failed = event["ok"] == false;
    match kind {
        "step" => {
            let input = ["command", "file_path", "path"]
                .iter()
                .find_map(|key| event["input"].get(key))
                .unwrap_or(&event["input"]);
            (
                if failed { Bad } else { Plain },
                "step",
                joined([field("tool"), lenient::prose(input)]),
            )
        }
        "message" => (Plain, "says", field("text")),
        "model_error" => (Bad, "error", field("text")),
        "pause" => (
            Ask,
            "pause",
            fields(&[
                if event["message"].is_null() {
                    "reason"
                } else {
                    "message"
                },
                "detail",
            ]),
        ),
        "metric" => (
            Plain,
            "metric",
            joined([
                field("name"),
                amount("add")
                    .map(words::signed)
                    .unwrap_or_else(|| field("value")),
            ]),
        ),
        "finding" => (Quiet, "finding", fields(&["id", "state", "title"])),
        "spend" => (
            Quiet,
            "spend",
            words::quantity(amount("amount").unwrap_or_default(), &field("unit")),
        ),
        "result" => {
            let denied = Some(field("denied"))
                .filter(|it| !it.is_empty())
                .map(|tools| format!("(not allowed: {tools})"));
            let text = field(if event["summary"].is_null() {
                "output"
            } else {
                "summary"
            });
            (
                if failed { Bad } else { Good },
                "result",
                joined([text, denied.unwrap_or_default()]),
            )
        }
        _ => {
            let own =
                event.as_object().into_iter().flatten().filter(|(key, _)| {
                    !["ts", "agent", "type", "event_id"].contains(&key.as_str())
                });
            (
                Quiet,
                "event",
                joined(
                    std::iter::once(kind.to_owned())
                        .chain(own.map(|(key, value)| format!("{key}={value}"))),
                ),
            )
        }
    }
}

fn fact(fact: Fact) -> Option<(Tone, &'static str, String)> {
    let or_nothing = Option::unwrap_or_default;
    Some(match fact {
        Fact::RunStarted { run, finding, .. } => (
            Quiet,
            "run",
            joined([
                format!("{run} started"),
                or_nothing(finding.as_deref().map(String::from)),
            ]),
        ),
        Fact::RunEnded {
            run,
            failed: true,
            summary,
            ..
        } => (Bad, "run", format!("{run} failed: {}", or_nothing(summary))),
        Fact::RunEnded {
            run,
            ended_by,
            spend,
            ..
        } => (
            Quiet,
            "run",
            joined([format!("{run} ended ({ended_by})"), words::spend(&spend)]),
        ),
        Fact::Pause {
            state: PauseState::Answered,
            decision,
            by,
            note,
            option,
            ..
        } => {
            let did = if decision == Some(Decision::Resume) {
                "resumed"
            } else {
                "cancelled"
            };
            (
                Ask,
                "answer",
                joined([
                    format!("{did} by {}", or_nothing(by)),
                    or_nothing(option),
                    or_nothing(note),
                ]),
            )
        }
        Fact::Pause {
            state,
            why: Some(why),
            ..
        } => (Ask, "pause", format!("{state}: {why}")),
        Fact::Tick { missed } => (
            Plain,
            "tick",
            format!("caught up once for {}", words::count(missed, "missed tick")),
        ),
        Fact::Refused { finding, why } => (
            Plain,
            "refused",
            joined([or_nothing(finding.as_deref().map(String::from)), why]),
        ),
        Fact::Finding { id, state, why, .. } => {
            let tone = match state {
                FindingState::Done => Good,
                FindingState::Blocked | FindingState::Parked | FindingState::Failed => Bad,
                _ => Quiet,
            };
            (
                tone,
                "finding",
                joined([id.to_string(), state.to_string(), or_nothing(why)]),
            )
        }
        Fact::Changed { commits, files, .. } => (
            Good,
            "git",
            joined([words::count(commits, "commit"), files.join(", ")]),
        ),
        Fact::Operator { did, text, by } => (
            Ask,
            "operator",
            joined([format!("{by}: {did}"), or_nothing(text)]),
        ),
        Fact::Connection { error: None } => (Quiet, "link", "connected".into()),
        Fact::Connection { error: Some(error) } => (Bad, "link", error),
        Fact::Check { name, ok, detail } => (
            if ok { Good } else { Bad },
            "check",
            format!("{name}: {detail}"),
        ),
        Fact::Skipped { why } => (Bad, "skipped", why),
        Fact::Verdict { verdict, causes } => {
            let evidence = causes.into_iter().next().map(|cause| cause.evidence);
            (
                if verdict.is_fault() { Bad } else { Quiet },
                "verdict",
                joined([verdict.to_string(), or_nothing(evidence)]),
            )
        }
        Fact::Note { text } => (Plain, "note", text),
        _ => return None,
    })
}
