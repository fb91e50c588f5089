//! The agent's requests that wait for the operator.

use serde_json::{Value, json};

use super::permission::{self, PermissionOptions};
use super::program::Program;
use super::{calls, card};
use crate::model::{Answer, Question};
use crate::protocol::elicitation::Elicitation;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// A request, and the pause that puts it to the operator.
pub struct Request {
    prompt: Prompt,
    question: Question,
}

struct Prompt {
    /// What is said to have been denied, if it is refused without the operator's answer.
    subject: String,
    kind: PromptKind,
}

enum PromptKind {
    Permission(PermissionOptions),
    Elicitation(Elicitation),
}

/// The requests that have no reply yet, by their ids.
#[derive(Default)]
pub struct Prompts {
    open: InFlight<Prompt>,
}

impl Request {
    /// Reads a `session/request_permission` that asks leave for `call`.
    pub fn permission(frame: &Value, call: &Value, cwd: Option<&str>, program: Program) -> Self {
        let tool = calls::tool(call);
        let options = PermissionOptions::new(&frame["params"]["options"], tool, program);
        let question = card::approval(call, cwd, program).into_question(&frame["id"]);

        Self {
            question: options.offer(question),
            prompt: Prompt {
                subject: tool.into(),
                kind: PromptKind::Permission(options),
            },
        }
    }

    /// Reads an `elicitation/create`, unless its mode is one that we do not know.
    pub fn elicitation(frame: &Value) -> Option<Self> {
        let params = &frame["params"];
        let message = params["message"].text();

        let elicitation = match params["mode"].text() {
            "form" | "" => Elicitation::form("", message, &params["requestedSchema"]),
            "url" => Elicitation::url("", message, params["url"].text()),
            _ => return None,
        };

        Some(Self {
            // The request does not say whether an MCP server is behind it.
            question: Question {
                message: Some(format!("asks: {message}")),
                ..elicitation.question(&frame["id"])
            },
            prompt: Prompt {
                subject: "elicitation/create".into(),
                kind: PromptKind::Elicitation(elicitation),
            },
        })
    }

    /// Refuses it without a pause.
    pub fn deny(self, out: &mut Out) {
        reply(&self.question.resume_token, &self.prompt.cancelled(), out);
        out.deny(&self.prompt.subject);
    }
}

impl Prompt {
    fn cancelled(&self) -> Value {
        match self.kind {
            PromptKind::Permission(_) => permission::cancelled(),
            PromptKind::Elicitation(_) => json!({"action": "cancel"}),
        }
    }
}

impl Prompts {
    pub fn open(&mut self, request: Request, out: &mut Out) {
        self.open
            .insert(&request.question.resume_token, request.prompt);
        out.pause(request.question);
    }

    /// Sends the reply that `answer` means. Returns whether the request was still open.
    pub fn answer(&mut self, id: &Value, answer: &Answer, out: &mut Out) -> bool {
        let Some(prompt) = self.open.remove(id) else {
            return false;
        };

        let result = match &prompt.kind {
            PromptKind::Permission(options) => options.select(answer),
            PromptKind::Elicitation(elicitation) => Some(elicitation.reply(answer)),
        };

        // The operator said yes, and the agent offered no such answer.
        if result.is_none() && answer.resumes() {
            out.deny(&prompt.subject);
        }

        reply(id, &result.unwrap_or_else(|| prompt.cancelled()), out);
        out.settle(id);

        true
    }

    /// Closes a request that the agent has taken back. It is still owed a reply.
    pub fn withdraw(&mut self, id: &Value, out: &mut Out) {
        if let Some(prompt) = self.open.remove(id) {
            reply(id, &prompt.cancelled(), out);
            out.withdraw(id);
        }
    }

    /// Closes every request, and returns what each asked for.
    pub fn withdraw_all(&mut self, out: &mut Out) -> Vec<String> {
        let mut subjects = Vec::new();

        for prompt in self.open.take_all() {
            reply(&prompt.id, &prompt.item.cancelled(), out);
            out.withdraw(&prompt.id);
            subjects.push(prompt.item.subject);
        }

        subjects
    }
}

fn reply(id: &Value, result: &Value, out: &mut Out) {
    out.send(json!({"jsonrpc": "2.0", "id": id, "result": result}));
}
