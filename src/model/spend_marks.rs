//! How far a figure for spend can be trusted.

use std::iter::Sum;
use std::ops::Not;

use serde::{Deserialize, Serialize};

/// What must be said beside a sum of spend. With neither mark, it is all as reported or declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpendMarks {
    /// Some of it is an estimate.
    #[serde(rename = "spend_estimated", skip_serializing_if = "Not::not")]
    pub is_estimated: bool,
    /// It leaves out dollars that were spent, and whose number is not known.
    #[serde(rename = "spend_unknown", skip_serializing_if = "Not::not")]
    pub is_unknown: bool,
}

/// A total has every mark that one of its parts has.
impl Sum for SpendMarks {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |total, part| Self {
            is_estimated: total.is_estimated || part.is_estimated,
            is_unknown: total.is_unknown || part.is_unknown,
        })
    }
}

/// Why the dollars for some of an agent's work are not known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "why", rename_all = "snake_case")]
pub enum SpendGap {
    /// Its tokens were those of a model that has no price.
    UnpricedModel { model: String },
    /// It did not say which model used its tokens.
    UnnamedModel,
    /// A model worked for it, and it reported neither tokens nor dollars.
    NothingReported,
}
