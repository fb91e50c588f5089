//! What the four programs' records have in common.

use std::borrow::Cow;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::identity::within;
use crate::model::{Amount, ModelName, Time, limits};

/// Why a record could not be used.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BadRecord {
    #[error("it is not a JSON object")]
    Broken,
    /// It seems to tell of tokens, but its fields are not those that we know.
    #[error("it is in a format that dogwatch does not know")]
    UnknownFormat,
}

/// A JSON string, which is copied only if it has an escape.
#[derive(Deserialize)]
pub struct JsonText<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for JsonText<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Parses a record into the fields that we read.
pub fn parse_record<'a, T: Deserialize<'a>>(record: &'a str) -> Result<T, BadRecord> {
    serde_json::from_str(record).map_err(|_| match serde_json::from_str::<IgnoredAny>(record) {
        Ok(_) => BadRecord::UnknownFormat,
        Err(_) => BadRecord::Broken,
    })
}

/// Reads the time of a reply, without which it belongs to no day.
pub fn reply_time(text: Option<&str>) -> Result<Time, BadRecord> {
    let time = text.and_then(|text| chrono::DateTime::parse_from_rfc3339(text).ok());

    time.map(|time| time.to_utc())
        .ok_or(BadRecord::UnknownFormat)
}

/// Reads a program's own dollars. Zero is what it writes for a model whose price it lacks.
pub fn own_dollars(figure: Option<f64>) -> Option<Amount> {
    Amount::from_f64(figure?).filter(|dollars| dollars.is_positive())
}

/// The model that a log last named. Its replies share the one name.
#[derive(Default)]
pub struct LatestModel(Option<ModelName>);

impl LatestModel {
    /// Takes note of a model, if a record names one.
    pub fn set(&mut self, name: Option<&str>) {
        if name.is_some() && name != self.0.as_deref() {
            self.0 = within(name, limits::NAME).map(ModelName::from);
        }
    }

    pub fn get(&self) -> Option<ModelName> {
        self.0.clone()
    }
}
