//! What Pi has spent: on its own replies, and on compaction and other side calls.

use std::mem;

use serde_json::Value;

use crate::model::{CacheWrites, Tokens, lenient};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// Books each `usage` once, though Pi repeats it in several frames.
#[derive(Default)]
pub struct PiUsage {
    /// The model of the latest reply.
    model: Option<String>,
    /// What the reply that is being streamed has used so far.
    streaming: Value,
}

impl PiUsage {
    /// Takes the model from a reply that has begun.
    pub fn begin_reply(&mut self, message: &Value) {
        if let Some(model) = model_of(message) {
            self.model = Some(model.into());
        }
    }

    pub fn stream(&mut self, usage: &Value) {
        self.streaming = usage.clone();
    }

    pub fn count_reply(&mut self, message: &Value, out: &mut Out) {
        self.streaming = Value::Null;
        self.begin_reply(message);
        self.count_side_call(message, out);
    }

    /// Books a record that may have a `usage`: a compaction, a tool's result or a session entry.
    pub fn count_side_call(&self, record: &Value, out: &mut Out) {
        let model = model_of(record).or(self.model.as_deref());

        report(&record["usage"], model, out);
    }

    /// Books the reply that was cut off when Pi's output ended.
    pub fn end(&mut self, out: &mut Out) {
        report(&mem::take(&mut self.streaming), self.model.as_deref(), out);
    }
}

fn model_of(record: &Value) -> Option<&str> {
    record["responseModel"]
        .as_str()
        .or(record["model"].as_str())
}

fn report(usage: &Value, model: Option<&str>, out: &mut Out) {
    let cache_writes = usage["cacheWrite"].count();
    let one_hour = usage["cacheWrite1h"].count().min(cache_writes);

    let tokens = Tokens {
        input: usage["input"].count().saturating_add(cache_writes),
        cached: usage["cacheRead"].count(),
        output: usage["output"].count(),
        cache_writes: CacheWrites::split(cache_writes, one_hour),
    };
    out.tokens(tokens, model);

    // Pi says zero for a model that it has no price for.
    if let Ok(dollars) = lenient::quantity(&usage["cost"]["total"])
        && dollars.is_positive()
    {
        out.dollars(dollars);
    }
}
