//! Claude Code over stream-json.

mod prompt;
mod usage;

use serde_json::{Value, json};

pub use prompt::Prompt;

use crate::model::Protocol;
use crate::model::{Answer, Fault, Outcome, Time, lenient};
use crate::protocol::out::{failure, interrupted, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, split_arguments};
use crate::protocol::{Adapter, Loose, Out, Pending, content_text};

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
    spend: SpendUnits::Fixed(&["usd", "tokens"]),
    framing: Framing::Json {
        new_adapter: |_| Box::<Claude>::default(),
        is_pause: |line| {
            line.kind() == Some("control_request")
                && line.value_at(&["request", "subtype"]) == Some("can_use_tool")
        },
    },
};

fn stock_arguments(options: &crate::protocol::StockOptions<'_>) -> Vec<String> {
    let mut arguments = split_arguments(
        "-p --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio",
    );

    if !options.is_given("--permission-mode") && !options.is_given("--dangerously-skip-permissions")
    {
        arguments.extend(split_arguments("--permission-mode default"));
    }

    if let Some(dollars) = &options.dollars_left
        && !options.is_given("--max-budget-usd")
    {
        arguments.extend(["--max-budget-usd".into(), dollars.clone()]);
    }

    arguments
}

#[derive(Default)]
pub struct Claude {
    cwd: String,
    /// Tool calls that have no result yet: their name and input.
    calls: Pending<(String, Value)>,
    prompts: Pending<Prompt>,
    /// The calls that were put to the operator. Claude lists their denials with those that nobody saw.
    asked: Pending<()>,
    usage: usage::Usage,
    streaming: Value,
    resets_at: Option<Time>,
}

impl Adapter for Claude {
    fn start(&mut self, _out: &mut Out) {}

    fn end(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        match frame["type"].text() {
            "system" => self.system(&frame, out),
            "assistant" => self.assistant(&frame["message"], out),
            "user" => self.tool_results(&frame["message"]["content"], out),
            "stream_event" => self.stream_event(&frame["event"], out),
            "control_request" => self.request(&frame["request_id"], &frame["request"], out),
            "control_cancel_request" => {
                let tokens = self
                    .prompts
                    .remove(&frame["request_id"])
                    .map(|prompt| prompt.tokens());
                for token in tokens.iter().flatten() {
                    out.withdraw(token);
                }
            }
            "rate_limit_event" => {
                let limit = &frame["rate_limit_info"];
                self.resets_at = lenient::time(&limit["resetsAt"])
                    .ok()
                    .filter(|_| limit["status"] == "rejected");
            }
            "result" => self.result(&frame, out),
            "control_response" | "keep_alive" => {}
            other => out.unknown(other, &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let Some((id, prompt)) = self
            .prompts
            .0
            .iter_mut()
            .find(|(_, prompt)| prompt.tokens().contains(token))
        else {
            return;
        };
        let Some(reply) = prompt.answer(token, answer) else {
            return;
        };
        out.send(json!({
            "type": "control_response",
            "response": {"subtype": "success", "request_id": id, "response": reply},
        }));
        for each in prompt.tokens() {
            if answer.resumes() || each == *token {
                out.settle(&each)
            } else {
                out.withdraw(&each)
            }
        }
        let id = id.clone();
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
}

impl Claude {
    fn system(&mut self, frame: &Value, out: &mut Out) {
        match frame["subtype"].text() {
            "init" => self.cwd = frame["cwd"].text().into(),
            "api_retry" => {
                let text = format!(
                    "{} (retry {} of {})",
                    lenient::prose(&frame["error"]),
                    frame["attempt"],
                    frame["max_retries"]
                );
                out.model_error(text, frame["error_status"].as_u64());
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
                "tool_use" => {
                    out.step_started(block["name"].text(), &block["input"]);
                    self.calls.insert(
                        &block["id"],
                        (block["name"].text().into(), block["input"].clone()),
                    );
                }
                _ => {}
            }
        }
        self.usage.reply(&message["id"], &message["usage"], out);
    }

    fn tool_results(&mut self, content: &Value, out: &mut Out) {
        for block in content
            .items()
            .iter()
            .filter(|block| block["type"] == "tool_result")
        {
            let (tool, input) = self
                .calls
                .remove(&block["tool_use_id"])
                .unwrap_or(("tool".into(), Value::Null));
            out.step(
                &tool,
                input,
                content_text(&block["content"]),
                block["is_error"] != true,
            );
        }
    }

    fn stream_event(&mut self, event: &Value, out: &mut Out) {
        match event["type"].text() {
            "message_start" => self.streaming = event["message"]["id"].clone(),
            "message_delta" if !self.streaming.is_null() => {
                self.usage.reply(&self.streaming, &event["usage"], out)
            }
            _ => {}
        }
    }

    fn request(&mut self, id: &Value, request: &Value, out: &mut Out) {
        let subtype = request["subtype"].text();
        if subtype != "can_use_tool" {
            let error = format!("dogwatch does not support {subtype}");
            out.send(json!({
                "type": "control_response",
                "response": {"subtype": "error", "request_id": id, "error": error},
            }));
            return out.unknown(&format!("unsupported {subtype}"), request);
        }
        let prompt = Prompt::new(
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
        self.usage.result(frame, out);
        for token in self
            .prompts
            .drain()
            .iter()
            .flat_map(|(_, prompt)| prompt.tokens())
        {
            out.withdraw(&token);
        }
        let errors: Vec<&str> = frame["errors"].items().iter().map(Loose::text).collect();
        let text = frame["result"].owned().unwrap_or_else(|| errors.join("; "));
        // A model error has the subtype `success`, so `is_error` decides.
        let failed = frame["is_error"]
            .as_bool()
            .unwrap_or(frame["subtype"].text().starts_with("error"));
        let outcome = match frame["terminal_reason"].text() {
            _ if !failed => success(&text),
            reason if reason.starts_with("aborted") => interrupted(),
            _ if frame["subtype"] == "error_max_budget_usd" => Outcome {
                fault: Some(Fault::Budget),
                ..failure(&text, None)
            },
            _ if text.is_empty() => {
                failure(frame["subtype"].text(), frame["api_error_status"].as_u64())
            }
            _ => failure(&text, frame["api_error_status"].as_u64()),
        };
        let unseen = frame["permission_denials"]
            .items()
            .iter()
            .filter(|it| self.asked.get(&it["tool_use_id"]).is_none());
        let mut denied: Vec<String> = unseen
            .filter_map(|denial| denial["tool_name"].owned())
            .collect();
        denied.sort();
        denied.dedup();
        let resets_at = self
            .resets_at
            .filter(|_| outcome.fault == Some(Fault::RateLimit));
        out.result(Outcome {
            denied,
            resets_at,
            ..outcome
        });
    }
}
