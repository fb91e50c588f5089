//! Tool calls, each of which an agent describes in any number of updates.

use serde_json::{Value, json};

use crate::model::lenient;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text, non_empty};
use crate::protocol::out::{FinishedStep, Out, UNNAMED_TOOL};

/// All that is known of each call that has not finished.
#[derive(Default)]
pub struct AcpCalls {
    calls: InFlight<Value>,
}

impl AcpCalls {
    /// Reads an update of a call in `session`. Returns the call if it has finished.
    pub fn update(&mut self, session: &Value, update: &Value, out: &mut Out) -> Option<Value> {
        let key = key(session, update);
        let known = self.calls.remove(&key);
        let call = updated(known.clone(), update);

        if matches!(call["status"].text(), "completed" | "failed") {
            return Some(call);
        }

        match known {
            None => out.step_started(tool(&call), input(&call)),
            Some(known) if known["content"] != call["content"] => out.at_work(),
            Some(known) if known["rawOutput"] != call["rawOutput"] => out.at_work(),
            Some(known) if known["rawInput"] != call["rawInput"] => out.at_work(),
            Some(_) => {}
        }

        self.calls.insert(&key, call);

        None
    }

    /// Returns the call that a request for permission describes by `update`.
    pub fn asked_about(&mut self, session: &Value, update: &Value) -> Value {
        let key = key(session, update);
        let known = self.calls.remove(&key).unwrap_or_default();
        let mut call = updated(known.non_null(), update);

        // OpenCode's request repeats the command, and leaves out the folder that it runs in.
        let earlier = &known["rawInput"];
        if !earlier["command"].is_null() && earlier["command"] == call["rawInput"]["command"] {
            call["rawInput"] = updated(earlier.non_null(), &call["rawInput"]);
        }

        if !update["toolCallId"].is_null() {
            self.calls.insert(&key, call.clone());
        }

        call
    }
}

/// Returns the step that a finished call made.
pub fn step(call: &Value) -> FinishedStep<'_> {
    let raw = &call["rawOutput"];
    let output = non_empty(content_text(&call["content"])).unwrap_or_else(|| lenient::prose(raw));

    // A command that ran is "completed", whatever its exit code.
    let exit_codes = [
        &raw["exit_code"],
        &raw["exitCode"],
        &raw["metadata"]["exit"],
    ];
    let exit_code = exit_codes.into_iter().find_map(Value::as_i64);

    FinishedStep {
        tool: tool(call),
        input: input(call).clone(),
        output: output.into(),
        ok: call["status"] == "completed" && exit_code.unwrap_or(0) == 0,
    }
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
