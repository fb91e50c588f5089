//! Hides secrets in the text that the engine itself composes, or takes from the operator.

use std::sync::Arc;

use crate::model::{Object, TextVisitor};

/// The supervisor's masker. Until it is given, and in a replay, text stays as it is.
#[derive(Default)]
pub struct Mask(Option<Arc<dyn TextVisitor>>);

impl Mask {
    pub fn new(masker: Arc<dyn TextVisitor>) -> Self {
        Self(Some(masker))
    }

    /// The text, with its secrets hidden.
    pub fn hide(&self, mut text: String) -> String {
        self.text(&mut text);

        text
    }
}

impl TextVisitor for Mask {
    fn text(&self, text: &mut String) {
        if let Some(masker) = &self.0 {
            masker.text(text);
        }
    }

    fn unfinished_text(&self, text: &mut String) {
        if let Some(masker) = &self.0 {
            masker.unfinished_text(text);
        }
    }

    fn name(&self, name: &mut String) {
        if let Some(masker) = &self.0 {
            masker.name(name);
        }
    }

    fn value(&self, value: &mut serde_json::Value) {
        if let Some(masker) = &self.0 {
            masker.value(value);
        }
    }

    fn field(&self, name: &str, value: &mut serde_json::Value) {
        if let Some(masker) = &self.0 {
            masker.field(name, value);
        }
    }

    fn object(&self, object: &mut Object) {
        if let Some(masker) = &self.0 {
            masker.object(object);
        }
    }
}
