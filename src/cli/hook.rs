//! `hook claude`. It must never get in Claude Code's way, so whatever goes wrong, it exits 0 with no decision.

use serde_json::Value;

use super::source::{self, Source};
use super::{Outcome, Places, ask, output};
use crate::api::{Emission, Request};
use crate::model::{Body, Event, token_text};
use crate::os;
use crate::protocol::hook::{self, PermissionPrompt};

pub fn print_settings(places: &Places) -> Outcome {
    let [program, state] =
        [&std::env::current_exe()?, &places.state].map(|path| path.display().to_string());
    let command = shlex::try_join([&*program, "hook", "claude", "--state-dir", &state])
        .unwrap_or("dogwatch hook claude".into());
    output::warn("add this to ~/.claude/settings.json, or to a project's .claude/settings.json");
    output::json(&hook::settings(&command))
}

pub fn hook(places: &Places, agent: Option<String>) -> Outcome {
    // A Claude Code that we run ourselves already tells us everything.
    if places
        .env
        .get("DOGWATCH_PROTOCOL")
        .is_none_or(|protocol| protocol != "claude")
    {
        let _ = relay(places, agent);
    }
    Ok(())
}

fn relay(places: &Places, agent: Option<String>) -> Outcome {
    let mut source = Source::Live(source::supervisor(places)?);
    let frame: Value = serde_json::from_reader(std::io::stdin().lock())
        .map_err(std::io::Error::from)
        .inspect_err(|error| {
            output::warn(&format!(
                "the hook expects Claude Code's JSON on stdin ({error})"
            ));
        })?;
    let call = hook::call(&frame);
    let agent = agent.unwrap_or(call.agent);
    let mut events: Vec<Event> = Vec::new();
    if let Some(prefix) = &call.withdraws {
        let pauses = source.snapshot(Request::Summary)?.pauses.into_iter();
        let answered = pauses.filter(|it| {
            it.is_open() && it.agent == *agent && token_text(&it.resume_token).starts_with(prefix)
        });
        events.extend(answered.map(|pause| {
            Event::from(Body::PauseClosed {
                resume_token: pause.resume_token,
            })
        }));
    }
    let lines = events
        .iter()
        .chain(&call.events)
        .map(|event| event.to_json(None, os::now()))
        .collect();
    if let Source::Live(client) = &mut source {
        client.send(&Request::Learn(places.env.clone()))?;
    }
    source.call(Request::Emit(Emission {
        id: os::nonce(),
        agent: agent.as_str().into(),
        lines,
        skipped: Vec::new(),
    }))?;
    call.prompt
        .map_or(Ok(()), |prompt| decide(places, &agent, prompt, &call.cwd))
}

fn decide(places: &Places, agent: &str, mut prompt: PermissionPrompt, cwd: &str) -> Outcome {
    for question in prompt.questions(cwd) {
        let (_, answer) = ask::wait_for_answer(
            places,
            source::supervisor(places)?,
            agent.into(),
            question.clone(),
        )?;
        let Some(answer) = answer else { break };
        if let Some(reply) = prompt.answer(&question.resume_token, &answer) {
            return output::line(&hook::decision(&reply).to_string());
        }
    }
    Ok(())
}
