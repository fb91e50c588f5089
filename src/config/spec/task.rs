//! Something that can be run.

use std::path::{Path, PathBuf};

use super::endpoint::Endpoint;
use super::settings::Settings;
use crate::config::command::Command;
use crate::filter::Filter;
use crate::model::{Problem, Protocol};
use crate::protocol;

/// Words by which Gemini CLI is left to choose a model.
const MODEL_ALIASES: &[&str] = &[
    "auto",
    "auto-gemini-2.5",
    "auto-gemini-3",
    "pro",
    "flash",
    "flash-lite",
];

/// A program, with all that is needed to run it.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub program: Program,
    pub protocol: Protocol,
    /// Translates what it writes, before its protocol reads that.
    pub filter: Option<Filter>,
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
            filter: None,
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

    /// Says why a new process of its could not go on with an earlier one's session, if it could not.
    pub fn check_can_continue(&self) -> Result<(), Problem> {
        let protocol = self.protocol;

        let Some(sessions) = &protocol::spec(protocol).sessions else {
            return Err(
                Problem::new(format!("{protocol} cannot go on with a session"))
                    .with_help("claude, codex, gemini, acp and pi can"),
            );
        };

        if !sessions.are_saved_with(self.stock_arguments()) {
            let option = sessions.unsaved_option.unwrap_or_default();

            return Err(
                Problem::new(format!("with {option}, {protocol} keeps no session"))
                    .with_help("leave that option out"),
            );
        }

        Ok(())
    }

    /// Returns the protocol's own program, as the task names it, unless the task runs another.
    pub fn stock_program(&self) -> Option<&str> {
        let stock = protocol::spec(self.protocol).stock_command()?.program();

        match &self.program {
            Program::Stock(_) => Some(stock),
            Program::Command(Command::Argv(argv)) => {
                let program = argv.first().map(String::as_str);

                program.filter(|program| Path::new(program).ends_with(stock))
            }
            Program::Command(Command::Shell(_)) | Program::Http(_) => None,
        }
    }

    /// Returns the value that the user gives to one of that program's options.
    pub fn stock_option(&self, option: &str) -> Option<String> {
        last_value(self.stock_arguments(), &[option])
    }

    /// Returns what the user gives to the protocol's own program, or nothing if it runs another.
    pub fn stock_arguments(&self) -> &[String] {
        if self.stock_program().is_none() {
            return &[];
        }

        match &self.program {
            Program::Stock(args) => args,
            Program::Command(Command::Argv(argv)) => &argv[1..],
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

    /// Returns the model that its arguments name, if they name one.
    pub fn model(&self) -> Option<String> {
        let model = match self {
            Self::Stock(args) => stock_model(args),
            // In a command of the user's own, `-m` may be Python's.
            Self::Command(Command::Argv(argv)) => last_value(argv, &["--model"]),
            Self::Command(Command::Shell(line)) => last_value(&shlex::split(line)?, &["--model"]),
            Self::Http(_) => None,
        };

        // What a shell or a finding fills in is not known yet.
        model
            .filter(|model| !model.contains(['$', '{']) && !MODEL_ALIASES.contains(&model.as_str()))
    }
}

/// The model in a stock command's arguments, which Codex also takes as `-c model="…"`.
fn stock_model(args: &[String]) -> Option<String> {
    if let Some(model) = last_value(args, &["--model", "-m"]) {
        return Some(model);
    }

    let setting = args
        .iter()
        .rev()
        .find_map(|arg| arg.strip_prefix("model="))?;

    Some(setting.trim_matches(['"', '\'']).to_owned())
}

/// The value that one of these options was last given, as the next word or after `=`.
fn last_value(args: &[String], options: &[&str]) -> Option<String> {
    let mut found = None;

    for (place, arg) in args.iter().enumerate() {
        if options.contains(&arg.as_str()) {
            found = args.get(place + 1).cloned();
        } else if let Some((option, value)) = arg.split_once('=')
            && options.contains(&option)
        {
            found = Some(value.to_owned());
        }
    }

    found
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    Text(String),
    /// Read anew for each run.
    File(PathBuf),
}
