//! Reads a JSON object as a native event.

use serde_json::Value;

use crate::model::lenient::{amount, boolean, quantity, time};
use crate::model::*;

/// Takes fields out of an object one by one. What is left is the event's `extra`.
/// An event has few of them, so scanning is quicker than hashing.
struct Fields(Vec<(String, Value)>);

impl Fields {
    fn place_of(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name == key)
    }

    fn take(&mut self, key: &str) -> Option<Value> {
        Some(self.0.remove(self.place_of(key)?).1).filter(|value| !value.is_null())
    }

    fn get<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.take(key)
            .map(|value| read(&value).map_err(|why| why.within(format_args!("`{key}`"))))
            .transpose()
    }

    fn need<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        self.get(key, read)?
            .ok_or_else(|| Problem::new(format!("`{key}` is missing")))
    }

    /// Free text. Structured values are kept as their JSON.
    fn prose(&mut self, key: &str) -> Option<String> {
        self.take(key).map(|value| {
            if let Value::String(text) = value {
                text
            } else {
                value.to_string()
            }
        })
    }

    /// A field that only our own adapters write. An agent that uses its name for something else keeps it.
    fn ours<T: serde::de::DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = T::deserialize(&self.0[self.place_of(key)?].1).ok()?;
        self.take(key);
        Some(value)
    }
}

fn bounded(value: &Value, most: usize) -> Result<String, Problem> {
    let text = lenient::text(value)?;
    if text.len() > most {
        Err(Problem::new(format!("it is longer than {most} bytes")))
    } else {
        Ok(text)
    }
}

fn name(value: &Value) -> Result<String, Problem> {
    Some(bounded(value, limits::NAME)?)
        .filter(|name| !name.trim().is_empty())
        .ok_or_else(|| Problem::new("it is empty"))
}

fn token(value: &Value) -> Result<Value, Problem> {
    bounded(&value.to_string().into(), limits::ADDRESS).map(|_| value.clone())
}

fn one_of<T: std::str::FromStr<Err = Problem>>(value: &Value) -> Result<T, Problem> {
    name(value)?.trim().to_lowercase().parse()
}

fn strings(value: &Value) -> Result<Vec<String>, Problem> {
    value
        .as_array()
        .ok_or_else(|| Problem::new("it is not an array"))?
        .iter()
        .map(lenient::text)
        .collect()
}

/// A number, or a table of numbers by unit.
pub fn cost(value: &Value) -> Result<Cost, Problem> {
    let Some(units) = value.as_object() else {
        return quantity(value).map(Cost::Bare);
    };
    units
        .iter()
        .map(|(unit, it)| Ok((crate::model::lenient::unit(unit.clone()), quantity(it)?)))
        .collect::<Result<_, _>>()
        .map(Cost::ByUnit)
}

/// The event's type under either of its names, after the fields of `data` have moved to the top.
pub fn unwrap(frame: &mut Object) -> Option<String> {
    let mut kind = take_type(frame);
    if let Some(Value::Object(_)) = frame.get("data")
        && let Some(Value::Object(data)) = frame.shift_remove("data")
    {
        for (key, value) in data {
            frame.entry(key).or_insert(value);
        }
        kind = kind.or_else(|| take_type(frame));
    }
    kind
}

fn take_type(frame: &mut Object) -> Option<String> {
    let key = ["type", "event_type"]
        .into_iter()
        .find(|key| frame.get(*key).is_some_and(Value::is_string))?;
    frame
        .shift_remove(key)
        .and_then(|kind| kind.as_str().map(String::from))
}

pub fn event(kind: &str, frame: Object) -> Result<Event, Problem> {
    let mut fields = Fields(frame.into_iter().collect());
    let ours = |why: Problem| why.within(format_args!("bad `{kind}` event"));
    let (agent, ts) = (
        fields.get("agent", name).map_err(ours)?,
        fields.get("ts", time).map_err(ours)?,
    );
    let event_id = fields.prose("event_id");
    let body = body(kind, &mut fields).map_err(ours)?;
    // The log has its own uses for these two.
    fields.take("type");
    fields.take("seq");
    Ok(Event {
        agent,
        ts,
        event_id,
        body,
        extra: fields.0.into_iter().collect(),
        unmasked: None,
    })
}

fn body(kind: &str, fields: &mut Fields) -> Result<Body, Problem> {
    Ok(match kind {
        "pause" | "autonomy_paused" => Body::Pause(Box::new(question(fields)?)),
        "pause_closed" => Body::PauseClosed {
            resume_token: fields.need("resume_token", token)?,
        },
        "step" => Body::Step(step(fields)?),
        "step_started" if fields.place_of("tool").is_some() => Body::StepStarted(step(fields)?),
        "message" => Body::Message {
            text: fields
                .prose("text")
                .ok_or_else(|| Problem::new("`text` is missing"))?,
        },
        "metric" => Body::Metric(reading(fields)?),
        "finding" => Body::Finding(Box::new(finding(fields)?)),
        "spend" => Body::Spend(Spent {
            amount: fields.need("amount", quantity)?,
            unit: fields
                .get("unit", name)?
                .map_or("usd".into(), crate::model::lenient::unit),
            tokens: fields.ours("tokens"),
        }),
        "budget" => Body::Budget(BudgetUpdate {
            name: fields.need("name", name)?,
            limit: fields.need("limit", quantity)?,
            used: fields.get("used", quantity)?,
            unit: fields.get("unit", name)?.map(crate::model::lenient::unit),
            window: fields.get("window", name)?,
            resets_at: fields.get("resets_at", time)?,
        }),
        "stderr" => Body::Stderr {
            text: fields
                .prose("text")
                .ok_or_else(|| Problem::new("`text` is missing"))?,
            source: fields.get("source", name)?,
        },
        "model_error" if fields.place_of("text").is_some() => Body::ModelError {
            text: fields.prose("text").unwrap_or_default(),
            fault: fields.ours("fault"),
        },
        "result" | "final_answer" => Body::Result(Box::new(outcome(fields)?)),
        "heartbeat" => Body::Heartbeat,
        _ => Body::Other {
            kind: words::clip(kind, limits::NAME),
        },
    })
}

fn question(fields: &mut Fields) -> Result<Question, Problem> {
    Ok(Question {
        tool_call: None,
        resume_token: fields.need("resume_token", token)?,
        reason: fields.prose("reason"),
        message: fields.prose("message"),
        detail: fields.prose("detail"),
        input: fields.take("input"),
        options: fields.get("options", strings)?.unwrap_or_default(),
        risky: fields.get("risky", boolean)?.unwrap_or(false),
        expires_in: fields.get("expires_in", quantity)?,
        expires_at: fields.ours("expires_at"),
        needs_answer: fields.ours("needs_answer").unwrap_or(false),
        schema: None,
    })
}

fn step(fields: &mut Fields) -> Result<Step, Problem> {
    Ok(Step {
        tool: fields.need("tool", name)?,
        input: fields.take("input").unwrap_or_default(),
        output: fields.take("output").unwrap_or_default(),
        ok: fields.get("ok", boolean)?,
    })
}

fn reading(fields: &mut Fields) -> Result<Reading, Problem> {
    let reading = Reading {
        name: fields.need("name", name)?,
        value: fields.get("value", amount)?,
        add: fields.get("add", amount)?,
        goal: fields.get("goal", amount)?,
        better: fields.get("better", one_of)?,
    };
    match (reading.value, reading.add) {
        (None, None) => Err(Problem::new("it needs `value` or `add`")),
        (Some(_), Some(_)) => Err(Problem::new("it has both `value` and `add`; send one")),
        _ => Ok(reading),
    }
}

fn finding(fields: &mut Fields) -> Result<FindingUpdate, Problem> {
    Ok(FindingUpdate {
        id: fields.need("id", name)?,
        action: fields.get("action", name)?,
        target: fields.get("target", |value| bounded(value, limits::ADDRESS))?,
        title: fields.prose("title"),
        priority: fields.get("priority", amount)?,
        cost: fields.get("cost", cost)?,
        budget: fields.get("budget", name)?,
        moves: fields.get("moves", name)?,
        state: fields.get("state", one_of)?,
    })
}

fn outcome(fields: &mut Fields) -> Result<Outcome, Problem> {
    Ok(Outcome {
        ok: fields.get("ok", boolean)?.unwrap_or(true),
        summary: fields.prose("summary"),
        output: fields.take("output").unwrap_or_default(),
        retry_after: fields.get("retry_after", quantity)?,
        fault: fields.ours("fault"),
        resets_at: fields.ours("resets_at"),
        denied: fields.ours("denied").unwrap_or_default(),
    })
}
