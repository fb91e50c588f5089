//! The Agent Client Protocol, as Gemini CLI and others speak it.
//!
//! Frames are read loosely and not through the schema crate, whose closed enums would drop the updates of a newer
//! agent that we want to keep and show.

use serde_json::{Value, json};

use crate::model::Protocol;
use crate::model::{Answer, Question, lenient, words};
use crate::protocol::out::{failure, inclusive_tokens, interrupted, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::{Adapter, Loose, Out, Pending, Setup, content_text, tool_call};

pub const SPEC: Spec = Spec {
    name: Protocol::Acp,
    reached_by: ReachedBy::UserCommand,
    support_file: None,
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::Fixed(&["tokens"]),
    framing: Framing::Json {
        new_adapter: |setup| Box::new(Acp::new(setup)),
        is_pause: |line| line.rpc_method() == Some("session/request_permission"),
    },
};

const AUTH_REQUIRED: i64 = -32000;
const LONGEST_MESSAGE: usize = 1 << 20;

#[derive(Default)]
pub struct Acp {
    cwd: String,
    last_id: u64,
    session: Value,
    in_turn: bool,
    cancelling: bool,
    /// ACP cannot steer a turn, so this waits for the next.
    unsaid: Vec<String>,
    calls: Pending<Value>,
    /// The options of each open prompt.
    prompts: Pending<Vec<Value>>,
    chunks: String,
    last_message: String,
}

impl Acp {
    pub fn new(setup: Setup) -> Self {
        Self {
            cwd: setup.cwd,
            ..Self::default()
        }
    }

    fn call(&mut self, method: &str, params: Value, out: &mut Out) {
        self.last_id += 1;
        out.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
    }

    fn speak(&mut self, out: &mut Out) {
        if !self.unsaid.is_empty() && !self.session.is_null() && !self.in_turn {
            let prompt: Value = self
                .unsaid
                .drain(..)
                .map(|text| json!({"type": "text", "text": text}))
                .collect();
            self.in_turn = true;
            self.call(
                "session/prompt",
                json!({"sessionId": self.session, "prompt": prompt}),
                out,
            );
        }
    }

    fn flush_message(&mut self, out: &mut Out) {
        if !self.chunks.is_empty() {
            self.last_message = std::mem::take(&mut self.chunks);
            out.message(&self.last_message);
        }
    }

    fn reply(&mut self, frame: &Value, out: &mut Out) {
        let result = &frame["result"];
        if let Some(error) = frame.get("error") {
            self.end_turn(out);
            self.unsaid.clear();
            let status = if error["code"] == AUTH_REQUIRED {
                Some(401)
            } else {
                error["code"].as_u64()
            };
            out.result(failure(error["message"].text(), status));
        } else if let Some(reason) = result["stopReason"].as_str() {
            self.end_turn(out);
            let usage = &result["usage"];
            let output = usage["outputTokens"]
                .count()
                .saturating_add(usage["thoughtTokens"].count());
            out.tokens(inclusive_tokens(
                usage["inputTokens"].count(),
                usage["cachedReadTokens"].count(),
                output,
            ));
            match reason {
                // What was said meanwhile, such as the reason for a denial, still belongs to this run.
                "end_turn" if !self.unsaid.is_empty() => {}
                "end_turn" => out.result(success(&std::mem::take(&mut self.last_message))),
                "cancelled" => out.result(interrupted()),
                other => out.result(failure(&format!("the agent stopped: {other}"), None)),
            }
        } else if let Some(session) = result.get("sessionId") {
            self.session = session.clone();
        } else if result.get("protocolVersion").is_some() {
            self.call(
                "session/new",
                json!({"cwd": self.cwd, "mcpServers": []}),
                out,
            );
        }
        self.speak(out);
    }

    fn end_turn(&mut self, out: &mut Out) {
        self.flush_message(out);
        (self.in_turn, self.cancelling) = (false, false);
        self.prompts.withdraw_all(out);
    }

    fn update(&mut self, update: &Value, out: &mut Out) {
        match update["sessionUpdate"].text() {
            "agent_message_chunk" if self.chunks.len() < LONGEST_MESSAGE => {
                self.chunks.push_str(update["content"]["text"].text())
            }
            "agent_message_chunk" => {
                self.flush_message(out);
                self.update(update, out);
            }
            "tool_call" | "tool_call_update" => self.tool_call(update, out),
            // Thoughts show that it is alive, and Gemini CLI reports its retries in them.
            "agent_thought_chunk" => out
                .noise
                .push(words::line(update["content"]["text"].text(), 1_000).into()),
            // `usage_update` says how full the context is, not what was spent.
            "usage_update" | "available_commands_update" | "user_message_chunk" => {}
            other => out.unknown(other, update),
        }
    }

    /// What is known of a call so far, with this update laid over it.
    fn merged(&mut self, update: &Value) -> (Value, bool) {
        let known = self.calls.remove(&update["toolCallId"]);
        let is_new = known.is_none();
        let mut call = known.unwrap_or_else(|| json!({}));
        for (key, value) in update.as_object().into_iter().flatten() {
            call[key] = value.clone();
        }
        (call, is_new)
    }

    fn tool_call(&mut self, update: &Value, out: &mut Out) {
        self.flush_message(out);
        let (call, is_new) = self.merged(update);
        let (tool, input) = (
            call["kind"].as_str().unwrap_or("tool"),
            call.get("rawInput").unwrap_or(&call["title"]),
        );
        match call["status"].text() {
            // After a cancel, a call can be marked completed although it never ran.
            status @ ("completed" | "failed") => {
                out.step(
                    tool,
                    input.clone(),
                    content_text(&call["content"]),
                    status == "completed" && !self.cancelling,
                );
            }
            _ => {
                if is_new {
                    out.step_started(tool, input);
                }
                self.calls.insert(&update["toolCallId"], call);
            }
        }
    }

    fn permission(&mut self, id: &Value, params: &Value, out: &mut Out) {
        self.flush_message(out);
        if self.cancelling {
            return decide(id, None, out);
        }
        let (call, _) = self.merged(&params["toolCall"]);
        let title = call["title"].text();
        let diffs = call["content"]
            .items()
            .iter()
            .filter(|block| block["type"] == "diff");
        let diff: String = diffs
            .map(|it| {
                words::diff(
                    it["path"].text(),
                    it["oldText"].text(),
                    it["newText"].text(),
                )
            })
            .collect();
        let (message, detail) = match call["kind"].text() {
            "execute" => (
                tool_call::wants_to_run(&self.cwd),
                call["rawInput"]["command"].owned().unwrap_or(title.into()),
            ),
            _ if diff.is_empty() => (format!("asks: {title}"), lenient::prose(&call["rawInput"])),
            _ => (format!("asks: {title}"), diff),
        };
        let options = params["options"].items();
        let of_kind =
            |kind: &'static str| options.iter().filter(move |option| option["kind"] == kind);
        out.pause(Question {
            options: of_kind("allow_once")
                .chain(of_kind("allow_always"))
                .filter_map(|it| it["name"].owned())
                .collect(),
            // A plain resume is "allow once" or nothing.
            needs_answer: of_kind("allow_once").next().is_none(),
            ..tool_call::approval(id, message, detail, false)
        });
        self.prompts.insert(id, options.to_vec());
        self.calls.insert(&params["toolCall"]["toolCallId"], call);
    }
}

fn decide(id: &Value, option: Option<&Value>, out: &mut Out) {
    let outcome = option.map_or(
        json!({"outcome": "cancelled"}),
        |it| json!({"outcome": "selected", "optionId": it["optionId"]}),
    );
    out.send(json!({"jsonrpc": "2.0", "id": id, "result": {"outcome": outcome}}));
}

impl Adapter for Acp {
    fn start(&mut self, out: &mut Out) {
        let params = json!({
            "protocolVersion": 1,
            "clientCapabilities": {"fs": {"readTextFile": false, "writeTextFile": false}, "terminal": false},
            "clientInfo": {"name": "dogwatch", "version": env!("CARGO_PKG_VERSION")},
        });
        self.call("initialize", params, out);
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        match (frame.get("id"), frame["method"].as_str()) {
            (Some(id), Some("session/request_permission")) => {
                self.permission(id, &frame["params"], out)
            }
            (Some(_), Some(_)) => out.unsupported(&frame),
            (Some(_), None) => self.reply(&frame, out),
            (None, Some("session/update")) => self.update(&frame["params"]["update"], out),
            (None, method) => out.unknown(method.unwrap_or_default(), &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let Some(options) = self.prompts.remove(token) else {
            return;
        };
        let (key, wanted) = match &answer.option {
            _ if !answer.resumes() => ("kind", "reject_once"),
            Some(name) => ("name", name.as_str()),
            None => ("kind", "allow_once"),
        };
        decide(
            token,
            options.iter().find(|option| option[key] == wanted),
            out,
        );
        out.settle(token);
        self.unsaid.extend(answer.note.clone());
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.unsaid.push(text.into());
        self.speak(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        self.unsaid.clear();
        self.cancelling = true;
        out.send(
            json!({"jsonrpc": "2.0", "method": "session/cancel", "params": {"sessionId": self.session}}),
        );
        // The cancel alone hangs while a prompt is open.
        for (token, _) in self.prompts.drain() {
            decide(&token, None, out);
            out.withdraw(&token);
        }
    }

    fn end(&mut self, out: &mut Out) {
        self.flush_message(out);
    }
}
