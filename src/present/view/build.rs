//! Picks the rows that one console can show.

use std::collections::BTreeMap;

use super::facts::{Facts, Listed};
use crate::api::{AgentLine, Card, PauseLine, Query, View, Window, contains};
use crate::model::Verdict;

/// With no list of pauses on screen, a console needs only the pause on each side, to step to it.
const NEIGHBOURING_PAUSES: usize = 1;
/// A console learns from the latest decided pauses how its own answers ended, so it always gets a few.
const FEWEST_DECIDED_PAUSES: usize = 3;

/// Returns what a console with this query shows.
pub fn build_view<F: Facts>(facts: &mut F, query: &Query) -> View {
    let header = facts.header();

    let mut listed = facts.agents();
    let verdicts = count_verdicts(&listed);

    listed.retain(|agent| passes_filter(agent, &query.agent_filter));
    let agents = agent_window(facts, &listed, query);
    let detail = listed
        .get(agents.selected)
        .map(|selected| facts.detail(&selected.agent, query));

    let pauses = PauseRows::pick(facts, query);

    View {
        serial: query.serial,
        now: header.now,
        calendar: header.calendar,
        verdicts,
        spend_today: header.spend_today,
        spend_marks: header.spend_marks,
        worst: header.worst,
        warnings: header.warnings,
        agents,
        pauses: pauses.open,
        newest_pause: pauses.newest,
        card: pauses.card,
        decided: pauses.decided,
        detail,
        replay: None,
    }
}

fn count_verdicts<A>(agents: &[Listed<A>]) -> BTreeMap<Verdict, usize> {
    let mut counts = BTreeMap::new();

    for agent in agents {
        *counts.entry(agent.verdict).or_default() += 1;
    }

    counts
}

/// Whether the filter is a part of the agent's name, or the whole of its verdict.
fn passes_filter<A>(agent: &Listed<A>, filter: &str) -> bool {
    contains(&agent.name, filter) || agent.verdict.as_str() == filter
}

fn agent_window<F: Facts>(
    facts: &F,
    agents: &[Listed<F::Agent>],
    query: &Query,
) -> Window<AgentLine> {
    let has_name = |listed: &Listed<F::Agent>, name: &str| listed.name == name;
    let line = |listed: &Listed<F::Agent>| AgentLine {
        name: listed.name.clone(),
        verdict: listed.verdict,
        doing: facts.doing(&listed.agent),
        stopped: facts.was_stopped(&listed.agent),
    };

    Window::around(agents, &query.agent, query.reach, has_name, line)
}

/// The part of a view that is about pauses.
struct PauseRows {
    open: Window<PauseLine>,
    newest: Option<PauseLine>,
    card: Option<Card>,
    decided: Vec<PauseLine>,
}

impl PauseRows {
    fn pick<F: Facts>(facts: &F, query: &Query) -> Self {
        let open = facts.open_pauses();
        let decided = facts.decided_pauses();

        let reach = if query.deep {
            query.reach
        } else {
            NEIGHBOURING_PAUSES
        };
        let has_id = |pause: &F::Pause, id: &str| facts.has_id(pause, id);
        let line = |pause: &F::Pause| facts.pause_line(pause);
        let window = Window::around(&open, &query.pause, reach, has_id, line);

        // The pause that was asked for stays on the card once it has closed, so that the console
        // can say how it ended.
        let asked_for = query.pause.id.as_deref();
        let just_closed = asked_for.and_then(|id| decided.iter().find(|pause| has_id(pause, id)));
        let on_card = just_closed.or(open.get(window.selected));

        let most_decided = reach.max(FEWEST_DECIDED_PAUSES);

        Self {
            open: window,
            newest: open.last().map(line),
            card: on_card.map(|pause| facts.card(pause, query)),
            decided: decided.iter().take(most_decided).map(line).collect(),
        }
    }
}
