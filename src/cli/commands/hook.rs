//! `hook claude`. It must never get in Claude Code's way, so whatever goes wrong, it exits 0 with no
//! decision.

use std::io;

use serde_json::Value;

use super::ask;
use crate::api::{Emission, Request};
use crate::cli::args::HookArgs;
use crate::cli::error::CommandResult;
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::link::Client;
use crate::model::{AgentName, Body, Event, Protocol, token_text};
use crate::os;
use crate::protocol::hook::{self, PermissionPrompt};

/// Relays one call of Claude Code's hook, or prints the settings that make it call.
pub fn hook(places: &Places, args: HookArgs) -> CommandResult {
    if args.print_settings {
        return print_settings(places);
    }

    // A Claude Code that we run ourselves already tells us everything.
    if !is_inside_our_claude(places) {
        let _ = relay(places, args.agent);
    }

    Ok(())
}

fn print_settings(places: &Places) -> CommandResult {
    let program = std::env::current_exe()?.display().to_string();
    let state = places.state.display().to_string();

    let words = [program.as_str(), "hook", "claude", "--state-dir", &state];
    let command = shlex::try_join(words).unwrap_or_else(|_| "dogwatch hook claude".into());

    output::warn("add this to ~/.claude/settings.json, or to a project's .claude/settings.json");
    output::json(&hook::settings(&command))
}

fn is_inside_our_claude(places: &Places) -> bool {
    let protocol = places.env.get("DOGWATCH_PROTOCOL");

    protocol.is_some_and(|protocol| protocol == Protocol::Claude.as_str())
}

/// Records what the call tells, and has the operator decide any prompt in it.
fn relay(places: &Places, name: Option<String>) -> CommandResult {
    let mut client = connection::require_for_agent(places)?;

    let call = hook::call(&read_call()?);
    let agent = AgentName::from(name.unwrap_or(call.agent));

    let mut events = Vec::new();
    if let Some(token_prefix) = &call.withdraws {
        events = withdrawals(&mut client, &agent, token_prefix)?;
    }
    events.extend(call.events);

    client.send(&Request::Learn(places.env.clone()))?;
    emit(&mut client, &agent, &events)?;

    match call.prompt {
        Some(prompt) => decide(places, &agent, prompt, &call.cwd),
        None => Ok(()),
    }
}

fn read_call() -> io::Result<Value> {
    serde_json::from_reader(io::stdin().lock()).map_err(|error| {
        output::warn(format!(
            "the hook expects Claude Code's JSON on stdin ({error})"
        ));

        error.into()
    })
}

/// Returns an event to close each open pause that has been answered in Claude Code's own terminal.
fn withdrawals(
    client: &mut Client,
    agent: &AgentName,
    token_prefix: &str,
) -> CommandResult<Vec<Event>> {
    let mut events = Vec::new();

    for pause in connection::summary(client)?.pauses {
        let is_ours = pause.is_open() && pause.agent == *agent;

        if is_ours && token_text(&pause.resume_token).starts_with(token_prefix) {
            events.push(Event::from(Body::PauseClosed {
                resume_token: pause.resume_token,
            }));
        }
    }

    Ok(events)
}

fn emit(client: &mut Client, agent: &AgentName, events: &[Event]) -> CommandResult {
    let lines = events.iter().map(|event| event.to_json(None, os::now()));

    let emission = Emission {
        id: os::nonce(),
        agent: agent.clone(),
        lines: lines.collect(),
        skipped: Vec::new(),
    };
    connection::call(client, &Request::Emit(emission))?;

    Ok(())
}

/// Puts the prompt's questions to the operator, and prints the decision once there is one.
fn decide(
    places: &Places,
    agent: &AgentName,
    mut prompt: PermissionPrompt,
    cwd: &str,
) -> CommandResult {
    for question in prompt.questions(cwd) {
        let closed = ask::raise_and_wait(places, agent.clone(), &question)?;
        let Some(answer) = closed.answer else {
            return Ok(());
        };

        if let Some(reply) = prompt.answer(&question.resume_token, &answer) {
            return output::line(&hook::decision(&reply).to_string());
        }
    }

    Ok(())
}
