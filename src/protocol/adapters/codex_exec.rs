//! `codex exec --json`: a one-way log, which cannot ask.

use serde_json::Value;

use crate::model::Answer;
use crate::model::Protocol;
use crate::protocol::out::{failure, inclusive_tokens, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, split_arguments};
use crate::protocol::{Adapter, Loose, Out};

pub const SPEC: Spec = Spec {
    name: Protocol::CodexExec,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "codex",
        npm_package: "@openai/codex",
        arguments: |_| split_arguments("exec --json"),
    }),
    support_file: None,
    dialogue: Dialogue::OneWay,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::Fixed(&["tokens"]),
    framing: Framing::Json {
        new_adapter: |_| Box::<CodexExec>::default(),
        is_pause: |_| false,
    },
};

#[derive(Default)]
pub struct CodexExec {
    last_message: String,
}

impl Adapter for CodexExec {
    fn start(&mut self, _out: &mut Out) {}

    fn answer(&mut self, _token: &Value, _answer: &Answer, _out: &mut Out) {}

    fn say(&mut self, _text: &str, _out: &mut Out) {}

    fn interrupt(&mut self, _out: &mut Out) {}

    fn end(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        let item = &frame["item"];
        match frame["type"].text() {
            "item.started" => {
                if let Some((tool, input)) = tool_use(item) {
                    out.step_started(tool, input);
                }
            }
            "item.completed" => self.item_completed(item, out),
            "error" => out.model_error(frame["message"].text().into(), None),
            "turn.completed" => {
                let usage = &frame["usage"];
                out.tokens(inclusive_tokens(
                    usage["input_tokens"].count(),
                    usage["cached_input_tokens"].count(),
                    usage["output_tokens"].count(),
                ));
                out.result(success(&std::mem::take(&mut self.last_message)));
            }
            "turn.failed" => out.result(failure(frame["error"]["message"].text(), None)),
            "thread.started" | "turn.started" | "item.updated" => {}
            other => out.unknown(other, &frame),
        }
    }
}

impl CodexExec {
    fn item_completed(&mut self, item: &Value, out: &mut Out) {
        match (item["type"].text(), tool_use(item)) {
            (_, Some((tool, input))) => {
                let ok = !matches!(item["status"].text(), "failed" | "declined")
                    && item["exit_code"].as_i64().unwrap_or(0) == 0;
                out.step(
                    tool,
                    input.clone(),
                    item.get("aggregated_output")
                        .unwrap_or(&item["result"])
                        .clone(),
                    ok,
                );
            }
            ("agent_message", _) => {
                self.last_message = item["text"].text().into();
                out.message(&self.last_message);
            }
            // An item of this type can be a mere warning. A failed turn says so itself.
            ("error", _) => out.noise.push(item["message"].text().into()),
            ("reasoning", _) => {}
            (other, _) => out.unknown(other, item),
        }
    }
}

fn tool_use(item: &Value) -> Option<(&str, &Value)> {
    match item["type"].text() {
        "command_execution" => Some(("shell", &item["command"])),
        "file_change" => Some(("edit", &item["changes"])),
        "mcp_tool_call" => Some((item["tool"].as_str()?, &item["arguments"])),
        "web_search" => Some(("search", &item["query"])),
        _ => None,
    }
}
