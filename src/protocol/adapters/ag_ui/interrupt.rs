//! An AG-UI interrupt in either convention, and the run input that answers it.

use serde_json::{Value, json};

use crate::model::{Answer, Object, Question, lenient};
use crate::protocol::Loose;

pub struct Interrupt {
    /// Ours. A server gives one id to successive questions, or none at all.
    pub token: Value,
    id: Value,
    body: Value,
    legacy: bool,
    pub answer: Option<Answer>,
}

impl Interrupt {
    pub fn standard(body: &Value) -> Self {
        Self {
            token: body["id"].clone(),
            id: body["id"].clone(),
            body: body.clone(),
            legacy: false,
            answer: None,
        }
    }

    /// From a `CUSTOM on_interrupt` event, whose value is JSON in a string.
    pub fn legacy(event: &Value, number: usize) -> Self {
        let value =
            serde_json::from_str(event["value"].text()).unwrap_or_else(|_| event["value"].clone());
        let body = if value.is_object() {
            value
        } else {
            json!({"message": lenient::prose(&value)})
        };
        let id = event["rawEvent"]["id"].clone();
        let token = if id.is_null() {
            format!("interrupt-{number}").into()
        } else {
            id.clone()
        };
        Self {
            token,
            id,
            body,
            legacy: true,
            answer: None,
        }
    }

    pub fn has_deadline(&self) -> bool {
        self.body["expiresAt"].is_string()
    }

    /// The payload that says yes or no, where the schema shows how to say it.
    fn verdict(&self, yes: bool) -> Option<Value> {
        let schema = &self.body["responseSchema"];
        if schema.is_null() {
            return (self.body["reason"] != "input_required").then_some(yes.into());
        }
        let mut flags = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, it)| it["type"] == "boolean");
        match (flags.next(), flags.next()) {
            _ if schema["type"] == "boolean" => Some(yes.into()),
            _ if schema["properties"]["approved"]["type"] == "boolean" => {
                Some(json!({"approved": yes}))
            }
            (Some((name, _)), None)
                if ["approve", "confirm", "accept", "allow"]
                    .iter()
                    .any(|it| name.starts_with(it)) =>
            {
                Some(json!({name: yes}))
            }
            _ => None,
        }
    }

    pub fn question(&self) -> Question {
        let input = self.verdict(true);
        Question {
            resume_token: self.token.clone(),
            reason: self.body["reason"].owned(),
            message: self.body["message"].owned().or(Some(self.body.to_string())),
            detail: Some(format!(
                "Cancel sends {}; the agent decides what follows.",
                self.cancel_in_words()
            )),
            needs_answer: input.is_none(),
            input,
            schema: self
                .body
                .get("responseSchema")
                .filter(|schema| schema.is_object())
                .cloned(),
            expires_at: lenient::time(&self.body["expiresAt"]).ok(),
            ..Question::default()
        }
    }

    pub fn cancel_in_words(&self) -> String {
        let denial = self.verdict(false).or(self.legacy.then_some(false.into()));
        denial.map_or("the status `cancelled`".into(), |payload| {
            format!("the denial {payload}")
        })
    }

    /// A cancel is a denial where one can be spelt: LangGraph hands `cancelled` to the graph as a truthy value.
    fn payload(&self) -> Option<Value> {
        let answer = self.answer.as_ref()?;
        let typed = answer.note.clone().map(Value::from);
        if answer.resumes() {
            answer.input.clone().or(self.verdict(true)).or(typed)
        } else {
            self.verdict(false)
        }
    }
}

/// The fields of a run input that answer all of these at once.
pub fn resume(interrupts: &[Interrupt]) -> Value {
    let is_langgraph = interrupts
        .iter()
        .any(|it| it.body["metadata"].get("langgraph").is_some());
    let legacy_payload = |it: &Interrupt| it.payload().unwrap_or(false.into());
    match interrupts {
        [only] if only.legacy => {
            json!({"forwardedProps": {"command": {"resume": legacy_payload(only)}}})
        }
        // LangGraph's adapter refuses a standard resume for more than one.
        [first, _, ..] if first.legacy || is_langgraph => {
            let by_id: Object = interrupts
                .iter()
                .map(|it| (it.id.text().to_owned(), legacy_payload(it)))
                .collect();
            json!({"forwardedProps": {"command": {"resume": by_id}}})
        }
        _ => {
            let entry = |it: &Interrupt| match it.payload() {
                Some(payload) => {
                    json!({"interruptId": it.id, "status": "resolved", "payload": payload})
                }
                None => json!({"interruptId": it.id, "status": "cancelled"}),
            };
            json!({"resume": interrupts.iter().map(entry).collect::<Value>()})
        }
    }
}
