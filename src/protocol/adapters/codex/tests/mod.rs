//! What the recordings do not hold, in frames that follow Codex's schema.

mod daemon;
mod endings;
mod prompts;
mod reports;
mod resuming;
mod sandbox;

use serde_json::{Value, json};

use crate::model::{Answer, Body, Decision, Outcome, Protocol, Question, Time};
use crate::protocol::{Conversation, Setup};

const MAIN: &str = "main";

/// Plays Codex's side of a conversation.
struct FakeCodex {
    conversation: Conversation,
}

impl FakeCodex {
    /// One that has been given a prompt, and has answered `thread/start` with these fields too.
    fn with_thread(mut started: Value) -> Self {
        let setup = Setup {
            cwd: "/app".into(),
            ..Setup::default()
        };
        let mut codex = Self {
            conversation: Conversation::new(Protocol::Codex, setup),
        };

        codex.conversation.start();
        codex.conversation.say("go");
        codex.reply("initialize", &json!({}));

        started["thread"] = json!({"id": MAIN});
        codex.reply("thread/start", &started);

        codex
    }

    /// One whose main thread is in its first turn.
    fn at_work() -> Self {
        let mut codex = Self::with_thread(json!({"model": "big"}));
        codex.begin_turn(MAIN);

        codex
    }

    fn send(&mut self, frame: &Value) {
        self.conversation.line(frame.to_string().as_bytes());
    }

    fn notify(&mut self, thread: &str, method: &str, mut params: Value) {
        params["threadId"] = thread.into();

        self.send(&json!({"method": method, "params": params}));
    }

    fn ask(&mut self, thread: &str, method: &str, mut params: Value) {
        params["threadId"] = thread.into();

        self.send(&json!({"id": 0, "method": method, "params": params}));
    }

    fn reply(&mut self, method: &str, result: &Value) {
        let id = self.last_call(method)["id"].clone();

        self.send(&json!({"id": id, "result": result}));
    }

    fn refuse(&mut self, method: &str, message: &str) {
        let id = self.last_call(method)["id"].clone();

        self.send(&json!({"id": id, "error": {"message": message}}));
    }

    fn begin_turn(&mut self, thread: &str) {
        let id = format!("{thread} {}", self.conversation.out.sends.len());

        self.notify(thread, "turn/started", json!({"turn": {"id": id}}));
    }

    fn complete_item(&mut self, thread: &str, item: &Value) {
        self.notify(thread, "item/completed", json!({"item": item}));
    }

    fn end_turn(&mut self, thread: &str, message: &str) {
        self.complete_item(thread, &json!({"type": "agentMessage", "text": message}));
        self.notify(
            thread,
            "turn/completed",
            json!({"turn": {"status": "completed"}}),
        );
    }

    fn fail_turn(&mut self, thread: &str, error: &Value) {
        let turn = json!({"status": "failed", "error": error});

        self.notify(thread, "turn/completed", json!({"turn": turn}));
    }

    fn answer(&mut self, token: impl Into<Value>, answer: &Answer) {
        self.conversation.answer(&token.into(), answer);
    }

    fn calls(&self, method: &str) -> Vec<&Value> {
        let sends = self.conversation.out.sends.iter();

        sends.filter(|frame| frame["method"] == method).collect()
    }

    fn last_call(&self, method: &str) -> &Value {
        self.calls(method).pop().expect(method)
    }

    fn last_sent(&self) -> &Value {
        self.conversation.out.sends.last().unwrap()
    }

    fn events(&self, kind: &str) -> Vec<Value> {
        let events = self.conversation.out.events.iter();
        let lines = events.map(|event| event.to_json(None, Time::default()));
        let logged = lines.map(|line| serde_json::from_str::<Value>(&line).unwrap());

        logged.filter(|event| event["type"] == kind).collect()
    }

    fn pauses(&self) -> Vec<&Question> {
        let mut pauses = Vec::new();

        for event in &self.conversation.out.events {
            if let Body::Pause(question) = &event.body {
                pauses.push(question.as_ref());
            }
        }

        pauses
    }

    fn results(&self) -> Vec<Outcome> {
        let results = self.events("result").into_iter();

        results
            .map(|it| serde_json::from_value(it).unwrap())
            .collect()
    }

    #[track_caller]
    fn only_result(&self) -> Outcome {
        let [result] = self.results().try_into().unwrap();

        result
    }
}

fn resume() -> Answer {
    Answer::plain(Decision::Resume)
}

fn cancel() -> Answer {
    Answer::plain(Decision::Cancel)
}

fn choose(option: &str) -> Answer {
    Answer {
        option: Some(option.into()),
        ..resume()
    }
}
