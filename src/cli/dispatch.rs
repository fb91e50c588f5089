//! Passes each command to its file.

use super::args::{AgentArgs, Cli, Command, FindingArgs, SayArgs};
use super::commands::{
    ask, console, demo, emit, events, explain, hook, lists, manual, operate, replay, report, run,
    service, setup, status, tail, watch,
};
use super::error::{CommandError, CommandResult};
use super::places::{Places, Reach};
use crate::model::Verb;

/// Runs the command that was given, or without one opens the console.
pub fn dispatch(cli: Cli) -> CommandResult {
    let Some(command) = cli.command else {
        let places = Places::find(cli.places, Reach::Fleet)?;

        return console::console(&places, cli.console);
    };

    let places = Places::find(cli.places, reach_of(&command))?;

    if cli.console.agent.is_some() || cli.console.read_only {
        return Err(CommandError::usage(
            "--agent and --read-only before a command are for the console",
            "put --agent after the command",
        ));
    }

    run_command(&places, command)
}

fn run_command(places: &Places, command: Command) -> CommandResult {
    match command {
        Command::Demo => demo::demo(),
        Command::Run(args) => run::run(places, args),
        Command::Watch(args) => watch::watch(places, args),

        Command::Up(args) => service::up(places, args),
        Command::Down => service::down(places),
        Command::Reload => service::reload(places),

        Command::Status(args) => status::status(places, args),
        Command::Pauses(args) => lists::pauses(places, args),
        Command::Findings(format) => lists::findings(places, format),
        Command::Budget(format) => lists::budget(places, format),
        Command::Runs(format) => lists::runs(places, format),

        Command::Resume(args) => operate::resume(places, args),
        Command::Cancel(args) => operate::cancel(places, args),
        Command::Ask(args) => ask::ask(places, args),
        Command::Emit(args) => emit::emit(places, args),

        Command::Start(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Start),
        Command::Stop(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Stop),
        Command::Hold(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Hold),
        Command::Release(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Release),
        Command::Tick(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Tick),
        Command::Forget(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Forget),
        Command::Say(SayArgs { agent, text }) => operate::on_agent(places, agent, Verb::Say(text)),
        Command::Retry(FindingArgs { agent, finding }) => {
            operate::on_agent(places, agent, Verb::Retry(finding.into()))
        }
        Command::Dismiss(FindingArgs { agent, finding }) => {
            operate::on_agent(places, agent, Verb::Dismiss(finding.into()))
        }

        Command::Tail(args) => tail::tail(places, args),
        Command::Events(args) => events::events(places, args),
        Command::Report(args) => report::report(places, args),
        Command::Explain(AgentArgs { agent }) => explain::explain(places, &agent),
        Command::Replay(args) => replay::replay(places, args),

        Command::Doctor(format) => setup::doctor(places, format),
        Command::Init(args) => setup::init(places, args),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man(),
        Command::Schema => manual::schema(),
        Command::Hook(args) => hook::hook(places, args),
    }
}

/// Returns how far a command can reach.
fn reach_of(command: &Command) -> Reach {
    match command {
        Command::Demo
        | Command::Run(_)
        | Command::Watch(_)
        | Command::Up(_)
        | Command::Down
        | Command::Reload
        | Command::Ask(_)
        | Command::Emit(_)
        | Command::Doctor(_)
        | Command::Replay(_)
        | Command::Init(_)
        | Command::Completions { .. }
        | Command::Man
        | Command::Schema
        | Command::Hook(_) => Reach::ThisHost,

        Command::Status(_)
        | Command::Pauses(_)
        | Command::Findings(_)
        | Command::Budget(_)
        | Command::Runs(_)
        | Command::Resume(_)
        | Command::Cancel(_)
        | Command::Start(_)
        | Command::Stop(_)
        | Command::Hold(_)
        | Command::Release(_)
        | Command::Tick(_)
        | Command::Forget(_)
        | Command::Say(_)
        | Command::Retry(_)
        | Command::Dismiss(_)
        | Command::Tail(_)
        | Command::Events(_)
        | Command::Report(_)
        | Command::Explain(_) => Reach::Fleet,
    }
}
