//! The `pause` event.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::field_name::written_name;
use crate::model::aliases::{Object, Time};
use crate::model::amount::Amount;
use crate::model::clip::clip;
use crate::model::tool_call::ToolCall;
use crate::model::visitor::TextVisitor;
use crate::model::{lenient, limits, packed};

/// Of one field that a pause carries under a name of its own, this much is kept.
const LONGEST_FIELD: usize = limits::PAUSE_FIELDS / 4;

/// What a pause asks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    /// The agent's own name for the pause, which goes back with the answer.
    #[serde(with = "packed::field")]
    pub resume_token: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What the operator may edit before resuming.
    #[serde(skip_serializing_if = "Option::is_none", with = "packed::field")]
    pub input: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Other labels by which an option may be chosen, each with the option that it stands for. The
    /// log leaves them out.
    #[serde(skip)]
    pub option_aliases: BTreeMap<String, String>,
    /// Several options may be chosen.
    #[serde(skip_serializing_if = "Not::not")]
    pub multiple: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub risky: bool,
    /// Seconds until the agent gives up waiting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_in: Option<Amount>,
    /// The agent's own deadline, where it gives a time and not a span.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// A bare resume would say nothing: it takes an option, a note or edited input.
    #[serde(skip_serializing_if = "Not::not")]
    pub needs_answer: bool,
    /// A JSON Schema that the input must fit.
    #[serde(skip_serializing_if = "Option::is_none", with = "packed::field")]
    pub schema: Option<Value>,
    /// The call that it asks leave for. The log leaves it out.
    #[serde(skip)]
    pub tool_call: Option<Box<ToolCall>>,
    /// What else its event carried. The log has those fields where they came.
    #[serde(skip)]
    pub other_fields: Object,
    /// What a subscription's adapter needs to answer it after a restart. The log leaves it out.
    #[serde(skip)]
    pub request: Option<Box<Value>>,
}

impl Question {
    /// Returns it with the fields that its event had beside ours. Past their bound, they are cut.
    pub fn with_other_fields(mut self, fields: &Object) -> Self {
        // A `risky` is among them only if it could not be read, or contradicts another.
        self.risky |= fields.keys().any(|name| written_name(name) == "risky");

        let mut room = limits::PAUSE_FIELDS;

        for (place, (name, value)) in packed::fields(fields).enumerate() {
            let name = clip(&name, limits::NAME);
            let mut value = value.into_owned();

            // One long field leaves room for those after it.
            if packed::text(&value).len() > LONGEST_FIELD {
                value = clip(&lenient::prose(&value), LONGEST_FIELD).into();
            }

            let Some(left) = room.checked_sub(name.len() + packed::text(&value).len()) else {
                let count = packed::fields(fields).count() - place;
                let rest = format!("{count} more; see `dogwatch events`");
                self.other_fields.insert("…".into(), rest.into());
                break;
            };

            room = left;
            self.other_fields.insert(name, value);
        }

        self
    }

    /// Packs the JSON that it carries tightly. Its token is compared with others, and is left alone.
    pub fn shrink(&mut self) {
        self.values_mut().for_each(packed::shrink);
        packed::shrink_fields(&mut self.other_fields);

        if let Some(call) = &mut self.tool_call {
            packed::shrink_fields(&mut call.other_fields);
        }
    }

    /// Returns it with its input, schema and request as they were before it was shrunk.
    pub fn unshrunk(mut self) -> Self {
        for value in self.values_mut() {
            *value = packed::unshrunk(value.take());
        }

        self
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let request = self.request.as_deref_mut();

        self.input.iter_mut().chain(&mut self.schema).chain(request)
    }

    /// Visits everything that could hold a secret. A resume token is an address, and is left alone.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.optional_text(&mut self.reason);
        visitor.optional_text(&mut self.message);
        visitor.optional_text(&mut self.detail);

        for option in &mut self.options {
            visitor.name(option);
        }

        for (mut alias, mut option) in mem::take(&mut self.option_aliases) {
            visitor.name(&mut alias);
            visitor.name(&mut option);
            self.option_aliases.insert(alias, option);
        }

        for value in self.values_mut() {
            visitor.value(value);
        }

        visitor.object(&mut self.other_fields);

        if let Some(call) = &mut self.tool_call {
            call.visit(visitor);
        }
    }
}

/// Returns a resume token as it looks in a sentence.
pub fn token_text(token: &Value) -> String {
    lenient::prose(token)
}
