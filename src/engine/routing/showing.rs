//! Passes on what is only there to be looked at: to an agent's feed, and to its tail.

use std::path::Path;

use crate::engine::effect::Effect;
use crate::engine::outbox::Outbox;
use crate::engine::roster::Roster;
use crate::model::{AgentName, Fact, PrintedLines, SpokenPiece, Time, limits, words};
use crate::protocol;

/// Logs the prompt that a run is given, and the name of the file that it was in.
pub fn log_prompt(agent: &AgentName, text: String, path: Option<&Path>, out: &mut Outbox) {
    let name = path.and_then(Path::file_name);

    let fact = Fact::Prompt {
        text: words::clip(&out.mask().hide(text), limits::PROSE),
        file: name.map(|name| out.mask().hide(name.to_string_lossy().into_owned())),
    };
    out.fact(agent, fact);
}

/// Gives each feed what has been logged, and each tail the output of the commands that have ended.
pub fn fill_feeds(roster: &mut Roster, out: &mut Outbox) {
    for logged in out.drain_logged_events() {
        let agent = logged.agent.clone();
        let at = logged.at;

        if let Some(printed) = roster.add_to_feed(logged) {
            show_output(agent, printed, at, out);
        }
    }
}

/// Adds pieces of messages to an agent's feed, after the events that came before them.
pub fn show_speech(
    agent: &AgentName,
    pieces: Vec<SpokenPiece>,
    roster: &mut Roster,
    out: &mut Outbox,
) {
    if pieces.is_empty() {
        return;
    }

    fill_feeds(roster, out);

    if let Some(agent) = roster.edit_quietly(agent) {
        for piece in pieces {
            agent.feed_mut().add_spoken(piece, out.now());
        }
    }
}

/// Adds a command's output to its agent's tail. It belongs to no run's, which is evidence of how
/// the agent's own process fared.
pub fn show_output(agent: AgentName, printed: PrintedLines, at: Time, out: &mut Outbox) {
    let source = protocol::short_command(&out.mask().hide(printed.command));

    out.effect(Effect::Stderr {
        agent,
        source,
        text: printed.lines,
        at,
    });
}
