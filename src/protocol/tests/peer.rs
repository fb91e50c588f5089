//! Plays an agent's side of a conversation, a frame at a time.

use serde_json::Value;

use crate::model::{Answer, Body, Decision, Outcome, Protocol, Question, Spent, Step};
use crate::protocol::{Conversation, Setup};

/// A conversation in the folder /work, which keeps all that has come out of it.
pub struct Peer {
    pub conversation: Conversation,
}

impl Peer {
    pub fn new(protocol: Protocol) -> Self {
        Self::in_session(protocol, None)
    }

    /// One that is to go on with `session`, if that is given.
    pub fn in_session(protocol: Protocol, session: Option<&str>) -> Self {
        let setup = Setup {
            cwd: "/work".into(),
            session: session.map(Into::into),
            ..Setup::default()
        };
        let mut conversation = Conversation::new(protocol, setup);
        conversation.start();

        Self { conversation }
    }

    pub fn write(&mut self, frame: &Value) {
        self.conversation.line(frame.to_string().as_bytes());
    }

    /// Answers the latest pause with a note.
    pub fn answer_with_note(&mut self, decision: Decision, note: &str) {
        self.answer(&Answer {
            note: Some(note.into()),
            ..Answer::plain(decision)
        });
    }

    /// Answers the latest pause with an option.
    pub fn choose(&mut self, option: &str) {
        self.answer(&Answer {
            option: Some(option.into()),
            ..Answer::plain(Decision::Resume)
        });
    }

    /// Answers the latest pause.
    pub fn answer(&mut self, answer: &Answer) {
        let token = self.pause().resume_token;

        self.conversation.answer(&token, answer);
    }

    pub fn sent(&self) -> &[Value] {
        &self.conversation.out.sends
    }

    pub fn last_sent(&self) -> Value {
        self.sent().last().unwrap().clone()
    }

    pub fn bodies(&self) -> Vec<Body> {
        let events = self.conversation.out.events.iter();

        events.map(|event| event.body.clone()).collect()
    }

    /// The latest pause.
    pub fn pause(&self) -> Question {
        let mut latest = None;

        for body in self.bodies() {
            if let Body::Pause(question) = body {
                latest = Some(*question);
            }
        }

        latest.expect("there has been no pause")
    }

    pub fn results(&self) -> Vec<Outcome> {
        let mut results = Vec::new();

        for body in self.bodies() {
            if let Body::Result(outcome) = body {
                results.push(*outcome);
            }
        }

        results
    }

    /// The result, of which there must be one.
    pub fn result(&self) -> Outcome {
        let mut results = self.results();
        assert_eq!(results.len(), 1, "{results:?}");

        results.remove(0)
    }

    pub fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();

        for body in self.bodies() {
            if let Body::Step(step) = body {
                steps.push(step);
            }
        }

        steps
    }

    /// What has been spent in `unit`, a report at a time.
    pub fn spent(&self, unit: &str) -> Vec<Spent> {
        let mut reports = Vec::new();

        for body in self.bodies() {
            if let Body::Spend(spent) = body
                && spent.unit == unit
            {
                reports.push(spent);
            }
        }

        reports
    }

    /// The amounts of [`Self::spent`], as text.
    pub fn amounts(&self, unit: &str) -> Vec<String> {
        let reports = self.spent(unit).into_iter();

        reports.map(|spent| spent.amount.to_string()).collect()
    }
}
