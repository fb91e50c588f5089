//! Every recording of a real agent, replayed through its adapter. The recorded operator's moves are made again
//! through the adapter, and the snapshot shows what we made of them: pauses, answers, steps, outcome and spend.

use std::collections::BTreeMap;

use serde_json::Value;

use super::approval::ALLOW_SESSION;
use super::json::Loose;
use super::*;
use crate::model::*;
use crate::testing::recordings::recordings;

#[derive(Default)]
struct Trace {
    lines: Vec<String>,
    open: Vec<Question>,
    spend: Spend,
    sent: Vec<Value>,
}

impl Trace {
    fn take(&mut self, out: &mut Out) {
        assert_eq!(out.skipped, []);
        let short = |value: &Value| words::line(&lenient::prose(value), 70);
        for event in std::mem::take(&mut out.events) {
            let line = match event.body {
                Body::Spend(spent) => {
                    *self.spend.entry(spent.unit).or_default() += spent.amount;
                    continue;
                }
                Body::Pause(it) => {
                    self.open.push((*it).clone());
                    format!(
                        "pause {} {:?}",
                        short(
                            &format!("{} {}", it.message.unwrap(), it.detail.unwrap_or_default())
                                .into()
                        ),
                        it.options
                    )
                }
                Body::PauseClosed { resume_token } => {
                    match self
                        .open
                        .extract_if(.., |it| it.resume_token == resume_token)
                        .count()
                    {
                        0 => continue,
                        _ => "withdrawn".into(),
                    }
                }
                Body::Step(it) => format!("step {} ok={:?} {}", it.tool, it.ok, short(&it.output)),
                Body::Result(it) => format!(
                    "result ok={} {:?} {:?} {}",
                    it.ok,
                    it.fault,
                    it.denied,
                    short(&it.summary.into())
                ),
                Body::ModelError { fault, .. } => format!("model error {fault:?}"),
                Body::Budget(it) => {
                    format!(
                        "budget {} {:?} of {}",
                        it.name,
                        it.used.map(|it| it.to_string()),
                        it.limit
                    )
                }
                Body::Other { kind } => format!("kept {kind}"),
                _ => continue,
            };
            self.lines.push(line);
        }
        self.sent.append(&mut out.sends);
    }

    fn answer(&mut self, conversation: &mut Conversation, recorded: &str) {
        let denials = [
            "\"deny\"",
            "decline",
            "\"cancel\"",
            "\"confirmed\":false",
            "\"approved\":false",
            "\"cancelled\"",
        ];
        let is_denial = denials.iter().any(|denial| recorded.contains(denial));
        for question in std::mem::take(&mut self.open) {
            let is_for_session = ["updatedPermissions", "ForSession", "proceed_always"]
                .iter()
                .any(|it| recorded.contains(it));
            let option = is_for_session.then(|| ALLOW_SESSION.into()).or(question
                .options
                .first()
                .cloned()
                .filter(|_| question.needs_answer));
            let answer = match is_denial {
                true => Answer {
                    note: Some("Not now.".into()),
                    ..Answer::plain(Decision::Cancel)
                },
                false => Answer {
                    option,
                    ..Answer::plain(Decision::Resume)
                },
            };
            conversation.answer(&question.resume_token, &answer);
        }
        for mut frame in conversation.out.sends.clone() {
            frame.as_object_mut().unwrap().retain(|key, _| {
                [
                    "response",
                    "result",
                    "method",
                    "confirmed",
                    "value",
                    "resume",
                    "forwardedProps",
                    "type",
                ]
                .contains(&&**key)
            });
            if let Some(response) = frame.get_mut("response") {
                *response = response["response"].take();
            }
            self.lines
                .push(format!("answer {}", words::line(&frame.to_string(), 230)));
        }
    }

    fn finish(self, name: &str) -> String {
        let spend: Vec<String> = self
            .spend
            .iter()
            .map(|(unit, amount)| format!("{amount} {unit}"))
            .collect();
        format!(
            "{name}: [{}]\n{}",
            spend.join(", "),
            self.lines
                .iter()
                .map(|line| format!("  {line}\n"))
                .collect::<String>()
        )
    }
}

fn replay(protocol: Protocol, name: &str, recording: &str) -> String {
    let (mut conversation, mut trace) = (
        Conversation::new(protocol, Setup::default()),
        Trace::default(),
    );
    // The recorded requests' ids, and the methods by which ours are found.
    let mut methods: BTreeMap<String, Value> = BTreeMap::new();
    conversation.start();
    for line in recording.lines() {
        trace.take(&mut conversation.out);
        let entry: Value = serde_json::from_str(line).unwrap();
        let (mut frame, text) = (entry["msg"].clone(), entry["msg"].to_string());
        if entry["dir"] == "out" {
            if let Some(method) = methods
                .get(&frame["id"].to_string())
                .filter(|_| frame["method"].is_null())
            {
                let Some(ours) = trace.sent.iter().rfind(|sent| sent["method"] == *method) else {
                    continue;
                };
                frame["id"] = ours["id"].clone();
            }
            conversation.line(frame.to_string().as_bytes());
            continue;
        }
        methods.extend(
            frame["method"]
                .is_string()
                .then(|| (frame["id"].to_string(), frame["method"].clone()))
                .filter(|(id, _)| id != "null"),
        );
        match frame["method"].as_str().or(frame["type"].as_str()) {
            // The adapter has sent the reason for a denial by itself.
            Some("session/prompt") if name == "deny" && !trace.lines.is_empty() => {}
            Some("user" | "turn/start" | "session/prompt" | "prompt") => {
                conversation.say("Create approved.txt")
            }
            Some("turn/interrupt" | "session/cancel" | "abort") => conversation.interrupt(),
            Some("control_request") if text.contains("interrupt") => conversation.interrupt(),
            Some("control_response" | "extension_ui_response") | None => {
                trace.answer(&mut conversation, &text)
            }
            _ => {}
        }
    }
    conversation.end();
    trace.take(&mut conversation.out);
    trace.finish(name)
}

#[test]
fn stdio_recordings() {
    use Protocol::*;
    for (folder, protocol) in [
        ("claude", Claude),
        ("codex-app-server", Codex),
        ("codex-exec", CodexExec),
        ("gemini-acp", Gemini),
        ("pi-rpc", Pi),
    ] {
        insta::assert_snapshot!(
            folder,
            recordings(folder)
                .iter()
                .map(|(name, text)| replay(protocol, name, text))
                .collect::<String>()
        );
    }
}

#[test]
fn ag_ui_recordings() {
    let replay = |(name, recording): &(String, String)| {
        let (mut conversation, mut trace) = (
            Conversation::new(Protocol::AgUi, Setup::default()),
            Trace::default(),
        );
        for line in recording.lines() {
            match line
                .strip_prefix("> {")
                .map(|rest| serde_json::from_str::<Value>(&format!("{{{rest}")))
            {
                Some(Ok(request)) if request["messages"].items().is_empty() => {
                    trace.answer(&mut conversation, &request.to_string())
                }
                Some(_) => conversation.say("deploy"),
                None => {
                    conversation.line(line.strip_prefix("data:").unwrap_or_default().as_bytes())
                }
            }
            trace.take(&mut conversation.out);
        }
        conversation.end();
        trace.take(&mut conversation.out);
        trace.finish(name)
    };
    insta::assert_snapshot!(recordings("ag-ui").iter().map(replay).collect::<String>());
}

#[test]
fn hook_recordings() {
    let replay = |(name, recording): &(String, String)| {
        let (mut trace, mut prompt) = (Trace::default(), None::<hook::PermissionPrompt>);
        for entry in recording
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
        {
            let recorded = &entry["msg"]["hookSpecificOutput"]["decision"];
            if entry["dir"] == "out" {
                let call = hook::call(&entry["msg"]);
                let answered = trace.open.iter().filter(|it| {
                    call.withdraws
                        .as_ref()
                        .is_some_and(|prefix| token_text(&it.resume_token).starts_with(prefix))
                });
                let mut out = Out::default();
                for question in answered {
                    out.withdraw(&question.resume_token);
                }
                out.events.extend(call.events);
                for question in call
                    .prompt
                    .iter()
                    .flat_map(|prompt| prompt.questions(&call.cwd))
                {
                    out.pause(question);
                }
                trace.take(&mut out);
                prompt = call.prompt.or(prompt);
            } else if let Some(question) = trace.open.pop_if(|_| recorded.is_object()) {
                let decision = if recorded["behavior"] == "allow" {
                    Decision::Resume
                } else {
                    Decision::Cancel
                };
                let answer = Answer {
                    option: question.options.first().cloned(),
                    ..Answer::plain(decision)
                };
                let reply = prompt
                    .as_mut()
                    .unwrap()
                    .answer(&question.resume_token, &answer)
                    .unwrap();
                assert_eq!(reply["behavior"], recorded["behavior"]);
                trace
                    .lines
                    .push(format!("answer {}", words::line(&reply.to_string(), 120)));
            }
        }
        trace.finish(name)
    };
    insta::assert_snapshot!(
        recordings("claude-hooks")
            .iter()
            .map(replay)
            .collect::<String>()
    );
}

fn heard(protocol: Protocol, lines: &[&str]) -> Out {
    let mut conversation = Conversation::new(protocol, Setup::default());
    for line in lines.iter() {
        conversation.line(line.as_bytes());
    }
    conversation.end();
    conversation.out
}

#[test]
fn an_unknown_request_is_refused_and_shown() {
    for (protocol, request) in [
        (
            Protocol::Claude,
            r#"{"type":"control_request","request_id":"x","request":{"subtype":"novel"}}"#,
        ),
        (Protocol::Codex, r#"{"id":0,"method":"novel"}"#),
        (
            Protocol::Acp,
            r#"{"jsonrpc":"2.0","id":0,"method":"novel"}"#,
        ),
    ] {
        let out = heard(protocol, &[request]);
        assert!(out.sends[0].to_string().contains("error"), "{protocol}");
        assert!(
            matches!(&out.events[0].body, Body::Other { kind } if kind.contains("novel")),
            "{protocol}"
        );
    }
}

#[test]
fn usage_that_repeats_on_each_block_counts_once() {
    let blocks = [3, 3, 90].map(|count| format!(r#"{{"type":"assistant","message":{{"id":"m1","usage":{{"input_tokens":1000,"output_tokens":{count}}}}}}}"#));
    let mut trace = Trace::default();
    trace.take(&mut heard(
        Protocol::Claude,
        &blocks.each_ref().map(String::as_str),
    ));
    assert_eq!(trace.spend["tokens"], Amount::whole(1090));
}

#[test]
fn native_lines_are_events_noise_or_skipped_with_a_cause() {
    let out = heard(
        Protocol::Native,
        &[
            r#"{"event_type":"autonomy_paused","step":4,"data":{"resume_token":7,"reason":"timeout"}}"#,
            r#"{"type":"metric","name":"m","value":"12"}"#,
            "starting up",
            "[1]",
            r#"{"type":"metric","name":"m"}"#,
            r#"{"type":"dogwatch.verdict"}"#,
            r#"{"type":"#,
        ],
    );
    assert!(matches!(&out.events[0].body, Body::Pause(question) if question.resume_token == 7));
    assert_eq!(
        (out.events.len(), out.noise.len(), out.skipped.len()),
        (2, 2, 3)
    );
    assert!(out.skipped[0].why.contains("value"), "{:?}", out.skipped);
}

#[test]
fn half_a_surrogate_pair_costs_one_character() {
    let out = heard(
        Protocol::Native,
        &[r#"{"type":"message","text":"\ud83d\ude00 \udce9 \\udce9 \ud83d"}"#],
    );
    assert_eq!(
        out.events[0].body,
        Body::Message {
            text: "😀 \u{fffd} \\udce9 \u{fffd}".into()
        }
    );
}

#[test]
fn a_result_that_cannot_be_read_is_no_success() {
    let out = heard(
        Protocol::Native,
        &[r#"{"type":"result","ok":false,"retry_after":"soon"}"#],
    );
    assert!(matches!(&out.events[0].body, Body::Result(outcome) if !outcome.ok));
}

#[test]
fn dollars_are_dollars_in_any_case() {
    let out = heard(
        Protocol::Native,
        &[r#"{"type":"spend","amount":5,"unit":"USD"}"#],
    );
    assert!(matches!(&out.events[0].body, Body::Spend(spent) if spent.unit == "usd"));
}
