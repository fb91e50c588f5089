//! An AG-UI interrupt in either convention, and the run input that answers it.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::history::{History, KnownCall};
use super::thread::thread_of;
use crate::model::{Answer, Decision, Object, Question, ThreadId, lenient, packed};
use crate::protocol::approval::Approval;
use crate::protocol::json::Loose;

/// A schema's only boolean is taken for its yes or no if its name begins with one of these.
const CONSENT_WORDS: [&str; 4] = ["approve", "confirm", "accept", "allow"];

/// The fields of an interrupt that its card shows in their own way, or that are only addresses.
const KNOWN_FIELDS: &[&str] = &[
    "id",
    "reason",
    "message",
    "toolCallId",
    "tool_call_id",
    "responseSchema",
    "response_schema",
    "expiresAt",
    "expires_at",
    "subagentRunId",
    "metadata",
    "langgraph",
];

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

    pub fn thread(&self) -> Option<ThreadId> {
        thread_of(&self.body)
    }

    /// Whether the note of this answer would be its payload. There is no other place for one.
    pub fn sends_note(&self, answer: &Answer) -> bool {
        answer.resumes() && answer.input.is_none() && self.yes_or_no(answer.decision).is_none()
    }

    /// Returns its pause, with the tool call that it is about. Its input is what a resume sends.
    pub fn question(&self, history: &History) -> Question {
        let input = self.yes_or_no(Decision::Resume);
        let schema = self.body["responseSchema"].as_object().cloned();

        let card = match self.call_id().and_then(|id| history.call(id)) {
            Some(call) => self.card_of_call(&call),
            None => self.card_in_own_words(),
        };

        Question {
            reason: self.body["reason"].non_empty_text(),
            needs_answer: input.is_none(),
            input,
            schema: schema.map(Value::Object),
            expires_at: lenient::time(&self.body["expiresAt"]).ok(),
            ..card
        }
    }

    fn call_id(&self) -> Option<&Value> {
        let spellings = [&self.body["toolCallId"], &self.body["tool_call_id"]];

        spellings.into_iter().find(|id| !id.is_null())
    }

    fn card_of_call(&self, call: &KnownCall) -> Question {
        let tool = &call.tool;
        let arguments = packed::parse(&call.arguments);
        let arguments = arguments.unwrap_or_else(|_| Value::from(call.arguments.as_str()));

        let message = match self.body["message"].non_empty_text() {
            Some(message) => format!("{message} It would call {tool}:"),
            None => format!("It would call {tool}:"),
        };

        // The server's folders are not known to us.
        let mut approval = Approval::for_input(tool, &arguments, None);
        approval.call.title = Some(message.clone());
        approval.message = message;

        let mut lines = vec![
            approval
                .detail
                .strip_suffix('\n')
                .unwrap_or(&approval.detail)
                .to_owned(),
        ];
        lines.extend(self.describe_other_fields());
        lines.push(self.explain_cancel());
        approval.detail = lines.join("\n");

        Question {
            other_fields: self.other_fields(),
            ..approval.into_question(&self.token)
        }
    }

    fn card_in_own_words(&self) -> Question {
        let mut lines = Vec::new();

        let message = match self.body["message"].non_empty_text() {
            Some(message) => {
                lines = self.describe_other_fields();
                message
            }
            None => packed::text(&self.body),
        };

        if let Some(id) = self.call_id() {
            lines.push(format!(
                "It is about the tool call {id}, which the agent has not shown."
            ));
        }
        lines.push(self.explain_cancel());

        Question {
            resume_token: self.token.clone(),
            message: Some(message),
            detail: Some(lines.join("\n")),
            ..Question::default()
        }
    }

    /// The other fields that the agent gave it. LangGraph moves those into the metadata.
    fn unread_fields(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, Value>)> {
        let metadata = &self.body["metadata"];
        let places = [&self.body, metadata, &metadata["langgraph"]["raw"]];
        let fields = places
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(packed::fields);

        fields.filter(|(name, value)| !value.is_null() && !KNOWN_FIELDS.contains(&name.as_ref()))
    }

    fn other_fields(&self) -> Object {
        self.unread_fields()
            .map(|(name, value)| (name.into_owned(), value.into_owned()))
            .collect()
    }

    fn describe_other_fields(&self) -> Vec<String> {
        self.unread_fields()
            .map(|(name, value)| match value.as_str() {
                Some(text) => format!("{name}: {text}"),
                None => format!("{name}: {}", packed::pretty(&value)),
            })
            .collect()
    }

    fn explain_cancel(&self) -> String {
        format!(
            "Cancel sends {}; the agent decides what follows.",
            self.describe_cancel()
        )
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
    let value = packed::parse(value.text()).unwrap_or_else(|_| value.clone());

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
