//! dogwatch's own events, and the frames that answer them.

use serde_json::{Value, json};

use crate::model::Protocol;
use crate::model::{Answer, FACT_PREFIX, Outcome, words};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::{Adapter, Frames, Out, Setup, fields, logged};

pub const SPEC: Spec = Spec {
    name: Protocol::Native,
    reached_by: ReachedBy::UserCommand,
    support_file: None,
    dialogue: Dialogue::Listens,
    accepts_edits: true,
    owes_result: false,
    spend: SpendUnits::AgentsChoice,
    framing: Framing::Json {
        new_adapter: |setup| Box::new(Native::new(setup)),
        is_pause: |line| matches!(line.kind(), Some("pause" | "autonomy_paused")),
    },
};

pub struct Native {
    frames: Frames,
    replay: bool,
    /// Why its last result could not be read, unless a good one has come since.
    unread_result: Option<String>,
}

impl Native {
    pub fn new(setup: Setup) -> Self {
        Self {
            frames: setup.frames,
            replay: setup.replay,
            unread_result: None,
        }
    }
}

impl Adapter for Native {
    fn interrupt(&mut self, _out: &mut Out) {}

    fn start(&mut self, out: &mut Out) {
        out.sends.extend(self.frames.hello.clone());
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        let Value::Object(mut frame) = frame else {
            return;
        };
        let Some(kind) = fields::unwrap(&mut frame) else {
            return out.noise.push(Value::Object(frame).to_string().into());
        };
        if !kind.starts_with(FACT_PREFIX) {
            let event = fields::event(&kind, frame);
            if kind == "result" || kind == "final_answer" {
                self.unread_result = event.as_ref().err().map(ToString::to_string);
            }
            return match event {
                Ok(event) => out.events.push(event),
                Err(why) => out.skip(why, ""),
            };
        }
        if !self.replay {
            return out.skip(
                format!(
                    "`{}` is a type that only the supervisor writes",
                    words::clip(&kind, 80)
                ),
                "",
            );
        }
        out.events.extend(logged::read_fact(&kind, frame));
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let plain = json!({
            "type": answer.decision, "resume_token": token, "note": answer.note, "option": answer.option, "input": answer.input,
        });
        out.send(frame(
            if answer.resumes() {
                &self.frames.resume
            } else {
                &self.frames.cancel
            },
            plain,
        ));
        out.settle(token);
    }

    /// An exit code of 0 must not pass for a result that may have said otherwise.
    fn end(&mut self, out: &mut Out) {
        if let Some(why) = self.unread_result.take() {
            out.result(Outcome {
                summary: Some(format!("its result could not be read: {why}")),
                ..Outcome::default()
            });
        }
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        out.send(frame(
            &self.frames.say,
            json!({"type": "say", "text": text}),
        ));
    }
}

fn frame(template: &Option<Value>, mut plain: Value) -> Value {
    if let Some(template) = template {
        return fill(template, &plain).unwrap_or_default();
    }
    if let Some(fields) = plain.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    plain
}

/// Replaces each whole value such as `"{note}"`. A field that the answer lacks is left out.
fn fill(template: &Value, fields: &Value) -> Option<Value> {
    Some(match template {
        Value::String(text) => {
            match text
                .strip_prefix('{')
                .and_then(|it| fields.get(it.strip_suffix('}')?))
            {
                Some(Value::Null) => return None,
                found => found.unwrap_or(template).clone(),
            }
        }
        Value::Array(items) => items
            .iter()
            .map(|item| fill(item, fields).unwrap_or_default())
            .collect(),
        Value::Object(object) => Value::Object(
            object
                .iter()
                .filter_map(|(key, it)| Some((key.clone(), fill(it, fields)?)))
                .collect(),
        ),
        other => other.clone(),
    })
}
