//! `codex exec --json`: a one-way log, which cannot ask.

use std::mem;

use serde_json::Value;

use super::codex_tools::ToolItem;
use crate::model::{Answer, Protocol};
use crate::protocol::adapter::Adapter;
use crate::protocol::json::Loose;
use crate::protocol::out::{FinishedStep, Out};
use crate::protocol::outcome::{failure, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, split_arguments};
use crate::protocol::tokens::InclusiveTokens;

pub const SPEC: Spec = Spec {
    name: Protocol::CodexExec,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "codex",
        npm_package: "@openai/codex",
        arguments: |_| split_arguments("exec --json"),
    }),
    support_file: None,
    variables: &[],
    dialogue: Dialogue::OneWay,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::UnnamedTokens,
    framing: Framing::Json {
        new_adapter: |_| Box::<CodexExec>::default(),
        is_pause: |_| false,
    },
};

#[derive(Default)]
struct CodexExec {
    last_message: String,
}

impl Adapter for CodexExec {
    fn frame(&mut self, frame: Value, out: &mut Out) {
        match frame["type"].text() {
            "item.started" => {
                if let Some(call) = ToolItem::of_exec(&frame["item"]) {
                    out.step_started(call.tool, call.input);
                }
            }
            "item.completed" => self.item_completed(&frame["item"], out),
            "error" => out.model_error(frame["message"].text(), None),
            "turn.completed" => self.turn_completed(&frame["usage"], out),
            "turn.failed" => out.result(failure(frame["error"]["message"].text(), None)),
            "thread.started" | "turn.started" | "item.updated" => {}
            other => out.unknown(other, &frame),
        }
    }

    // Nothing can be sent to it, and nothing is held back.

    fn start(&mut self, _out: &mut Out) {}

    fn answer(&mut self, _token: &Value, _answer: &Answer, _out: &mut Out) {}

    fn say(&mut self, _text: &str, _out: &mut Out) {}

    fn interrupt(&mut self, _out: &mut Out) {}

    fn end(&mut self, _out: &mut Out) {}
}

impl CodexExec {
    fn item_completed(&mut self, item: &Value, out: &mut Out) {
        if let Some(call) = ToolItem::of_exec(item) {
            let output = item.get("aggregated_output").unwrap_or(&item["result"]);

            out.step(FinishedStep {
                tool: call.tool,
                input: call.input.clone(),
                output: output.clone(),
                ok: has_succeeded(item),
            });
            return;
        }

        match item["type"].text() {
            "agent_message" => {
                self.last_message = item["text"].text().into();
                out.message(&self.last_message);
            }
            // An item of this type can be a mere warning. A failed turn says so itself.
            "error" => out.noise(item["message"].text()),
            "reasoning" => {}
            other => out.unknown(other, item),
        }
    }

    fn turn_completed(&mut self, usage: &Value, out: &mut Out) {
        out.tokens(
            InclusiveTokens {
                input: usage["input_tokens"].count(),
                cached: usage["cached_input_tokens"].count(),
                output: usage["output_tokens"].count(),
            },
            None,
        );

        out.result(success(&mem::take(&mut self.last_message)));
    }
}

fn has_succeeded(item: &Value) -> bool {
    let has_failed = matches!(item["status"].text(), "failed" | "declined");
    let exit_code = item["exit_code"].as_i64();

    !has_failed && exit_code.is_none_or(|code| code == 0)
}
