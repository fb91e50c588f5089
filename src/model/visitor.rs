//! How the model's types hand their text to whatever masks secrets.

use serde_json::Value;

use super::aliases::Object;
use super::packed;

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";

/// Rewrites the text inside an event.
pub trait TextVisitor: Send + Sync {
    /// Rewrites text that is only read.
    fn text(&self, text: &mut String);

    /// Rewrites text that tells things apart, and must still do so afterwards.
    fn name(&self, name: &mut String) {
        self.text(name);
    }

    /// Rewrites text whose end has not come yet, and so may be the start of a secret.
    fn unfinished_text(&self, text: &mut String) {
        self.text(text);
    }

    /// Rewrites text, if there is any.
    fn optional_text(&self, text: &mut Option<String>) {
        if let Some(text) = text {
            self.text(text);
        }
    }

    /// Rewrites every string in a value, at any depth.
    fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => {
                for item in items {
                    self.value(item);
                }
            }
            Value::Object(object) => self.object(object),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Rewrites every string among an object's values.
    fn object(&self, object: &mut Object) {
        for (name, value) in object {
            self.field(name, value);
        }
    }

    /// Rewrites every string in the value of an object's field, which may be a [`packed`] run.
    fn field(&self, name: &str, value: &mut Value) {
        match value {
            Value::String(run) if packed::is_run(name) => {
                packed::rewrite_strings(run, |_name, text| self.text(text));
            }
            other => self.value(other),
        }
    }
}
