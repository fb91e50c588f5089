//! An agent's latest session: what is known of it, what it waits for, and how far it is from going on.

use std::{fmt, mem};

use crate::model::{
    AgentName, Break, BreakKind, Identity, OwnPlan, PlanChange, SessionId, SessionPrompt,
    SessionRow, SessionState, Time, limits,
};

/// How far the latest attempt to go on with a session, in a new process, has got.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reopening {
    #[default]
    NotAsked,
    /// The operator has asked for it, and no process has been launched yet.
    Asked,
    /// The program has yet to say that it has opened the session.
    Launched,
    Opened,
    /// The program began a new session in place of this one.
    Missed(SessionId),
    /// The program would not open it. The row says why.
    Refused,
    InUse(SessionWriter),
}

/// Who else has a session open.
#[derive(Clone, Debug, PartialEq)]
pub enum SessionWriter {
    Process(u32),
    /// Another of our own agents, which may be only about to open it.
    Agent(AgentName),
}

impl fmt::Display for SessionWriter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Process(pid) => write!(formatter, "another process ({pid})"),
            Self::Agent(name) => write!(formatter, "another process (that of agent {name})"),
        }
    }
}

/// Whether another process has the session open.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum WriterCheck {
    #[default]
    Due,
    Asked,
    Free,
    Taken {
        writer: SessionWriter,
        at: Time,
    },
}

/// The session that an agent is in, or was last. Its program keeps the conversation itself.
pub struct KeptSession {
    row: SessionRow,
    reopening: Reopening,
    check: WriterCheck,
    /// What the operator has said while the agent had no process to hear it.
    unsaid: Vec<String>,
    /// What its latest run was told, masked.
    prompt: SessionPrompt,
    /// The operator has worked in it by hand since its last run.
    has_hand_work: bool,
}

impl KeptSession {
    pub fn load(row: &SessionRow) -> Self {
        Self {
            row: row.clone(),
            reopening: Reopening::NotAsked,
            check: WriterCheck::Due,
            unsaid: Vec::new(),
            prompt: SessionPrompt::GoOn,
            has_hand_work: false,
        }
    }

    pub fn row(&self) -> &SessionRow {
        &self.row
    }

    pub fn id(&self) -> Option<&SessionId> {
        self.row.id.as_ref()
    }

    pub fn identity(&self) -> &Identity {
        &self.row.identity
    }

    pub fn reopening(&self) -> &Reopening {
        &self.reopening
    }

    pub fn check(&self) -> &WriterCheck {
        &self.check
    }

    pub fn prompt(&self) -> &SessionPrompt {
        &self.prompt
    }

    pub fn has_hand_work(&self) -> bool {
        self.has_hand_work
    }

    pub fn has_unsaid(&self) -> bool {
        !self.unsaid.is_empty()
    }

    /// What broke its latest run off, if nothing has followed that.
    pub fn last_break(&self) -> Option<&Break> {
        match &self.row.state {
            SessionState::Broken(last) => Some(last),
            SessionState::Nothing | SessionState::YourTurn => None,
        }
    }

    /// The same, if it is of this kind.
    pub fn broken_by(&self, kind: BreakKind) -> Option<&Break> {
        self.last_break().filter(|last| last.kind == kind)
    }

    // What is known of it

    /// Takes the program's word for which session it is in.
    pub fn name(&mut self, id: SessionId) {
        self.drop_plan_unless_of(&id);

        let before = self.row.id.replace(id.clone());

        if let Some(asked_for) = before
            && self.reopening == Reopening::Launched
            && !self.may_lead_to(&asked_for, &id)
        {
            self.row.refusal = Some(format!(
                "it began {id} in place of {asked_for}. A command of your own must pass on the \
                 arguments that are added to it"
            ));
            self.reopening = Reopening::Missed(asked_for);
        }

        self.confirm_opened();
    }

    /// A plan belongs to its session.
    fn drop_plan_unless_of(&mut self, id: &SessionId) {
        if let Some(known) = &self.row.id
            && !known.eq_ignore_ascii_case(id)
        {
            self.row.plan = OwnPlan::default();
        }
    }

    /// Whether a program that was asked for one session may rightly be in the other.
    fn may_lead_to(&self, asked_for: &str, opened: &str) -> bool {
        // A command such as `/clear` begins another.
        let was_commanded = matches!(&self.prompt, SessionPrompt::Said(it) if it.starts_with('/'));

        was_commanded || opened.eq_ignore_ascii_case(asked_for)
    }

    /// Records that the model has replied in it.
    pub fn record_reply(&mut self) {
        self.row.has_history = true;
        self.confirm_opened();
    }

    fn confirm_opened(&mut self) {
        if self.reopening == Reopening::Launched {
            self.reopening = Reopening::Opened;
            self.row.refusal = None;
        }
    }

    pub fn identity_mut(&mut self) -> &mut Identity {
        &mut self.row.identity
    }

    pub fn change_plan(&mut self, change: &PlanChange, at: Time) {
        self.row.plan.apply(change, at);
    }

    pub fn set_last_message(&mut self, message: Option<String>) {
        self.row.last_message = message;
    }

    pub fn set_state(&mut self, state: SessionState) {
        self.row.state = state;
    }

    pub fn set_prompt(&mut self, prompt: SessionPrompt) {
        self.prompt = prompt;
    }

    /// Leaves it behind, so that the next run begins another. The folder and its branch stay.
    pub fn let_go(&mut self) {
        let Identity { cwd, branch, .. } = mem::take(&mut self.row.identity);

        self.row = SessionRow::default();
        self.row.identity.cwd = cwd;
        self.row.identity.branch = branch;
        self.has_hand_work = false;
        self.check = WriterCheck::Due;
    }

    /// Takes on a session that was begun elsewhere.
    pub fn adopt(&mut self, id: SessionId) {
        self.drop_plan_unless_of(&id);
        self.row.id = Some(id);
        self.row.has_history = true;
        self.row.refusal = None;
    }

    /// Takes on the session in which the operator has just worked by hand.
    pub fn take_back(&mut self, id: SessionId) {
        self.adopt(id);
        self.has_hand_work = true;
    }

    // Going on with it

    /// Records that the operator waits to hear whether it could be opened.
    pub fn ask_to_reopen(&mut self) {
        self.reopening = Reopening::Asked;
        self.check_again();
    }

    /// Whether `text` can be kept beside what waits already.
    pub fn has_room_for(&self, text: &str) -> bool {
        let kept: usize = self.unsaid.iter().map(String::len).sum();

        kept + text.len() <= limits::UNSAID
    }

    /// Keeps something that the operator has said, for the next process.
    pub fn keep_unsaid(&mut self, text: &str) {
        self.unsaid.push(text.to_owned());
    }

    /// Takes all that has been kept, as one prompt.
    pub fn take_unsaid(&mut self) -> Option<String> {
        if self.unsaid.is_empty() {
            return None;
        }

        Some(mem::take(&mut self.unsaid).join("\n\n"))
    }

    /// Drops whatever was going to go on with it, since the agent has been stopped.
    pub fn abandon(&mut self) {
        self.unsaid.clear();
        self.reopening = Reopening::NotAsked;
        self.row.state = SessionState::Nothing;
        self.row.refusal = None;
        self.check_again();
    }

    pub fn begin_check(&mut self) {
        self.check = WriterCheck::Asked;
    }

    /// Has it checked anew before the next run.
    pub fn check_again(&mut self) {
        self.check = WriterCheck::Due;
    }

    /// Takes the result of a check. What the operator asked for is refused if it has another writer.
    pub fn end_check(&mut self, writer: Option<SessionWriter>, at: Time) {
        if self.check != WriterCheck::Asked {
            return;
        }

        let Some(writer) = writer else {
            self.check = WriterCheck::Free;
            return;
        };

        if self.reopening == Reopening::Asked {
            self.reopening = Reopening::InUse(writer.clone());
            self.unsaid.clear();
        }

        self.check = WriterCheck::Taken { writer, at };
    }

    /// Records that a process has been launched to go on with it.
    pub fn launch_continuation(&mut self) {
        self.reopening = Reopening::Launched;
        self.has_hand_work = false;
    }

    /// Records that the program would not open it.
    pub fn refuse(&mut self, why: String) {
        self.reopening = Reopening::Refused;
        self.row.refusal = Some(why);
    }

    /// Records that the run which was to open it is over, or that a run in a new session has taken its place.
    pub fn end_reopening(&mut self) {
        if matches!(self.reopening, Reopening::Launched | Reopening::Asked) && !self.has_unsaid() {
            self.reopening = Reopening::Opened;
            self.row.refusal = None;
        }
    }
}
