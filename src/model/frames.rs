//! Templates for the frames that are sent to a native agent.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::packed;

/// Templates for a native agent that has an envelope of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    #[serde(default, with = "packed::field")]
    pub resume: Option<Value>,
    #[serde(default, with = "packed::field")]
    pub cancel: Option<Value>,
    #[serde(default, with = "packed::field")]
    pub say: Option<Value>,
    #[serde(default, with = "packed::field")]
    pub hello: Option<Value>,
}

impl Frames {
    /// Returns the templates that are set.
    pub fn all(&self) -> impl Iterator<Item = &Value> {
        [&self.resume, &self.cancel, &self.say, &self.hello]
            .into_iter()
            .flatten()
    }

    /// Whether there is a template for `say`, and none of its values stands for the text.
    pub fn drops_said_text(&self) -> bool {
        self.say
            .as_ref()
            .is_some_and(|say| !has_text(say, "{text}"))
    }

    /// Returns the templates with each string in them changed. Keys stay as they are.
    pub fn with_texts(&self, mut change: impl FnMut(&str) -> String) -> Self {
        let mut frames = self.clone();
        let Self {
            resume,
            cancel,
            say,
            hello,
        } = &mut frames;

        for frame in [resume, cancel, say, hello].into_iter().flatten() {
            change_texts(frame, &mut change);
        }

        frames
    }
}

fn has_text(value: &Value, wanted: &str) -> bool {
    match value {
        Value::String(text) => text == wanted,
        Value::Array(items) => items.iter().any(|item| has_text(item, wanted)),
        Value::Object(fields) => fields.values().any(|field| has_text(field, wanted)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

fn change_texts(value: &mut Value, change: &mut impl FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| change_texts(field, change)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
