//! The tool calls that have started and not completed, in every thread.

use std::mem;

use serde_json::{Value, json};

use crate::model::packed;
use crate::protocol::adapters::codex_tools::{STDIN_TOOL, ToolItem};
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::live_output::LiveOutput;
use crate::protocol::out::{FinishedStep, Out};

/// The end of a command's output that is kept, as its reply to the next text that is typed into it.
const REPLY_BYTES: usize = 4_096;

#[derive(Default)]
pub struct OpenItems {
    calls: InFlight<OpenItem>,
}

struct OpenItem {
    /// The files that it would change. The request for its approval has neither paths nor diffs.
    changes: Value,
    /// What it has printed since text was last typed into it.
    output: String,
    /// `None` unless it runs a command.
    live: Option<LiveOutput>,
}

impl OpenItems {
    /// Reads `item/started`.
    pub fn started(&mut self, params: &Value, out: &mut Out) {
        let item = &params["item"];
        let Some(call) = ToolItem::of(item) else {
            return;
        };

        out.step_started(call.tool, &call.input);

        let open = OpenItem {
            changes: packed::shrunk(&item["changes"]),
            output: String::new(),
            live: LiveOutput::of(call.tool, &call.input),
        };
        self.calls.insert(&key(params), open);
    }

    /// Reads `item/completed`.
    pub fn completed(&mut self, params: &Value, out: &mut Out) {
        let item = &params["item"];
        let open = self.calls.remove(&key(params));
        let Some(call) = ToolItem::of(item) else {
            return;
        };

        let mut details = call.details();
        if let Some(live) = open.and_then(|open| open.live) {
            let output = item["aggregatedOutput"].text();

            live.add_missed_start(output, out);
            details.was_streamed = live.finish(output, out);
        }

        out.detailed_step(call.into_step(), details);
    }

    /// Reads `item/fileChange/patchUpdated`.
    pub fn patch_updated(&mut self, params: &Value) {
        if let Some(call) = self.calls.get_mut(&key(params)) {
            call.changes = params["changes"].clone();
        }
    }

    /// Reads `item/commandExecution/outputDelta`.
    pub fn printed(&mut self, params: &Value, out: &mut Out) {
        let Some(call) = self.calls.get_mut(&key(params)) else {
            return;
        };

        if let Some(live) = &mut call.live {
            live.push(params["delta"].text(), out);
        }

        call.output.push_str(params["delta"].text());

        let excess = call.output.len().saturating_sub(REPLY_BYTES);
        if excess > 0 {
            // The end of a secret would not be masked, so the word that is cut goes too.
            let cut = call.output.ceil_char_boundary(excess);
            let word_end = call.output[cut..].find(char::is_whitespace);

            call.output
                .drain(..word_end.map_or(call.output.len(), |end| cut + end));
        }
    }

    /// Reads `item/commandExecution/terminalInteraction`. With no text, it only polls the command.
    pub fn typed(&mut self, params: &Value, out: &mut Out) {
        let Some(text) = params["stdin"].non_empty_text() else {
            return;
        };

        let call = self.calls.get_mut(&key(params));
        let reply = call.map(|call| mem::take(&mut call.output));

        out.step(FinishedStep {
            tool: STDIN_TOOL,
            input: text.into(),
            output: reply.into(),
            ok: true,
        });
    }

    /// The changes of the item that a request names.
    pub fn changes(&self, params: &Value) -> &Value {
        match self.calls.get(&key(params)) {
            Some(call) => &call.changes,
            None => &Value::Null,
        }
    }
}

/// The item that a frame holds or names. Two threads may use one id.
fn key(params: &Value) -> Value {
    let id = params.get("itemId").unwrap_or(&params["item"]["id"]);

    json!([params["threadId"], id])
}
