//! An agent's row in a console's list.

mod assignment;
mod hours;
#[cfg(test)]
mod tests;
mod today;

use std::collections::BTreeMap;

use super::agents;
use crate::api::{AgentDay, AgentLine};
use crate::engine::{Agent, Engine};
use crate::model::{AgentName, Time};

pub fn of(agent: &Agent, engine: &Engine) -> AgentLine {
    AgentLine::new(agents::entry(agent, engine), day(agent, engine))
}

/// Returns every listed agent's day, from which a fleet's console makes its rows.
pub fn agent_days(engine: &Engine) -> BTreeMap<AgentName, AgentDay> {
    let agents = engine.roster().listed();

    agents
        .map(|agent| (agent.name().clone(), day(agent, engine)))
        .collect()
}

fn day(agent: &Agent, engine: &Engine) -> AgentDay {
    let turn_since = turn_since(agent, engine);

    AgentDay {
        since: trouble_since(agent, engine).or(turn_since),
        turn_since,
        repository: assignment::repository(agent),
        task: assignment::task(agent, engine),
        hours: hours::of(agent, engine),
        today: today::change(agent, engine),
    }
}

/// Returns when its oldest open pause began, or else the fault or question that its verdict names.
fn trouble_since(agent: &Agent, engine: &Engine) -> Option<Time> {
    if !engine.judgement(agent.name()).verdict.needs_attention() {
        return None;
    }

    let own_pauses = engine
        .pauses()
        .open()
        .filter(|it| it.agent == *agent.name());
    let oldest = own_pauses.map(|pause| pause.opened_at).min();

    oldest.or(agent.day().hindered_since())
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
