//! Finds what an event of the usual vocabulary says, among fields that go by many names.

use serde_json::Value;

use super::names::{self, WordClass};
use super::{CallId, Streamed, StreamedCall, StreamedResult, TurnEnding, Voice};
use crate::model::{
    Amount, Body, DATA_PREFIX, Event, Object, lenient, limits, words, written_name,
};
use crate::protocol::out::UNNAMED_TOOL;

/// How far down a field is looked for, as in `tool_call.function.name`.
const DEEPEST: usize = 3;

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
        WordClass::Status => status(fields),
        WordClass::Activity if begins_tool_block(fields) => Some(Streamed::ToolRequest),
        WordClass::Activity => Some(Streamed::Activity),
        WordClass::Ping => Some(Streamed::Ping),
    }
}

/// Whether the fields hold a text under one of its usual names.
pub fn has_text(fields: &Object) -> bool {
    text_in(fields, names::TEXT).is_some()
}

/// Returns the answer that came with the end of a turn.
pub fn answer_in(fields: &Object) -> Option<String> {
    text_in(fields, names::ANSWER).filter(|text| !text.trim().is_empty())
}

/// Returns the error that came with the end of a turn.
pub fn error_in(fields: &Object) -> Option<String> {
    text_in(fields, names::ERROR).filter(|text| !text.trim().is_empty())
}

/// Returns the tokens that a whole turn is said to have used.
pub fn total_tokens_in(fields: &Object) -> Option<Amount> {
    let total = lenient::quantity(find(fields, names::TOTAL_TOKENS)?).ok()?;

    Some(total).filter(|total| total.is_positive())
}

/// Whether a flag or a status among the fields says that the work failed.
pub fn is_marked_failed(fields: &Object) -> bool {
    stated_success(fields) == Some(false)
}

/// Returns the failure or the cancel that the fields of a `result` tell of, if they do.
///
/// Its answer may be any data, so nothing in that counts but a false `ok` or `success`.
pub fn setback_in_result(mut fields: Object) -> Option<TurnEnding> {
    let denies_success = |answer: &Object| flag(answer, names::SUCCESS_FLAG) == Some(false);

    // A linter's run that went well has both an output and the errors that it found.
    if fields.contains_key("output") || fields.contains_key("summary") {
        fields.shift_remove("errors");
    }

    fields.retain(|name, value| {
        !names::ANSWER.contains(&name.as_str()) || value.as_object().is_some_and(denies_success)
    });

    setback_in(&fields)
}

/// Returns the failure or the cancel that a turn's last word tells of, if it does.
fn setback_in(fields: &Object) -> Option<TurnEnding> {
    let has_reason = |values| has_value(fields, names::ENDING_REASON, values);

    if has_status(fields, names::CANCELLED) || has_reason(names::CANCELLED) {
        return Some(TurnEnding::Cancelled);
    }
    if is_marked_failed(fields) || has_reason(names::FAILED) {
        return Some(TurnEnding::Failed(error_in(fields)));
    }

    // What else it carries is then only data.
    if claims_success(fields) {
        return None;
    }

    let mut wrapped = values_of(fields, names::ENDING_WRAPPERS).filter_map(Value::as_object);

    if wrapped.clone().any(|it| has_status(it, names::CANCELLED)) {
        Some(TurnEnding::Cancelled)
    } else if names_errors(fields) || wrapped.any(is_marked_failed) {
        Some(TurnEnding::Failed(error_in(fields)))
    } else {
        None
    }
}

fn claims_success(fields: &Object) -> bool {
    flag(fields, names::SUCCESS_FLAG) == Some(true)
        || has_value(fields, &["subtype"], names::SUCCEEDED)
}

/// Whether the end of a turn lists errors, or gives a reason such as `error_max_turns`.
fn names_errors(fields: &Object) -> bool {
    let has_list = values_of(fields, names::ENDING_ERRORS)
        .filter_map(Value::as_array)
        .any(|errors| !errors.is_empty());
    let has_reason = values_of(fields, names::ENDING_REASON)
        .filter_map(Value::as_str)
        .any(|reason| reason.starts_with(names::FAILED_PREFIX));

    has_list || has_reason || flag(fields, names::ENDING_ERRORS) == Some(true)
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

fn status(fields: &Object) -> Option<Streamed> {
    if has_status(fields, names::AT_REST) {
        return Some(reply_end(fields));
    }

    // One that names a tool is that tool's status.
    if has_status(fields, names::FAILED) && tool(fields).is_none() {
        return Some(Streamed::Error(error_text(fields)));
    }

    None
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

fn ending(word: &str, fields: &Object) -> TurnEnding {
    if let Some(setback) = setback_in(fields) {
        return setback;
    }

    let is_success = flag(fields, names::SUCCESS_FLAG) == Some(true);
    let is_answer = names::ANSWERING_ENDS.contains(&word) && answer_in(fields).is_some();

    if is_success || is_answer || has_status(fields, names::SUCCEEDED) {
        TurnEnding::Succeeded
    } else {
        TurnEnding::Over
    }
}

fn error_text(fields: &Object) -> String {
    match error_in(fields) {
        Some(text) => text,
        None if fields.is_empty() => "an error with no message".to_owned(),
        None => Value::from(fields.clone()).to_string(),
    }
}

fn tool(fields: &Object) -> Option<String> {
    let name = find_as(fields, names::TOOL, DEEPEST, &Value::as_str)?;

    Some(words::line(name, limits::NAME)).filter(|name| !name.is_empty())
}

/// A call's input. Models write it as JSON in a string, and some agents pass that on.
fn input(fields: &Object) -> Option<Value> {
    let input = find(fields, names::INPUT)?;
    let parsed = input.as_str().map(serde_json::from_str::<Object>);

    match parsed {
        Some(Ok(object)) => Some(object.into()),
        Some(Err(_)) | None => Some(input.clone()),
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

/// Whether the work succeeded, if the fields say. One sign of failure outweighs any of success.
fn stated_success(fields: &Object) -> Option<bool> {
    let has_failed = flag(fields, names::FAILURE_FLAG);
    let has_succeeded = flag(fields, names::SUCCESS_FLAG);
    let exit_code = find_as(fields, names::EXIT_CODE, 1, &Value::as_i64);

    if has_failed == Some(true)
        || has_succeeded == Some(false)
        || exit_code.is_some_and(|code| code != 0)
        || has_status(fields, names::FAILED)
    {
        return Some(false);
    }

    let is_stated = has_failed.is_some() || has_succeeded.is_some() || exit_code.is_some();
    if is_stated || has_status(fields, names::SUCCEEDED) {
        Some(true)
    } else {
        None
    }
}

/// Whether any of these flags is set, if one is there. An error's text or object counts as set.
fn flag(fields: &Object, names: &[&str]) -> Option<bool> {
    let is_something = |text: &str| !["", "none", "null"].contains(&text.to_lowercase().as_str());

    let is_set = |value: &Value| match value {
        // A number or a list under such a name counts things, as in `"failed": 1`.
        Value::Null | Value::Number(_) | Value::Array(_) => None,
        Value::Object(object) => Some(!object.is_empty()),
        Value::String(text) => Some(lenient::boolean(value).unwrap_or_else(|_| is_something(text))),
        Value::Bool(is_set) => Some(*is_set),
    };

    values_of(fields, names).filter_map(is_set).max()
}

fn has_status(fields: &Object, values: &[&str]) -> bool {
    has_value(fields, names::STATUS, values)
}

/// Whether any field of these names holds one of these words.
fn has_value(fields: &Object, names: &[&str], values: &[&str]) -> bool {
    let mut words = values_of(fields, names).filter_map(Value::as_str);

    words.any(|word| values.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Every field of these names, be it the envelope's or its data's.
fn values_of<'a>(fields: &'a Object, names: &[&str]) -> impl Iterator<Item = &'a Value> + Clone {
    fields
        .iter()
        .filter(|(name, _)| names.contains(&written_name(name)))
        .map(|(_, value)| value)
}

/// The text under the first of these names that has any, or else an empty one if that is there.
fn text_in(fields: &Object, names: &[&str]) -> Option<String> {
    text_within(fields, names, DEEPEST)
}

fn text_within(fields: &Object, names: &[&str], depth: usize) -> Option<String> {
    let mut found = None;

    for value in names.iter().filter_map(|name| fields.get(*name)) {
        match text_of(value, names, depth) {
            Some(text) if !text.is_empty() => return Some(text),
            text => found = found.or(text),
        }
    }

    found
}

/// The text of a string, of an object that holds one, or of a list of either.
fn text_of(value: &Value, names: &[&str], depth: usize) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Object(inner) if depth > 1 => text_within(inner, names, depth - 1),
        Value::Array(parts) => {
            let texts = parts.iter().filter_map(|it| text_of(it, names, depth));

            texts.reduce(|whole, text| whole + &text)
        }
        Value::Object(_) | Value::Null | Value::Bool(_) | Value::Number(_) => None,
    }
}

/// The first of these fields that is not null.
fn find<'a>(fields: &'a Object, names: &[&str]) -> Option<&'a Value> {
    let not_null = |value: &'a Value| Some(value).filter(|value| !value.is_null());

    find_as(fields, names, DEEPEST, &not_null)
}

/// The first of these fields that `read` accepts, at the top or else in a wrapper.
fn find_as<'a, T>(
    fields: &'a Object,
    names: &[&str],
    depth: usize,
    read: &impl Fn(&'a Value) -> Option<T>,
) -> Option<T> {
    let at_top = names.iter().find_map(|name| read(fields.get(*name)?));
    if at_top.is_some() || depth <= 1 {
        return at_top;
    }

    names::WRAPPERS.iter().find_map(|name| {
        let wrapped = fields.get(*name)?.as_object()?;

        find_as(wrapped, names, depth - 1, read)
    })
}
