//! Codex's app-server: JSON-RPC without the `jsonrpc` field.

mod approvals;
mod rate_limits;

use std::mem;

use serde_json::{Value, json};

use super::codex_flags;
use super::codex_tools::ToolItem;
use crate::model::{Answer, Protocol, Question, Tokens};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::approval::{ALLOW_SESSION, session_options};
use crate::protocol::glimpse::Glimpse;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::outcome::{TOO_MANY_REQUESTS, UNAUTHORIZED, failure, interrupted, success};
use crate::protocol::running_total::TokenTotal;
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, split_arguments};
use crate::protocol::tokens::InclusiveTokens;

pub const SPEC: Spec = Spec {
    name: Protocol::Codex,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "codex",
        npm_package: "@openai/codex",
        arguments: |_| split_arguments("app-server"),
        users_arguments: codex_flags::for_app_server,
    }),
    support_file: None,
    variables: &[],
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::Tokens,
    framing: Framing::Json {
        new_adapter,
        is_pause,
    },
};

/// Notifications that say nothing that others do not.
const IGNORED: &[&str] = &[
    "thread/started",
    "thread/status/changed",
    "remoteControl/status/changed",
    "turn/diff/updated",
];

#[derive(Default)]
struct Codex {
    cwd: String,
    last_request_id: u64,
    /// Our requests that have no reply yet.
    requests: InFlight<CodexMethod>,
    thread_id: Option<Value>,
    /// The turn that Codex says is running.
    turn_id: Option<Value>,
    /// A turn has been asked for or is running, so that what is said steers it.
    is_busy: bool,
    /// Said before there was a thread or a turn to say it to.
    unsaid: Vec<String>,
    /// Items that have started and not completed.
    items: InFlight<Value>,
    prompts: InFlight<()>,
    /// The thread's running total, as far as it has been reported.
    tokens: TokenTotal,
    last_message: String,
}

/// A request that we make.
#[derive(Clone, Copy)]
enum CodexMethod {
    Initialize,
    StartThread,
    StartTurn,
    SteerTurn,
    InterruptTurn,
}

impl CodexMethod {
    fn name(self) -> &'static str {
        match self {
            Self::Initialize => "initialize",
            Self::StartThread => "thread/start",
            Self::StartTurn => "turn/start",
            Self::SteerTurn => "turn/steer",
            Self::InterruptTurn => "turn/interrupt",
        }
    }

    /// Whether no turn can run if it is refused.
    fn is_essential(self) -> bool {
        match self {
            Self::Initialize | Self::StartThread | Self::StartTurn => true,
            Self::SteerTurn | Self::InterruptTurn => false,
        }
    }
}

fn new_adapter(setup: Setup) -> Box<dyn Adapter> {
    Box::new(Codex {
        cwd: setup.cwd,
        tokens: TokenTotal::from_zero(),
        ..Codex::default()
    })
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    line.rpc_method()
        .is_some_and(|method| method.ends_with("/requestApproval"))
}

impl Adapter for Codex {
    fn start(&mut self, out: &mut Out) {
        let client = json!({"name": "dogwatch", "version": env!("CARGO_PKG_VERSION")});

        self.call(CodexMethod::Initialize, json!({"clientInfo": client}), out);
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        // Its request ids overlap ours, so only `method` tells a request from a reply.
        match (frame.get("id"), frame.get("method")) {
            (Some(_), Some(_)) => self.request(&frame, out),
            (Some(_), None) => self.reply(&frame, out),
            (None, _) => self.notification(&frame, out),
        }

        self.send_unsaid(out);
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        if self.prompts.remove(token).is_none() {
            return;
        }

        // A decision has no room for a reason, but a steer reaches the model right after it.
        if let Some(note) = &answer.note {
            self.say(note, out);
        }

        let decision = if !answer.resumes() {
            "decline"
        } else if answer.option.as_deref() == Some(ALLOW_SESSION) {
            "acceptForSession"
        } else {
            "accept"
        };

        out.send(json!({"id": token, "result": {"decision": decision}}));
        out.settle(token);
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.unsaid.push(text.into());
        self.send_unsaid(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        self.unsaid.clear();

        if let Some(turn_id) = &self.turn_id {
            let params = json!({"threadId": self.thread_id, "turnId": turn_id});

            self.call(CodexMethod::InterruptTurn, params, out);
        }
    }

    /// Nothing is held back.
    fn end(&mut self, _out: &mut Out) {}
}

impl Codex {
    fn call(&mut self, method: CodexMethod, params: Value, out: &mut Out) {
        self.last_request_id += 1;

        let id = Value::from(self.last_request_id);
        self.requests.insert(&id, method);

        out.send(json!({"id": id, "method": method.name(), "params": params}));
    }

    /// Starts or steers a turn with what has been said, as soon as Codex can take it.
    fn send_unsaid(&mut self, out: &mut Out) {
        let awaits_turn_id = self.is_busy && self.turn_id.is_none();

        if self.unsaid.is_empty() || self.thread_id.is_none() || awaits_turn_id {
            return;
        }

        let texts = self.unsaid.drain(..);
        let input: Value = texts
            .map(|text| json!({"type": "text", "text": text}))
            .collect();

        if self.is_busy {
            let params = json!({
                "threadId": self.thread_id,
                "expectedTurnId": self.turn_id,
                "input": input,
            });

            self.call(CodexMethod::SteerTurn, params, out);
        } else {
            let params = json!({"threadId": self.thread_id, "input": input});

            self.is_busy = true;
            self.call(CodexMethod::StartTurn, params, out);
        }
    }

    fn reply(&mut self, frame: &Value, out: &mut Out) {
        let method = self.requests.remove(&frame["id"]);

        if let Some(error) = frame.get("error") {
            self.refused(method, error, out);
            return;
        }

        match method {
            Some(CodexMethod::Initialize) => self.start_thread(out),
            Some(CodexMethod::StartThread) => {
                self.thread_id = frame["result"]["thread"]["id"].non_null();
            }
            // Notifications tell what comes of these.
            Some(CodexMethod::StartTurn | CodexMethod::SteerTurn | CodexMethod::InterruptTurn) => {}
            None => {}
        }
    }

    fn refused(&mut self, method: Option<CodexMethod>, error: &Value, out: &mut Out) {
        if method.is_some_and(CodexMethod::is_essential) {
            self.is_busy = false;
            out.result(failure(error["message"].text(), None));
        } else {
            out.unknown("error", error);
        }
    }

    fn start_thread(&mut self, out: &mut Out) {
        // Under the default policy a command fails in the sandbox without a prompt.
        let params = json!({
            "cwd": self.cwd,
            "approvalPolicy": "untrusted",
            "sandbox": "workspace-write",
        });

        out.send(json!({"method": "initialized"}));
        self.call(CodexMethod::StartThread, params, out);
    }

    fn request(&mut self, frame: &Value, out: &mut Out) {
        let id = &frame["id"];
        let params = &frame["params"];

        let mut approval = match frame["method"].text() {
            "item/commandExecution/requestApproval" => approvals::for_command(params),
            "item/fileChange/requestApproval" => {
                // The request has no path or diff. The item that began before it has.
                let item = self.items.get(&params["itemId"]).unwrap_or(&Value::Null);

                approvals::for_changes(item["changes"].items())
            }
            _ => {
                out.refuse_rpc(frame);
                return;
            }
        };

        if let Some(reason) = params["reason"].non_empty_text() {
            approval.message = format!("{} ({reason})", approval.message);
        }

        out.pause(Question {
            options: session_options(),
            ..approval.into_question(id)
        });
        self.prompts.insert(id, ());
    }

    fn notification(&mut self, frame: &Value, out: &mut Out) {
        let params = &frame["params"];

        match frame["method"].text() {
            "turn/started" => {
                self.turn_id = params["turn"]["id"].non_null();
                self.is_busy = true;
            }
            "turn/completed" => self.turn_completed(&params["turn"], out),
            "item/started" => self.item_started(&params["item"], out),
            "item/completed" => self.item_completed(&params["item"], out),
            "serverRequest/resolved" => {
                let token = &params["requestId"];

                if self.prompts.remove(token).is_some() {
                    out.withdraw(token);
                }
            }
            "thread/tokenUsage/updated" => self.count_tokens(&params["tokenUsage"]["total"], out),
            "account/rateLimits/updated" => rate_limits::report(&params["rateLimits"], out),
            "error" if params["willRetry"] == true => {
                let error = &params["error"];

                out.model_error(error["message"].text(), http_status(error));
            }
            // The turn's end repeats it.
            "error" => {}
            "warning" | "configWarning" => {
                let message = params["message"].non_empty_text();

                if let Some(text) = message.or_else(|| params["summary"].non_empty_text()) {
                    out.noise(text);
                }
            }
            method if is_ignored(method) => {}
            method => out.unknown(method, frame),
        }
    }

    fn item_started(&mut self, item: &Value, out: &mut Out) {
        if let Some(call) = ToolItem::of(item) {
            out.step_started(call.tool, &call.input);
        }

        self.items.insert(&item["id"], item.clone());
    }

    fn item_completed(&mut self, item: &Value, out: &mut Out) {
        self.items.remove(&item["id"]);

        if item["type"] == "agentMessage" {
            self.last_message = item["text"].text().into();
            out.message(&self.last_message);
        } else if let Some(call) = ToolItem::of(item) {
            out.step(call.into_step());
        }
    }

    /// Reports how far the thread's running total has grown.
    fn count_tokens(&mut self, usage: &Value, out: &mut Out) {
        let total = Tokens::from(InclusiveTokens {
            input: usage["inputTokens"].count(),
            cached: usage["cachedInputTokens"].count(),
            output: usage["outputTokens"].count(),
        });

        self.tokens.report(total, None, None, out);
    }

    fn turn_completed(&mut self, turn: &Value, out: &mut Out) {
        self.turn_id = None;
        self.is_busy = false;

        for prompt in self.prompts.take_all() {
            out.withdraw(&prompt.id);
        }

        let message = mem::take(&mut self.last_message);
        let error = &turn["error"];
        let outcome = match turn["status"].text() {
            "completed" => success(&message),
            "interrupted" => interrupted(),
            _ => failure(error["message"].text(), http_status(error)),
        };

        out.result(outcome);
    }
}

fn is_ignored(method: &str) -> bool {
    IGNORED.contains(&method) || method.to_lowercase().ends_with("delta")
}

/// The HTTP status behind an error. It is under a key that varies, or is given by name.
fn http_status(error: &Value) -> Option<u64> {
    let info = &error["codexErrorInfo"];

    if let Some(by_kind) = info.as_object() {
        return by_kind
            .values()
            .find_map(|kind| kind["httpStatusCode"].as_u64());
    }

    match info.text() {
        "usageLimitExceeded" => Some(TOO_MANY_REQUESTS),
        "unauthorized" => Some(UNAUTHORIZED),
        _ => None,
    }
}
