//! All that Codex asks: each request becomes pauses and waits for their answers, or is refused.

use serde_json::{Value, json};

use super::approvals::{self, Leave, OpenLeave};
use super::questions::{self, UserInputRequest};
use super::threads::Said;
use crate::model::{Answer, Question, ThreadId};
use crate::protocol::elicitation::Elicitation;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

const COMMAND_APPROVAL: &str = "item/commandExecution/requestApproval";
const FILE_APPROVAL: &str = "item/fileChange/requestApproval";
const PERMISSIONS_APPROVAL: &str = "item/permissions/requestApproval";
const LEGACY_COMMAND_APPROVAL: &str = "execCommandApproval";
const LEGACY_PATCH_APPROVAL: &str = "applyPatchApproval";
const USER_INPUT: &str = "item/tool/requestUserInput";
const ELICITATION: &str = "mcpServer/elicitation/request";

/// An elicitation that wants a signature from the user's own device, which no answer of ours can give.
const USER_VERIFICATION: &str = "openai/userVerification";

/// The requests that become pauses.
pub const PAUSE_METHODS: &[&str] = &[
    COMMAND_APPROVAL,
    FILE_APPROVAL,
    PERMISSIONS_APPROVAL,
    LEGACY_COMMAND_APPROVAL,
    LEGACY_PATCH_APPROVAL,
    USER_INPUT,
    ELICITATION,
];

/// The prompts that wait for the operator, by the id of their request or else by their resume token.
#[derive(Default)]
pub struct CodexPrompts {
    open: InFlight<OpenPrompt>,
}

struct OpenPrompt {
    id: Value,
    /// The sub-agent that asked.
    thread: Option<ThreadId>,
    /// The resume tokens of its pauses.
    tokens: Vec<Value>,
    kind: CodexPromptKind,
}

enum CodexPromptKind {
    Leave(OpenLeave),
    Elicitation(Elicitation),
    Questions(UserInputRequest),
    /// A question in a message. No request waits on it, so it outlives its turn.
    InMessage {
        question: String,
    },
}

impl OpenPrompt {
    fn is_in_message(&self) -> bool {
        matches!(self.kind, CodexPromptKind::InMessage { .. })
    }
}

impl CodexPrompts {
    /// Reads a request, and raises its pauses. Returns whether an operator could answer it.
    ///
    /// `thread` is the sub-agent that made it, and `changes` are those of the item that it names.
    pub fn ask(
        &mut self,
        frame: &Value,
        thread: Option<ThreadId>,
        changes: &Value,
        out: &mut Out,
    ) -> bool {
        let Some(asked) = NewPrompt::of(frame, changes) else {
            return false;
        };
        self.announce(&frame["id"], thread, asked, out);

        true
    }

    /// Raises a pause for each question in an `agentMessage`.
    pub fn message(&mut self, item: &Value, thread: Option<&ThreadId>, out: &mut Out) {
        let id = Value::from(format!("message {}", item["id"].text()));

        for (place, question) in item["questions"].items().iter().enumerate() {
            let token = questions::token_at(&id, place);
            let pause = questions::pause_for(question, &token);

            let asked = NewPrompt {
                kind: CodexPromptKind::InMessage {
                    question: pause.message.clone().unwrap_or_default(),
                },
                pauses: vec![pause],
            };
            self.announce(&token, thread.cloned(), asked, out);
        }
    }

    /// Takes the answer to a pause. Returns what must be said and sent, once its prompt has all it needs.
    pub fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) -> Option<PromptReply> {
        let prompt = self.open.items_mut().find(|it| it.tokens.contains(token))?;

        let mut text = answer.note.clone();
        let mut answered = vec![token.clone()];

        let result = match &mut prompt.kind {
            CodexPromptKind::Leave(leave) => Some(leave.reply(answer)),
            CodexPromptKind::Elicitation(elicitation) => Some(elicitation.reply(answer)),
            CodexPromptKind::Questions(questionnaire) => {
                let result = questionnaire.answer(token, answer)?;

                answered.clone_from(&prompt.tokens);
                answered.retain(|token| questionnaire.has_answer(token));

                // A resume's note is among the answers.
                if answer.resumes() {
                    text = None;
                }

                Some(result)
            }
            CodexPromptKind::InMessage { question } => {
                text = questions::answer_in_words(question, answer);
                None
            }
        };

        let id = prompt.id.clone();
        let prompt = self.open.remove(&id)?;

        for token in &prompt.tokens {
            if answered.contains(token) {
                out.settle(token);
            } else {
                out.withdraw(token);
            }
        }

        Some(PromptReply {
            said: text.map(|text| Said {
                text,
                to: prompt.thread,
            }),
            frame: result.map(|result| json!({"id": id, "result": result})),
        })
    }

    /// Withdraws the pauses of the request that has this id.
    pub fn resolved(&mut self, id: &Value, out: &mut Out) {
        self.withdraw(|prompt| prompt.id == *id, out);
    }

    /// Withdraws the requests of a thread whose turn has ended. Those of other threads still wait.
    pub fn turn_ended(&mut self, thread: Option<&ThreadId>, out: &mut Out) {
        self.withdraw(
            |prompt| prompt.thread.as_ref() == thread && !prompt.is_in_message(),
            out,
        );
    }

    /// Withdraws the questions that were asked in messages.
    pub fn drop_message_questions(&mut self, out: &mut Out) {
        self.withdraw(OpenPrompt::is_in_message, out);
    }

    pub fn has_pause(&self, token: &Value) -> bool {
        self.open.items().any(|it| it.tokens.contains(token))
    }

    /// Whether any pause waits for the operator.
    pub fn is_any_open(&self) -> bool {
        !self.open.is_empty()
    }

    fn announce(&mut self, id: &Value, thread: Option<ThreadId>, asked: NewPrompt, out: &mut Out) {
        let tokens = asked.pauses.iter().map(|pause| pause.resume_token.clone());
        let prompt = OpenPrompt {
            id: id.clone(),
            thread,
            tokens: tokens.collect(),
            kind: asked.kind,
        };
        self.open.insert(id, prompt);

        for pause in asked.pauses {
            out.pause(pause);
        }
    }

    fn withdraw(&mut self, is_over: impl Fn(&OpenPrompt) -> bool, out: &mut Out) {
        let over = self.open.items().filter(|prompt| is_over(prompt));
        let ids: Vec<Value> = over.map(|prompt| prompt.id.clone()).collect();

        for prompt in ids.iter().filter_map(|id| self.open.remove(id)) {
            for token in &prompt.tokens {
                out.withdraw(token);
            }
        }
    }
}

/// Refuses a request that no operator could answer, so that Codex does not wait on it.
pub fn refuse(request: &Value, out: &mut Out) {
    let id = &request["id"];
    let params = &request["params"];

    match request["method"].text() {
        ELICITATION => {
            let server = params["serverName"].text();

            out.send(json!({"id": id, "result": {"action": "decline"}}));
            out.deny(&format!("user verification for {server}"));
        }
        // It calls a tool of the client's, and we have none.
        "item/tool/call" => {
            out.send(json!({"id": id, "result": {"contentItems": [], "success": false}}));
            out.deny(params["tool"].as_str().unwrap_or("item/tool/call"));
        }
        // We hold no credentials, so `account/chatgptAuthTokens/refresh` and
        // `attestation/generate` are refused like any request that we do not know.
        _ => out.refuse_rpc(request),
    }
}

/// What carries the operator's answer to Codex.
pub struct PromptReply {
    /// Words for the model, which have no place in the frame.
    pub said: Option<Said>,
    pub frame: Option<Value>,
}

/// A prompt that has been read, and has yet to be announced.
struct NewPrompt {
    pauses: Vec<Question>,
    kind: CodexPromptKind,
}

impl NewPrompt {
    fn of(request: &Value, changes: &Value) -> Option<Self> {
        let id = &request["id"];
        let params = &request["params"];

        Some(match request["method"].text() {
            COMMAND_APPROVAL => Self::leave(id, Leave::for_command(params)),
            FILE_APPROVAL => Self::leave(id, Leave::for_changes(params, changes)),
            PERMISSIONS_APPROVAL => Self::leave(id, Leave::for_permissions(params)),
            LEGACY_COMMAND_APPROVAL => Self::leave(id, Leave::for_legacy_command(params)),
            LEGACY_PATCH_APPROVAL => Self::leave(id, Leave::for_legacy_patch(params)),
            USER_INPUT if !params["questions"].items().is_empty() => Self::questions(id, params),
            ELICITATION if approvals::is_mcp_call(params) => {
                Self::leave(id, Leave::for_mcp_call(params))
            }
            ELICITATION if params["mode"] != USER_VERIFICATION => Self::elicitation(id, params),
            _ => return None,
        })
    }

    fn leave(id: &Value, leave: Leave) -> Self {
        let (pause, open) = leave.open(id);

        Self {
            pauses: vec![pause],
            kind: CodexPromptKind::Leave(open),
        }
    }

    fn questions(id: &Value, params: &Value) -> Self {
        let (pauses, questionnaire) = UserInputRequest::open(id, params["questions"].items());

        Self {
            pauses,
            kind: CodexPromptKind::Questions(questionnaire),
        }
    }

    fn elicitation(id: &Value, params: &Value) -> Self {
        let server = params["serverName"].text();
        let message = params["message"].text();

        let elicitation = match params["url"].as_str() {
            Some(url) => Elicitation::url(server, message, url),
            None => Elicitation::form(server, message, &params["requestedSchema"]),
        };

        Self {
            pauses: vec![elicitation.question(id)],
            kind: CodexPromptKind::Elicitation(elicitation),
        }
    }
}
