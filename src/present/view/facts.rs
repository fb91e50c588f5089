//! Where a view's facts come from.

use crate::api::{AgentLine, Card, Detail, PauseLine, Query};
use crate::model::{AgentName, Calendar, Diagnosis, Spend, SpendMarks, Time, Verdict};

/// What is known of some agents and their pauses: by one engine, or by a fleet's hosts.
///
/// A source says what there is, and in which order. The builder decides what is selected and shown.
/// The lists hold cheap handles, so that only the rows on a screen are ever put into words.
pub trait Facts {
    type Agent;
    type Pause;

    fn header(&self) -> Header;

    /// Returns every agent on show, in the order of the console's list.
    fn agents(&self) -> Vec<Listed<Self::Agent>>;

    /// Returns an agent's row in the list.
    fn agent_line(&self, agent: &Self::Agent) -> AgentLine;

    /// Returns the last thing that an agent said.
    fn last_message(&self, agent: &Self::Agent) -> Option<String>;

    /// Returns everything about the selected agent. A source may keep what it has sorted for the next view.
    fn detail(&mut self, agent: &Self::Agent, query: &Query) -> Detail;

    /// Returns the open pauses, oldest first.
    fn open_pauses(&self) -> Vec<Self::Pause>;

    /// Returns the pauses that are no longer open, the latest first.
    fn decided_pauses(&self) -> Vec<Self::Pause>;

    /// Whether `id` is what a console calls this pause.
    fn has_id(&self, pause: &Self::Pause, id: &str) -> bool;

    fn agent_of<'p>(&self, pause: &'p Self::Pause) -> &'p AgentName;

    fn pause_line(&self, pause: &Self::Pause) -> PauseLine;

    /// Returns the whole of the selected pause.
    fn card(&self, pause: &Self::Pause, query: &Query) -> Card;
}

/// What holds for all the agents, whatever is selected or filtered out.
pub struct Header {
    pub now: Time,
    pub calendar: Calendar,
    pub spend_today: Spend,
    pub spend_marks: SpendMarks,
    /// The worst fault of any agent.
    pub worst: Option<Diagnosis>,
    pub warnings: Vec<String>,
    pub is_discovering: bool,
}

/// An agent on show: what it is counted and filtered by, and its source's handle on the rest.
pub struct Listed<A> {
    pub name: AgentName,
    pub verdict: Verdict,
    /// Since when it has waited for its next prompt, if it does.
    pub turn_since: Option<Time>,
    pub agent: A,
}

impl<A> Listed<A> {
    /// Whether it waits for its next prompt, and nothing more pressing is to be said of it.
    pub fn is_shown_in_turn(&self) -> bool {
        self.turn_since.is_some() && self.verdict.yields_to_turn()
    }
}
