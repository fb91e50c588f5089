//! Everything that the rest of dogwatch may know about a protocol.
//!
//! No field has a default, so the compiler asks a new protocol for each one.

use super::adapter::{Adapter, Setup};
use super::glimpse::Glimpse;
use super::sessions::{KnownProgram, Sessions};
use super::stock::{StockCommand, SupportFile};
use crate::model::{Protocol, TOKENS, USD};

/// A protocol's name, capabilities, stock command and constructor. Its adapter exports it.
pub struct Spec {
    pub name: Protocol,
    pub reached_by: ReachedBy,
    /// A file that its program needs from us.
    pub support_file: Option<SupportFile>,
    /// The names and values of environment variables that its program needs. The agent's `env` wins.
    pub variables: &'static [(&'static str, &'static str)],
    pub dialogue: Dialogue,
    /// Whether a resume can carry edited input.
    pub accepts_edits: bool,
    /// Whether all that the agent does belongs to a run that ends with a result. A run that exits
    /// without one has then failed.
    pub owes_result: bool,
    pub spend: SpendUnits,
    /// `None` if a new process cannot go on with an earlier one's session.
    pub sessions: Option<Sessions>,
    pub(super) framing: Framing,
}

/// How dogwatch gets hold of an agent.
pub enum ReachedBy {
    /// The user names the command.
    UserCommand,
    /// The protocol brings a command, which the user may replace.
    Stock(StockCommand),
    /// There is no process. Each frame that we send is a POST to the agent's URL.
    Url,
}

/// What can be sent to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialogue {
    /// Nothing. Its prompt is the last argument of its command.
    OneWay,
    /// Answers and prompts. It is expected to wait for another prompt only if it was given a first.
    Listens,
    /// Answers, prompts and interrupts. After a result it waits for the next prompt.
    TakesTurns,
}

/// The units in which an agent reports its spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpendUnits {
    /// Any unit, or none, as the agent's author likes.
    AgentsChoice,
    Nothing,
    /// Tokens, with no word of the model that used them.
    UnnamedTokens,
    /// Tokens and their model, and never dollars.
    Tokens,
    /// Tokens, and dollars if the program has a price for them.
    TokensAndMaybeDollars,
    /// Tokens as they are used, and dollars by the end of the turn.
    TokensAndDollars,
}

/// How an agent's output is read.
pub(super) enum Framing {
    /// Every line is only text.
    PlainText,
    /// Each line that is a JSON object is a frame for an adapter.
    Json {
        new_adapter: fn(Setup) -> Box<dyn Adapter>,
        /// Whether a line that could not be read was meant as a pause.
        is_pause: fn(&Glimpse<'_>) -> bool,
    },
}

impl Spec {
    /// Whether anything can be sent to the agent.
    pub fn listens(&self) -> bool {
        self.dialogue != Dialogue::OneWay
    }

    /// Whether the agent waits for the next prompt after a result, and can be interrupted.
    pub fn takes_turns(&self) -> bool {
        self.dialogue == Dialogue::TakesTurns
    }

    /// Whether the agent is a server at a URL, and not a process.
    pub fn is_reached_by_url(&self) -> bool {
        matches!(self.reached_by, ReachedBy::Url)
    }

    /// Whether the agent's output holds no events, and so no result.
    pub fn is_plain_text(&self) -> bool {
        matches!(self.framing, Framing::PlainText)
    }

    /// Whether whatever the agent writes shows that it is working. An agent that reports all of its
    /// work in frames is judged by those, since its pings and its stderr go on while it hangs.
    pub fn is_any_output_work(&self) -> bool {
        !self.owes_result
    }

    /// The command that runs when the user names none.
    pub fn stock_command(&self) -> Option<&StockCommand> {
        match &self.reached_by {
            ReachedBy::Stock(command) => Some(command),
            ReachedBy::UserCommand | ReachedBy::Url => None,
        }
    }

    /// What we know of its program's terminal and files.
    pub fn known_program(&self) -> Option<&KnownProgram> {
        self.sessions.as_ref()?.program.as_ref()
    }

    /// Whether the agent has a way to report spend in `unit`.
    pub fn can_report(&self, unit: &str) -> bool {
        match self.spend {
            SpendUnits::AgentsChoice => true,
            SpendUnits::Nothing => false,
            SpendUnits::UnnamedTokens | SpendUnits::Tokens => unit == TOKENS,
            SpendUnits::TokensAndMaybeDollars | SpendUnits::TokensAndDollars => {
                unit == TOKENS || unit == USD
            }
        }
    }

    /// Whether the agent's work is a model's, and so costs dollars even if it reports none.
    pub fn pays_a_model(&self) -> bool {
        !matches!(self.spend, SpendUnits::AgentsChoice | SpendUnits::Nothing)
    }
}
