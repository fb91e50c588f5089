//! Reads a JSON object as a native event. docs/events.md describes each.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde_json::Value;

use super::fields::Fields;
use super::streamed::{self, TurnEnding};
use crate::model::lenient::{self, amount, boolean, quantity, time};
use crate::model::{
    Body, BudgetUpdate, Cost, Event, Fault, FindingUpdate, ModelError, Object, Outcome, Problem,
    Question, Reading, Spend, Spent, Step, ThreadId, ToolServer, ToolServerState, WRITTEN_AGENT,
    WRITTEN_TS, limits, words,
};

/// Reads an event of type `kind`, whose envelope has been opened.
pub fn read(kind: &str, frame: Object) -> Result<Event, Problem> {
    read_fields(kind, Fields::new(frame))
}

/// The same, from the fields as they are listed.
pub fn read_fields(kind: &str, fields: Fields) -> Result<Event, Problem> {
    event(kind, fields).map_err(|problem| problem.within(format_args!("bad `{kind}` event")))
}

fn event(kind: &str, mut fields: Fields) -> Result<Event, Problem> {
    let written_agent = fields.take_if_valid("agent", structure);
    let agent = fields.optional("agent", name)?;
    let ts = fields.take_if_valid("ts", time);
    let written_ts = fields.take("ts");
    let event_id = fields.prose("event_id");
    let thread = fields
        .take_if_valid("thread", text_name)
        .map(ThreadId::from);
    let body = body(kind, &mut fields)?;

    // The log has its own uses for these two.
    fields.take("type");
    fields.take("seq");

    let mut extra = fields.into_unread();
    if let Some(written) = written_ts {
        extra.insert(WRITTEN_TS.into(), written);
    }
    if let Some(written) = written_agent {
        extra.insert(WRITTEN_AGENT.into(), written);
    }

    Ok(Event {
        agent,
        ts,
        event_id,
        thread,
        body,
        extra,
        unmasked: None,
    })
}

fn body(kind: &str, fields: &mut Fields) -> Result<Body, Problem> {
    let body = match kind {
        "pause" | "autonomy_paused" => Body::Pause(Box::new(question(fields)?)),
        "pause_closed" => Body::PauseClosed {
            resume_token: fields.required("resume_token", resume_token)?,
        },
        "step" => Body::Step(step(fields)?),
        "step_started" if fields.peek("tool").is_some() => Body::StepStarted(step(fields)?),
        "message" if !has_text_by_another_name(fields) => Body::Message {
            text: fields.required_prose("text")?,
        },
        "metric" => Body::Metric(reading(fields)?),
        "finding" => Body::Finding(Box::new(finding(fields)?)),
        "spend" => Body::Spend(spent(fields)?),
        "budget" => Body::Budget(budget(fields)?),
        "stderr" => Body::Stderr {
            text: fields.required_prose("text")?,
            source: fields.optional("source", name)?,
        },
        "model_error" if fields.peek("text").is_some() => Body::ModelError(ModelError {
            text: fields.prose("text").unwrap_or_default(),
            fault: fields.take_if_ours("fault"),
            retry_after: fields.take_if_valid("retry_after", quantity),
        }),
        "agent_session" if fields.is_valid("id", text_name) => Body::AgentSession {
            id: fields.required("id", name)?,
            model: fields.take_if_valid("model", text_name),
        },
        "agent_plan" if let Some(steps) = fields.take_if_ours("steps") => Body::AgentPlan { steps },
        "tool_server" if is_tool_server(fields) => Body::ToolServer(ToolServer {
            name: fields.required("name", name)?,
            state: fields.required("state", one_of)?,
            why: fields.prose("why"),
        }),
        "result" | "final_answer" => Body::Result(Box::new(outcome(fields)?)),
        "heartbeat" => Body::Heartbeat,
        _ => Body::Other {
            kind: words::clip(kind, limits::NAME),
        },
    };

    Ok(body)
}

fn has_text_by_another_name(fields: &Fields) -> bool {
    fields.peek("text").is_none_or(Value::is_null) && streamed::has_text(&fields.to_object())
}

fn is_tool_server(fields: &Fields) -> bool {
    fields.is_valid("name", name) && fields.is_valid("state", one_of::<ToolServerState>)
}

/// Only its token can cost a pause. A field of another shape stays among its other fields.
fn question(fields: &mut Fields) -> Result<Question, Problem> {
    Ok(Question {
        resume_token: fields.required("resume_token", resume_token)?,
        reason: fields.prose("reason"),
        message: fields.prose("message"),
        detail: fields.prose("detail"),
        input: fields.take("input"),
        options: fields
            .optional_if_valid("options", strings)
            .unwrap_or_default(),
        option_aliases: BTreeMap::new(),
        multiple: fields.take_if_ours("multiple").unwrap_or(false),
        risky: fields.optional_if_valid("risky", boolean).unwrap_or(false),
        expires_in: fields.optional_number_if_valid("expires_in", quantity),
        expires_at: fields.take_if_ours("expires_at"),
        needs_answer: fields.take_if_ours("needs_answer").unwrap_or(false),
        schema: None,
        // A native pause says what it asks only in words of its own, whatever its reason.
        tool_call: None,
        other_fields: Object::new(),
        request: None,
    })
}

fn step(fields: &mut Fields) -> Result<Step, Problem> {
    Ok(Step {
        tool: fields.required("tool", name)?,
        input: fields.take("input").unwrap_or_default(),
        output: fields.take("output").unwrap_or_default(),
        ok: fields.optional("ok", boolean)?,
        exit_code: fields.take_if_ours("exit_code"),
        diff: fields.take_if_ours("diff"),
        was_streamed: false,
    })
}

fn reading(fields: &mut Fields) -> Result<Reading, Problem> {
    let reading = Reading {
        name: fields.required("name", name)?,
        value: fields.optional("value", amount)?,
        add: fields.optional("add", amount)?,
        goal: fields.optional_number("goal", amount)?,
        better: fields.optional("better", one_of)?,
    };

    match (reading.value, reading.add) {
        (None, None) => Err(Problem::new("it needs `value` or `add`")),
        (Some(_), Some(_)) => Err(Problem::new("it has both `value` and `add`; send one")),
        (Some(_), None) | (None, Some(_)) => Ok(reading),
    }
}

fn finding(fields: &mut Fields) -> Result<FindingUpdate, Problem> {
    Ok(FindingUpdate {
        id: fields.required("id", name)?,
        action: fields.optional("action", name)?,
        target: fields.optional("target", address)?,
        title: fields.prose("title"),
        priority: fields.optional_number("priority", amount)?,
        cost: fields.optional_number("cost", cost)?,
        budget: fields.optional("budget", name)?,
        moves: fields.optional("moves", name)?,
        state: fields.optional("state", one_of)?,
    })
}

fn spent(fields: &mut Fields) -> Result<Spent, Problem> {
    Ok(Spent {
        amount: fields.required("amount", quantity)?,
        unit: fields
            .optional("unit", unit)?
            .unwrap_or_else(|| "usd".into()),
        tokens: fields.take_if_ours("tokens"),
        model: fields.take_if_valid("model", text_name),
        estimated: fields.take_if_ours("estimated").unwrap_or(false),
        unpaid_tokens: fields.take_if_ours("unpaid_tokens"),
        running_total: None,
        logged_cost: None,
    })
}

fn budget(fields: &mut Fields) -> Result<BudgetUpdate, Problem> {
    Ok(BudgetUpdate {
        name: fields.required("name", name)?,
        limit: fields.required("limit", quantity)?,
        used: fields.optional_number("used", quantity)?,
        unit: fields.optional("unit", unit)?,
        window: fields.optional("window", name)?,
        resets_at: fields.take_if_valid("resets_at", time),
    })
}

fn outcome(fields: &mut Fields) -> Result<Outcome, Problem> {
    let mut fault = fields.take_if_ours("fault");
    let could_not_work = matches!(fault, Some(Fault::OutOfCredit | Fault::ProviderDown));

    let stated_ok = fields.optional("ok", boolean)?;
    let setback = match stated_ok {
        Some(_) => None,
        None => streamed::setback_in_result(fields.to_object()),
    };

    let mut summary = fields.prose("summary");
    if setback == Some(TurnEnding::Cancelled) {
        fault.get_or_insert(Fault::Interrupted);
        summary.get_or_insert_with(|| "cancelled".to_owned());
    }

    Ok(Outcome {
        ok: stated_ok.unwrap_or(setback.is_none() && !could_not_work),
        summary,
        output: fields.take("output").unwrap_or_default(),
        retry_after: fields.optional_number("retry_after", quantity)?,
        fault,
        resets_at: fields.take_if_ours("resets_at"),
        denied: fields.take_if_ours("denied").unwrap_or_default(),
    })
}

/// Reads a number, or a table of numbers by unit.
pub fn cost(value: &Value) -> Result<Cost, Problem> {
    let Some(by_unit) = value.as_object() else {
        return quantity(value).map(Cost::Bare);
    };

    let mut spend = Spend::new();
    for (unit, number) in by_unit {
        spend.insert(lenient::unit(unit.clone()), quantity(number)?);
    }

    Ok(Cost::ByUnit(spend))
}

fn name(value: &Value) -> Result<String, Problem> {
    let name = lenient::text(value)?;

    check_length(&name, limits::NAME)?;

    if name.trim().is_empty() {
        return Err(Problem::new("it is empty"));
    }

    Ok(name)
}

/// Reads a name that is a string, and not a number that stands for one.
fn text_name(value: &Value) -> Result<String, Problem> {
    if !value.is_string() {
        return Err(Problem::new("it is not a string"));
    }

    name(value)
}

/// Reads an object or an array.
fn structure(value: &Value) -> Result<Value, Problem> {
    if !value.is_object() && !value.is_array() {
        return Err(Problem::new("it is a plain value"));
    }

    Ok(value.clone())
}

fn unit(value: &Value) -> Result<String, Problem> {
    name(value).map(lenient::unit)
}

fn address(value: &Value) -> Result<String, Problem> {
    let address = lenient::text(value)?;

    check_length(&address, limits::ADDRESS)?;

    Ok(address)
}

/// Reads any JSON value that is short enough to be an address.
fn resume_token(value: &Value) -> Result<Value, Problem> {
    check_length(&lenient::prose(value), limits::ADDRESS)?;

    Ok(value.clone())
}

/// Reads the name of a variant, in any case.
fn one_of<T: FromStr<Err = Problem>>(value: &Value) -> Result<T, Problem> {
    name(value)?.trim().to_lowercase().parse()
}

fn strings(value: &Value) -> Result<Vec<String>, Problem> {
    let Some(items) = value.as_array() else {
        return Err(Problem::new("it is not an array"));
    };

    items.iter().map(lenient::text).collect()
}

fn check_length(text: &str, most: usize) -> Result<(), Problem> {
    if text.len() > most {
        return Err(Problem::new(format!("it is longer than {most} bytes")));
    }

    Ok(())
}
