//! Passes each command to its file.

use super::args::{AgentArgs, Cli, CliCommand, ConsoleArgs, FindingArgs};
use super::commands::{
    ask, attach, console, demo, diff, discover, emit, events, exec, explain, hook, lists, manual,
    notify, operate, replay, report, rules, run, service, setup, status, tail, usage, watch,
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

    if let CliCommand::Exec(args) = command {
        refuse_console_flags(&cli.console)?;
        exec::exec(cli.places, args);
    }

    let places = Places::find(cli.places, reach_of(&command))?;

    refuse_console_flags(&cli.console)?;

    run_command(&places, command)
}

fn refuse_console_flags(console: &ConsoleArgs) -> CommandResult {
    if console.agent.is_some() || console.read_only {
        return Err(CommandError::usage(
            "--agent and --read-only before a command are for the console",
            "put --agent after the command",
        ));
    }

    Ok(())
}

fn run_command(places: &Places, command: CliCommand) -> CommandResult {
    match command {
        CliCommand::Demo => demo::demo(),
        CliCommand::Run(args) => run::run(places, args),
        CliCommand::Exec(_) => unreachable!("it runs even where there are no places"),
        CliCommand::Watch(args) => watch::watch(places, *args),

        CliCommand::Discover(args) => discover::discover(places, args),
        CliCommand::Up(args) => service::up(places, args),
        CliCommand::Down => service::down(places),
        CliCommand::Reload => service::reload(places),

        CliCommand::Status(args) => status::status(places, args),
        CliCommand::Pauses(args) => lists::pauses(places, args),
        CliCommand::Findings(format) => lists::findings(places, format),
        CliCommand::Budget(format) => lists::budget(places, format),
        CliCommand::Runs(format) => lists::runs(places, format),

        CliCommand::Resume(args) => operate::resume(places, args),
        CliCommand::Cancel(args) => operate::cancel(places, args),
        CliCommand::Rules(args) => rules::rules(places, args),
        CliCommand::Ask(args) => ask::ask(places, args),
        CliCommand::Emit(args) => emit::emit(places, args),

        CliCommand::Start(args) => operate::start(places, args),
        CliCommand::Stop(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Stop),
        CliCommand::Hold(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Hold),
        CliCommand::Release(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Release),
        CliCommand::Tick(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Tick),
        CliCommand::Forget(AgentArgs { agent }) => operate::on_agent(places, agent, Verb::Forget),
        CliCommand::Say(args) => operate::say(places, args),
        CliCommand::Interrupt(AgentArgs { agent }) => {
            operate::on_agent(places, agent, Verb::Interrupt)
        }
        CliCommand::Attach(args) => attach::attach(places, args),
        CliCommand::Retry(args) => operate::retry(places, args),
        CliCommand::Dismiss(FindingArgs { agent, finding }) => {
            operate::on_agent(places, agent, Verb::Dismiss(finding.into()))
        }

        CliCommand::Tail(args) => tail::tail(places, args),
        CliCommand::Diff(args) => diff::diff(places, args),
        CliCommand::Events(args) => events::events(places, args),
        CliCommand::Report(args) => report::report(places, args),
        CliCommand::Usage(args) => usage::usage(places, args),
        CliCommand::Explain(AgentArgs { agent }) => explain::explain(places, &agent),
        CliCommand::Replay(args) => replay::replay(places, args),

        CliCommand::Doctor(format) => setup::doctor(places, format),
        CliCommand::Notify(args) => notify::notify(places, args),
        CliCommand::Init(args) => setup::init(places, args),
        CliCommand::Completions { shell } => manual::completions(shell),
        CliCommand::Man => manual::man(),
        CliCommand::Schema => manual::schema(),
        CliCommand::Hook(args) => hook::hook(places, args),
    }
}

/// Returns how far a command can reach.
pub fn reach_of(command: &CliCommand) -> Reach {
    match command {
        CliCommand::Demo
        | CliCommand::Run(_)
        | CliCommand::Exec(_)
        | CliCommand::Watch(_)
        | CliCommand::Discover(_)
        | CliCommand::Up(_)
        | CliCommand::Down
        | CliCommand::Reload
        | CliCommand::Rules(_)
        | CliCommand::Ask(_)
        | CliCommand::Emit(_)
        | CliCommand::Diff(_)
        | CliCommand::Attach(_)
        | CliCommand::Usage(_)
        | CliCommand::Doctor(_)
        | CliCommand::Notify(_)
        | CliCommand::Replay(_)
        | CliCommand::Init(_)
        | CliCommand::Completions { .. }
        | CliCommand::Man
        | CliCommand::Schema
        | CliCommand::Hook(_) => Reach::ThisHost,

        CliCommand::Status(_)
        | CliCommand::Pauses(_)
        | CliCommand::Findings(_)
        | CliCommand::Budget(_)
        | CliCommand::Runs(_)
        | CliCommand::Resume(_)
        | CliCommand::Cancel(_)
        | CliCommand::Start(_)
        | CliCommand::Stop(_)
        | CliCommand::Hold(_)
        | CliCommand::Release(_)
        | CliCommand::Tick(_)
        | CliCommand::Forget(_)
        | CliCommand::Say(_)
        | CliCommand::Interrupt(_)
        | CliCommand::Retry(_)
        | CliCommand::Dismiss(_)
        | CliCommand::Tail(_)
        | CliCommand::Events(_)
        | CliCommand::Report(_)
        | CliCommand::Explain(_) => Reach::Fleet,
    }
}
