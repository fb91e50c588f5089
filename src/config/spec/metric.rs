//! A number that shows an agent's progress.

use std::path::PathBuf;

use crate::config::command::Command;
use crate::model::{Amount, Better};

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    pub source: MetricSource,
    pub goal: Option<Amount>,
    /// Which way is progress, if the config says.
    pub better: Option<Better>,
}

/// Where a metric's value comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum MetricSource {
    /// A JSON file, and a JSON Pointer into it.
    File { path: PathBuf, pointer: String },
    /// A command that prints a number.
    Command(Command),
    /// The agent's own `metric` events; the config only adds a goal.
    Events,
}
