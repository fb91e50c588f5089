//! `run` and `watch`: one more agent, without a config.

use std::path::Path;

use super::service::{self, Role};
use super::source::{Source, lost};
use super::{Failure, Outcome, Places, args, console, output};
use crate::api::{Reply, Request, RunRequest};
use crate::config::{self, AgentSpec};
use crate::link::Client;
use crate::model::{self, EndedBy, Watch, lenient};

pub fn run(places: &Places, args: args::Run) -> Outcome {
    let args::Run {
        protocol,
        prompt,
        name,
        url,
        detach,
        wait,
        command,
    } = args;
    let request = RunRequest {
        name: name.map(Into::into),
        protocol,
        prompt,
        command,
        url,
        cwd: std::env::current_dir()?,
        env: places.env.clone(),
        wait,
    };
    AgentSpec::for_run(
        crate::protocol::default_agent_name(&request).into(),
        request.clone(),
    )
    .map_err(|problem| Failure::Usage(problem.to_string()))?;
    let mut client = prepare(places, detach || wait)?;
    client
        .send(&Request::Run(Box::new(request)))
        .map_err(lost)?;
    loop {
        match client.receive().map_err(lost)? {
            Reply::Started { .. } if wait => {}
            Reply::Started { agent } => return started(places, client, agent.to_string(), detach),
            Reply::Finished {
                run,
                agent,
                outcome,
            } => {
                // A plain program has no result, so what it printed stands in.
                if crate::protocol::spec(protocol).is_plain_text() {
                    super::logs::tail(places, agent.to_string(), usize::MAX, false, Some(run))?;
                }
                return finished(&outcome);
            }
            reply => return Err(reply.into()),
        }
    }
}

fn finished(outcome: &model::Outcome) -> Outcome {
    let output = lenient::prose(&outcome.output);
    let printed = if output.is_empty() {
        Ok(())
    } else {
        output::verbatim(&output)
    };
    match (&outcome.summary, outcome.ok) {
        (Some(summary), true) if output.is_empty() => output::verbatim(summary),
        (_, true) => printed,
        (summary, false) => Err(Failure::No(format!(
            "the run failed: {}",
            summary.as_deref().unwrap_or("it gave no reason")
        ))),
    }
}

pub fn watch(places: &Places, args: args::Watch) -> Outcome {
    let header = |header: &String| {
        let (name, value) = header.split_once(':').ok_or(Failure::Usage(
            "a --header has no colon\nhelp: write it like 'Name: value'".into(),
        ))?;
        Ok((name.trim().to_owned(), value.trim().to_owned()))
    };
    let (source, name) = match args.source.split_once("://") {
        Some(("ws" | "wss" | "http" | "https", rest)) if rest.starts_with(|c| c != '/') => {
            let authority = rest.split(['/', '?']).next().unwrap_or_default();
            (
                args.source.clone(),
                authority.rsplit('@').next().unwrap_or_default().to_owned(),
            )
        }
        Some(_) => {
            let help = "help: give ws(s)://HOST, http(s)://HOST or a file's path";
            return Err(Failure::Usage(format!(
                "that is no address that can be watched\n{help}"
            )));
        }
        None => (
            std::path::absolute(&args.source)?.display().to_string(),
            stem(Path::new(&args.source)),
        ),
    };
    let watch = Watch {
        source,
        protocol: args.protocol,
        headers: args.header.iter().map(header).collect::<Outcome<_>>()?,
    };
    let stored = config::storable(&watch, &places.env, &Default::default());
    if config::has_lost_credential(&stored) {
        output::warn(
            "its credential is not stored, so this watch cannot outlast the supervisor\nhelp: export it, and write '${NAME}' in its place",
        );
    }
    let mut client = prepare(places, args.detach)?;
    let request = Request::Watch {
        name: args.name.clone().unwrap_or(name).into(),
        is_named: args.name.is_some(),
        watch,
        env: places.env.clone(),
    };
    match client.call(&request).map_err(lost)? {
        Reply::Started { agent } => started(places, client, agent.to_string(), args.detach),
        reply => Err(reply.into()),
    }
}

pub fn stem(path: &Path) -> String {
    path.file_stem()
        .map(|stem| stem.to_string_lossy().into_owned())
        .filter(|stem| stem != "-")
        .unwrap_or("log".into())
}

/// Nothing is started for a console that cannot open.
fn prepare(places: &Places, is_headless: bool) -> Outcome<Client> {
    if !is_headless {
        console::require_terminal("add --detach")?;
    }
    service::ensure(places, Role::Bare)
}

fn started(places: &Places, client: Client, agent: String, detach: bool) -> Outcome {
    let runs = Source::Live(client).snapshot(Request::Summary)?.runs;
    match runs
        .iter()
        .rfind(|run| run.agent == *agent)
        .filter(|run| run.ended_by == Some(EndedBy::SpawnError))
    {
        Some(run) => Err(Failure::No(format!(
            "{agent} {}",
            run.summary.as_deref().unwrap_or_default()
        ))),
        None if detach => output::line(&crate::text::plain(&agent)),
        None => console::open(
            places,
            console::options(places, &places.config_or_default(), Some(agent)),
        ),
    }
}
