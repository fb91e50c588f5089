//! Work that the console has done for it, as a command would do it. Each errand gets one result.

use crate::api::{RuleEntry, TriedRules};
use crate::model::{AgentName, MidTurn, Problem, RuleTerms, RunId};

#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    /// Opens an agent's session in this terminal, which the console gives up until the result comes.
    Attach {
        agent: AgentName,
        mid_turn: MidTurn,
    },
    Diff(DiffSubject),
    Discover(DiscoverSwitch),
    Start(NewAgent),
    /// Proposes rules for the pause with this id, and tries them on past pauses.
    ProposeRules(String),
    AddRules(Vec<RuleTerms>),
    ListRules,
    /// Removes the rule with this id, and lists those that are left.
    RemoveRule(String),
}

/// Whether the operator's other sessions are to be listed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DiscoverSwitch {
    On,
    Off,
}

/// Whose changes are wanted.
#[derive(Clone, Debug, PartialEq)]
pub struct DiffSubject {
    pub agent: AgentName,
    /// Without one, all of today's.
    pub run: Option<RunId>,
}

/// An agent to start, as the operator typed it. An empty field, other than the prompt, has its default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewAgent {
    pub program: String,
    pub folder: String,
    pub prompt: String,
    pub budget: String,
}

/// A field of a [`NewAgent`], in the order of the form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NewAgentField {
    Program,
    Folder,
    Prompt,
    Budget,
}

#[derive(Debug, PartialEq)]
pub struct StartedAgent {
    pub name: AgentName,
    /// What the operator should know of it.
    pub caveat: Option<String>,
}

/// Why an agent was not started.
#[derive(Debug, PartialEq)]
pub struct StartProblem {
    /// The field to correct, if one is at fault.
    pub field: Option<NewAgentField>,
    pub problem: Problem,
}

/// A diff as git writes it, masked.
#[derive(Debug, PartialEq)]
pub struct ShownDiff {
    pub text: String,
    /// What it leaves out or takes in, or why it is empty.
    pub caveats: Vec<String>,
}

/// How an attach ended.
#[derive(Debug, PartialEq)]
pub enum AttachEnd {
    /// The session was opened and has been handed back. The words say how it stands.
    Back(String),
    /// Nothing was done, since it would end this agent's turn.
    InTurn(AgentName),
}

#[derive(Debug, PartialEq)]
pub enum ErrandResult {
    Attach(Result<AttachEnd, Problem>),
    Diff(DiffSubject, Result<ShownDiff, Problem>),
    /// The words for what was done.
    Discover(Result<&'static str, Problem>),
    Start(Result<StartedAgent, StartProblem>),
    /// The pause, and sets of rules that would resume it, the narrowest first.
    ProposedRules(String, Result<Vec<TriedRules>, Problem>),
    AddedRules(Result<Vec<RuleEntry>, Problem>),
    ListedRules(Result<Vec<RuleEntry>, Problem>),
}

impl Errand {
    /// Returns the result of an errand that cannot be run at all.
    pub fn refused(self, problem: Problem) -> ErrandResult {
        match self {
            Self::Attach { .. } => ErrandResult::Attach(Err(problem)),
            Self::Diff(subject) => ErrandResult::Diff(subject, Err(problem)),
            Self::Discover(_) => ErrandResult::Discover(Err(problem)),
            Self::ProposeRules(pause) => ErrandResult::ProposedRules(pause, Err(problem)),
            Self::AddRules(_) => ErrandResult::AddedRules(Err(problem)),
            Self::ListRules | Self::RemoveRule(_) => ErrandResult::ListedRules(Err(problem)),
            Self::Start(_) => ErrandResult::Start(Err(StartProblem {
                field: None,
                problem,
            })),
        }
    }
}
