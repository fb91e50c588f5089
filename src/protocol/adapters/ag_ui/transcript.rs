//! Joins a run's streamed text and tool calls into messages and steps.

use std::borrow::Cow;
use std::mem;

use serde_json::{Value, json};

use super::history::History;
use super::thread::thread_of;
use crate::model::{ThreadId, limits, packed};
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::out::{FinishedStep, Out, UNNAMED_TOOL};

const ASSISTANT: &str = "assistant";
/// What the agent is told of a call that it left to its client.
const NOT_RUN: &str = "This tool was not run: the client, dogwatch, has no tools.";

/// What has been said and done in a thread.
#[derive(Default)]
pub struct Transcript {
    /// Begins the ids that we give out.
    thread_id: String,
    ids_given: u64,
    history: History,
    /// The messages that are being streamed.
    partial: InFlight<PartialMessage>,
    /// What a chunk with no id continues, for the main agent (null) and each sub-agent.
    latest: InFlight<Latest>,
    /// The calls that this run has made since it last said anything.
    last_calls: InFlight<()>,
    last_message: String,
}

struct PartialMessage {
    role: String,
    thread: Option<ThreadId>,
    text: String,
}

/// What an agent last began to stream.
#[derive(Clone)]
enum Latest {
    /// A message that an event will end.
    Message(Value),
    /// A message that ends when the next thing begins.
    ChunkedMessage(Value),
    Call(Value),
}

impl Transcript {
    pub fn new(thread_id: &str) -> Self {
        Self {
            thread_id: thread_id.into(),
            ..Self::default()
        }
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn begin_run(&mut self) {
        self.history.begin_run();
        self.last_calls.take_all();
    }

    /// Reports the messages that a run has left unfinished.
    pub fn end_run(&mut self, out: &mut Out) {
        self.finish_messages(out);
        self.latest.take_all();
    }

    /// Keeps the history within its bound, and says so if that costs anything.
    pub fn trim(&mut self, out: &mut Out) {
        let count = self.history.trim();

        if count > 0 {
            out.skip_frame(format!(
                "the thread is too long to keep, so its oldest {count} messages will not be sent back"
            ));
        }
    }

    /// Returns the main agent's last message, and forgets it.
    pub fn take_last_message(&mut self) -> String {
        mem::take(&mut self.last_message)
    }

    pub fn add_prompt(&mut self, text: &str) {
        let id = self.new_id();

        self.history
            .push(json!({"id": id, "role": "user", "content": text}));
    }

    /// Takes the server's own list of messages, and reports those of the agent's that are new.
    pub fn replace_messages(&mut self, list: &Value, out: &mut Out) {
        self.finish_messages(out);

        let messages = messages_to_keep(list);

        for message in messages
            .iter()
            .skip(messages.len().saturating_sub(limits::AG_UI_MESSAGES))
        {
            if message["role"] == ASSISTANT && !self.history.has_text(&message["id"]) {
                let text = content_text(&message["content"]);

                self.report(&text, &text, thread_of(message), out);
            }
        }

        self.history.replace(messages);
    }

    // Text.

    pub fn start_message(&mut self, frame: &Value, out: &mut Out) {
        let id = self.id_or_new(&frame["messageId"]);

        self.begin(Latest::Message(id.clone()), frame, out);
        self.add_text(&id, frame, out);
    }

    /// Adds to the message that the frame names or, if it names none, to the latest.
    pub fn continue_message(&mut self, frame: &Value, out: &mut Out) {
        let named = &frame["messageId"];

        let id = match self.latest_message(frame) {
            Some(latest) if is_no_id(named) || *named == latest => latest,
            Some(_) | None if self.partial.get(named).is_some() => named.clone(),
            Some(_) | None => {
                let id = self.id_or_new(named);
                self.begin(Latest::ChunkedMessage(id.clone()), frame, out);
                id
            }
        };

        self.add_text(&id, frame, out);
    }

    pub fn end_message(&mut self, frame: &Value, out: &mut Out) {
        let named = &frame["messageId"];
        let latest = self.latest_message(frame);

        if let Some(latest) = latest.filter(|latest| is_no_id(named) || named == latest) {
            self.latest.remove(&frame["subagentRunId"]);
            self.finish_message(&latest, out);
        } else {
            self.finish_message(named, out);
        }
    }

    fn latest_message(&self, frame: &Value) -> Option<Value> {
        match self.latest.get(&frame["subagentRunId"])? {
            Latest::Message(id) | Latest::ChunkedMessage(id) => Some(id.clone()),
            Latest::Call(_) => None,
        }
    }

    fn add_text(&mut self, id: &Value, frame: &Value, out: &mut Out) {
        let delta = frame["delta"].text();

        if !delta.is_empty() {
            out.at_work();
        }

        match self.partial.get_mut(id) {
            Some(message) if message.text.len() < limits::DEFAULT_MAX_FRAME => {
                message.text += delta
            }
            Some(_) => {}
            None => {
                let message = PartialMessage {
                    role: frame["role"].as_str().unwrap_or(ASSISTANT).into(),
                    thread: thread_of(frame),
                    text: delta.into(),
                };

                self.partial.insert(id, message);
            }
        }

        if let Some(message) = self.partial.get(id)
            && message.role == ASSISTANT
        {
            out.enter_thread(message.thread.clone());
            out.message_piece(delta);
            out.enter_thread(None);
        }
    }

    fn finish_messages(&mut self, out: &mut Out) {
        for entry in self.partial.take_all() {
            self.record(&entry.id, entry.item, out);
        }
    }

    fn finish_message(&mut self, id: &Value, out: &mut Out) {
        if let Some(message) = self.partial.remove(id) {
            self.record(id, message, out);
        }
    }

    fn record(&mut self, id: &Value, message: PartialMessage, out: &mut Out) {
        if message.text.is_empty() {
            return;
        }

        let whole = self.history.add_text(id, &message.role, &message.text);

        if message.role == ASSISTANT {
            self.report(&message.text, &whole, message.thread, out);
        }
    }

    /// Reports the `new` part of a message whose text is now `whole`.
    fn report(&mut self, new: &str, whole: &str, thread: Option<ThreadId>, out: &mut Out) {
        if thread.is_none() && !whole.trim().is_empty() {
            self.last_message = whole.into();
        }

        out.enter_thread(thread);
        out.message(new);
        out.enter_thread(None);
    }

    // Tool calls.

    pub fn start_call(&mut self, frame: &Value, out: &mut Out) {
        let id = self.id_or_new(&frame["toolCallId"]);
        let parent = self.id_or_new(&frame["parentMessageId"]);
        let tool = frame["toolCallName"].as_str().unwrap_or(UNNAMED_TOOL);

        self.begin(Latest::Call(id.clone()), frame, out);
        self.history.begin_call(&id, tool, &parent);
        self.last_calls.insert(&id, ());

        self.add_arguments(frame, out);
        out.at_work();
    }

    /// Reads a chunk, which begins a call unless it continues one.
    pub fn add_call_chunk(&mut self, frame: &Value, out: &mut Out) {
        let id = self.call_id(frame);
        let is_continued = self.last_calls.get(&id).is_some() || is_no_id(&frame["toolCallName"]);

        if is_continued {
            self.add_arguments(frame, out);
        } else {
            self.start_call(frame, out);
        }
    }

    pub fn add_arguments(&mut self, frame: &Value, out: &mut Out) {
        let delta = frame["delta"].text();

        if !delta.is_empty() {
            self.history.add_arguments(&self.call_id(frame), delta);
            out.at_work();
        }
    }

    /// Reports that a call is whole, and so may be running.
    pub fn end_call(&mut self, frame: &Value, out: &mut Out) {
        if let Some(call) = self.history.call(&self.call_id(frame)) {
            out.step_started(&call.tool, &call.arguments.into());
        }
    }

    pub fn add_result(&mut self, frame: &Value, out: &mut Out) {
        let call_id = self.call_id(frame);
        let call = self.history.call(&call_id);
        let id = self.id_or_new(&frame["messageId"]);
        let content = frame["content"].non_null().unwrap_or_else(|| "".into());

        self.end_chunks(frame, out);
        self.history
            .push(json!({"id": id, "role": "tool", "toolCallId": call_id, "content": content}));

        out.enter_thread(thread_of(frame));
        out.step(FinishedStep {
            tool: call.as_ref().map_or(UNNAMED_TOOL, |call| &call.tool),
            input: call.as_ref().map_or("", |call| &call.arguments).into(),
            output: frame["content"].clone(),
            ok: true,
        });
    }

    /// The calls with which the run ended, and that have no result.
    pub fn take_unanswered_calls(&mut self) -> Vec<Value> {
        let ids = self.last_calls.take_all().into_iter().map(|entry| entry.id);

        ids.filter(|id| self.history.is_unanswered(id)).collect()
    }

    /// Denies a call that was left to us, so that the next run is told. Returns its tool.
    pub fn refuse_call(&mut self, call_id: &Value, out: &mut Out) -> String {
        let call = self.history.call(call_id);
        let tool = call.map_or_else(|| UNNAMED_TOOL.into(), |call| call.tool);

        if self.history.is_unanswered(call_id) {
            let id = self.new_id();

            self.history.push(json!({
                "id": id,
                "role": "tool",
                "toolCallId": call_id,
                "content": NOT_RUN,
                "error": NOT_RUN,
            }));
        }

        out.deny(&tool);
        tool
    }

    /// The call that a frame names or, if it names none, the latest.
    fn call_id(&self, frame: &Value) -> Value {
        let named = &frame["toolCallId"];

        match self.latest.get(&frame["subagentRunId"]) {
            Some(Latest::Call(id)) if is_no_id(named) => id.clone(),
            Some(_) | None => named.clone(),
        }
    }

    // What text and calls share.

    /// Makes `next` the latest thing that the frame's agent streams.
    fn begin(&mut self, next: Latest, frame: &Value, out: &mut Out) {
        self.end_chunks(frame, out);

        // Some servers never send the results of their own tools, and just go on.
        if matches!(next, Latest::Message(_) | Latest::ChunkedMessage(_)) {
            self.last_calls.take_all();
        }

        self.latest.insert(&frame["subagentRunId"], next);
    }

    /// Ends what the frame's agent has been sending in chunks, which have no event for their end.
    fn end_chunks(&mut self, frame: &Value, out: &mut Out) {
        let agent = &frame["subagentRunId"];

        if let Some(Latest::ChunkedMessage(id)) = self.latest.get(agent).cloned() {
            self.latest.remove(agent);
            self.finish_message(&id, out);
        }
    }

    fn id_or_new(&mut self, id: &Value) -> Value {
        if is_no_id(id) {
            self.new_id()
        } else {
            id.clone()
        }
    }

    fn new_id(&mut self) -> Value {
        let id = format!("{}-message-{}", self.thread_id, self.ids_given);
        self.ids_given += 1;

        id.into()
    }
}

/// Returns the messages of a snapshot. Of a huge one they are the latest, and more than the history will keep.
fn messages_to_keep(list: &Value) -> Vec<Value> {
    let count = packed::items(list).count();
    let latest = packed::items(list).skip(count.saturating_sub(2 * limits::AG_UI_MESSAGES));

    latest
        .map(|message| match message {
            Cow::Borrowed(message) => message.clone(),
            Cow::Owned(from_run) => packed::shrunk(&from_run),
        })
        .collect()
}

fn is_no_id(id: &Value) -> bool {
    id.is_null() || id == ""
}
