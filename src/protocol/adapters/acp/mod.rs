//! The Agent Client Protocol, as Gemini CLI and others speak it.
//!
//! Frames are read loosely and not through the schema crate, whose closed enums would drop the
//! updates of a newer agent that we want to keep and show.

mod permission;

use std::mem;

use serde_json::{Value, json};

use self::permission::PermissionOptions;
use crate::model::{Answer, Protocol, words};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::glimpse::Glimpse;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text, overlay};
use crate::protocol::out::{FinishedStep, Out, UNNAMED_TOOL};
use crate::protocol::outcome::{UNAUTHORIZED, failure, interrupted, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::tokens::InclusiveTokens;

pub const SPEC: Spec = Spec {
    name: Protocol::Acp,
    reached_by: ReachedBy::UserCommand,
    support_file: None,
    variables: &[],
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::TokensAndMaybeDollars,
    framing: Framing::Json {
        new_adapter,
        is_pause,
    },
};

const PROTOCOL_VERSION: u32 = 1;
const REQUEST_PERMISSION: &str = "session/request_permission";
/// The error code of an agent that is not logged in.
const AUTH_REQUIRED: i64 = -32_000;
/// A message that has grown this long is reported, and its next chunk begins another.
const LONGEST_MESSAGE_BYTES: usize = 1 << 20;
/// How much of a thought goes to the tail.
const THOUGHT_BYTES: usize = 1_000;

#[derive(Default)]
struct Acp {
    cwd: String,
    last_request_id: u64,
    session_id: Option<Value>,
    /// A prompt of ours has no reply yet.
    is_in_turn: bool,
    /// We have sent a cancel, in a turn or not, and no turn has ended since.
    is_cancelling: bool,
    /// ACP cannot steer a turn, so this waits for the next.
    unsaid: Vec<String>,
    /// All that is known of each tool call that has not finished.
    calls: InFlight<Value>,
    prompts: InFlight<PermissionOptions>,
    /// The chunks so far of the message that is being streamed.
    partial_message: String,
    last_message: String,
}

fn new_adapter(setup: Setup) -> Box<dyn Adapter> {
    Box::new(Acp {
        cwd: setup.cwd,
        ..Acp::default()
    })
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    line.rpc_method() == Some(REQUEST_PERMISSION)
}

impl Adapter for Acp {
    fn start(&mut self, out: &mut Out) {
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientCapabilities": {
                "fs": {"readTextFile": false, "writeTextFile": false},
                "terminal": false,
            },
            "clientInfo": {"name": "dogwatch", "version": env!("CARGO_PKG_VERSION")},
        });

        self.call("initialize", params, out);
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        let params = &frame["params"];

        match (frame.get("id"), frame["method"].as_str()) {
            (Some(id), Some(REQUEST_PERMISSION)) => self.request_permission(id, params, out),
            (Some(_), Some(_)) => out.refuse_rpc(&frame),
            (Some(_), None) => self.reply(&frame, out),
            (None, Some("session/update")) => self.update(&params["update"], out),
            (None, method) => out.unknown(method.unwrap_or_default(), &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let Some(options) = self.prompts.remove(token) else {
            return;
        };

        out.send(options.reply(token, answer));
        out.settle(token);

        if let Some(note) = &answer.note {
            self.unsaid.push(note.clone());
        }
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.unsaid.push(text.into());
        self.send_unsaid(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        self.unsaid.clear();
        self.is_cancelling = true;

        out.send(json!({
            "jsonrpc": "2.0",
            "method": "session/cancel",
            "params": {"sessionId": self.session_id},
        }));

        // The cancel alone hangs while a prompt is open.
        for prompt in self.prompts.take_all() {
            out.send(permission::cancelled(&prompt.id));
            out.withdraw(&prompt.id);
        }
    }

    fn end(&mut self, out: &mut Out) {
        self.finish_message(out);
    }
}

impl Acp {
    fn call(&mut self, method: &str, params: Value, out: &mut Out) {
        self.last_request_id += 1;

        out.send(json!({
            "jsonrpc": "2.0",
            "id": self.last_request_id,
            "method": method,
            "params": params,
        }));
    }

    /// Starts a turn with what has been said, as soon as the agent can take one.
    fn send_unsaid(&mut self, out: &mut Out) {
        if self.unsaid.is_empty() || self.session_id.is_none() || self.is_in_turn {
            return;
        }

        let texts = self.unsaid.drain(..);
        let prompt: Value = texts
            .map(|text| json!({"type": "text", "text": text}))
            .collect();
        let params = json!({"sessionId": self.session_id, "prompt": prompt});

        self.is_in_turn = true;
        self.call("session/prompt", params, out);
    }

    /// Reads the reply to a request of ours. Its fields tell which request that was.
    fn reply(&mut self, frame: &Value, out: &mut Out) {
        let result = &frame["result"];

        if let Some(error) = frame.get("error") {
            self.refused(error, out);
        } else if let Some(reason) = result["stopReason"].as_str() {
            self.stopped(reason, &result["usage"], out);
        } else if let Some(session_id) = result.get("sessionId") {
            self.session_id = session_id.non_null();
        } else if result.get("protocolVersion").is_some() {
            let params = json!({"cwd": self.cwd, "mcpServers": []});

            self.call("session/new", params, out);
        }

        self.send_unsaid(out);
    }

    fn refused(&mut self, error: &Value, out: &mut Out) {
        self.end_turn(out);
        self.unsaid.clear();

        let status = if error["code"] == AUTH_REQUIRED {
            Some(UNAUTHORIZED)
        } else {
            error["code"].as_u64()
        };

        out.result(failure(error["message"].text(), status));
    }

    fn stopped(&mut self, reason: &str, usage: &Value, out: &mut Out) {
        self.end_turn(out);

        let thoughts = usage["thoughtTokens"].count();
        out.tokens(
            InclusiveTokens {
                input: usage["inputTokens"].count(),
                cached: usage["cachedReadTokens"].count(),
                output: usage["outputTokens"].count().saturating_add(thoughts),
            },
            None,
        );

        match reason {
            // What was said meanwhile, such as the reason for a denial, still belongs to this run.
            "end_turn" if !self.unsaid.is_empty() => {}
            "end_turn" => out.result(success(&mem::take(&mut self.last_message))),
            "cancelled" => out.result(interrupted()),
            other => out.result(failure(&format!("the agent stopped: {other}"), None)),
        }
    }

    fn end_turn(&mut self, out: &mut Out) {
        self.finish_message(out);

        self.is_in_turn = false;
        self.is_cancelling = false;

        for prompt in self.prompts.take_all() {
            out.withdraw(&prompt.id);
        }
    }

    fn update(&mut self, update: &Value, out: &mut Out) {
        let text = update["content"]["text"].text();

        match update["sessionUpdate"].text() {
            "agent_message_chunk" => self.add_chunk(text, out),
            "tool_call" | "tool_call_update" => self.update_call(update, out),
            // Thoughts show that it is alive, and Gemini CLI reports its retries in them.
            "agent_thought_chunk" => out.noise(words::line(text, THOUGHT_BYTES)),
            // `usage_update` says how full the context is, not what was spent.
            "usage_update" | "available_commands_update" | "user_message_chunk" => {}
            other => out.unknown(other, update),
        }
    }

    fn add_chunk(&mut self, chunk: &str, out: &mut Out) {
        if self.partial_message.len() >= LONGEST_MESSAGE_BYTES {
            self.finish_message(out);
        }

        self.partial_message.push_str(chunk);
    }

    /// Reports the message that was being streamed. No frame marks its end.
    fn finish_message(&mut self, out: &mut Out) {
        if !self.partial_message.is_empty() {
            self.last_message = mem::take(&mut self.partial_message);
            out.message(&self.last_message);
        }
    }

    /// Takes what is known of a call so far, with `update` laid over it.
    fn take_updated_call(&mut self, update: &Value) -> Value {
        let known = self.calls.remove(&update["toolCallId"]);
        let mut call = known.unwrap_or_else(|| json!({}));

        overlay(&mut call, update);

        call
    }

    fn update_call(&mut self, update: &Value, out: &mut Out) {
        self.finish_message(out);

        let id = &update["toolCallId"];
        let is_new = self.calls.get(id).is_none();
        let call = self.take_updated_call(update);

        let tool = call["kind"].as_str().unwrap_or(UNNAMED_TOOL);
        let input = call.get("rawInput").unwrap_or(&call["title"]);
        let status = call["status"].text();

        if matches!(status, "completed" | "failed") {
            out.step(FinishedStep {
                tool,
                input: input.clone(),
                output: content_text(&call["content"]).into(),
                // After a cancel, a call can be marked completed although it never ran.
                ok: status == "completed" && !self.is_cancelling,
            });
            return;
        }

        if is_new {
            out.step_started(tool, input);
        }

        self.calls.insert(id, call);
    }

    fn request_permission(&mut self, id: &Value, params: &Value, out: &mut Out) {
        self.finish_message(out);

        if self.is_cancelling {
            out.send(permission::cancelled(id));
            return;
        }

        let update = &params["toolCall"];
        let call = self.take_updated_call(update);
        let options = PermissionOptions::new(&params["options"]);

        out.pause(options.question(id, &call, &self.cwd));

        self.prompts.insert(id, options);
        self.calls.insert(&update["toolCallId"], call);
    }
}
