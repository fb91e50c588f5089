//! An agent's row in a console's list.

use super::agents;
use crate::api::AgentLine;
use crate::engine::{Agent, Engine};
use crate::model::Time;

pub fn of(agent: &Agent, engine: &Engine) -> AgentLine {
    let entry = agents::entry(agent, engine);

    AgentLine {
        name: entry.name,
        verdict: entry.verdict,
        doing: entry.doing,
        stopped: entry.stopped,
        your_turn: entry.your_turn,
        task: entry.identity.task,
        spend_today: entry.spend_today,
        spend_marks: entry.spend_marks,
        ..AgentLine::default()
    }
}

/// Returns when an agent's last turn ended, if it waits for its next prompt.
pub fn turn_since(agent: &Agent, engine: &Engine) -> Option<Time> {
    if !engine.is_your_turn(agent) {
        return None;
    }

    let latest = engine.runs().of_agent(agent.name()).next();
    let ended_at = latest.and_then(|run| run.ended_at);

    Some(ended_at.unwrap_or(agent.lifecycle().first_seen()))
}
