//! Claude Code over stream-json.

mod prompt;
mod result;
mod usage;

use serde_json::{Value, json};

pub use self::prompt::PermissionPrompt;
use self::usage::Usage;
use crate::model::{Answer, Fault, Protocol, Time, lenient};
use crate::protocol::adapter::Adapter;
use crate::protocol::glimpse::Glimpse;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::out::{FinishedStep, Out, UNNAMED_TOOL};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, StockOptions, split_arguments};

pub const SPEC: Spec = Spec {
    name: Protocol::Claude,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "claude",
        npm_package: "@anthropic-ai/claude-code",
        arguments: stock_arguments,
    }),
    support_file: None,
    dialogue: Dialogue::TakesTurns,
    accepts_edits: true,
    owes_result: true,
    spend: SpendUnits::TokensAndDollars,
    framing: Framing::Json {
        new_adapter: |_| Box::<Claude>::default(),
        is_pause,
    },
};

/// These make it speak stream-json both ways, and put its permission prompts to us.
const STREAM_ARGUMENTS: &str = "-p --input-format stream-json --output-format stream-json \
                                --verbose --permission-prompt-tool stdio";

fn stock_arguments(options: &StockOptions<'_>) -> Vec<String> {
    let mut arguments = split_arguments(STREAM_ARGUMENTS);

    let has_permission_mode =
        options.is_given("--permission-mode") || options.is_given("--dangerously-skip-permissions");
    if !has_permission_mode {
        arguments.push("--permission-mode".into());
        arguments.push("default".into());
    }

    if let Some(dollars) = &options.dollars_left
        && !options.is_given("--max-budget-usd")
    {
        arguments.push("--max-budget-usd".into());
        arguments.push(dollars.clone());
    }

    arguments
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    line.kind() == Some("control_request")
        && line.value_at(&["request", "subtype"]) == Some("can_use_tool")
}

#[derive(Default)]
struct Claude {
    /// Its folder, as it says when it starts.
    cwd: String,
    /// Tool calls that have no result yet.
    calls: InFlight<ToolUse>,
    prompts: InFlight<PermissionPrompt>,
    /// The calls that were put to the operator. Claude lists their denials with those that nobody saw.
    asked: InFlight<()>,
    usage: Usage,
    /// When the rate limit that it has run into ends.
    resets_at: Option<Time>,
}

struct ToolUse {
    tool: String,
    input: Value,
}

impl Adapter for Claude {
    /// It needs no greeting.
    fn start(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        match frame["type"].text() {
            "system" => self.system(&frame, out),
            "assistant" => self.assistant(&frame["message"], out),
            "user" => self.tool_results(&frame["message"]["content"], out),
            "stream_event" => self.usage.count_stream_event(&frame["event"], out),
            "control_request" => self.request(&frame["request_id"], &frame["request"], out),
            "control_cancel_request" => {
                if let Some(prompt) = self.prompts.remove(&frame["request_id"]) {
                    withdraw(&prompt, out);
                }
            }
            "rate_limit_event" => self.resets_at = rejected_until(&frame["rate_limit_info"]),
            "result" => self.result(&frame, out),
            "control_response" | "keep_alive" => {}
            other => out.unknown(other, &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let has_token = |prompt: &&mut PermissionPrompt| prompt.tokens().contains(token);
        let Some(prompt) = self.prompts.items_mut().find(has_token) else {
            return;
        };
        let Some(reply) = prompt.answer(token, answer) else {
            return;
        };

        let id = prompt.id().clone();
        out.send(json!({
            "type": "control_response",
            "response": {"subtype": "success", "request_id": id, "response": reply},
        }));

        // A resume carries the answers to all of its questions. A cancel leaves the others unasked.
        for each in prompt.tokens() {
            if answer.resumes() || each == *token {
                out.settle(&each);
            } else {
                out.withdraw(&each);
            }
        }

        self.prompts.remove(&id);
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        out.send(json!({"type": "user", "message": {"role": "user", "content": text}}));
    }

    fn interrupt(&mut self, out: &mut Out) {
        out.send(json!({
            "type": "control_request",
            "request_id": "dogwatch-interrupt",
            "request": {"subtype": "interrupt"},
        }));
    }

    /// Nothing is held back.
    fn end(&mut self, _out: &mut Out) {}
}

impl Claude {
    fn system(&mut self, frame: &Value, out: &mut Out) {
        match frame["subtype"].text() {
            "init" => self.cwd = frame["cwd"].text().into(),
            "api_retry" => {
                let error = lenient::prose(&frame["error"]);
                let attempt = &frame["attempt"];
                let most = &frame["max_retries"];
                let text = format!("{error} (retry {attempt} of {most})");

                out.model_error(&text, frame["error_status"].as_u64());
            }
            "status" | "thinking_tokens" => {}
            other => out.unknown(&format!("system/{other}"), frame),
        }
    }

    fn assistant(&mut self, message: &Value, out: &mut Out) {
        // A synthetic reply only carries the error that the result repeats.
        if message["model"] == "<synthetic>" {
            return;
        }

        for block in message["content"].items() {
            match block["type"].text() {
                "text" => out.message(block["text"].text()),
                "tool_use" => self.tool_started(block, out),
                _ => {}
            }
        }

        self.usage.count_message(message, out);
    }

    fn tool_started(&mut self, block: &Value, out: &mut Out) {
        let call = ToolUse {
            tool: block["name"].text().into(),
            input: block["input"].clone(),
        };

        out.step_started(&call.tool, &call.input);
        self.calls.insert(&block["id"], call);
    }

    fn tool_results(&mut self, content: &Value, out: &mut Out) {
        for block in content.items() {
            if block["type"] == "tool_result" {
                self.tool_ended(block, out);
            }
        }
    }

    fn tool_ended(&mut self, block: &Value, out: &mut Out) {
        let call = self.calls.remove(&block["tool_use_id"]);
        let call = call.unwrap_or_else(|| ToolUse {
            tool: UNNAMED_TOOL.into(),
            input: Value::Null,
        });

        out.step(FinishedStep {
            tool: &call.tool,
            input: call.input,
            output: content_text(&block["content"]).into(),
            ok: block["is_error"] != true,
        });
    }

    fn request(&mut self, id: &Value, request: &Value, out: &mut Out) {
        if request["subtype"] != "can_use_tool" {
            refuse(id, request, out);
            return;
        }

        let prompt = PermissionPrompt::new(
            id.clone(),
            request["tool_name"].text(),
            &request["input"],
            &request["permission_suggestions"],
        );

        for question in prompt.questions(&self.cwd) {
            out.pause(question);
        }

        self.prompts.insert(id, prompt);
        self.asked.insert(&request["tool_use_id"], ());
    }

    fn result(&mut self, frame: &Value, out: &mut Out) {
        self.usage.count_result(frame, out);

        for prompt in self.prompts.take_all() {
            withdraw(&prompt.item, out);
        }

        let mut outcome = result::outcome(frame);
        outcome.denied = self.denied_unseen(&frame["permission_denials"]);

        if outcome.fault == Some(Fault::RateLimit) {
            outcome.resets_at = self.resets_at;
        }

        out.result(outcome);
    }

    /// The tools that were refused without the operator being asked, sorted and named once each.
    fn denied_unseen(&self, denials: &Value) -> Vec<String> {
        let mut tools: Vec<String> = denials
            .items()
            .iter()
            .filter(|denial| self.asked.get(&denial["tool_use_id"]).is_none())
            .filter_map(|denial| denial["tool_name"].non_empty_text())
            .collect();

        tools.sort();
        tools.dedup();

        tools
    }
}

fn withdraw(prompt: &PermissionPrompt, out: &mut Out) {
    for token in prompt.tokens() {
        out.withdraw(&token);
    }
}

/// Refuses a request that we do not know, so that Claude does not wait on it.
fn refuse(id: &Value, request: &Value, out: &mut Out) {
    let subtype = request["subtype"].text();
    let error = format!("dogwatch does not support {subtype}");

    out.send(json!({
        "type": "control_response",
        "response": {"subtype": "error", "request_id": id, "error": error},
    }));
    out.unknown(&format!("unsupported {subtype}"), request);
}

/// When a rate limit ends, if it is refusing requests.
fn rejected_until(limit: &Value) -> Option<Time> {
    if limit["status"] != "rejected" {
        return None;
    }

    lenient::time(&limit["resetsAt"]).ok()
}
