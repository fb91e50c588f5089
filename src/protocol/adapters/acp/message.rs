//! The agent's messages, which come in chunks and have no end mark.

use std::mem;

use serde_json::Value;

use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// A message that has grown this long is reported, and its next chunk begins another.
const LONGEST_MESSAGE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct ChunkedMessages {
    /// The chunks so far of the message that is being streamed.
    partial: String,
    /// Its id, if the agent gives them.
    partial_id: Value,
    last: String,
}

impl ChunkedMessages {
    pub fn add_chunk(&mut self, update: &Value, out: &mut Out) {
        let id = &update["messageId"];

        // Gemini CLI begins a reply again when its stream breaks.
        if update["_meta"]["reset"] == true {
            self.partial.clear();
            out.begin_message();
        }

        let is_another = !id.is_null() && *id != self.partial_id;
        if is_another || self.partial.len() >= LONGEST_MESSAGE_BYTES {
            self.finish(out);
            self.partial_id = id.clone();
        }

        let text = update["content"]["text"].text();
        self.partial.push_str(text);
        out.message_piece(text);
    }

    /// Reports the message that was being streamed.
    pub fn finish(&mut self, out: &mut Out) {
        if !self.partial.is_empty() {
            self.last = mem::take(&mut self.partial);
            out.message(&self.last);
        }
    }

    /// Returns the last message that was finished, and forgets it.
    pub fn take_last(&mut self) -> String {
        mem::take(&mut self.last)
    }
}
