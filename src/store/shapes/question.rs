//! The `question` column of `pauses`.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::amount::StoredAmount;
use crate::model::{Object, Question, packed};
use crate::store::columns::json::Shape;

/// What a pause asks, with empty fields left out. Its tool call has a column of its own.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredQuestion {
    #[serde(with = "packed::field")]
    resume_token: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(
        skip_serializing_if = "Option::is_none",
        with = "packed::field::shrunk"
    )]
    input: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    option_aliases: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_false")]
    multiple: bool,
    #[serde(skip_serializing_if = "is_false")]
    risky: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_in: Option<StoredAmount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<DateTime<Utc>>,
    #[serde(skip_serializing_if = "is_false")]
    needs_answer: bool,
    #[serde(
        skip_serializing_if = "Option::is_none",
        with = "packed::field::shrunk"
    )]
    schema: Option<Value>,
    #[serde(
        skip_serializing_if = "Option::is_none",
        with = "packed::field::shrunk"
    )]
    request: Option<Box<Value>>,
    #[serde(
        skip_serializing_if = "Object::is_empty",
        with = "packed::field::shrunk"
    )]
    other_fields: Object,
}

impl Shape for Question {
    type Stored = StoredQuestion;

    fn to_stored(&self) -> StoredQuestion {
        let Self {
            resume_token,
            reason,
            message,
            detail,
            input,
            options,
            option_aliases,
            multiple,
            risky,
            expires_in,
            expires_at,
            needs_answer,
            schema,
            tool_call: _,
            other_fields,
            request,
        } = self;

        StoredQuestion {
            resume_token: resume_token.clone(),
            reason: reason.clone(),
            message: message.clone(),
            detail: detail.clone(),
            input: input.clone(),
            options: options.clone(),
            option_aliases: option_aliases.clone(),
            multiple: *multiple,
            risky: *risky,
            expires_in: expires_in.to_stored(),
            expires_at: *expires_at,
            needs_answer: *needs_answer,
            schema: schema.clone(),
            request: request.clone(),
            other_fields: other_fields.clone(),
        }
    }

    fn from_stored(stored: StoredQuestion) -> Self {
        Self {
            resume_token: stored.resume_token,
            reason: stored.reason,
            message: stored.message,
            detail: stored.detail,
            input: stored.input,
            options: stored.options,
            option_aliases: stored.option_aliases,
            multiple: stored.multiple,
            risky: stored.risky,
            expires_in: Shape::from_stored(stored.expires_in),
            expires_at: stored.expires_at,
            needs_answer: stored.needs_answer,
            schema: stored.schema,
            tool_call: None,
            other_fields: stored.other_fields,
            request: stored.request,
        }
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
