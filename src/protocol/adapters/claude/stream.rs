//! The adapter: each of Claude Code's frames, passed to the part that it bears on.

use std::borrow::Cow;
use std::time::Duration;

use serde_json::{Value, json};

use super::calls::ClaudeCalls;
use super::folder::{self, Folders};
use super::last_spend::{self, LastSpend};
use super::requests::{Lifetime, Requests};
use super::result::{Errors, is_synthetic};
use super::tool_servers::{self, ToolServers};
use super::usage::Usage;
use super::work::{Outlook, PromptWork};
use super::{control, plan_windows};
use crate::model::{Answer, Question, ThreadId, limits, packed, words};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// The blocks of one message that are read. Each may make an event, which is many times its size.
const MOST_BLOCKS: usize = 20_000;

pub struct Claude {
    peer: ClaudePeer,
    prompt_ids: PromptIds,
    work: PromptWork,
    calls: ClaudeCalls,
    requests: Requests,
    folders: Folders,
    errors: Errors,
    tool_servers: ToolServers,
    usage: Usage,
    last_spend: LastSpend,
    /// It was asked to go on with a session, and has yet to begin a turn in it.
    is_reopening: bool,
    /// How long its background commands have to end, if a result will close its input. A turn that
    /// one started after that could ask for nothing.
    linger: Option<Duration>,
}

/// Whether we may send requests that the operator did not ask for.
#[derive(Clone, Copy, PartialEq)]
enum ClaudePeer {
    /// It outlives our connection, and would then wait on our hook.
    Subscribed,
    /// It may be an older Claude, or another program that takes each line for a prompt.
    Unproven,
    /// It has acknowledged a prompt by its id.
    Current,
}

/// Makes a UUID for each prompt, by which Claude says what became of it.
struct PromptIds {
    /// Claude drops a prompt whose id it has seen, even before the session was resumed.
    nonce: u64,
    count: u32,
}

impl PromptIds {
    fn next(&mut self) -> Value {
        let high = self.nonce >> u32::BITS;
        let low = self.nonce as u32;
        self.count = self.count.wrapping_add(1);

        let middle = self.count >> u16::BITS;
        let last = self.count as u16;

        format!("{high:08x}-{middle:04x}-4000-8000-{low:08x}{last:04x}").into()
    }
}

impl Adapter for Claude {
    /// It needs no greeting.
    fn start(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        out.enter_thread(thread_of(&frame));

        match frame["type"].text() {
            "system" => self.system(&frame, out),
            "assistant" => self.assistant(&frame, out),
            "user" => self.user(&frame, out),
            "stream_event" => self.stream_event(&frame, out),
            "result" => self.result(&frame, out),
            "command_lifecycle" => self.prompt_moved(&frame, out),
            "control_request" => self.request(&frame["request_id"], &frame["request"], out),
            "control_response" => self.response(&frame["response"], out),
            "control_cancel_request" => self.requests.withdraw(&frame["request_id"], out),
            "rate_limit_event" => {
                self.errors.limit_changed(&frame["rate_limit_info"]);
                plan_windows::report(&frame["rate_limit_info"], out);
            }
            // These come by the clock, or are for a screen, and show no work.
            "keep_alive" | "tool_progress" | "tool_use_summary" | "prompt_suggestion" => {}
            // The rest is logged: `auth_status`, `active_goal` and `conversation_reset`, after
            // which `init` names the new session.
            other => out.unknown(other, &frame),
        }

        out.enter_thread(None);
        self.finish_if_over(out);
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        if let Some(edited) = &answer.input {
            self.folders.follow(&Value::Null, "", edited);
        }

        if let Some(note) = self.requests.answer(token, answer, out) {
            self.say(&note, out);
        }
    }

    fn recall(&mut self, question: &Question) {
        self.requests.recall(question);
    }

    fn holds_answer(&self, token: &Value) -> bool {
        self.requests.is_one_of_several(token)
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        let id = self.prompt_ids.next();

        self.work.prompted(&id);
        out.send(json!({"type": "user", "message": {"role": "user", "content": text}, "uuid": id}));
    }

    fn interrupt(&mut self, out: &mut Out) {
        let request = json!({"subtype": "interrupt", "cancel_queued": true});

        self.linger = None;
        self.work.interrupt();
        control::ask("dogwatch-interrupt", &request, out);
    }

    fn awaits_lull(&self) -> bool {
        self.work.outlook() != Outlook::More && !self.requests.is_sub_agent_waiting()
    }

    fn lull_length(&self) -> Option<Duration> {
        if self.awaits_commands() {
            self.linger
        } else {
            None
        }
    }

    fn lull(&mut self, out: &mut Out) {
        if self.awaits_lull() {
            self.finish(out);
        }
    }

    fn end(&mut self, out: &mut Out) {
        if self.work.can_end_here() && !self.requests.is_sub_agent_waiting() {
            self.finish(out);
        }
    }
}

impl Claude {
    pub fn new(setup: &Setup) -> Self {
        let peer = if setup.is_launched() {
            ClaudePeer::Unproven
        } else {
            ClaudePeer::Subscribed
        };

        let lifetime = match peer {
            ClaudePeer::Subscribed => Lifetime::OutlivesUs,
            ClaudePeer::Unproven | ClaudePeer::Current => Lifetime::EndsWithUs,
        };

        let prompt_ids = PromptIds {
            nonce: u64::from_str_radix(&setup.nonce, 16).unwrap_or_default(),
            count: 0,
        };

        Self {
            peer,
            prompt_ids,
            work: PromptWork::default(),
            calls: ClaudeCalls::default(),
            requests: Requests::new(lifetime),
            folders: Folders::default(),
            errors: Errors::default(),
            tool_servers: ToolServers::default(),
            usage: Usage::new(setup),
            is_reopening: setup.session.is_some(),
            last_spend: LastSpend::default(),
            linger: setup.linger,
        }
    }

    fn system(&mut self, frame: &Value, out: &mut Out) {
        let subtype = frame["subtype"].text();
        let log = |out: &mut Out| out.unknown(&format!("system/{subtype}"), frame);

        match subtype {
            "init" => self.turn_began(frame, out),
            "session_state_changed" => self.work.state_changed(frame["state"].text()),
            "api_retry" => self.errors.retrying(frame, out),
            "thinking_tokens" => out.at_work(),
            "background_tasks_changed" => self.work.tasks_mut().listed(frame),
            "task_updated" => self.work.tasks_mut().updated(frame),
            "task_progress" => {
                self.work.tasks_mut().progressed(frame, out);
                self.last_spend.sub_agent_worked();
            }
            "task_started" => {
                self.work.tasks_mut().started(frame);
                log(out);
            }
            "task_notification" => {
                self.work.tasks_mut().notified(frame, out);
                log(out);
            }
            "permission_denied" => {
                self.calls.denied(frame);
                log(out);
            }
            "informational" if frame["prevent_continuation"] == true => {
                self.errors.stopped_by_hook();
                log(out);
            }
            // These are for a screen, and show no work.
            "status" | "commands_changed" | "control_request_progress" | "hook_progress" => {}
            // The rest needs no answer, and is logged: compaction, a change of model, the user's
            // hooks, plugins, memory, notices, a local command's output and lost writes.
            _ => log(out),
        }
    }

    fn turn_began(&mut self, init: &Value, out: &mut Out) {
        self.is_reopening = false;
        out.session_on_model(init["session_id"].text(), init["model"].as_str());

        self.work.enter_turn();
        self.folders.turn_began(init["cwd"].text());
        self.requests.turn_began(init["cwd"].text());
        self.tool_servers.listed(&init["mcp_servers"], out);
        self.inquire(out);
    }

    fn assistant(&mut self, frame: &Value, out: &mut Out) {
        let message = &frame["message"];
        let thread = thread_of(frame);

        if thread.is_none() {
            self.errors.replied(frame);
        }

        if is_synthetic(frame) {
            return;
        }

        match thread {
            Some(_) => {
                self.work.tasks_mut().expect_news();
                self.last_spend.sub_agent_worked();
            }
            None => self.work.enter_turn(),
        }

        for block in blocks_of(message) {
            match block["type"].text() {
                "text" => out.message(block["text"].text()),
                "tool_use" => {
                    let tool = block["name"].text();

                    self.folders.follow(&block["id"], tool, &block["input"]);
                    self.calls.started(&block, thread.clone(), out);
                }
                // It is thinking, or a tool that the provider runs.
                _ => out.at_work(),
            }
        }

        self.usage.count_message(message, out);
    }

    fn user(&mut self, frame: &Value, out: &mut Out) {
        let blocks = blocks_of(&frame["message"]);

        for block in blocks.filter(|block| block["type"] == "tool_result") {
            self.calls.ended(&block, &frame["tool_use_result"], out);

            // The main agent hears of ended tasks along with a tool's result.
            if thread_of(frame).is_none() {
                self.end_foreground_task(&frame["tool_use_result"]);
                self.work.tasks_mut().clear_news();
            }
        }

        self.inquire(out);
    }

    /// An older Claude may tell of a sub-agent's end only in the result of the call that waited.
    fn end_foreground_task(&mut self, result: &Value) {
        if result["status"] == "completed" {
            self.work.tasks_mut().ended(&result["agentId"]);
        }
    }

    fn stream_event(&mut self, frame: &Value, out: &mut Out) {
        let event = &frame["event"];

        if event["type"] == "content_block_delta" {
            out.at_work();
        }

        if event["type"] == "message_start" && thread_of(frame).is_none() {
            self.work.enter_turn();
        }

        // A sub-agent's pieces need not name it as its whole message will.
        if thread_of(frame).is_none() {
            show_text(event, out);
        }

        self.usage.count_stream_event(event, out);
    }

    fn result(&mut self, frame: &Value, out: &mut Out) {
        // The result that refuses an unknown session names that session too.
        if !self.is_reopening {
            out.session(frame["session_id"].text());
        }

        self.usage.count_result(frame, out);
        self.last_spend = LastSpend::after(frame);
        self.requests.withdraw_main(out);

        for denial in frame["permission_denials"].items() {
            self.calls.denied(denial);
        }

        self.work.end_turn(self.errors.outcome(frame));
        self.inquire(out);
    }

    /// Takes Claude's word on one of our prompts.
    fn prompt_moved(&mut self, frame: &Value, out: &mut Out) {
        let id = &frame["command_uuid"];

        if self.peer == ClaudePeer::Unproven {
            self.peer = ClaudePeer::Current;
            folder::register_hook(out);
        }

        match frame["state"].text() {
            "queued" => {}
            "started" => self.work.prompt_taken(id),
            "cancelled" => self.work.prompt_cancelled(id),
            _ => self.work.prompt_closed(id),
        }
    }

    fn request(&mut self, id: &Value, request: &Value, out: &mut Out) {
        match request["subtype"].text() {
            "can_use_tool" => self.ask_permission(id, request, out),
            "elicitation" => {
                let thread = thread_of(request).or_else(|| self.calls.thread_in_mcp_call());

                self.requests.elicit(id, request, thread.as_ref(), out);
            }
            "hook_callback" if request["callback_id"] == folder::HOOK_ID => {
                self.folders.hook_called(id, request, out);
            }
            // `mcp_message`, `request_user_dialog` and other hooks are for a host that offered them.
            _ => control::refuse(id, request, out),
        }
    }

    fn ask_permission(&mut self, id: &Value, request: &Value, out: &mut Out) {
        let call = &request["tool_use_id"];
        let thread = self.calls.thread_of(call).or_else(|| thread_of(request));
        let folder = self.folders.of_call(call, thread.as_ref());

        out.enter_thread(thread.clone());
        self.requests
            .ask_permission(id, request, thread.as_ref(), folder, out);

        if thread.is_some() {
            self.work.tasks_mut().expect_news();
        }

        self.calls.put_to_operator(call);
        self.folders
            .follow(call, request["tool_name"].text(), &request["input"]);
    }

    fn response(&mut self, response: &Value, out: &mut Out) {
        let reply = &response["response"];

        match response["request_id"].text() {
            tool_servers::STATUS_ID => self.tool_servers.answered(reply, out),
            last_spend::USAGE_ID => self.last_spend.answered(reply, &mut self.usage, out),
            _ => {}
        }
    }

    fn inquire(&mut self, out: &mut Out) {
        if self.peer == ClaudePeer::Current {
            self.tool_servers.inquire(out);
        }
    }

    fn finish_if_over(&mut self, out: &mut Out) {
        if self.work.outlook() != Outlook::Nothing || self.requests.is_sub_agent_waiting() {
            return;
        }

        if self.peer == ClaudePeer::Current {
            self.last_spend.ask_if_owed(out);
        }

        if !self.last_spend.is_awaited() && !self.awaits_commands() {
            self.finish(out);
        }
    }

    /// Whether its background commands are ours to wait for, and then to stop.
    fn manages_commands(&self) -> bool {
        self.peer == ClaudePeer::Current && self.linger.is_some()
    }

    fn awaits_commands(&self) -> bool {
        self.manages_commands() && self.work.leaves_commands_running()
    }

    /// Reports the one result of the work.
    fn finish(&mut self, out: &mut Out) {
        let Some(mut outcome) = self.work.finish() else {
            return;
        };
        outcome.denied = self.calls.take_denied();

        // Spend that came after the result would open another run.
        self.last_spend = LastSpend::Untold;

        // This stops them and starts no turn. Stopping a sub-agent's shell alone would wake it.
        if self.manages_commands() && self.work.tasks_mut().is_any_command_live() {
            control::ask("dogwatch-end", &json!({"subtype": "end_session"}), out);
        }

        self.requests.withdraw_all(out);
        out.result(outcome);
    }
}

/// Shows the words of a message as they come.
fn show_text(event: &Value, out: &mut Out) {
    if event["content_block"]["type"] == "text" {
        out.begin_message();
    } else if event["delta"]["type"] == "text_delta" {
        out.message_piece(event["delta"]["text"].text());
    }
}

/// The sub-agent whose frame or request this is. An older Claude names only the call that began it.
fn thread_of(frame: &Value) -> Option<ThreadId> {
    let id = frame["agent_id"].non_empty_text();
    let id = id.or_else(|| frame["parent_tool_use_id"].non_empty_text())?;

    Some(words::clip(&id, limits::NAME).into())
}

fn blocks_of(message: &Value) -> impl Iterator<Item = Cow<'_, Value>> {
    packed::items(&message["content"]).take(MOST_BLOCKS)
}
