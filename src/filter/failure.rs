//! Why a filter gave nothing for a text.

use serde::{Deserialize, Serialize};

use crate::model::words;
use crate::text::Masker;

/// How much of a failure is shown.
const SHOWN_BYTES: usize = 300;

/// Why a filter gave nothing for a text. Its words may quote the text, and are not masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum FilterFailure {
    /// The text is not JSON, or not yet: it may be blank or half-written.
    #[error("not JSON ({0})")]
    NotJson(String),
    #[error("the jq filter failed ({0})")]
    Raised(String),
    #[error("the jq filter {0}")]
    Passed(FilterBound),
    /// Its process could not be started, or was ended from outside.
    #[error("the jq filter could not be run ({0})")]
    NotRun(String),
}

/// A bound that a filter has passed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum FilterBound {
    #[error("passed its time limit (does it loop without end?)")]
    Time,
    #[error("passed its memory limit (does it recurse or grow without end?)")]
    Memory,
    #[error("passed its output limit (does it give values without end?)")]
    Output,
}

impl FilterFailure {
    /// Returns it as one short line, masked.
    pub fn describe(&self, masker: &Masker) -> String {
        words::line(&masker.mask(&self.to_string()), SHOWN_BYTES)
    }
}
