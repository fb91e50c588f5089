//! What one console's views have in common, kept so that a long queue is not sorted for every frame.

use std::cmp::Reverse;

use crate::api::{FindingOrder, Query, contains};
use crate::engine::{Agent, Engine};
use crate::model::{AgentName, FindingId, FindingRow};
use crate::present::findings::shown_order;

/// Everything that a sorted list of findings depends on.
#[derive(PartialEq)]
struct SortedFor {
    agent: AgentName,
    removals: u64,
    version: u64,
    filter: String,
    order: FindingOrder,
}

/// One console's memory between views.
#[derive(Default)]
pub struct Viewer {
    sorted_for: Option<SortedFor>,
    findings: Vec<FindingId>,
}

impl Viewer {
    /// The agent's findings that pass the query's filter, in the query's order.
    pub(super) fn findings(
        &mut self,
        agent: &Agent,
        engine: &Engine,
        query: &Query,
    ) -> &[FindingId] {
        let wanted = Some(SortedFor {
            agent: agent.name().clone(),
            removals: engine.roster().removals(),
            version: agent.findings().version(),
            filter: query.finding_filter.to_lowercase(),
            order: query.finding_order,
        });

        if self.sorted_for != wanted {
            self.findings = sorted(agent, query);
            self.sorted_for = wanted;
        }

        &self.findings
    }
}

fn sorted(agent: &Agent, query: &Query) -> Vec<FindingId> {
    let all = agent.findings().shown();
    let mut rows: Vec<&FindingRow> = all
        .filter(|row| passes(row, &query.finding_filter))
        .collect();

    match query.finding_order {
        FindingOrder::Queue => rows.sort_by(|a, b| shown_order(a, b)),
        FindingOrder::Age => rows.sort_by_key(|row| row.queued_at),
        FindingOrder::Attempts => rows.sort_by_key(|row| Reverse(row.attempts)),
        // They come in the order of their ids.
        FindingOrder::Name => {}
    }

    rows.into_iter().map(|row| row.id.clone()).collect()
}

fn passes(row: &FindingRow, filter: &str) -> bool {
    let texts = [
        Some(row.id.as_str()),
        Some(row.action.as_str()),
        Some(row.state.as_str()),
        row.title.as_deref(),
        row.target.as_deref(),
    ];

    texts
        .into_iter()
        .flatten()
        .any(|text| contains(text, filter))
}

#[cfg(test)]
mod tests {
    use super::Viewer;
    use crate::present::view;
    use crate::testing::sim::*;

    #[test]
    fn a_new_agent_does_not_get_the_findings_of_a_forgotten_one_of_its_name() {
        let mut sim = Sim::watching("");
        let mut viewer = Viewer::default();
        let query = Query::default();

        sim.emit("a", [json!({"type": "finding", "id": "old"})]);
        view(&sim.engine, &query, &mut viewer);

        sim.command("a", Verb::Forget);
        sim.emit("a", [json!({"type": "finding", "id": "new"})]);

        let detail = view(&sim.engine, &query, &mut viewer).detail.unwrap();
        assert_eq!(detail.findings.rows[0].id, "new");
    }
}
