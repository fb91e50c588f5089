//! Cuts a long event down to what the feed keeps of it.

use serde_json::Value;

use crate::model::{Body, Event, Fact, Question, TextVisitor, packed, words};

/// Of each text in a long event, the feed keeps this much. The log has it whole.
pub const TEXT_BYTES: usize = 4 << 10;

/// A value that is longer than this, even with its texts cut, is kept as the start of its JSON.
const VALUE_BYTES: usize = 3 * TEXT_BYTES;

/// Of a call's long output, the feed keeps this much of the start and of the end.
const OUTPUT_START_BYTES: usize = 4 << 10;
const OUTPUT_END_BYTES: usize = 12 << 10;

/// Of the tools that a long result says were denied, this many fill its headline.
const DENIED_TOOLS_KEPT: usize = 100;

/// Cuts every long text.
struct Clip;

impl TextVisitor for Clip {
    fn text(&self, text: &mut String) {
        if text.len() > TEXT_BYTES {
            *text = words::clip(text, TEXT_BYTES);
        }
    }
}

pub fn shorten(event: &mut Event) {
    event.visit(&Clip);
    event.unmasked = None;

    for (name, value) in &mut event.extra {
        if !packed::is_run(name) {
            flatten_if_long(value);
        }
    }

    if let Body::Result(outcome) = &mut event.body {
        flatten_if_long(&mut outcome.output);
        outcome.denied.truncate(DENIED_TOOLS_KEPT);
    } else if let Body::Pause(question) = &mut event.body {
        shorten_question(question);
    } else if let Body::Fact(fact) = &mut event.body {
        shorten_fact(fact);
    }
}

/// Returns an output without its middle, if it is long. Its end says how it went.
pub fn start_and_end(output: &str) -> String {
    if output.len() <= OUTPUT_START_BYTES + OUTPUT_END_BYTES {
        return output.to_owned();
    }

    let start = &output[..output.floor_char_boundary(OUTPUT_START_BYTES)];
    let end = &output[output.ceil_char_boundary(output.len() - OUTPUT_END_BYTES)..];

    // Each is cut between lines, if that loses little of it.
    let start = match start.rsplit_once('\n') {
        Some((lines, rest)) if rest.len() < lines.len() => lines,
        Some(_) | None => start,
    };
    let end = match end.split_once('\n') {
        Some((rest, lines)) if rest.len() < lines.len() => lines,
        Some(_) | None => end,
    };

    format!("{start}\n…\n{end}")
}

/// Drops what only the pause's card shows.
fn shorten_question(question: &mut Question) {
    question.options.clear();
    question.schema = None;
    question.tool_call = None;

    if let Some(input) = &mut question.input {
        flatten_if_long(input);
    }
}

/// Cuts the texts of a fact that come from an operator or a process, and so can be of any length.
pub fn shorten_fact(fact: &mut Fact) {
    if let Fact::Pause {
        input: Some(input), ..
    } = fact
    {
        Clip.value(input);
        flatten_if_long(input);
    }

    if let Fact::Pause {
        note: Some(text), ..
    }
    | Fact::Operator {
        text: Some(text), ..
    }
    | Fact::RunEnded {
        summary: Some(text),
        ..
    }
    | Fact::Connection { error: Some(text) }
    | Fact::Check { detail: text, .. }
    | Fact::Refused { why: text, .. }
    | Fact::AuditFailed { why: text, .. }
    | Fact::Skipped { why: text }
    | Fact::Note { text } = fact
    {
        Clip.text(text);
    }
}

fn flatten_if_long(value: &mut Value) {
    let json = packed::text(value);

    if json.len() > VALUE_BYTES {
        *value = words::clip(&json, TEXT_BYTES).into();
    }
}
