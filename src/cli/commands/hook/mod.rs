//! `hook claude`. It must never get in Claude Code's way, so whatever goes wrong, it exits 0 with no
//! decision.

mod decide;
#[cfg(test)]
mod fuzz;
mod memory;
mod reporter;
mod sessions;
mod terminal;

use std::io;
use std::path::Path;

use self::decide::Decider;
use self::reporter::Reporter;
use self::sessions::Origin;
use crate::api::ListedSession;
use crate::cli::args::HookArgs;
use crate::cli::error::CommandResult;
use crate::cli::output;
use crate::cli::places::Places;
use crate::model::{AgentName, Protocol, packed};
use crate::os;
use crate::protocol::hook::{self, HookCall};

/// Relays one call of Claude Code's hook, or prints the settings that make it call.
pub fn hook(places: &Places, args: HookArgs) -> CommandResult {
    if args.print_settings {
        return print_settings(places);
    }

    // A Claude Code that we run ourselves already tells us everything.
    if !is_inside_our_claude(places) {
        let _ = relay(places, args.agent.map(AgentName::from));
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
fn relay(places: &Places, name: Option<AgentName>) -> CommandResult {
    let mut reporter = Reporter::connect(places)?;

    let call = read_call()?;
    let origin = origin_of(&call, name, reporter.listed_sessions()?, places);
    let visit = memory::update(&places.state, |it| it.visit(&call, &origin, os::now())).value;

    // They have been taken out of the memory, so nothing that can fail comes first.
    if !visit.notes.is_empty() {
        output::json_line(&hook::notes_for_model(call.event_name(), &visit.notes).to_string())?;
    }

    if let Some(session) = &visit.predecessor {
        let end = HookCall::end_of(session);
        let moment = end.moment();

        reporter.report(&visit.agent, &end, &moment, end.events_at(&moment))?;
    }
    reporter.report(&visit.agent, &call, &visit.moment, visit.events(&call))?;

    let Some(prompt) = call.prompt(&visit.project) else {
        return Ok(());
    };

    let decider = Decider {
        places,
        call: &call,
        visit: &visit,
        pid: origin.pid,
    };
    decider.decide(prompt)
}

fn read_call() -> io::Result<HookCall> {
    let frame = io::read_to_string(io::stdin()).and_then(|text| Ok(packed::parse(&text)?));

    if let Err(error) = &frame {
        output::warn(format!(
            "the hook expects Claude Code's JSON on stdin ({error})"
        ));
    }

    frame.map(HookCall::new)
}

/// Reads the variables that Claude Code gives a hook. They may be inherited from another session,
/// so each counts only where it fits the call.
fn origin_of(
    call: &HookCall,
    name: Option<AgentName>,
    listed: Vec<ListedSession>,
    places: &Places,
) -> Origin {
    let variable = |name: &str| places.env.get(name).map(String::as_str);

    let project = match variable("CLAUDE_PROJECT_DIR") {
        Some(project) if !project.is_empty() && Path::new(call.cwd()).starts_with(project) => {
            project
        }
        Some(_) | None => call.cwd(),
    };

    let mut pid = None;
    if variable("CLAUDE_CODE_SESSION_ID") == Some(call.session()) {
        pid = variable("CLAUDE_PID").and_then(|pid| pid.parse().ok());
    }

    Origin {
        name,
        project: project.into(),
        pid: pid.filter(|&pid| os::is_alive(pid)),
        listed,
    }
}
