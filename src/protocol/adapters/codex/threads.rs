//! The main thread and the sub-agents' threads, which share one connection.

use std::mem;

use serde_json::Value;

use crate::model::{SessionId, ThreadId, Tokens, limits, words};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::running_total::{TokenTotal, session_id};
use crate::protocol::tokens::InclusiveTokens;

/// Words of the operator's, and the sub-agent that they are for. `None` is the main agent.
pub struct Said {
    pub text: String,
    pub to: Option<ThreadId>,
}

impl Said {
    /// The same words for the main agent, where their sub-agent cannot take them.
    pub fn for_main_agent(self) -> Self {
        let text = match self.to {
            Some(id) => format!("For your sub-agent {id}, from the user: {}", self.text),
            None => self.text,
        };

        Self { text, to: None }
    }
}

/// Where a thread is in its work.
#[derive(Clone, Debug, PartialEq)]
pub enum CodexTurn {
    Idle,
    /// It has been given work, and has not yet said that it has begun.
    Expected,
    Running {
        id: Value,
    },
}

pub struct CodexThread {
    /// Codex's id for it. The main thread's is empty until a frame names it.
    id: ThreadId,
    pub turn: CodexTurn,
    /// It has ended a turn, so the news of its start is stale.
    has_worked: bool,
    model: Option<String>,
    pub last_message: String,
    tokens: TokenTotal,
    /// It was resumed, and has yet to say how many tokens it had used by then.
    has_earlier_tokens: bool,
}

impl CodexThread {
    fn new(id: ThreadId) -> Self {
        Self {
            id,
            turn: CodexTurn::Idle,
            has_worked: false,
            model: None,
            last_message: String::new(),
            tokens: TokenTotal::from_zero(),
            has_earlier_tokens: false,
        }
    }

    pub fn id(&self) -> &ThreadId {
        &self.id
    }

    /// The id of the turn that is running.
    pub fn turn_id(&self) -> Option<&Value> {
        match &self.turn {
            CodexTurn::Running { id } => Some(id),
            CodexTurn::Idle | CodexTurn::Expected => None,
        }
    }

    /// Records that a turn is about to begin, unless one has.
    pub fn expect_turn(&mut self) {
        if self.turn == CodexTurn::Idle {
            self.turn = CodexTurn::Expected;
        }
    }

    /// Ends the turn, and returns its last message.
    pub fn end_turn(&mut self) -> String {
        self.turn = CodexTurn::Idle;
        self.has_worked = true;

        mem::take(&mut self.last_message)
    }

    /// Has the tokens that it used before this process left out of what is reported.
    pub fn leave_out_earlier_tokens(&mut self) {
        self.has_earlier_tokens = true;
    }

    /// Takes the model from a field that may name one.
    pub fn set_model(&mut self, name: &Value) {
        if let Some(name) = name.non_empty_text() {
            self.model = Some(words::clip(&name, limits::NAME));
        }
    }
}

/// Every method names a sub-agent by `Some`, and the main agent by `None`.
pub struct Threads {
    main: CodexThread,
    /// At most [`limits::THREADS`], oldest first.
    sub_agents: Vec<CodexThread>,
}

impl Default for Threads {
    fn default() -> Self {
        Self {
            main: CodexThread::new(ThreadId::default()),
            sub_agents: Vec::new(),
        }
    }
}

impl Threads {
    /// Makes the thread in a result of `thread/start` the main one.
    pub fn set_main(&mut self, started: &Value, out: &mut Out) {
        let id = started["thread"]["id"].text();

        if self.main.id.as_str() != id {
            self.main = CodexThread::new(id.into());
        }

        self.main.set_model(&started["model"]);
        out.session_on_model(id, self.main.model.as_deref());
    }

    /// Returns the sub-agent that has this id. The first id that is seen is the main thread's.
    pub fn identify(&mut self, id: &str) -> Option<ThreadId> {
        if self.main.id.is_empty() {
            self.main.id = id.into();
        }

        if id.is_empty() || id == self.main.id.as_str() {
            return None;
        }

        Some(words::clip(id, limits::NAME).into())
    }

    /// Returns a thread. A sub-agent that is new has the main thread's model until it names its own.
    pub fn get(&mut self, sub_agent: Option<&ThreadId>) -> &mut CodexThread {
        let Some(id) = sub_agent else {
            return &mut self.main;
        };

        if let Some(place) = self.sub_agents.iter().rposition(|it| it.id == *id) {
            return &mut self.sub_agents[place];
        }

        self.make_room();

        let mut thread = CodexThread::new(id.clone());
        thread.model.clone_from(&self.main.model);

        let place = self.sub_agents.len();
        self.sub_agents.push(thread);

        &mut self.sub_agents[place]
    }

    pub fn all(&self) -> impl Iterator<Item = &CodexThread> {
        std::iter::once(&self.main).chain(&self.sub_agents)
    }

    /// Records that the sub-agent with this id has been started, perhaps with a `model` of its own.
    pub fn spawned(&mut self, id: &str, model: &Value) {
        let Some(sub_agent) = self.identify(id) else {
            return;
        };

        let thread = self.get(Some(&sub_agent));
        thread.set_model(model);

        if !thread.has_worked {
            thread.expect_turn();
        }
    }

    /// Gives up on the sub-agents that never began.
    pub fn stop_expecting(&mut self) {
        for thread in &mut self.sub_agents {
            if thread.turn == CodexTurn::Expected {
                thread.turn = CodexTurn::Idle;
            }
        }
    }

    /// Reports how far a thread's running total has grown, given its `tokenUsage`.
    pub fn count_tokens(&mut self, sub_agent: Option<&ThreadId>, usage: &Value, out: &mut Out) {
        if !usage["total"].is_object() {
            return;
        }

        let total = tokens_in(&usage["total"]);
        let session = self.session_of(sub_agent);
        let thread = self.get(sub_agent);

        // Codex repeats the old total as it resumes, before any turn. Failing that, only the last call is new.
        if mem::take(&mut thread.has_earlier_tokens) {
            let earlier = match thread.turn_id() {
                Some(_) => total.saturating_sub(tokens_in(&usage["last"])),
                None => total,
            };

            thread.tokens = TokenTotal::starting_at(earlier);
        }

        thread
            .tokens
            .report(total, thread.model.as_deref(), session, out);
    }

    /// Only the main thread is a session that another process may resume.
    fn session_of(&self, sub_agent: Option<&ThreadId>) -> Option<SessionId> {
        match sub_agent {
            Some(_) => None,
            None => session_id(&self.main.id),
        }
    }

    /// Forgets the oldest sub-agent that is idle, or else the oldest, if another would be one too many.
    fn make_room(&mut self) {
        if self.sub_agents.len() < limits::THREADS {
            return;
        }

        let idle = self
            .sub_agents
            .iter()
            .position(|it| it.turn == CodexTurn::Idle);

        self.sub_agents.remove(idle.unwrap_or(0));
    }
}

fn tokens_in(usage: &Value) -> Tokens {
    let tokens = InclusiveTokens {
        input: usage["inputTokens"].count(),
        cached: usage["cachedInputTokens"].count(),
        output: usage["outputTokens"].count(),
    };

    tokens.into()
}
