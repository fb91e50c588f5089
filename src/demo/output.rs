//! How the demo's agents speak: events of the native protocol on stdout, and chatter on stderr.

use std::io::{self, Write};

use serde_json::{Value, json};

/// A use of a tool, and what it cost.
pub struct DemoStep<'a> {
    pub tool: &'a str,
    pub input: &'a str,
    pub output: &'a str,
    pub dollars: f64,
}

pub fn emit(event: Value) -> io::Result<()> {
    writeln!(io::stdout(), "{event}")
}

/// Writes a line to stderr.
pub fn log(line: &str) -> io::Result<()> {
    writeln!(io::stderr(), "{line}")
}

/// Reports a step, and then its spend.
pub fn emit_step(step: DemoStep<'_>) -> io::Result<()> {
    emit(json!({"type": "step", "tool": step.tool, "input": step.input, "output": step.output}))?;
    emit(json!({"type": "spend", "amount": step.dollars}))
}

/// Adds one to a metric.
pub fn increment(metric: &str) -> io::Result<()> {
    emit(json!({"type": "metric", "name": metric, "add": 1}))
}

/// Says something to the operator, both as a message and on stderr.
pub fn tell(text: &str) -> io::Result<()> {
    emit(json!({"type": "message", "text": text}))?;
    log(text)
}
