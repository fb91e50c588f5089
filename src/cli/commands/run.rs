//! `run`: one more agent, without a config.

use super::new_agent::{self, Afterwards};
use super::tail;
use crate::api::{Reply, Request, RunRequest};
use crate::cli::args::RunArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::startup::handshake::Role;
use crate::cli::startup::launch;
use crate::cli::{connection, output};
use crate::config::AgentSpec;
use crate::model::{AgentName, Fault, Outcome, lenient};
use crate::protocol;

/// Starts an agent in this folder and environment.
pub fn run(places: &Places, args: RunArgs) -> CommandResult {
    let request = RunRequest {
        name: args.name.map(AgentName::from),
        protocol: args.protocol,
        prompt: args.prompt,
        command: args.command,
        url: args.url,
        cwd: std::env::current_dir()?,
        env: places.env.clone(),
        wait: args.wait,
        jq: args.jq,
    };

    // A request that makes no sense is refused before a supervisor is started for it.
    let name = protocol::default_agent_name(&request);
    AgentSpec::for_run(name.into(), request.clone()).map_err(CommandError::Usage)?;

    if args.wait {
        run_to_result(places, request)
    } else if args.detach {
        start(places, request, Afterwards::Detach)
    } else {
        start(places, request, Afterwards::OpenConsole)
    }
}

fn start(places: &Places, request: RunRequest, afterwards: Afterwards) -> CommandResult {
    let mut client = new_agent::connect(places, afterwards)?;

    let reply = connection::call(&mut client, &Request::Run(Box::new(request)))?;
    let Reply::Started { agent } = reply else {
        return Err(CommandError::from_reply(reply));
    };

    new_agent::show(places, client, &agent, afterwards)
}

/// Starts the agent, prints its result, and says yes only if it succeeded.
fn run_to_result(places: &Places, request: RunRequest) -> CommandResult {
    let is_plain_program = protocol::spec(request.protocol).is_plain_text();
    let mut client = launch::connect_or_start(places, Role::Bare)?;

    let mut reply = connection::call(&mut client, &Request::Run(Box::new(request)))?;
    while matches!(reply, Reply::Started { .. }) {
        reply = client.receive().map_err(connection::supervisor_lost)?;
    }

    let Reply::Finished {
        agent,
        run,
        outcome,
    } = reply
    else {
        return Err(CommandError::from_reply(reply));
    };

    // A plain program has no result, so what it printed stands in.
    if is_plain_program {
        tail::print_run(places, agent, run)?;
    }

    // A closed pipe must not pass for a success, so the outcome decides first.
    let printed = print_outcome(&outcome);

    if !outcome.ok {
        let reason = outcome.reason();
        let why = reason.as_deref().unwrap_or("it gave no reason");
        let ending = ending_of(&outcome);

        return Err(CommandError::no(format!("the run {ending}: {why}")));
    }

    if let Some(denial) = outcome.denial() {
        output::warn(format!("{denial}, so the work may not be done"));
    }

    printed
}

/// Says how a run that did not succeed ended, after "the run".
fn ending_of(outcome: &Outcome) -> &'static str {
    match outcome.fault {
        Some(Fault::RateLimit | Fault::ProviderDown) => "was deferred",
        Some(Fault::OutOfCredit) => "is blocked",
        None if outcome.retry_after.is_some() => "was deferred",
        Some(Fault::Auth | Fault::Budget | Fault::Interrupted) | None => "failed",
    }
}

/// Prints the result's output, or for a success that has none its summary.
fn print_outcome(outcome: &Outcome) -> CommandResult {
    let text = lenient::prose(&outcome.output);
    if !text.is_empty() {
        return output::verbatim(&text);
    }

    match &outcome.summary {
        Some(summary) if outcome.ok => output::verbatim(summary),
        _ => Ok(()),
    }
}
