//! Something that can be run.

use std::path::{Path, PathBuf};

use super::endpoint::Endpoint;
use super::settings::Settings;
use crate::config::command::Command;
use crate::model::Protocol;
use crate::protocol;

/// A program, with all that is needed to run it.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub program: Program,
    pub protocol: Protocol,
    pub prompt: Option<Prompt>,
    pub settings: Settings,
    /// The metric that a successful run should move.
    pub moves: Option<String>,
    /// Whether each run waits for the operator first.
    pub approve: bool,
    /// A gate whose failure refuses the run.
    pub before: Option<Command>,
    /// A gate whose failure fails the run.
    pub after: Option<Command>,
}

impl Task {
    /// Makes a task in the default protocol, with no prompt and no gates.
    pub fn new(program: Program, settings: Settings) -> Self {
        Self {
            program,
            protocol: Protocol::default(),
            prompt: None,
            settings,
            moves: None,
            approve: false,
            before: None,
            after: None,
        }
    }

    /// Returns its `before` and `after` commands, where it has them.
    pub fn gates(&self) -> impl Iterator<Item = &Command> {
        self.before.iter().chain(&self.after)
    }

    /// Returns what the user gives to the protocol's own program, or nothing if it runs another.
    pub fn stock_arguments(&self) -> &[String] {
        let Some(stock) = protocol::spec(self.protocol).stock_command() else {
            return &[];
        };

        match &self.program {
            Program::Stock(args) => args,
            Program::Command(Command::Argv(argv)) => match argv.split_first() {
                Some((program, args)) if Path::new(program).ends_with(stock.program()) => args,
                Some(_) | None => &[],
            },
            Program::Command(Command::Shell(_)) | Program::Http(_) => &[],
        }
    }
}

/// What a task starts or calls.
#[derive(Clone, Debug, PartialEq)]
pub enum Program {
    Command(Command),
    /// The protocol's own command, and arguments to append.
    Stock(Vec<String>),
    Http(Endpoint),
}

impl Program {
    /// Whether it does nothing until it is given a prompt. The user's own command may bring its work with it.
    pub fn needs_prompt(&self) -> bool {
        match self {
            Self::Command(_) => false,
            Self::Stock(_) | Self::Http(_) => true,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Text(String),
    /// Read anew for each run.
    File(PathBuf),
}
