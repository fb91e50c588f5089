//! `codex exec --json`: a one-way log, which cannot ask.

use std::collections::BTreeSet;
use std::mem;

use serde_json::Value;

use super::codex_flags;
use super::codex_tools::ToolItem;
use crate::model::{Answer, Outcome, Protocol, SessionId, limits, words};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::{MOST_DENIED, Out};
use crate::protocol::outcome::{failure, failure_of, success};
use crate::protocol::running_total::{TokenTotal, session_id};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, as_given, split_arguments};
use crate::protocol::tokens::InclusiveTokens;

pub const SPEC: Spec = Spec {
    name: Protocol::CodexExec,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "codex",
        npm_package: "@openai/codex",
        arguments: |_| split_arguments("exec --json"),
        users_arguments: as_given,
    }),
    support_file: None,
    variables: &[],
    dialogue: Dialogue::OneWay,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::UnnamedTokens,
    sessions: None,
    framing: Framing::Json {
        new_adapter,
        is_pause: |_| false,
    },
};

/// How Codex ends an MCP call for which it could not ask.
const COULD_NOT_ASK: &str = "approval is unavailable";

/// The states of a sub-agent that has work to do.
const BUSY_STATES: &[&str] = &["pending_init", "running"];

const UNAWAITED: &str = "outcome unknown: it did not wait for its sub-agents, and `codex exec` ends \
                         those that are still at work. The protocol codex waits for them";

struct CodexExec {
    /// Its frames name no model, so this is known only from its arguments.
    model: Option<String>,
    session: Option<SessionId>,
    /// A turn's `usage` is the thread's, and includes the turns before an `exec resume`.
    tokens: TokenTotal,
    /// The tools that Codex refused in this turn, because it could not ask.
    denied: BTreeSet<String>,
    last_message: String,
    /// The sub-agents that were at work when last heard of, and have not been waited for since.
    unawaited: InFlight<()>,
}

fn new_adapter(setup: Setup) -> Box<dyn Adapter> {
    Box::new(CodexExec {
        model: codex_flags::model_in(&setup.args).map(String::from),
        session: None,
        tokens: TokenTotal::carried_over(),
        denied: BTreeSet::new(),
        last_message: String::new(),
        unawaited: InFlight::default(),
    })
}

impl Adapter for CodexExec {
    fn frame(&mut self, frame: Value, out: &mut Out) {
        match frame["type"].text() {
            "thread.started" => self.thread_started(frame["thread_id"].text(), out),
            "item.started" | "item.updated" if frame["item"]["type"] == "todo_list" => {
                out.plan(&frame["item"]["items"]);
            }
            "item.started" => {
                if let Some(call) = ToolItem::of(&frame["item"]) {
                    out.step_started(call.tool, &call.input);
                }
            }
            "turn.started" => {}
            "item.updated" => out.at_work(),
            "item.completed" => self.item_completed(&frame["item"], out),
            "error" => out.model_error(frame["message"].text(), None),
            "turn.completed" => self.turn_completed(&frame["usage"], out),
            "turn.failed" => self.finish(failure(frame["error"]["message"].text(), None), out),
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
    fn thread_started(&mut self, id: &str, out: &mut Out) {
        self.session = session_id(id);
        self.tokens = TokenTotal::carried_over();

        out.session(id);
    }

    fn item_completed(&mut self, item: &Value, out: &mut Out) {
        self.follow_sub_agents(item);

        if let Some(call) = ToolItem::of(item) {
            if was_refused(item) && self.denied.len() < MOST_DENIED {
                self.denied.insert(words::clip(call.tool, limits::NAME));
            }

            let details = call.details();
            out.detailed_step(call.into_step(), details);
            return;
        }

        match item["type"].text() {
            "agent_message" => {
                self.last_message = item["text"].text().into();
                out.message(&self.last_message);
            }
            // An item of this type can be a mere warning. A failed turn says so itself.
            "error" => out.noise(item["message"].text()),
            "todo_list" => out.plan(&item["items"]),
            "reasoning" | "collab_tool_call" => out.at_work(),
            other => out.unknown(other, item),
        }
    }

    /// Only a call about a sub-agent tells of its state.
    fn follow_sub_agents(&mut self, item: &Value) {
        let states = item["agents_states"].as_object();
        let Some(states) = states.filter(|states| !states.is_empty()) else {
            return;
        };

        // A wait names only the first to end. The model hears of the others, and we do not.
        if item["tool"] == "wait" {
            self.unawaited.take_all();
        }

        for (id, state) in states {
            let id = Value::from(id.as_str());

            if BUSY_STATES.contains(&state["status"].text()) && item["tool"] != "close_agent" {
                self.unawaited.insert(&id, ());
            } else {
                self.unawaited.remove(&id);
            }
        }
    }

    fn turn_completed(&mut self, usage: &Value, out: &mut Out) {
        let total = InclusiveTokens {
            input: usage["input_tokens"].count(),
            cached: usage["cached_input_tokens"].count(),
            output: usage["output_tokens"].count(),
        };
        let model = self.model.as_deref();
        self.tokens
            .report(total.into(), model, self.session.clone(), out);

        let message = mem::take(&mut self.last_message);
        let mut outcome = success(&message);

        if !self.unawaited.take_all().is_empty() {
            outcome = Outcome {
                output: outcome.output,
                ..failure_of(UNAWAITED, None)
            };
        }

        self.finish(outcome, out);
    }

    fn finish(&mut self, mut outcome: Outcome, out: &mut Out) {
        outcome.denied.extend(mem::take(&mut self.denied));

        out.result(outcome);
    }
}

/// Whether a call failed for want of an approval. Such a command has neither output nor an exit code.
fn was_refused(item: &Value) -> bool {
    match item["status"].text() {
        "declined" => true,
        "failed" if item["type"] == "command_execution" => {
            item["exit_code"].is_null() && item["aggregated_output"].text().is_empty()
        }
        "failed" => item["error"]["message"].text().contains(COULD_NOT_ASK),
        _ => false,
    }
}
