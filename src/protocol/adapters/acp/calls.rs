//! Tool calls, each of which an agent describes in any number of updates.

use std::mem;

use serde_json::{Value, json};

use crate::model::{lenient, limits, packed};
use crate::protocol::edits::diff_of_texts;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text, non_empty};
use crate::protocol::live_output::LiveOutput;
use crate::protocol::out::{FinishedStep, Out, StepDetails, UNNAMED_TOOL};

/// A change to one of these fields of a call shows work.
const WORK_FIELDS: &[&str] = &["content", "rawOutput", "rawInput"];

/// All that is known of each call that has not finished.
#[derive(Default)]
pub struct AcpCalls {
    calls: InFlight<AcpCall>,
}

#[derive(Default)]
struct AcpCall {
    /// Its updates, each laid over those before.
    fields: Value,
    /// Its start has been reported.
    has_started: bool,
    /// `None` until a command has begun to print.
    live: Option<LiveOutput>,
}

/// A call that has finished.
pub struct FinishedCall {
    pub fields: Value,
    pub details: StepDetails,
}

impl AcpCall {
    fn report_start(&mut self, out: &mut Out) {
        if !mem::replace(&mut self.has_started, true) {
            out.step_started(tool(&self.fields), input(&self.fields));
        }
    }

    /// OpenCode names a call while the model is still writing its input.
    fn awaits_input(&self) -> bool {
        let input = self.fields["rawInput"].as_object();
        let is_blank = input.is_some_and(|input| input.keys().all(|name| name == "cwd"));

        is_blank && self.fields["status"] == "pending"
    }

    /// The content of a call's first frame describes it. That of a later one is its output so far.
    fn show_output(&mut self, update: &Value, out: &mut Out) {
        let output = content_text(&update["content"]);
        if output.is_empty() || self.fields["status"] != "in_progress" {
            return;
        }

        if self.live.is_none() {
            self.live = LiveOutput::of(tool(&self.fields), input(&self.fields));
        }
        if let Some(live) = &mut self.live {
            live.catch_up(&output, out);
        }
    }

    fn finish(self, out: &mut Out) -> FinishedCall {
        let output = content_text(&self.fields["content"]);

        let details = StepDetails {
            exit_code: exit_code(&self.fields),
            diff: diff(&self.fields),
            was_streamed: self.live.is_some_and(|live| live.finish(&output, out)),
        };

        FinishedCall {
            fields: self.fields,
            details,
        }
    }
}

impl AcpCalls {
    /// Reads an update of a call in `session`. Returns the call if it has finished.
    pub fn update(
        &mut self,
        session: &Value,
        update: &Value,
        out: &mut Out,
    ) -> Option<FinishedCall> {
        let key = key(session, update);
        let mut call = self.calls.remove(&key).unwrap_or_default();
        let known = packed::unshrunk(call.fields.take());
        call.fields = updated(known.non_null(), update);

        if matches!(call.fields["status"].text(), "completed" | "failed") {
            return Some(call.finish(out));
        }

        let has_changed = |name: &&str| known[name] != call.fields[name];
        if !known.is_null() && WORK_FIELDS.iter().any(has_changed) {
            out.at_work();
        }

        if call.awaits_input() {
            out.at_work();
        } else {
            call.report_start(out);
        }

        if known["content"] != call.fields["content"] && !known.is_null() {
            call.show_output(update, out);
        }

        packed::shrink(&mut call.fields);
        self.calls.insert(&key, call);

        None
    }

    /// Returns the call that a request for permission describes by `update`.
    pub fn asked_about(&mut self, session: &Value, update: &Value, out: &mut Out) -> Value {
        let key = key(session, update);
        let mut open = self.calls.remove(&key).unwrap_or_default();
        let known = packed::unshrunk(open.fields.take());
        let mut call = updated(known.non_null(), update);

        // OpenCode's request repeats the command, and leaves out the folder that it runs in.
        let earlier = &known["rawInput"];
        if !earlier["command"].is_null() && earlier["command"] == call["rawInput"]["command"] {
            call["rawInput"] = updated(earlier.non_null(), &call["rawInput"]);
        }

        if !update["toolCallId"].is_null() {
            open.fields = call.clone();

            // A call that is first heard of here has no start.
            open.has_started |= known.is_null();
            open.report_start(out);

            packed::shrink(&mut open.fields);
            self.calls.insert(&key, open);
        }

        call
    }
}

/// Returns the step that a finished call made.
pub fn step(call: &Value) -> FinishedStep<'_> {
    let raw = &call["rawOutput"];
    let output = non_empty(content_text(&call["content"])).unwrap_or_else(|| lenient::prose(raw));

    // A command that ran is "completed", whatever its exit code.
    FinishedStep {
        tool: tool(call),
        input: input(call).clone(),
        output: output.into(),
        ok: call["status"] == "completed" && exit_code(call).unwrap_or(0) == 0,
    }
}

fn exit_code(call: &Value) -> Option<i64> {
    let raw = &call["rawOutput"];
    let exit_codes = [
        &raw["exit_code"],
        &raw["exitCode"],
        &raw["metadata"]["exit"],
    ];

    exit_codes.into_iter().find_map(Value::as_i64)
}

/// Returns the diff of a call whose input is only a title. Gemini CLI gives each file whole.
fn diff(call: &Value) -> Option<String> {
    if call.get("rawInput").is_some() {
        return None;
    }

    let mut diff = String::new();
    for block in call["content"].items() {
        if block["type"] == "diff" {
            let [path, old, new] = ["path", "oldText", "newText"].map(|name| block[name].text());

            diff += &diff_of_texts(path, old, new);
        }
    }

    if diff.len() > limits::DIFF_FROM_FILES {
        return None;
    }

    non_empty(diff)
}

/// The name under which a call is shown, which is its kind.
pub fn tool(call: &Value) -> &str {
    call["kind"].as_str().unwrap_or(UNNAMED_TOOL)
}

fn input(call: &Value) -> &Value {
    call.get("rawInput").unwrap_or(&call["title"])
}

fn key(session: &Value, update: &Value) -> Value {
    json!([session, update["toolCallId"]])
}

/// Lays `update` over what is `known`. A null field is one that has not changed.
fn updated(known: Option<Value>, update: &Value) -> Value {
    let mut call = known.unwrap_or_else(|| json!({}));

    for (name, value) in update.as_object().into_iter().flatten() {
        if !value.is_null() {
            call[name] = value.clone();
        }
    }

    call
}
