//! Templates for the frames that are sent to a native agent.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Templates for a native agent that has an envelope of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    pub resume: Option<Value>,
    pub cancel: Option<Value>,
    pub say: Option<Value>,
    pub hello: Option<Value>,
}

impl Frames {
    /// Returns the templates that are set.
    pub fn all(&self) -> impl Iterator<Item = &Value> {
        [&self.resume, &self.cancel, &self.say, &self.hello]
            .into_iter()
            .flatten()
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
