//! Reads what an event of the usual vocabulary says.

use serde_json::Value;

use super::lookup::{DEEPEST, error_in, find, find_as, flag, has_status, has_text, text_in};
use super::marks::{ending, setback_in, stated_success};
use super::names::{self, WordClass};
use super::{CallId, Streamed, StreamedCall, StreamedResult, TurnEnding, Voice};
use crate::model::{Body, DATA_PREFIX, Event, Object, lenient, limits, packed, words};
use crate::protocol::out::UNNAMED_TOOL;

/// The roles of a text that is not the agent's own.
const OTHER_ROLES: &[&str] = &["user", "human", "system", "tool"];

/// Returns what an event says, if it is of the usual vocabulary and has the fields to say it.
pub fn read_streamed(event: &Event) -> Option<Streamed> {
    let Body::Other { kind } = &event.body else {
        return None;
    };
    let fields = &event.extra;

    // That is how the adapter of another protocol keeps a frame that it does not know.
    if fields.len() == 1 && fields.contains_key("frame") {
        return None;
    }

    let (class, word) = names::look_up(kind)?;

    match class {
        WordClass::Text => piece(Voice::Speech, fields),
        WordClass::Thinking => piece(Voice::Thought, fields),
        WordClass::Answer => ended_badly(fields).or_else(|| own_text(fields).map(Streamed::Answer)),
        WordClass::Message if carries_error(fields) => Some(Streamed::Error(error_text(fields))),
        WordClass::Message => own_text(fields).map(Streamed::Message),
        WordClass::Call => Some(call_or_result(word, fields)),
        WordClass::Tool => tool_event(word, fields),
        WordClass::Action => action(word, fields),
        WordClass::CallResult => Some(Streamed::CallResult(result(fields))),
        WordClass::CallFailure => Some(Streamed::CallResult(StreamedResult {
            ok: Some(false),
            ..result(fields)
        })),
        WordClass::CallEnd if find(fields, names::OUTPUT).is_none() => Some(Streamed::Activity),
        WordClass::CallEnd => Some(Streamed::CallResult(result(fields))),
        WordClass::Observation => Some(Streamed::Observation(result(fields))),
        WordClass::Error => Some(Streamed::Error(error_text(fields))),
        WordClass::SayFailed => Some(Streamed::SayFailed(error_text(fields))),
        WordClass::TurnStart => Some(Streamed::TurnStart),
        WordClass::TurnEnd if has_status(fields, names::TOOLS_FOLLOW) => Some(Streamed::Activity),
        WordClass::TurnEnd => Some(Streamed::TurnEnd(ending(word, fields))),
        WordClass::Cancelled => Some(Streamed::TurnEnd(TurnEnding::Cancelled)),
        WordClass::ReplyEnd => Some(reply_end(fields)),
        WordClass::Status if has_status(fields, names::AT_REST) => Some(reply_end(fields)),
        WordClass::Status => None,
        WordClass::Activity if begins_tool_block(fields) => Some(Streamed::ToolRequest),
        WordClass::Activity => Some(Streamed::Activity),
        WordClass::Ping => Some(Streamed::Ping),
    }
}

/// The end of a turn whose last word says that it failed, or was cancelled.
fn ended_badly(fields: &Object) -> Option<Streamed> {
    setback_in(fields).map(Streamed::TurnEnd)
}

fn reply_end(fields: &Object) -> Streamed {
    match ended_badly(fields) {
        Some(ending) => ending,
        None if has_status(fields, names::TOOLS_FOLLOW) => Streamed::ToolRequest,
        None => Streamed::ReplyEnd,
    }
}

fn begins_tool_block(fields: &Object) -> bool {
    fields
        .get("content_block")
        .is_some_and(|block| block["type"] == "tool_use")
}

/// Whether a text of the agent's own is flagged as an error.
fn carries_error(fields: &Object) -> bool {
    !is_echo(fields) && flag(fields, names::FAILURE_FLAG) == Some(true)
}

fn piece(voice: Voice, fields: &Object) -> Option<Streamed> {
    let is_set = |name: &&str| fields.get(*name) == Some(&Value::Bool(true));
    let is_last = voice == Voice::Speech && names::LAST_PIECE_FLAG.iter().any(is_set);

    if is_last && let Some(ending) = ended_badly(fields) {
        return Some(ending);
    }
    if carries_error(fields) {
        return Some(Streamed::Error(error_text(fields)));
    }

    // One type carries a model's words, its thinking and its tools' arguments.
    if let Some(Value::Object(delta)) = fields.get("delta") {
        if let Some(Value::String(thought)) = delta.get("thinking") {
            return Some(Streamed::Text(Voice::Thought, thought.clone()));
        }
        if has_status(delta, names::TOOLS_FOLLOW) {
            return Some(Streamed::ToolRequest);
        }
        if has_status(delta, names::FAILED) {
            return Some(Streamed::Error(error_text(delta)));
        }
        if !has_text(delta) {
            return Some(Streamed::Activity);
        }
    }

    if is_last {
        return Some(Streamed::Answer(own_text(fields).unwrap_or_default()));
    }

    Some(Streamed::Text(voice, own_text(fields)?))
}

/// The event's text, unless it only echoes somebody else's.
fn own_text(fields: &Object) -> Option<String> {
    if is_echo(fields) {
        return None;
    }

    text_in(fields, names::TEXT)
}

fn is_echo(fields: &Object) -> bool {
    let role = fields.get("role").and_then(Value::as_str);

    role.is_some_and(|role| OTHER_ROLES.contains(&role))
}

/// Some agents tell of a call and of its result under one type, or only once it has returned.
fn call_or_result(word: &'static str, fields: &Object) -> Streamed {
    let output = find(fields, names::CALLS_OWN_OUTPUT);
    let has_returned = output.is_some_and(|output| output != "")
        || [names::CALL_ENDED, names::SUCCEEDED, names::FAILED]
            .iter()
            .any(|values| has_status(fields, values));

    if has_returned {
        Streamed::CallResult(result(fields))
    } else {
        Streamed::Call(call(word, fields))
    }
}

fn tool_event(word: &'static str, fields: &Object) -> Option<Streamed> {
    tool(fields)?;

    // LangChain's message of that type is a result.
    if fields.contains_key("tool_call_id") && fields.contains_key("content") {
        return Some(Streamed::CallResult(result(fields)));
    }

    let telling = [names::STATUS, names::INPUT, names::CALLS_OWN_OUTPUT];
    if !telling.iter().any(|names| find(fields, names).is_some()) {
        return None;
    }

    Some(call_or_result(word, fields))
}

fn call(word: &'static str, fields: &Object) -> StreamedCall {
    StreamedCall {
        word,
        id: call_id(fields),
        tool: tool(fields).unwrap_or_else(|| UNNAMED_TOOL.to_owned()),
        input: input(fields).unwrap_or_else(|| unclaimed(fields)),
    }
}

fn action(word: &'static str, fields: &Object) -> Option<Streamed> {
    Some(Streamed::Call(StreamedCall {
        word,
        id: call_id(fields),
        tool: tool(fields)?,
        input: input(fields)?,
    }))
}

fn result(fields: &Object) -> StreamedResult {
    let output = find(fields, names::OUTPUT).filter(|output| !output.is_boolean());
    let inner = output.and_then(Value::as_object);

    // LangChain's output is a whole message, with ids that differ on every call.
    let message = inner.filter(|inner| inner.contains_key("tool_call_id"));
    let output = message.and_then(|it| it.get("content")).or(output);

    // An agent may report that the call went through, and the tool that its work failed.
    let ok = match (stated_success(fields), inner.and_then(stated_success)) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (outer, inner) => outer.or(inner),
    };

    StreamedResult {
        id: call_id(fields),
        tool: tool(fields),
        input: input(fields).unwrap_or_default(),
        output: output.cloned().unwrap_or_else(|| unclaimed(fields)),
        ok,
    }
}

fn error_text(fields: &Object) -> String {
    match error_in(fields) {
        Some(text) => text,
        None if fields.is_empty() => "an error with no message".to_owned(),
        None => packed::Whole(fields).to_json(),
    }
}

fn tool(fields: &Object) -> Option<String> {
    let name = find_as(fields, names::TOOL, DEEPEST, &Value::as_str)?;

    Some(words::line(name, limits::NAME)).filter(|name| !name.is_empty())
}

/// A call's input. Models write it as JSON in a string, and some agents pass that on.
fn input(fields: &Object) -> Option<Value> {
    let input = find(fields, names::INPUT)?;

    match input.as_str().and_then(packed::parse_object) {
        Some(object) => Some(object.into()),
        None => Some(input.clone()),
    }
}

fn call_id(fields: &Object) -> Option<CallId> {
    let read = |names| find_as(fields, names, DEEPEST, &|id| lenient::text(id).ok());

    let certain = read(names::CALL_ID).filter(|id| !id.is_empty());
    let is_certain = certain.is_some();
    let text = certain.or_else(|| read(names::OTHER_ID))?;

    Some(CallId {
        text: words::clip(&text, limits::NAME),
        is_certain,
    })
}

/// The fields that have no other meaning, which stand in for an input or output that has no name.
fn unclaimed(fields: &Object) -> Value {
    let claimed = [
        names::TOOL,
        names::INPUT,
        names::CALL_ID,
        names::OTHER_ID,
        names::WRAPPERS,
        names::STATUS,
        names::FAILURE_FLAG,
        names::SUCCESS_FLAG,
        names::BOOKKEEPING,
    ];

    let mut rest = fields.clone();
    rest.retain(|name, _| !name.starts_with(DATA_PREFIX));
    rest.retain(|name, _| !claimed.iter().any(|names| names.contains(&name.as_str())));

    if rest.is_empty() {
        Value::Null
    } else {
        rest.into()
    }
}
