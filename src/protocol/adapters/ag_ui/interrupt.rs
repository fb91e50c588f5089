//! An AG-UI interrupt in either convention, and the run input that answers it.

use serde_json::{Value, json};

use crate::model::{Answer, Decision, Object, Question, lenient};
use crate::protocol::json::Loose;

/// A schema's only boolean is taken for its yes or no if its name begins with one of these.
const CONSENT_WORDS: [&str; 4] = ["approve", "confirm", "accept", "allow"];

/// A question with which a run has ended.
pub struct Interrupt {
    /// Ours. A server gives one id to successive questions, or none at all.
    token: Value,
    /// The server's.
    id: Value,
    body: Value,
    convention: Convention,
    answer: Option<Answer>,
}

/// How an interrupt was announced, which is also how it is answered.
#[derive(Clone, Copy, PartialEq)]
enum Convention {
    /// In the outcome of `RUN_FINISHED`.
    Standard,
    /// In a `CUSTOM` event named `on_interrupt`.
    Legacy,
}

impl Interrupt {
    /// Reads one of the interrupts in the outcome of a run.
    pub fn standard(body: &Value) -> Self {
        Self {
            token: body["id"].clone(),
            id: body["id"].clone(),
            body: body.clone(),
            convention: Convention::Standard,
            answer: None,
        }
    }

    /// Reads an `on_interrupt` event, which `number` others have come before in its run.
    pub fn legacy(event: &Value, number: usize) -> Self {
        let id = event["rawEvent"]["id"].clone();
        let token = id.non_null();

        Self {
            token: token.unwrap_or_else(|| format!("interrupt-{number}").into()),
            id,
            body: legacy_body(&event["value"]),
            convention: Convention::Legacy,
            answer: None,
        }
    }

    pub fn token(&self) -> &Value {
        &self.token
    }

    pub fn has_deadline(&self) -> bool {
        self.body["expiresAt"].is_string()
    }

    pub fn is_answered(&self) -> bool {
        self.answer.is_some()
    }

    pub fn record_answer(&mut self, answer: &Answer) {
        self.answer = Some(answer.clone());
    }

    /// Returns its pause. That is in the server's own words, and names no tool call.
    pub fn question(&self) -> Question {
        let message = self.body["message"].non_empty_text();
        let cancel = self.describe_cancel();
        let input = self.yes_or_no(Decision::Resume);
        let schema = self.body["responseSchema"].as_object().cloned();

        Question {
            resume_token: self.token.clone(),
            reason: self.body["reason"].non_empty_text(),
            message: Some(message.unwrap_or_else(|| self.body.to_string())),
            detail: Some(format!(
                "Cancel sends {cancel}; the agent decides what follows."
            )),
            needs_answer: input.is_none(),
            input,
            schema: schema.map(Value::Object),
            expires_at: lenient::time(&self.body["expiresAt"]).ok(),
            ..Question::default()
        }
    }

    /// Says what a cancel sends.
    pub fn describe_cancel(&self) -> String {
        match (self.yes_or_no(Decision::Cancel), self.convention) {
            (Some(payload), _) => format!("the denial {payload}"),
            (None, Convention::Legacy) => "the denial false".into(),
            (None, Convention::Standard) => "the status `cancelled`".into(),
        }
    }

    /// The payload that says yes to a resume or no to a cancel, where the schema shows how to.
    fn yes_or_no(&self, decision: Decision) -> Option<Value> {
        let is_yes = decision == Decision::Resume;
        let schema = &self.body["responseSchema"];

        if schema.is_null() && self.body["reason"] == "input_required" {
            return None;
        }

        if schema.is_null() || schema["type"] == "boolean" {
            return Some(is_yes.into());
        }

        let flag = consent_flag(&schema["properties"])?;

        Some(json!({flag: is_yes}))
    }

    /// The payload for its answer.
    ///
    /// A cancel is a denial where one can be spelt: LangGraph hands `cancelled` to the graph as a
    /// truthy value.
    fn payload(&self) -> Option<Value> {
        let answer = self.answer.as_ref()?;
        let yes_or_no = self.yes_or_no(answer.decision);

        match answer.decision {
            Decision::Resume => {
                let note = answer.note.as_deref().map(Value::from);

                answer.input.clone().or(yes_or_no).or(note)
            }
            Decision::Cancel => yes_or_no,
        }
    }

    /// The payload for a legacy resume, which has no status to say that there is none.
    fn legacy_payload(&self) -> Value {
        self.payload().unwrap_or(Value::Bool(false))
    }

    fn standard_entry(&self) -> Value {
        match self.payload() {
            Some(payload) => {
                json!({"interruptId": self.id, "status": "resolved", "payload": payload})
            }
            None => json!({"interruptId": self.id, "status": "cancelled"}),
        }
    }

    fn is_legacy(&self) -> bool {
        self.convention == Convention::Legacy
    }

    fn is_from_langgraph(&self) -> bool {
        self.body["metadata"].get("langgraph").is_some()
    }
}

/// Returns the fields of a run input that answer all of these at once.
pub fn resume_fields(interrupts: &[Interrupt]) -> Value {
    let is_langgraph = interrupts.iter().any(Interrupt::is_from_langgraph);

    match interrupts {
        [only] if only.is_legacy() => legacy_resume(&only.legacy_payload()),
        // LangGraph's adapter refuses a standard resume for more than one.
        [first, _, ..] if first.is_legacy() || is_langgraph => {
            let mut by_id = Object::new();

            for interrupt in interrupts {
                by_id.insert(interrupt.id.text().into(), interrupt.legacy_payload());
            }

            legacy_resume(&Value::Object(by_id))
        }
        _ => {
            let entries: Value = interrupts.iter().map(Interrupt::standard_entry).collect();

            json!({"resume": entries})
        }
    }
}

fn legacy_resume(payload: &Value) -> Value {
    json!({"forwardedProps": {"command": {"resume": payload}}})
}

/// The `value` of an `on_interrupt` event as an object. It is usually JSON in a string.
fn legacy_body(value: &Value) -> Value {
    let value = serde_json::from_str(value.text()).unwrap_or_else(|_| value.clone());

    if value.is_object() {
        value
    } else {
        json!({"message": lenient::prose(&value)})
    }
}

/// The name of the boolean among a schema's `properties` that says yes or no.
fn consent_flag(properties: &Value) -> Option<&str> {
    let mut flags = Vec::new();

    for (name, property) in properties.as_object()? {
        if property["type"] == "boolean" {
            flags.push(name.as_str());
        }
    }

    if flags.contains(&"approved") {
        return Some("approved");
    }

    match flags[..] {
        [only] if CONSENT_WORDS.iter().any(|word| only.starts_with(word)) => Some(only),
        _ => None,
    }
}
