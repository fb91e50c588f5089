//! A thread's messages, with their tool calls and results. Each run sends them back.

use serde_json::{Value, json};

use crate::model::{lenient, limits, packed};
use crate::protocol::json::{Loose, content_text};

/// A tool call that the agent has made.
pub struct KnownCall {
    pub tool: String,
    /// JSON, as far as it has been streamed.
    pub arguments: String,
}

/// The messages of a thread, oldest first, as AG-UI spells them.
#[derive(Default)]
pub struct History {
    messages: Vec<Value>,
    /// Those before this place are of earlier runs, and no event adds to them.
    run_start: usize,
    /// About what the messages hold.
    bytes: usize,
}

impl History {
    pub fn messages(&self) -> &[Value] {
        &self.messages
    }

    pub fn begin_run(&mut self) {
        self.run_start = self.messages.len();
    }

    pub fn replace(&mut self, messages: Vec<Value>) {
        self.run_start = self.run_start.min(messages.len());
        self.bytes = messages.iter().map(size).sum();
        self.messages = messages;
    }

    pub fn push(&mut self, message: Value) {
        self.bytes += size(&message);
        self.messages.push(message);
    }

    /// Forgets the older half of the messages if they are over their bound. Returns how many went.
    pub fn trim(&mut self) -> usize {
        if self.bytes <= limits::AG_UI_HISTORY && self.messages.len() <= limits::AG_UI_MESSAGES {
            return 0;
        }

        // A result without its call would be refused by a model.
        let half = self.messages.len().div_ceil(2);
        let results = self.messages[half..]
            .iter()
            .take_while(|it| it["role"] == "tool");
        let count = half + results.count();

        self.messages.drain(..count);
        self.run_start = self.run_start.saturating_sub(count);
        self.bytes = self.messages.iter().map(size).sum();

        count
    }

    /// Whether it has a message of this id that says something.
    pub fn has_text(&self, id: &Value) -> bool {
        let mut messages = self.messages.iter().rev();

        messages.any(|it| it["id"] == *id && !content_text(&it["content"]).is_empty())
    }

    /// Adds to a message of this run, and returns all of its text.
    pub fn add_text(&mut self, id: &Value, role: &str, text: &str) -> String {
        let message = self.message_of_this_run(id, role);
        let whole = content_text(&message["content"]) + text;

        message["content"] = whole.as_str().into();
        self.bytes += text.len();

        whole
    }

    /// Adds a call to the message `parent`. One that is announced again begins afresh.
    pub fn begin_call(&mut self, id: &Value, tool: &str, parent: &Value) {
        let function = json!({"name": tool, "arguments": ""});
        let call = json!({"id": id, "type": "function", "function": function});
        self.bytes += size(&call);

        if self.is_unanswered(id)
            && let Some(known) = self.call_mut(id)
        {
            *known = call;
            return;
        }

        let message = self.message_of_this_run(parent, "assistant");
        match message["toolCalls"].as_array_mut() {
            Some(calls) => calls.push(call),
            None => message["toolCalls"] = json!([call]),
        }
    }

    pub fn add_arguments(&mut self, id: &Value, delta: &str) {
        let call = self.call_mut(id);

        if let Some(Value::String(arguments)) =
            call.and_then(|it| it.pointer_mut("/function/arguments"))
        {
            arguments.push_str(delta);
            self.bytes += delta.len();
        }
    }

    /// The latest call that has this id.
    pub fn call(&self, id: &Value) -> Option<KnownCall> {
        let mut calls = self.messages.iter().flat_map(|it| it["toolCalls"].items());
        let function = &calls.rfind(|call| call["id"] == *id)?["function"];

        Some(KnownCall {
            tool: function["name"].non_empty_text()?,
            arguments: lenient::prose(&function["arguments"]),
        })
    }

    /// Whether the latest call that has this id has no result.
    pub fn is_unanswered(&self, id: &Value) -> bool {
        for message in self.messages.iter().rev() {
            if message["toolCallId"] == *id {
                return false;
            }
            if message["toolCalls"]
                .items()
                .iter()
                .any(|call| call["id"] == *id)
            {
                return true;
            }
        }

        false
    }

    fn call_mut(&mut self, id: &Value) -> Option<&mut Value> {
        let messages = self.messages.iter_mut();
        let lists = messages.filter_map(|it| it.get_mut("toolCalls")?.as_array_mut());

        lists.flatten().rfind(|call| call.get("id") == Some(id))
    }

    /// The message that has this id, which is begun if need be. It is always an object.
    fn message_of_this_run(&mut self, id: &Value, role: &str) -> &mut Value {
        let of_this_run = &self.messages[self.run_start..];

        let place = match of_this_run.iter().rposition(|it| it.get("id") == Some(id)) {
            Some(place) => self.run_start + place,
            None => {
                self.push(json!({"id": id, "role": role}));
                self.messages.len() - 1
            }
        };

        &mut self.messages[place]
    }
}

fn size(message: &Value) -> usize {
    packed::text(message).len()
}
