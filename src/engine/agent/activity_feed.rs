//! The latest of what was logged under an agent's name, for the console.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use crate::engine::outbox::LoggedEvent;
use crate::model::{Body, Event, Fact, Question, TextVisitor, Time, ToolServerState, words};

const MOST_ENTRIES: usize = 200;
const MOST_BYTES: usize = 256 << 10;

/// Of each text in a long event, the feed keeps this much. The log has it whole.
const TEXT_BYTES: usize = 4 << 10;

/// An event up to this size is kept as it is.
const SHORT_EVENT_BYTES: usize = 2 * TEXT_BYTES;

/// A value that is longer than this, even with its texts cut, is kept as the start of its JSON.
const VALUE_BYTES: usize = 3 * TEXT_BYTES;

/// An event that is longer than this after all that is left out.
const LONGEST_EVENT_BYTES: usize = 16 * TEXT_BYTES;

/// Of the tools that a long result says were denied, this many fill its headline.
const DENIED_TOOLS_KEPT: usize = 100;

/// An event or a fact, and when it was.
pub struct FeedEntry {
    pub at: Time,
    pub event: Arc<Event>,
    /// Its size as JSON.
    pub bytes: usize,
}

/// A bounded number of entries, of a bounded size in all.
#[derive(Default)]
pub struct ActivityFeed {
    entries: VecDeque<FeedEntry>,
    bytes: usize,
}

impl ActivityFeed {
    pub fn latest_first(&self) -> impl Iterator<Item = &FeedEntry> {
        self.entries.iter().rev()
    }

    pub fn add(&mut self, logged: LoggedEvent) {
        if is_left_out(&logged.event.body) {
            return;
        }

        let entry = entry_for(logged);
        if entry.bytes > LONGEST_EVENT_BYTES {
            return;
        }

        self.bytes += entry.bytes;
        self.entries.push_back(entry);

        while (self.entries.len() > MOST_ENTRIES || self.bytes > MOST_BYTES)
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.bytes;
        }
    }
}

/// Whether it has a pane of its own, or says nothing that the next entry does not.
fn is_left_out(body: &Body) -> bool {
    if let Body::Fact(fact) = body {
        return matches!(
            **fact,
            Fact::Picked { .. }
                | Fact::Admitted { .. }
                | Fact::Charged { .. }
                | Fact::SpendUnknown { .. }
        );
    }

    if let Body::ToolServer(server) = body {
        return server.state == ToolServerState::Up;
    }

    matches!(
        body,
        Body::Heartbeat
            | Body::AgentSession { .. }
            | Body::Stderr { .. }
            | Body::Budget(_)
            | Body::StepStarted(_)
            | Body::PauseClosed { .. }
    )
}

fn entry_for(logged: LoggedEvent) -> FeedEntry {
    let LoggedEvent {
        agent,
        at,
        event,
        bytes,
    } = logged;

    if bytes <= SHORT_EVENT_BYTES {
        return FeedEntry { at, event, bytes };
    }

    let mut event = Arc::unwrap_or_clone(event);
    shorten(&mut event);

    FeedEntry {
        at,
        bytes: event.to_json(Some(&agent), at).len(),
        event: Arc::new(event),
    }
}

/// Cuts every long text.
struct Clip;

impl TextVisitor for Clip {
    fn text(&self, text: &mut String) {
        if text.len() > TEXT_BYTES {
            *text = words::clip(text, TEXT_BYTES);
        }
    }
}

fn shorten(event: &mut Event) {
    event.visit(&Clip);
    event.unmasked = None;

    for value in event.extra.values_mut() {
        flatten_if_long(value);
    }

    if let Body::Step(step) = &mut event.body {
        flatten_if_long(&mut step.input);
        flatten_if_long(&mut step.output);
    } else if let Body::Result(outcome) = &mut event.body {
        flatten_if_long(&mut outcome.output);
        outcome.denied.truncate(DENIED_TOOLS_KEPT);
    } else if let Body::Pause(question) = &mut event.body {
        shorten_question(question);
    } else if let Body::Fact(fact) = &mut event.body {
        shorten_fact(fact);
    }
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
fn shorten_fact(fact: &mut Fact) {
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
    let json = value.to_string();

    if json.len() > VALUE_BYTES {
        *value = words::clip(&json, TEXT_BYTES).into();
    }
}
