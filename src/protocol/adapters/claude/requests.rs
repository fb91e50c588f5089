//! The requests of Claude Code that wait for the operator.

use serde_json::{Value, json};

use super::control;
use super::prompt::PermissionPrompt;
use crate::model::{Answer, MASK, Question, ThreadId, packed};
use crate::protocol::elicitation::Elicitation;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

pub struct Requests {
    lifetime: Lifetime,
    open: InFlight<ControlRequest>,
    /// The folder that Claude started in, once it has said.
    project: String,
}

/// What becomes of Claude, and so of its requests, when the supervisor ends.
#[derive(Clone, Copy)]
pub enum Lifetime {
    EndsWithUs,
    OutlivesUs,
}

struct ControlRequest {
    id: Value,
    asker: Requester,
    kind: RequestKind,
}

/// Who waits for the answer.
#[derive(Clone, Copy, PartialEq)]
enum Requester {
    Main,
    SubAgent,
    /// No sub-agent is known to wait on this MCP server's question, or on this stored pause.
    Unknown,
}

enum RequestKind {
    Permission {
        prompt: PermissionPrompt,
        /// The call, as a note on it names it to the main agent.
        subject: String,
    },
    Elicitation {
        elicitation: Elicitation,
        server: String,
    },
}

impl Requests {
    pub fn new(lifetime: Lifetime) -> Self {
        Self {
            lifetime,
            open: InFlight::default(),
            project: String::new(),
        }
    }

    /// Takes the folder that Claude names as a turn begins. The first is its project.
    pub fn turn_began(&mut self, folder: &str) {
        if self.project.is_empty() {
            self.project = folder.into();
        }
    }

    /// Takes up the request of a pause that an earlier conversation left open, if it can.
    pub fn recall(&mut self, question: &Question) {
        let kept = question.request.as_deref().unwrap_or(&Value::Null);
        let id = kept.get("id").unwrap_or(&question.resume_token);

        if self.open.get(id).is_none()
            && let Some(kind) = RequestKind::recall(question, kept)
        {
            let asker = if kept["is_sub_agents"] == true {
                Requester::SubAgent
            } else {
                Requester::Unknown
            };

            self.remember(id, asker, kind);
        }

        if let Some(request) = self.open.get_mut(id)
            && let RequestKind::Permission { prompt, .. } = &mut request.kind
        {
            prompt.await_answer(&question.resume_token);
        }
    }

    /// Opens the pauses of a `can_use_tool` request, whose call will run in `folder`.
    pub fn ask_permission(
        &mut self,
        id: &Value,
        request: &Value,
        thread: Option<&ThreadId>,
        folder: Option<&str>,
        out: &mut Out,
    ) {
        let tool = request["tool_name"].text();
        let prompt = PermissionPrompt::from_request(id.clone(), request, &self.project);

        let asker = match thread {
            Some(_) => Requester::SubAgent,
            None => Requester::Main,
        };
        let subject = match thread {
            Some(thread) => format!("a {tool} call of your sub-agent {thread}"),
            None => format!("your {tool} call"),
        };

        for mut question in prompt.questions(folder.unwrap_or_default()) {
            question.request = self.to_keep(id, request, asker);
            out.pause(question);
        }

        self.remember(id, asker, RequestKind::Permission { prompt, subject });
    }

    /// Opens the pause of an `elicitation` request.
    pub fn elicit(
        &mut self,
        id: &Value,
        request: &Value,
        thread: Option<&ThreadId>,
        out: &mut Out,
    ) {
        let elicitation = elicitation_of(request);
        let asker = match thread {
            Some(_) => Requester::SubAgent,
            None => Requester::Unknown,
        };

        out.pause(Question {
            request: self.to_keep(id, request, asker),
            ..elicitation.question(id)
        });

        let server = request["mcp_server_name"].text().into();
        self.remember(
            id,
            asker,
            RequestKind::Elicitation {
                elicitation,
                server,
            },
        );
    }

    /// Passes on an answer. Returns a prompt that carries its note, where the reply has no room
    /// for that.
    pub fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) -> Option<String> {
        let has_token = |request: &&mut ControlRequest| request.tokens().contains(token);
        let request = self.open.items_mut().find(has_token)?;

        let reply = match &mut request.kind {
            RequestKind::Permission { prompt, .. } => prompt.answer(token, answer)?,
            RequestKind::Elicitation { elicitation, .. } => elicitation.reply(answer),
        };

        let id = request.id.clone();
        let request = self.open.remove(&id)?;
        control::reply(&id, &reply, out);

        // A resume carries the answers to all of its questions. A cancel leaves the others unasked.
        for each in request.tokens() {
            if answer.resumes() || each == *token {
                out.settle(&each);
            } else {
                out.withdraw(&each);
            }
        }

        request.note_as_prompt(answer)
    }

    /// Whether this is one of the questions of a request that is still open, and has others.
    pub fn is_one_of_several(&self, token: &Value) -> bool {
        let mut tokens = self.open.items().map(ControlRequest::tokens);

        tokens.any(|tokens| tokens.len() > 1 && tokens.contains(token))
    }

    pub fn is_sub_agent_waiting(&self) -> bool {
        let mut requests = self.open.items();

        requests.any(|request| request.asker == Requester::SubAgent)
    }

    /// Withdraws the request that Claude has cancelled.
    pub fn withdraw(&mut self, id: &Value, out: &mut Out) {
        if let Some(request) = self.open.remove(id) {
            request.withdraw(out);
        }
    }

    /// Withdraws what the main agent asked, now that its turn is over.
    pub fn withdraw_main(&mut self, out: &mut Out) {
        for entry in self.open.take_all() {
            match entry.item.asker {
                Requester::Main => entry.item.withdraw(out),
                Requester::SubAgent | Requester::Unknown => self.open.insert(&entry.id, entry.item),
            }
        }
    }

    pub fn withdraw_all(&mut self, out: &mut Out) {
        for entry in self.open.take_all() {
            entry.item.withdraw(out);
        }
    }

    /// What is stored with a request's pauses, for [`Self::recall`].
    fn to_keep(&self, id: &Value, request: &Value, asker: Requester) -> Option<Box<Value>> {
        match self.lifetime {
            Lifetime::EndsWithUs => None,
            Lifetime::OutlivesUs => Some(Box::new(json!({
                "id": id,
                "request": request,
                "project": self.project,
                "is_sub_agents": asker == Requester::SubAgent,
            }))),
        }
    }

    fn remember(&mut self, id: &Value, asker: Requester, kind: RequestKind) {
        let request = ControlRequest {
            id: id.clone(),
            asker,
            kind,
        };

        self.open.insert(id, request);
    }
}

impl RequestKind {
    /// Rebuilds a request from what was `kept` of it. Where that is masked or missing, the pause
    /// alone may be enough for a plain answer.
    fn recall(question: &Question, kept: &Value) -> Option<Self> {
        let request = &kept["request"];
        let is_whole = request.is_object() && !packed::text(kept).contains(MASK);

        if is_whole && request["subtype"] == "elicitation" {
            return Some(Self::Elicitation {
                elicitation: elicitation_of(request),
                server: request["mcp_server_name"].text().into(),
            });
        }

        let mut prompt = if is_whole {
            PermissionPrompt::from_request(kept["id"].clone(), request, kept["project"].text())
        } else {
            PermissionPrompt::recall(question)?
        };

        // Some of its questions may have closed before the restart.
        prompt.await_no_answers();

        let subject = "the call that was waiting".into();
        Some(Self::Permission { prompt, subject })
    }
}

fn elicitation_of(request: &Value) -> Elicitation {
    let server = request["mcp_server_name"].text();
    let message = request["message"].text();

    if request["mode"] == "url" {
        Elicitation::url(server, message, request["url"].text())
    } else {
        Elicitation::form(server, message, &request["requested_schema"])
    }
}

impl ControlRequest {
    /// The resume tokens of its pauses.
    fn tokens(&self) -> Vec<Value> {
        match &self.kind {
            RequestKind::Permission { prompt, .. } => prompt.tokens(),
            RequestKind::Elicitation { .. } => vec![self.id.clone()],
        }
    }

    fn withdraw(&self, out: &mut Out) {
        for token in self.tokens() {
            out.withdraw(&token);
        }
    }

    fn note_as_prompt(&self, answer: &Answer) -> Option<String> {
        let note = answer.note.as_deref()?;
        if note.trim().is_empty() {
            return None;
        }

        match &self.kind {
            RequestKind::Permission { prompt, .. }
                if !answer.resumes() || prompt.carries_notes() =>
            {
                None
            }
            RequestKind::Permission { subject, .. } => {
                Some(format!("I allowed {subject}, with this note: {note}"))
            }
            RequestKind::Elicitation { server, .. } => Some(format!(
                "I answered the question of the MCP server {server}, with this note: {note}"
            )),
        }
    }
}
