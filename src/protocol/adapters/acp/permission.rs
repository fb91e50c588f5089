//! An ACP agent's request for permission, and the replies to it.

use serde_json::{Value, json};

use crate::model::{Answer, Question, ToolAction, ToolCall, lenient, words};
use crate::protocol::approval::{Approval, tool_call};
use crate::protocol::json::{Loose, non_empty};
use crate::protocol::out::UNNAMED_TOOL;

/// The options that one request offers.
pub struct PermissionOptions {
    options: Vec<Value>,
}

impl PermissionOptions {
    pub fn new(options: &Value) -> Self {
        Self {
            options: options.items().to_vec(),
        }
    }

    /// Returns the pause for the request `id`, which asks leave for `call`.
    pub fn question(&self, id: &Value, call: &Value, cwd: &str) -> Question {
        let allowing = self
            .of_kind("allow_once")
            .chain(self.of_kind("allow_always"));
        let names = allowing.filter_map(|option| option["name"].non_empty_text());

        Question {
            options: names.collect(),
            // A plain resume is "allow once" or nothing.
            needs_answer: self.of_kind("allow_once").next().is_none(),
            ..approval(call, non_empty(cwd).as_deref()).into_question(id)
        }
    }

    /// Returns the reply that selects the option which `answer` means, or else cancels.
    pub fn reply(&self, id: &Value, answer: &Answer) -> Value {
        let chosen = if !answer.resumes() {
            self.of_kind("reject_once").next()
        } else if let Some(name) = &answer.option {
            self.options.iter().find(|option| option["name"] == *name)
        } else {
            self.of_kind("allow_once").next()
        };

        let Some(option) = chosen else {
            return cancelled(id);
        };
        let outcome = json!({"outcome": "selected", "optionId": option["optionId"]});

        reply_with(id, &outcome)
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        self.options
            .iter()
            .filter(move |option| option["kind"] == kind)
    }
}

/// Returns the reply that selects no option.
pub fn cancelled(id: &Value) -> Value {
    reply_with(id, &json!({"outcome": "cancelled"}))
}

fn reply_with(id: &Value, outcome: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": {"outcome": outcome}})
}

fn approval(call: &Value, cwd: Option<&str>) -> Approval {
    let tool = call["kind"].as_str().unwrap_or(UNNAMED_TOOL);
    let title = call["title"].text();
    let input = &call["rawInput"];

    if tool == "execute" {
        let command = input["command"].non_empty_text();

        return Approval::to_run(tool, command.unwrap_or_else(|| title.into()), cwd);
    }

    let mut paths = Vec::new();
    let mut diff = String::new();

    for block in call["content"].items() {
        if block["type"] == "diff" {
            let path = block["path"].text();

            paths.push(path.to_owned());
            diff += &words::diff(path, block["oldText"].text(), block["newText"].text());
        }
    }

    let action = if paths.is_empty() {
        ToolAction::Other
    } else {
        ToolAction::Edit { paths }
    };

    Approval {
        call: ToolCall {
            title: Some(title.into()),
            ..tool_call(tool, cwd, action)
        },
        message: format!("asks: {title}"),
        detail: non_empty(diff).unwrap_or_else(|| lenient::prose(input)),
    }
}
