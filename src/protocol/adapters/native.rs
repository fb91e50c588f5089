//! dogwatch's own events, and the frames that answer them.

use serde_json::{Value, json};

use crate::model::{
    Answer, Decision, FACT_PREFIX, Frames, Object, Outcome, Problem, Protocol, packed, words,
};
use crate::protocol::adapter::{Adapter, PlainReading, Setup};
use crate::protocol::envelope::open_envelope;
use crate::protocol::fields::Fields;
use crate::protocol::glimpse::Glimpse;
use crate::protocol::out::Out;
use crate::protocol::plain_event::PlainEvent;
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::unclear_frames::UnclearFrames;
use crate::protocol::{logged, native_event, streamed};

pub const SPEC: Spec = Spec {
    name: Protocol::Native,
    reached_by: ReachedBy::UserCommand,
    support_file: None,
    variables: &[],
    dialogue: Dialogue::Listens,
    accepts_edits: true,
    owes_result: false,
    spend: SpendUnits::AgentsChoice,
    sessions: None,
    framing: Framing::Json {
        new_adapter,
        is_pause,
    },
};

/// How much of a refused type is quoted.
const QUOTED_TYPE_BYTES: usize = 80;

struct Native {
    templates: Frames,
    is_replay: bool,
    /// Why its last result could not be read, unless a good one has come since.
    unread_result: Option<Problem>,
    unclear: UnclearFrames,
}

fn new_adapter(setup: Setup) -> Box<dyn Adapter> {
    Box::new(Native {
        unclear: UnclearFrames::new(&setup),
        templates: setup.frames,
        is_replay: setup.replay,
        unread_result: None,
    })
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    line.kind().is_some_and(streamed::is_pause_type)
}

impl Adapter for Native {
    fn start(&mut self, out: &mut Out) {
        if let Some(hello) = &self.templates.hello {
            out.send(hello.clone());
        }
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        let Value::Object(mut frame) = frame else {
            return;
        };

        let kind = open_envelope(&mut frame).or_else(|| self.unclear.take_implied_type(&mut frame));

        match kind {
            Some(kind) if kind.starts_with(FACT_PREFIX) => self.read_fact(&kind, frame, out),
            Some(kind) => self.read_event(&kind, Fields::new(frame), out),
            None => out.noise(packed::Whole(&frame).to_json()),
        }
    }

    fn plain_line(&mut self, line: &str, out: &mut Out) -> PlainReading {
        match PlainEvent::parse(line) {
            Some(event) if !event.kind.starts_with(FACT_PREFIX) => {
                self.read_event(event.kind, event.fields, out);
                PlainReading::Read
            }
            Some(_) | None => PlainReading::NeedsFrame,
        }
    }

    fn unreadable(&mut self, line: &str, why: &str) {
        self.unclear.record_unreadable(line, why);
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let template = match answer.decision {
            Decision::Resume => &self.templates.resume,
            Decision::Cancel => &self.templates.cancel,
        };
        let several = match answer.chosen() {
            [] | [_] => None,
            several => Some(several),
        };
        let fields = json!({
            "type": answer.decision,
            "resume_token": token,
            "note": answer.note,
            "option": answer.option,
            "options": several,
            "input": answer.input,
        });

        out.send(build_frame(template.as_ref(), fields));
        out.settle(token);
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        let fields = json!({"type": "say", "text": text});

        self.unclear.record_say();
        out.send(build_frame(self.templates.say.as_ref(), fields));
    }

    /// There is no frame for it: a native agent is stopped by a signal.
    fn interrupt(&mut self, _out: &mut Out) {}

    /// Fails the run if its last result could not be read.
    ///
    /// An exit code of 0 must not pass for a result that may have said otherwise.
    fn end(&mut self, out: &mut Out) {
        if let Some(problem) = self.unread_result.take() {
            out.result(Outcome {
                ok: false,
                summary: Some(format!("its result could not be read: {problem}")),
                ..Outcome::default()
            });
        }
    }
}

impl Native {
    fn read_event(&mut self, kind: &str, fields: Fields, out: &mut Out) {
        let kind = streamed::own_turn_type(kind).unwrap_or(kind);
        let event = native_event::read_fields(kind, fields);

        if matches!(kind, "result" | "final_answer") {
            self.unread_result = event.as_ref().err().cloned();
        }

        match event {
            Ok(event) => {
                out.events.extend(self.unclear.hear(&event));
                out.events.push(event);
            }
            Err(problem) => {
                self.unclear.record_skipped(kind, &problem.to_string());
                out.skip_frame(problem.to_string());
            }
        }
    }

    fn read_fact(&mut self, kind: &str, frame: Object, out: &mut Out) {
        if !self.is_replay {
            let kind = words::clip(kind, QUOTED_TYPE_BYTES);

            out.skip_frame(format!(
                "`{kind}` is a type that only the supervisor writes"
            ));
            return;
        }

        self.unclear.record_own_log();

        if let Some(event) = logged::read_fact(kind, frame) {
            out.events.push(event);
        }
    }
}

/// The frame to send: the template filled from `fields`, or else those of them that are not null.
fn build_frame(template: Option<&Value>, mut fields: Value) -> Value {
    if let Some(template) = template {
        return fill(template, &fields).unwrap_or(Value::Null);
    }

    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }

    fields
}

/// Replaces each whole value such as `"{note}"` with that field.
///
/// A field that is null gives `None`. An object leaves it out, and an array keeps its place.
fn fill(template: &Value, fields: &Value) -> Option<Value> {
    match template {
        Value::String(text) => match placeholder_value(text, fields) {
            Some(field) if field.is_null() => None,
            Some(field) => Some(field.clone()),
            None => Some(template.clone()),
        },
        Value::Array(items) => {
            let filled = items.iter().map(|item| fill(item, fields));

            Some(filled.map(Option::unwrap_or_default).collect())
        }
        Value::Object(object) => {
            let mut filled = Object::new();

            for (key, value) in object {
                if let Some(value) = fill(value, fields) {
                    filled.insert(key.clone(), value);
                }
            }

            Some(Value::Object(filled))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => Some(template.clone()),
    }
}

/// The field that `text` names, if it is a name in braces.
fn placeholder_value<'a>(text: &str, fields: &'a Value) -> Option<&'a Value> {
    let name = text.strip_prefix('{')?.strip_suffix('}')?;

    fields.get(name)
}
