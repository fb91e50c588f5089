//! Plays a recording to an adapter, and makes the recorded operator's moves through it.

use std::collections::BTreeMap;
use std::mem;

use serde_json::Value;

use super::trace::Trace;
use crate::model::{Answer, Decision, Protocol, Question, words};
use crate::protocol::approval::ALLOW_SESSION;
use crate::protocol::hook::{HookCall, PermissionPrompt, Settlement};
use crate::protocol::json::Loose;
use crate::protocol::{Conversation, Out, Setup};
use crate::testing::recordings::{RecordedFrame, Recording};

/// A recorded answer that holds one of these said no.
const DENIALS: &[&str] = &[
    "\"deny\"",
    "decline",
    "\"cancel\"",
    "\"confirmed\":false",
    "\"approved\":false",
    "\"cancelled\"",
];

/// A recorded answer that holds one of these said yes for the whole session.
const SESSION_GRANTS: &[&str] = &["updatedPermissions", "ForSession", "proceed_always"];

/// The fields of a sent frame that say what was answered. The others are mostly ids.
const ANSWER_FIELDS: &[&str] = &[
    "response",
    "result",
    "method",
    "confirmed",
    "value",
    "resume",
    "forwardedProps",
    "type",
];

const ANSWER_BYTES: usize = 230;
const HOOK_ANSWER_BYTES: usize = 120;

/// Returns the trace of a conversation that was recorded over stdio.
pub fn replay_stdio(protocol: Protocol, recording: &Recording) -> String {
    let mut player = Player::new(protocol, recording);

    player.conversation.start();
    player.take();

    for frame in recording.frames() {
        match frame {
            RecordedFrame::FromAgent(frame) => player.hear(frame),
            RecordedFrame::ToAgent(frame) => player.repeat_move(&frame),
        }

        player.take();
    }

    player.finish()
}

/// Returns the trace of recorded AG-UI requests and their event streams.
pub fn replay_ag_ui(recording: &Recording) -> String {
    let mut player = Player::new(Protocol::AgUi, recording);

    for line in recording.text.lines() {
        if let Some(event) = line.strip_prefix("data:") {
            player.conversation.line(event.as_bytes());
        } else if let Some(body) = line.strip_prefix("> ")
            && body.starts_with('{')
        {
            player.repeat_post(&serde_json::from_str(body).unwrap());
        }

        player.take();
    }

    player.finish()
}

/// Returns the trace of the recorded calls of Claude Code's hooks.
pub fn replay_hook(recording: &Recording) -> String {
    let mut trace = Trace::default();
    let mut prompt = None;

    for frame in recording.frames() {
        match frame {
            RecordedFrame::FromAgent(frame) => prompt = call_hook(&frame, &mut trace).or(prompt),
            RecordedFrame::ToAgent(frame) => {
                let recorded = &frame["hookSpecificOutput"]["decision"];

                if recorded.is_object()
                    && let Some(question) = trace.open.pop()
                {
                    let reply = decide(prompt.as_mut().unwrap(), &question, recorded);
                    let reply = words::line(&reply.to_string(), HOOK_ANSWER_BYTES);

                    trace.lines.push(format!("answer {reply}"));
                }
            }
        }
    }

    trace.finish(&recording.name)
}

/// Traces what the `hook` command would report, and returns the prompt that it would wait on.
fn call_hook(frame: &Value, trace: &mut Trace) -> Option<PermissionPrompt> {
    let call = HookCall::new(frame.clone());
    let moment = call.moment();
    let prompt = call.prompt(call.cwd());
    let mut out = Out::default();

    for question in &trace.open {
        if call.settles(&moment, &question.resume_token, None) == Some(Settlement::Withdrawn) {
            out.withdraw(&question.resume_token);
        }
    }

    out.events.extend(call.events_at(&moment));

    if let Some(prompt) = &prompt {
        for question in prompt.questions(call.cwd()) {
            out.pause(question);
        }
    }

    trace.take(&mut out);

    prompt
}

/// Answers a hook's prompt as the recorded operator did, and returns our reply.
fn decide(prompt: &mut PermissionPrompt, question: &Question, recorded: &Value) -> Value {
    let decision = if recorded["behavior"] == "allow" {
        Decision::Resume
    } else {
        Decision::Cancel
    };
    let answer = Answer {
        option: question.options.first().cloned(),
        ..Answer::plain(decision)
    };

    let reply = prompt.answer(&question.resume_token, &answer).unwrap();
    assert_eq!(reply["behavior"], recorded["behavior"]);

    reply
}

struct Player {
    name: String,
    conversation: Conversation,
    trace: Trace,
    /// The method of each recorded request, by its id. Ours have other ids, and are found by this.
    recorded_methods: BTreeMap<String, Value>,
}

impl Player {
    fn new(protocol: Protocol, recording: &Recording) -> Self {
        Self {
            name: recording.name.clone(),
            conversation: Conversation::new(protocol, Setup::default()),
            trace: Trace::default(),
            recorded_methods: BTreeMap::new(),
        }
    }

    fn take(&mut self) {
        self.trace.take(&mut self.conversation.out);
    }

    fn finish(mut self) -> String {
        self.conversation.end();
        self.take();

        self.trace.finish(&self.name)
    }

    /// Gives the adapter a frame of the agent's. A reply gets the id of our like request, and is
    /// left out if we made none.
    fn hear(&mut self, mut frame: Value) {
        if frame["method"].is_null()
            && let Some(method) = self.recorded_methods.get(&frame["id"].to_string())
        {
            let mut sent = self.trace.sent.iter();
            let Some(ours) = sent.rfind(|request| request["method"] == *method) else {
                return;
            };

            frame["id"] = ours["id"].clone();
        }

        self.conversation.line(frame.to_string().as_bytes());
    }

    /// Does what the recorded operator did by sending `frame`.
    fn repeat_move(&mut self, frame: &Value) {
        let text = frame.to_string();

        if frame["method"].is_string() && !frame["id"].is_null() {
            self.recorded_methods
                .insert(frame["id"].to_string(), frame["method"].clone());
        }

        match frame["method"].as_str().or(frame["type"].as_str()) {
            // The adapter has sent the reason for a denial by itself.
            Some("session/prompt") if self.name == "deny" && !self.trace.lines.is_empty() => {}
            Some("user" | "turn/start" | "session/prompt" | "prompt") => {
                self.conversation.say("Create approved.txt");
            }
            Some("turn/interrupt" | "session/cancel" | "abort") => self.conversation.interrupt(),
            Some("control_request") if text.contains("interrupt") => self.conversation.interrupt(),
            Some("control_response" | "extension_ui_response") | None => self.answer_all(&text),
            Some(_) => {}
        }
    }

    /// Does what the recorded operator did by posting an AG-UI run input.
    fn repeat_post(&mut self, input: &Value) {
        if input["messages"].items().is_empty() {
            self.answer_all(&input.to_string());
        } else {
            self.conversation.say("deploy");
        }
    }

    /// Answers every open pause in the sense of the `recorded` frame, and traces what is sent.
    fn answer_all(&mut self, recorded: &str) {
        for question in mem::take(&mut self.trace.open) {
            let answer = answer_like(recorded, &question);

            self.conversation.answer(&question.resume_token, &answer);
        }

        for frame in &self.conversation.out.sends {
            self.trace.lines.push(describe_answer(frame.clone()));
        }
    }
}

fn answer_like(recorded: &str, question: &Question) -> Answer {
    let holds_any = |marks: &[&str]| marks.iter().any(|mark| recorded.contains(mark));

    if holds_any(DENIALS) {
        return Answer {
            note: Some("Not now.".into()),
            ..Answer::plain(Decision::Cancel)
        };
    }

    let option = if holds_any(SESSION_GRANTS) {
        Some(ALLOW_SESSION.into())
    } else if question.needs_answer {
        question.options.first().cloned()
    } else {
        None
    };

    Answer {
        option,
        ..Answer::plain(Decision::Resume)
    }
}

fn describe_answer(mut frame: Value) -> String {
    let fields = frame.as_object_mut().unwrap();
    fields.retain(|key, _| ANSWER_FIELDS.contains(&key.as_str()));

    // Claude's reply is inside an envelope of the same name.
    if let Some(response) = fields.get_mut("response") {
        *response = response["response"].take();
    }

    format!("answer {}", words::line(&frame.to_string(), ANSWER_BYTES))
}
