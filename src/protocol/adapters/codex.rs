//! Codex's app-server: JSON-RPC without the `jsonrpc` field.

use serde_json::{Value, json};

use crate::model::Protocol;
use crate::model::{Amount, Answer, Body, BudgetUpdate, Tokens, lenient, words};
use crate::protocol::out::{failure, inclusive_tokens, interrupted, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, split_arguments};
use crate::protocol::tool_call::{self, ALLOW_SESSION};
use crate::protocol::{Adapter, Loose, Out, Pending, Setup};

pub const SPEC: Spec = Spec {
    name: Protocol::Codex,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "codex",
        npm_package: "@openai/codex",
        arguments: |_| split_arguments("app-server"),
    }),
    support_file: None,
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::Fixed(&["tokens"]),
    framing: Framing::Json {
        new_adapter: |setup| Box::new(Codex::new(setup)),
        is_pause: |line| {
            line.rpc_method()
                .is_some_and(|method| method.ends_with("/requestApproval"))
        },
    },
};

/// Notifications that say nothing that others do not.
const QUIET: &[&str] = &[
    "thread/started",
    "thread/status/changed",
    "remoteControl/status/changed",
    "turn/diff/updated",
];

#[derive(Default)]
pub struct Codex {
    cwd: String,
    last_id: u64,
    /// Our requests that have no reply yet, by method.
    sent: Pending<&'static str>,
    thread: Value,
    turn: Value,
    /// A turn has been asked for or is running.
    busy: bool,
    /// Said before there was a thread or a turn to say it to.
    unsaid: Vec<String>,
    items: Pending<Value>,
    prompts: Pending<()>,
    counted: Tokens,
    last_message: String,
}

impl Codex {
    pub fn new(setup: Setup) -> Self {
        Self {
            cwd: setup.cwd,
            ..Self::default()
        }
    }

    fn call(&mut self, method: &'static str, params: Value, out: &mut Out) {
        self.last_id += 1;
        self.sent.insert(&self.last_id.into(), method);
        out.send(json!({"id": self.last_id, "method": method, "params": params}));
    }

    fn speak(&mut self, out: &mut Out) {
        if self.unsaid.is_empty() || self.thread.is_null() || (self.busy && self.turn.is_null()) {
            return;
        }
        let input: Value = self
            .unsaid
            .drain(..)
            .map(|text| json!({"type": "text", "text": text}))
            .collect();
        match std::mem::replace(&mut self.busy, true) {
            true => self.call(
                "turn/steer",
                json!({"threadId": self.thread, "expectedTurnId": self.turn, "input": input}),
                out,
            ),
            false => self.call(
                "turn/start",
                json!({"threadId": self.thread, "input": input}),
                out,
            ),
        }
    }

    fn reply(&mut self, frame: &Value, out: &mut Out) {
        let (method, result) = (self.sent.remove(&frame["id"]), &frame["result"]);
        match (method, frame.get("error")) {
            (Some("initialize" | "thread/start" | "turn/start"), Some(error)) => {
                self.busy = false;
                out.result(failure(error["message"].text(), None));
            }
            (_, Some(error)) => out.unknown("error", error),
            (Some("initialize"), None) => {
                out.send(json!({"method": "initialized"}));
                // Under the default policy a command fails in the sandbox without a prompt.
                let params = json!({"cwd": self.cwd, "approvalPolicy": "untrusted", "sandbox": "workspace-write"});
                self.call("thread/start", params, out);
            }
            (Some("thread/start"), None) => self.thread = result["thread"]["id"].clone(),
            _ => {}
        }
    }

    fn request(&mut self, frame: &Value, out: &mut Out) {
        let (id, params) = (&frame["id"], &frame["params"]);
        let (message, detail) = match frame["method"].text() {
            "item/commandExecution/requestApproval" => (
                tool_call::wants_to_run(params["cwd"].text()),
                lenient::prose(&params["command"]),
            ),
            // The request has no path or diff. The item that began before it has.
            "item/fileChange/requestApproval" => {
                let changes = self
                    .items
                    .get(&params["itemId"])
                    .map_or(&[][..], |item| item["changes"].items());
                let paths: Vec<&str> = changes.iter().map(|change| change["path"].text()).collect();
                (
                    format!("wants to change {}:", paths.join(", ")),
                    changes.iter().map(change_diff).collect(),
                )
            }
            _ => return out.unsupported(frame),
        };
        let message = params["reason"]
            .owned()
            .map_or(message.clone(), |reason| format!("{message} ({reason})"));
        out.pause(tool_call::approval(id, message, detail, true));
        self.prompts.insert(id, ());
    }

    fn notification(&mut self, frame: &Value, out: &mut Out) {
        let params = &frame["params"];
        match frame["method"].text() {
            "turn/started" => (self.turn, self.busy) = (params["turn"]["id"].clone(), true),
            "turn/completed" => self.turn_completed(&params["turn"], out),
            "item/started" => {
                if let Some((tool, input)) = tool_use(&params["item"]) {
                    out.step_started(tool, &input);
                }
                self.items
                    .insert(&params["item"]["id"], params["item"].clone());
            }
            "item/completed" => self.item_completed(&params["item"], out),
            "serverRequest/resolved" if self.prompts.remove(&params["requestId"]).is_some() => {
                out.withdraw(&params["requestId"])
            }
            "serverRequest/resolved" => {}
            "thread/tokenUsage/updated" => {
                let total = &params["tokenUsage"]["total"];
                let total = inclusive_tokens(
                    total["inputTokens"].count(),
                    total["cachedInputTokens"].count(),
                    total["outputTokens"].count(),
                );
                out.tokens(total.saturating_sub(self.counted));
                self.counted = total;
            }
            "account/rateLimits/updated" => rate_limits(&params["rateLimits"], out),
            "error" if params["willRetry"] == true => out.model_error(
                params["error"]["message"].text().into(),
                status(&params["error"]),
            ),
            // The turn's end repeats it.
            "error" => {}
            "warning" | "configWarning" => out.noise.extend(
                params["message"]
                    .owned()
                    .or(params["summary"].owned())
                    .map(Vec::from),
            ),
            method if QUIET.contains(&method) || method.to_lowercase().ends_with("delta") => {}
            method => out.unknown(method, frame),
        }
    }

    fn item_completed(&mut self, item: &Value, out: &mut Out) {
        self.items.remove(&item["id"]);
        if item["type"] == "agentMessage" {
            self.last_message = item["text"].text().into();
            out.message(&self.last_message);
        } else if let Some((tool, input)) = tool_use(item) {
            let output = ["aggregatedOutput", "result", "status"]
                .iter()
                .map(|key| &item[key])
                .find(|it| !it.is_null());
            out.step(
                tool,
                input,
                output.cloned().unwrap_or_default(),
                !matches!(item["status"].text(), "failed" | "declined"),
            );
        }
    }

    fn turn_completed(&mut self, turn: &Value, out: &mut Out) {
        (self.turn, self.busy) = (Value::Null, false);
        self.prompts.withdraw_all(out);
        let message = std::mem::take(&mut self.last_message);
        out.result(match turn["status"].text() {
            "completed" => success(&message),
            "interrupted" => interrupted(),
            _ => failure(turn["error"]["message"].text(), status(&turn["error"])),
        });
    }
}

impl Adapter for Codex {
    fn end(&mut self, _out: &mut Out) {}

    fn start(&mut self, out: &mut Out) {
        self.call(
            "initialize",
            json!({"clientInfo": {"name": "dogwatch", "version": env!("CARGO_PKG_VERSION")}}),
            out,
        );
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        // Its request ids overlap ours, so only `method` tells a request from a reply.
        match (frame.get("id"), frame.get("method")) {
            (Some(_), Some(_)) => self.request(&frame, out),
            (Some(_), None) => self.reply(&frame, out),
            (None, _) => self.notification(&frame, out),
        }
        self.speak(out);
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        if self.prompts.remove(token).is_none() {
            return;
        }
        // A decision has no room for a reason, but a steer reaches the model right after it.
        if let Some(note) = &answer.note {
            self.say(note, out);
        }
        let decision = match answer.option.as_deref() {
            _ if !answer.resumes() => "decline",
            Some(ALLOW_SESSION) => "acceptForSession",
            _ => "accept",
        };
        out.send(json!({"id": token, "result": {"decision": decision}}));
        out.settle(token);
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.unsaid.push(text.into());
        self.speak(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        self.unsaid.clear();
        if !self.turn.is_null() {
            self.call(
                "turn/interrupt",
                json!({"threadId": self.thread, "turnId": self.turn}),
                out,
            );
        }
    }
}

fn tool_use(item: &Value) -> Option<(&str, Value)> {
    match item["type"].text() {
        "commandExecution" => Some(("shell", item["command"].clone())),
        "fileChange" => Some(("edit", item["changes"].clone())),
        "mcpToolCall" | "dynamicToolCall" => {
            Some((item["tool"].as_str()?, item["arguments"].clone()))
        }
        "webSearch" => Some(("search", item["query"].clone())),
        _ => None,
    }
}

/// For a new or deleted file, `diff` holds the bare content.
fn change_diff(change: &Value) -> String {
    let (path, diff) = (change["path"].text(), change["diff"].text());
    match change["kind"]["type"].text() {
        "add" => words::diff(path, "", diff),
        "delete" => words::diff(path, diff, ""),
        _ => format!(
            "--- {path}\n+++ {}\n{}\n",
            change["kind"]["move_path"].as_str().unwrap_or(path),
            diff.trim_end()
        ),
    }
}

/// The HTTP status, under a key that varies.
fn status(error: &Value) -> Option<u64> {
    match &error["codexErrorInfo"] {
        Value::Object(kinds) => kinds
            .values()
            .find_map(|kind| kind["httpStatusCode"].as_u64()),
        kind if kind == "usageLimitExceeded" => Some(429),
        kind => (kind == "unauthorized").then_some(401),
    }
}

fn rate_limits(limits: &Value, out: &mut Out) {
    for key in ["primary", "secondary"] {
        let Ok(used) = lenient::quantity(&limits[key]["usedPercent"]) else {
            continue;
        };
        let window = limits[key]["windowDurationMins"]
            .as_u64()
            .map(|minutes| match minutes {
                60 => "hour".into(),
                1_440 => "day".into(),
                10_080 => "week".into(),
                _ if minutes % 60 == 0 => format!("{}h", minutes / 60),
                _ => format!("{minutes}m"),
            });
        out.event(Body::Budget(BudgetUpdate {
            name: format!("{} {key}", limits["limitId"].as_str().unwrap_or("codex")),
            limit: Amount::whole(100),
            used: Some(used),
            unit: Some("percent".into()),
            window,
            resets_at: lenient::time(&limits[key]["resetsAt"]).ok(),
        }));
    }
}
