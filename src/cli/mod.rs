//! Arguments and wiring: a small file for each command or family of them.

mod args;
mod ask;
mod console;
mod demo;
mod emit;
mod hook;
mod lists;
mod logs;
mod operate;
mod output;
mod places;
mod replay;
mod run;
mod service;
mod setup;
mod source;
mod time;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use self::places::Places;
use crate::api::Reply;
use crate::config::ConfigError;
use crate::model::{Answer, Decision, Verb};
use crate::os::keeper;

/// Why a command did not say yes. An empty message has been printed already.
#[derive(Debug)]
enum Failure {
    No(String),
    Usage(String),
    NoSupervisor(String),
    /// Whoever was reading our output has what they wanted.
    ClosedPipe,
}

type Outcome<T = ()> = Result<T, Failure>;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::No(error.to_string())
        }
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Usage(error.0.to_string())
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        error
            .downcast::<ConfigError>()
            .map_or_else(|error| Self::No(format!("{error:#}")), Self::from)
    }
}

/// A reply that is not the one that was hoped for.
impl From<Reply> for Failure {
    fn from(reply: Reply) -> Self {
        match reply {
            Reply::Refused(why) => Self::No(why.to_string()),
            Reply::BadConfig(why) => Self::Usage(why.to_string()),
            _ => Self::No(
                "the supervisor's reply made no sense\nhelp: `dogwatch down`, then `dogwatch up`"
                    .into(),
            ),
        }
    }
}

pub fn main() -> ExitCode {
    let words: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into())
        .collect();
    // Our own helper processes stay out of the help, and out of the parser's way.
    let outcome = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [keeper::SUBCOMMAND, lock] => keeper::serve(Path::new(lock)).map_err(Failure::from),
        [service::SUBCOMMAND, ref rest @ ..] => service::background(rest),
        [crate::demo::SUBCOMMAND, role, ..] => crate::demo::act(role).map_err(Failure::from),
        _ => dispatch(Cli::parse()),
    };
    let (code, message) = match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::No(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
        Err(Failure::NoSupervisor(message)) => (3, message),
    };
    if !message.is_empty() {
        output::warn(&message);
    }
    ExitCode::from(code)
}

fn dispatch(cli: Cli) -> Outcome {
    let places = &Places::of(
        cli.places,
        cli.command.as_ref().is_none_or(Command::reaches_fleet),
    )?;
    let Some(command) = cli.command else {
        return console::bare(places, cli.agent, cli.read_only);
    };
    if cli.agent.is_some() || cli.read_only {
        return Err(Failure::Usage("--agent and --read-only before a command are for the console\nhelp: put --agent after the command".into()));
    }
    match command {
        Command::Demo => demo::demo(),
        Command::Run(args) => run::run(places, args),
        Command::Watch(args) => run::watch(places, args),
        Command::Up { foreground } => service::up(places, foreground),
        Command::Down => service::down(places),
        Command::Reload => service::reload(places),
        Command::Status { format, check } => lists::status(places, format.json, check),
        Command::Pauses { format, all } => lists::pauses(places, format.json, all),
        Command::Findings(format) => lists::findings(places, format.json),
        Command::Budget(format) => lists::budget(places, format.json),
        Command::Runs(format) => lists::runs(places, format.json),
        Command::Resume {
            answer,
            option,
            input,
        } => operate::answer(
            places,
            answer.id,
            Answer {
                decision: Decision::Resume,
                note: answer.note,
                option,
                input,
            },
        ),
        Command::Cancel(answer) => operate::answer(
            places,
            answer.id,
            Answer {
                note: answer.note,
                ..Answer::plain(Decision::Cancel)
            },
        ),
        Command::Ask(args) => ask::ask(places, args),
        Command::Emit { agent, json } => emit::emit(places, agent, json),
        Command::Start(it) => operate::command(places, it.agent, Verb::Start),
        Command::Stop(it) => operate::command(places, it.agent, Verb::Stop),
        Command::Hold(it) => operate::command(places, it.agent, Verb::Hold),
        Command::Release(it) => operate::command(places, it.agent, Verb::Release),
        Command::Tick(it) => operate::command(places, it.agent, Verb::Tick),
        Command::Forget(it) => operate::command(places, it.agent, Verb::Forget),
        Command::Say { agent, text } => operate::command(places, agent, Verb::Say(text)),
        Command::Retry(it) => operate::command(places, it.agent, Verb::Retry(it.finding.into())),
        Command::Dismiss(it) => {
            operate::command(places, it.agent, Verb::Dismiss(it.finding.into()))
        }
        Command::Tail {
            agent,
            lines,
            follow,
            run,
        } => logs::tail(places, agent, lines, follow, run),
        Command::Events {
            agent,
            since,
            follow,
        } => logs::events(places, agent, since, follow),
        Command::Report {
            format,
            date,
            since,
        } => logs::report(places, format.json, date, since),
        Command::Explain(it) => lists::explain(places, &it.agent),
        Command::Doctor(format) => setup::doctor(places, format.json),
        Command::Replay(args) => replay::replay(places, args),
        Command::Init { print } => setup::init(places, print),
        Command::Completions { shell } => setup::completions(shell),
        Command::Man => setup::man(),
        Command::Schema => output::json(&crate::config::schema()),
        Command::Hook {
            print_settings: true,
            ..
        } => hook::print_settings(places),
        Command::Hook { agent, .. } => hook::hook(places, agent),
    }
}

impl Command {
    fn reaches_fleet(&self) -> bool {
        use Command::*;
        let is_local = matches!(
            self,
            Demo | Run(_)
                | Watch(_)
                | Up { .. }
                | Down
                | Reload
                | Ask(_)
                | Emit { .. }
                | Hook { .. }
        );
        !is_local
            && !matches!(
                self,
                Doctor(_) | Replay(_) | Init { .. } | Completions { .. } | Man | Schema
            )
    }
}
