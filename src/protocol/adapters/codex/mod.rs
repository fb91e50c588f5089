//! Codex's app-server: JSON-RPC without the `jsonrpc` field.
//!
//! Sub-agents are threads on the same connection. A run is over when every thread's turn is.

mod approvals;
mod client;
mod daemon;
mod ending;
mod errors;
mod items;
mod notices;
mod policy;
mod prompts;
mod questions;
mod rate_limits;
#[cfg(test)]
mod tests;
mod threads;

use std::mem;

use serde_json::{Value, json};

use self::client::{CodexCall, CodexClient};
pub use self::daemon::{DaemonGuest, PromptGone};
use self::ending::HeldResult;
pub use self::errors::failed_turn;
use self::items::OpenItems;
use self::policy::ThreadPolicy;
use self::prompts::{CodexPrompts, PAUSE_METHODS};
pub use self::rate_limits::{Exhaustion, report as report_rate_limits};
use self::threads::{CodexTurn, Said, Threads};
use super::codex_flags;
use crate::model::{Answer, Fault, Object, Outcome, Protocol, SessionId, ThreadId};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::glimpse::Glimpse;
use crate::protocol::json::Loose;
use crate::protocol::out::{FinishedStep, Out};
use crate::protocol::outcome::{failure_of, interrupted, success};
use crate::protocol::sessions::{KnownProgram, ReopenedBy, SessionStore, Sessions};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, split_arguments};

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
    sessions: Some(Sessions {
        reopened_by: ReopenedBy::Request,
        unsaved_option: None,
        program: Some(KnownProgram {
            store: SessionStore::Codex,
            forgets_cancelled_turn: false,
            guesses_sessions: false,
            variable_prefixes: &["CODEX_", "OPENAI_"],
            terminal_arguments: codex_flags::for_terminal,
        }),
        forgets_refused_prompt: false,
    }),
    framing: Framing::Json {
        new_adapter,
        is_pause,
    },
};

/// The name of the step that stands for a sub-agent's failed turn.
const SUB_AGENT_TOOL: &str = "sub-agent";

#[derive(Default)]
struct Codex {
    cwd: String,
    /// The thread that it is to go on with.
    session: Option<SessionId>,
    stage: OpeningStage,
    client: CodexClient,
    threads: Threads,
    calls: OpenItems,
    prompts: CodexPrompts,
    result: HeldResult,
    /// Said before there was a thread or a turn to say it to.
    unsaid: Vec<Said>,
    /// The turn that refused a steer. What is said waits for its end.
    unsteerable_turn: Option<Value>,
    /// We have interrupted the run, so a turn that begins late is interrupted too.
    is_stopping: bool,
    /// What the account's limits have said during this turn.
    exhaustion: Exhaustion,
}

#[derive(Default)]
enum OpeningStage {
    /// Nothing has been sent, as when a log is read.
    #[default]
    Unopened,
    Opening,
    Ready {
        /// The sandbox and approval fields of each `turn/start`.
        policy: Object,
    },
    /// Codex has refused to begin, for this reason.
    Refused(Outcome),
}

fn new_adapter(setup: Setup) -> Box<dyn Adapter> {
    Box::new(Codex {
        cwd: setup.cwd,
        session: setup.session,
        ..Codex::default()
    })
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    line.rpc_method()
        .is_some_and(|method| PAUSE_METHODS.contains(&method))
}

impl Adapter for Codex {
    fn start(&mut self, out: &mut Out) {
        self.stage = OpeningStage::Opening;
        self.client
            .call(CodexCall::Initialize, client::initialize_params(), out);
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        // Its request ids overlap ours, so only `method` tells a request from a reply.
        match (frame.get("id"), frame.get("method")) {
            (Some(_), Some(_)) => {
                let thread = self.enter_thread(&frame["params"], out);

                let changes = self.calls.changes(&frame["params"]);

                if !self.prompts.ask(&frame, thread, changes, out) {
                    prompts::refuse(&frame, out);
                }
            }
            (Some(_), None) => self.reply(&frame, out),
            (None, _) => self.notification(&frame, out),
        }

        self.carry_on(out);
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let Some(reply) = self.prompts.answer(token, answer, out) else {
            return;
        };

        // A reply has no room for a note, but a steer that goes first reaches the model right after it.
        self.unsaid.extend(reply.said);
        self.carry_on(out);

        if let Some(frame) = reply.frame {
            out.send(frame);
        }
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.is_stopping = false;
        self.prompts.drop_message_questions(out);
        self.unsaid.push(Said {
            text: text.into(),
            to: None,
        });

        self.carry_on(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        // No turn will end, so nothing else would tell of it.
        if !self.unsaid.is_empty() && self.threads.get(None).turn == CodexTurn::Idle {
            self.result.main_ended(interrupted());
        }

        self.is_stopping = true;
        self.unsaid.clear();
        self.prompts.drop_message_questions(out);
        self.result.interrupt();

        for thread in self.threads.all() {
            self.client.interrupt(thread, out);
        }

        self.carry_on(out);
    }

    fn awaits_lull(&self) -> bool {
        self.result.is_held() && !self.is_at_work()
    }

    fn lull(&mut self, out: &mut Out) {
        if self.awaits_lull() {
            self.finish(out);
        }
    }

    /// A run whose sub-agent was still at work gets no result, and so has failed.
    fn end(&mut self, out: &mut Out) {
        let is_idle = self.threads.all().all(|it| it.turn == CodexTurn::Idle);

        if is_idle && !self.result.has_active_goal() {
            self.finish(out);
        }
    }
}

// What we send, and when the run is over

impl Codex {
    /// Sends what has been said as soon as Codex can take it, and ends the run if nothing is left.
    fn carry_on(&mut self, out: &mut Out) {
        for said in mem::take(&mut self.unsaid) {
            self.deliver(said, out);
        }

        if self.result.is_held() && !self.is_at_work() && !self.may_go_on() {
            self.finish(out);
        }
    }

    /// Whether a thread is running a turn, or waits for the operator.
    fn is_at_work(&self) -> bool {
        self.threads.all().any(|it| it.turn_id().is_some()) || self.prompts.is_any_open()
    }

    /// Whether a turn may be about to begin. If none does, a lull ends the wait.
    fn may_go_on(&self) -> bool {
        if self.is_stopping {
            return false;
        }

        self.threads.all().any(|it| it.turn == CodexTurn::Expected)
            || self.client.has_unanswered_steer()
            || self.result.may_go_on()
    }

    fn finish(&mut self, out: &mut Out) {
        if let Some(outcome) = self.result.take() {
            self.threads.stop_expecting();
            out.result(outcome);
        }
    }

    /// Steers or starts a turn with `said`, or keeps it for later.
    fn deliver(&mut self, said: Said, out: &mut Out) {
        let policy = match &self.stage {
            OpeningStage::Ready { policy } => policy,
            OpeningStage::Unopened | OpeningStage::Opening => return self.unsaid.push(said),
            OpeningStage::Refused(outcome) => return self.result.main_ended(outcome.clone()),
        };

        let thread = self.threads.get(said.to.as_ref());

        match &thread.turn {
            CodexTurn::Running { id } if self.unsteerable_turn.as_ref() != Some(id) => {
                self.client.steer(thread, said, out);
            }
            _ if said.to.is_some() => self.deliver(said.for_main_agent(), out),
            CodexTurn::Running { .. } | CodexTurn::Expected => self.unsaid.push(said),
            CodexTurn::Idle => {
                let mut params = policy.clone();
                if !self.cwd.is_empty() {
                    params.insert("cwd".into(), self.cwd.as_str().into());
                }

                thread.turn = CodexTurn::Expected;
                self.result.main_began();
                self.client.start_turn(thread, &said.text, params, out);
            }
        }
    }
}

// Replies

impl Codex {
    fn reply(&mut self, frame: &Value, out: &mut Out) {
        let call = self.client.take_call(&frame["id"]);
        let result = &frame["result"];

        if !frame["error"].is_null() {
            self.refused(call, &frame["error"], out);
            return;
        }

        match call {
            Some(CodexCall::Initialize) => {
                out.send(json!({"method": "initialized"}));
                self.open_thread(out);
            }
            Some(CodexCall::StartThread) => self.thread_started(result, out),
            Some(CodexCall::ResumeThread) => {
                self.thread_started(result, out);
                self.threads.get(None).leave_out_earlier_tokens();
            }
            Some(CodexCall::ReadConfig(policy)) => self.become_ready(&policy, result),
            // Notifications tell what comes of these.
            Some(CodexCall::StartTurn | CodexCall::SteerTurn(_) | CodexCall::InterruptTurn) => {}
            // A log has the replies without their requests.
            None if matches!(self.stage, OpeningStage::Unopened)
                && result["thread"].is_object() =>
            {
                self.threads.set_main(result, out);
            }
            None => {}
        }
    }

    /// Given a `cwd`, a thread that may write marks that folder as trusted for good. Without one it
    /// starts in Codex's own folder, and `turn/start` can name ours harmlessly.
    fn open_thread(&mut self, out: &mut Out) {
        let Some(session) = &self.session else {
            return self.client.call(CodexCall::StartThread, json!({}), out);
        };

        let params = json!({"threadId": session, "excludeTurns": true});

        self.client.call(CodexCall::ResumeThread, params, out);
    }

    fn thread_started(&mut self, started: &Value, out: &mut Out) {
        self.threads.set_main(started, out);

        let policy = ThreadPolicy::of(started);

        if policy.needs_config() {
            let params = json!({"cwd": started["cwd"], "includeLayers": true});

            self.client.call(CodexCall::ReadConfig(policy), params, out);
        } else {
            self.become_ready(&policy, &Value::Null);
        }
    }

    fn become_ready(&mut self, policy: &ThreadPolicy, config: &Value) {
        self.stage = OpeningStage::Ready {
            policy: policy.overrides(config),
        };
    }

    fn refused(&mut self, call: Option<CodexCall>, error: &Value, out: &mut Out) {
        let outcome = errors::failed_turn(error, Exhaustion::Unknown);

        match call {
            Some(CodexCall::Initialize | CodexCall::StartThread | CodexCall::ResumeThread) => {
                self.stage = OpeningStage::Refused(outcome.clone());
                self.result.main_ended(outcome);
            }
            Some(CodexCall::ReadConfig(policy)) => {
                out.unknown("error", error);
                self.become_ready(&policy, &Value::Null);
            }
            Some(CodexCall::StartTurn) => {
                self.threads.get(None).turn = CodexTurn::Idle;
                self.result.main_ended(outcome);
            }
            // The turn was over, or takes no input.
            Some(CodexCall::SteerTurn(steer)) if !self.is_stopping => {
                self.unsteerable_turn = Some(steer.turn);
                self.unsaid.push(steer.said);
            }
            Some(CodexCall::SteerTurn(_) | CodexCall::InterruptTurn) | None => {
                out.unknown("error", error);
            }
        }
    }
}

// Notifications

impl Codex {
    /// Gives the frame's events to the sub-agent that it names, if any, and returns that.
    fn enter_thread(&mut self, params: &Value, out: &mut Out) -> Option<ThreadId> {
        let ids = [
            &params["threadId"],
            &params["conversationId"],
            &params["thread"]["id"],
        ];
        let id = ids.into_iter().find_map(Value::as_str).unwrap_or_default();

        let thread = self.threads.identify(id);
        out.enter_thread(thread.clone());

        thread
    }

    fn notification(&mut self, frame: &Value, out: &mut Out) {
        let params = &frame["params"];
        let thread = self.enter_thread(params, out);
        let thread = thread.as_ref();

        match frame["method"].text() {
            "turn/started" => self.turn_started(thread, &params["turn"], out),
            "turn/completed" => self.turn_completed(thread, &params["turn"], out),
            "thread/closed" => self.thread_closed(thread, out),
            "thread/status/changed" => match params["status"]["type"].text() {
                "notLoaded" => self.thread_closed(thread, out),
                "active" if thread.is_some() => self.threads.get(thread).expect_turn(),
                _ => {}
            },
            "thread/started" => self
                .threads
                .get(thread)
                .set_model(&params["thread"]["model"]),
            "thread/settings/updated" => {
                self.threads
                    .get(thread)
                    .set_model(&params["threadSettings"]["model"]);
            }
            "model/rerouted" => self.threads.get(thread).set_model(&params["toModel"]),
            "thread/goal/updated" | "thread/goal/cleared" => {
                if thread.is_none() {
                    self.result.set_goal(params["goal"]["status"].text());
                }
            }
            "thread/tokenUsage/updated" => {
                self.threads
                    .count_tokens(thread, &params["tokenUsage"], out);
            }
            "account/rateLimits/updated" => {
                self.exhaustion = rate_limits::report(&params["rateLimits"], out);
            }
            "serverRequest/resolved" => self.prompts.resolved(&params["requestId"], out),
            "item/started" => {
                out.at_work();
                self.calls.started(params, out);

                if matches!(params["item"]["type"].text(), "agentMessage" | "plan") {
                    out.begin_message();
                }
            }
            "item/agentMessage/delta" | "item/plan/delta" => {
                out.at_work();
                out.message_piece(params["delta"].text());
            }
            "turn/plan/updated" => out.plan(&params["plan"]),
            "item/completed" => self.item_completed(thread, params, out),
            "item/fileChange/patchUpdated" => {
                out.at_work();
                self.calls.patch_updated(params);
            }
            "item/commandExecution/outputDelta" => {
                out.at_work();
                self.calls.printed(params, out);
            }
            "item/commandExecution/terminalInteraction" => self.calls.typed(params, out),
            _ => notices::report(frame, out),
        }
    }

    fn item_completed(&mut self, thread: Option<&ThreadId>, params: &Value, out: &mut Out) {
        let item = &params["item"];

        out.at_work();
        self.calls.completed(params, out);

        match item["type"].text() {
            "agentMessage" | "plan" => {
                let text = item["text"].text();

                self.threads.get(thread).last_message = text.into();
                out.message(text);
                self.prompts.message(item, thread, out);
            }
            "collabAgentToolCall" if item["tool"] == "spawnAgent" => {
                for id in item["receiverThreadIds"].items() {
                    self.threads.spawned(id.text(), &item["model"]);
                }
            }
            "subAgentActivity" if item["kind"] == "started" => {
                self.threads
                    .spawned(item["agentThreadId"].text(), &item["model"]);
            }
            _ => {}
        }
    }

    fn turn_started(&mut self, sub_agent: Option<&ThreadId>, turn: &Value, out: &mut Out) {
        if sub_agent.is_none() {
            self.result.main_began();
            self.exhaustion = Exhaustion::Unknown;
        }

        let thread = self.threads.get(sub_agent);
        thread.turn = CodexTurn::Running {
            id: turn["id"].clone(),
        };

        if self.is_stopping {
            self.client.interrupt(thread, out);
        }

        out.at_work();
    }

    fn turn_completed(&mut self, sub_agent: Option<&ThreadId>, turn: &Value, out: &mut Out) {
        let message = self.threads.get(sub_agent).end_turn();
        self.prompts.turn_ended(sub_agent, out);

        let outcome = match turn["status"].text() {
            "completed" => success(&message),
            "interrupted" => interrupted(),
            _ => errors::failed_turn(&turn["error"], self.exhaustion),
        };

        if sub_agent.is_some() {
            self.sub_agent_ended(outcome, out);
            return;
        }

        // Nothing that could be said in answer would mend the run.
        if !outcome.ok {
            self.prompts.drop_message_questions(out);
        }

        self.result.main_ended(outcome);
    }

    fn sub_agent_ended(&mut self, outcome: Outcome, out: &mut Out) {
        // Another agent has stopped it, on purpose.
        if outcome.fault == Some(Fault::Interrupted) {
            return;
        }

        if !outcome.ok {
            out.step(FinishedStep {
                tool: SUB_AGENT_TOOL,
                input: Value::Null,
                output: outcome.summary.clone().into(),
                ok: false,
            });
        }

        self.result.sub_agent_ended(outcome);
    }

    /// A thread has gone, and no `turn/completed` need follow.
    fn thread_closed(&mut self, sub_agent: Option<&ThreadId>, out: &mut Out) {
        let thread = self.threads.get(sub_agent);
        let was_at_work = thread.turn != CodexTurn::Idle;

        thread.end_turn();
        self.prompts.turn_ended(sub_agent, out);

        if was_at_work && sub_agent.is_none() {
            self.result
                .main_ended(failure_of("Codex closed the thread in mid-turn", None));
        }
    }
}
