//! Picks the rows that one console can show.

use std::collections::BTreeMap;

use super::facts::{Facts, Listed};
use super::pause_rows::{CardScope, PauseRows};
use crate::api::{AgentLine, OtherAgents, Query, TurnLine, View, Window, YOUR_TURN, contains};
use crate::model::{AgentName, Diagnosis, Verdict};

/// Returns what a console with this query shows.
pub fn build_view<F: Facts>(facts: &mut F, query: &Query) -> View {
    let header = facts.header();
    let all = facts.agents();

    let passes = |agent: &&Listed<F::Agent>| passes_filter(agent, &query.agent_filter);
    let listed: Vec<_> = all.iter().filter(passes).collect();
    let agents = agent_window(facts, &listed, query);

    let selected = listed.get(agents.selected).copied();
    let detail = selected.map(|selected| facts.detail(&selected.agent, query));
    let selected = selected.map(|selected| &selected.name);

    let scope = if query.card_stays_with_agent && !all.is_empty() {
        CardScope::Of(selected)
    } else {
        CardScope::Anyone
    };
    let pauses = PauseRows::pick(facts, query, scope);

    // A turn that ends in a fault rings too, and is then counted as that fault.
    let newest_turn = all.iter().max_by_key(|agent| agent.turn_since);
    let in_turn = || all.iter().filter(|agent| agent.is_shown_in_turn());
    let others_in_turn = || others_from(&all, selected).filter(|it| it.is_shown_in_turn());

    let others = OtherAgents {
        pause: pauses.next_of_others,
        pause_count: pauses.count_of_others,
        turn: others_in_turn().next().and_then(|it| turn_line(facts, it)),
        turn_count: others_in_turn().count(),
        faulty: next_faulty(&all, selected, header.worst.as_ref()),
    };

    View {
        serial: query.serial,
        now: header.now,
        calendar: header.calendar,
        verdicts: count_verdicts(all.iter()),
        spend_today: header.spend_today,
        spend_marks: header.spend_marks,
        worst: header.worst,
        warnings: header.warnings,
        is_discovering: header.is_discovering,
        agents,
        pauses: pauses.open,
        oldest_pause: pauses.oldest,
        newest_pause: pauses.newest,
        turns: count_verdicts(in_turn()),
        newest_turn: newest_turn.and_then(|agent| turn_line(facts, agent)),
        others,
        card: pauses.card,
        decided: pauses.decided,
        detail,
        replay: None,
    }
}

fn count_verdicts<'a, A: 'a>(
    agents: impl Iterator<Item = &'a Listed<A>>,
) -> BTreeMap<Verdict, usize> {
    let mut counts = BTreeMap::new();

    for agent in agents {
        *counts.entry(agent.verdict).or_default() += 1;
    }

    counts
}

/// Whether the filter is a part of the agent's name, or the whole of how it stands.
fn passes_filter<A>(agent: &Listed<A>, filter: &str) -> bool {
    contains(&agent.name, filter)
        || agent.verdict.as_str() == filter
        || (agent.is_shown_in_turn() && filter == YOUR_TURN)
}

fn agent_window<F: Facts>(
    facts: &F,
    agents: &[&Listed<F::Agent>],
    query: &Query,
) -> Window<AgentLine> {
    let has_name = |listed: &&Listed<F::Agent>, name: &str| listed.name == name;
    let line = |listed: &&Listed<F::Agent>| facts.agent_line(&listed.agent);

    Window::around(agents, &query.agent, query.reach, has_name, line)
}

/// Returns every agent but the selected one, from the one after it and going round.
fn others_from<'a, A>(
    all: &'a [Listed<A>],
    selected: Option<&AgentName>,
) -> impl Iterator<Item = &'a Listed<A>> + use<'a, A> {
    let place = all.iter().position(|agent| Some(&agent.name) == selected);

    let (before, after) = match place {
        Some(place) => (&all[..place], &all[place + 1..]),
        None => (all, &all[..0]),
    };

    after.iter().chain(before)
}

fn turn_line<F: Facts>(facts: &F, listed: &Listed<F::Agent>) -> Option<TurnLine> {
    Some(TurnLine {
        agent: listed.name.clone(),
        since: listed.turn_since?,
        last_message: facts.last_message(&listed.agent),
    })
}

/// Returns the agent with the worst fault or, from a faulty agent, the next faulty one.
fn next_faulty<A>(
    all: &[Listed<A>],
    selected: Option<&AgentName>,
    worst: Option<&Diagnosis>,
) -> Option<AgentName> {
    let worst = worst?.agent.as_ref();
    let is_faulty = |agent: &&Listed<A>| agent.verdict.is_fault() || Some(&agent.name) == worst;

    let mut faulty = all.iter().filter(is_faulty);
    if !faulty.any(|agent| Some(&agent.name) == selected) {
        return worst.cloned();
    }

    let next = others_from(all, selected).find(is_faulty)?;

    Some(next.name.clone())
}
