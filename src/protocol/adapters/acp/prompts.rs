//! The agent's requests that wait for the operator.

use serde_json::{Value, json};

use super::permission::{self, PermissionOptions};
use super::program::AcpProgram;
use super::{calls, card};
use crate::model::{Answer, Question};
use crate::protocol::elicitation::Elicitation;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// A request, and the pause that puts it to the operator.
pub struct AcpRequest {
    prompt: AcpPrompt,
    question: Question,
}

struct AcpPrompt {
    /// What is said to have been denied, if it is refused without the operator's answer.
    subject: String,
    kind: AcpPromptKind,
}

enum AcpPromptKind {
    Permission(PermissionOptions),
    Elicitation(Elicitation),
}

/// The requests that have no reply yet, by their ids.
#[derive(Default)]
pub struct AcpPrompts {
    open: InFlight<AcpPrompt>,
}

impl AcpRequest {
    /// Reads a `session/request_permission` that asks leave for `call`.
    pub fn permission(frame: &Value, call: &Value, cwd: Option<&str>, program: AcpProgram) -> Self {
        let tool = calls::tool(call);
        let options = PermissionOptions::new(&frame["params"]["options"], tool, program);
        let question = card::approval(call, cwd, program).into_question(&frame["id"]);

        Self {
            question: options.offer(question),
            prompt: AcpPrompt {
                subject: tool.into(),
                kind: AcpPromptKind::Permission(options),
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
            prompt: AcpPrompt {
                subject: "elicitation/create".into(),
                kind: AcpPromptKind::Elicitation(elicitation),
            },
        })
    }

    /// Refuses it without a pause.
    pub fn deny(self, out: &mut Out) {
        reply(&self.question.resume_token, &self.prompt.cancelled(), out);
        out.deny(&self.prompt.subject);
    }
}

impl AcpPrompt {
    fn cancelled(&self) -> Value {
        match self.kind {
            AcpPromptKind::Permission(_) => permission::cancelled(),
            AcpPromptKind::Elicitation(_) => json!({"action": "cancel"}),
        }
    }
}

impl AcpPrompts {
    pub fn open(&mut self, request: AcpRequest, out: &mut Out) {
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
            AcpPromptKind::Permission(options) => options.select(answer),
            AcpPromptKind::Elicitation(elicitation) => Some(elicitation.reply(answer)),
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
