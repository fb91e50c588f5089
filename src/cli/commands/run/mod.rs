//! `run`: one more agent, without a config.

mod prompt;
mod wait;

use std::path::Path;

use self::prompt::UnreadStdin;
use super::new_agent::{self, Afterwards};
use crate::api::{Reply, Request, RunRequest};
use crate::cli::args::{RunArgs, STDIN};
use crate::cli::connection;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::config::AgentSpec;
use crate::model::AgentName;
use crate::protocol;

/// Starts an agent in this folder and environment.
pub fn run(places: &Places, args: RunArgs) -> CommandResult {
    let prompt = match &args.prompt_file {
        Some(path) => Some(prompt::read(path)?),
        None => args.prompt,
    };

    // A loop reads its prompt for each run, as a configured one does. A pipe can be read only once.
    let mut prompt_file = None;
    if args.until.is_some()
        && let Some(path) = &args.prompt_file
    {
        prompt_file = prompt::lasting_path(path);
    }

    let request = RunRequest {
        name: args.name.map(AgentName::from),
        protocol: args.protocol,
        prompt,
        command: args.command,
        url: args.url,
        cwd: std::env::current_dir()?,
        env: places.env.clone(),
        wait: args.wait,
        jq: args.jq,
        timeout: args.timeout.and_then(|timeout| timeout.to_std().ok()),
        prompt_file,
        until: args.until,
        budget: args.budget,
        session: args.session,
    };

    // A request that makes no sense is refused before a supervisor is started for it.
    let name = protocol::default_agent_name(&request);
    AgentSpec::for_run(name.into(), request.clone()).map_err(CommandError::Usage)?;

    prompt::check(&request)?;

    let mut unread_stdin = None;
    if args.prompt_file.as_deref() != Some(Path::new(STDIN)) {
        unread_stdin = Some(UnreadStdin::check());
    }

    let result = if args.wait {
        wait::run_to_result(places, request)
    } else if args.detach {
        start(places, request, Afterwards::Detach)
    } else {
        start(places, request, Afterwards::OpenConsole)
    };

    if let Some(stdin) = unread_stdin {
        stdin.check_again();
    }
    result
}

fn start(places: &Places, request: RunRequest, afterwards: Afterwards) -> CommandResult {
    let mut client = new_agent::connect(places, afterwards)?;

    let reply = connection::call(&mut client, &Request::Run(Box::new(request)))?;
    let Reply::Started { agent } = reply else {
        return Err(CommandError::from_reply(reply));
    };

    new_agent::show(places, client, &agent, afterwards)
}
