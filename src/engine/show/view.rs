//! The rows that one console can show.

use super::activity::activity;
use crate::api::*;
use crate::engine::Engine;
use crate::engine::agent::Agent;
use crate::model::*;
use crate::present::{Facts, Header, Listed, build_view};

const LEAD_UP: usize = 8;

/// What one console's views have in common, kept so that a long queue is not sorted for every frame.
#[derive(Default)]
pub struct Viewer {
    sorted_for: Option<(AgentName, u64, String, FindingOrder)>,
    findings: Vec<FindingId>,
}

impl Viewer {
    fn sort(&mut self, agent: &Agent, query: &Query) {
        let wanted = Some((
            agent.name.clone(),
            agent.findings.version,
            query.finding_filter.to_lowercase(),
            query.finding_order,
        ));
        if self.sorted_for == wanted {
            return;
        }
        let matches = |row: &&FindingRow| {
            let texts = [
                Some(row.id.as_str()),
                Some(&row.action),
                Some(row.state.as_str()),
                row.title.as_deref(),
                row.target.as_deref(),
            ];
            texts
                .into_iter()
                .flatten()
                .any(|text| contains(text, &query.finding_filter))
        };
        let mut rows: Vec<&FindingRow> = agent.findings.values().filter(matches).collect();
        match query.finding_order {
            FindingOrder::Queue => rows.sort_by(|a, b| a.shown_key().cmp(&b.shown_key())),
            FindingOrder::Age => rows.sort_by_key(|row| row.queued_at),
            FindingOrder::Attempts => rows.sort_by_key(|row| std::cmp::Reverse(row.attempts)),
            FindingOrder::Name => {}
        }
        (self.findings, self.sorted_for) =
            (rows.into_iter().map(|row| row.id.clone()).collect(), wanted);
    }
}

// SHIM: the engine as a source of facts, until `present` reads the engine's owners itself.
struct EngineFacts<'a> {
    engine: &'a Engine,
    viewer: &'a mut Viewer,
}

impl<'a> Facts for EngineFacts<'a> {
    type Agent = &'a Agent;
    type Pause = &'a PauseRow;

    fn header(&self) -> Header {
        let world = &self.engine.world;
        let today = world.today();
        // By name, which decides between faults that are equally bad.
        let by_name = || self.engine.agents.values().filter(|agent| agent.is_listed);

        let mut spend = std::collections::BTreeMap::<&str, Amount>::new();
        for (unit, amount) in by_name().flat_map(|agent| agent.spend_over(today, today)) {
            *spend.entry(unit).or_default() += amount;
        }

        Header {
            now: world.now,
            calendar: *world.calendar(),
            spend_today: spend
                .into_iter()
                .map(|(unit, amount)| (unit.to_owned(), amount))
                .collect(),
            worst: worst_cause(by_name().map(|it| (&*it.name, &it.judgement.causes[..]))),
            warnings: self.engine.warnings(),
        }
    }

    fn agents(&self) -> Vec<Listed<&'a Agent>> {
        let listed = |agent: &'a Agent| Listed {
            name: agent.name.clone(),
            verdict: agent.judgement.verdict,
            agent,
        };

        self.engine.shown().map(listed).collect()
    }

    fn doing(&self, agent: &&'a Agent) -> String {
        agent.doing(&self.engine.world)
    }

    fn detail(&mut self, agent: &&'a Agent, query: &Query) -> Detail {
        self.engine.detail(agent, query, self.viewer)
    }

    fn open_pauses(&self) -> Vec<&'a PauseRow> {
        self.engine.world.pauses.open().collect()
    }

    fn decided_pauses(&self) -> Vec<&'a PauseRow> {
        let world = &self.engine.world;
        let rows = world.pauses.rows.values();

        let mut decided: Vec<_> = rows.filter(|it| it.state != PauseState::Open).collect();
        decided.sort_by_key(|it| std::cmp::Reverse((it.closed_at.unwrap_or(world.now), it.id)));

        decided
    }

    fn has_id(&self, pause: &&'a PauseRow, id: &str) -> bool {
        id.parse() == Ok(pause.id)
    }

    fn pause_line(&self, pause: &&'a PauseRow) -> PauseLine {
        PauseLine::from(&self.engine.world.pause_entry(pause))
    }

    fn card(&self, pause: &&'a PauseRow, query: &Query) -> Card {
        let agent = self.engine.agents.get(pause.agent.as_str());

        let feed = agent.into_iter().flat_map(|agent| agent.feed.iter().rev());
        let mut lead_up: Vec<Activity> = feed
            .filter(|line| query.deep && line.at <= pause.opened_at)
            .filter_map(|line| activity(line, false))
            .filter(|entry| !matches!(entry.tone, Tone::Ask | Tone::Quiet))
            .take(LEAD_UP)
            .collect();
        lead_up.reverse();

        Card {
            pause: self.engine.world.pause_entry(pause),
            lead_up,
            subject: match (&pause.question.tool_call, &pause.route) {
                (Some(call), _) => Subject::ToolCall((**call).clone()),
                (None, Route::Gate(gate)) => Subject::Gate(gate.clone()),
                _ => Subject::Unstated,
            },
            is_held: agent.is_some_and(|agent| agent.row.held),
        }
    }
}

impl Engine {
    pub fn view(&self, query: &Query, viewer: &mut Viewer) -> View {
        let mut facts = EngineFacts {
            engine: self,
            viewer,
        };

        build_view(&mut facts, query)
    }

    fn detail(&self, agent: &Agent, query: &Query, viewer: &mut Viewer) -> Detail {
        let world = &self.world;
        viewer.sort(agent, query);
        let series = |row: &MetricRow| Series {
            metric: agent.metric_entry(row, world),
            days: agent.series(TallyKind::Metric, &row.name, world.today()),
        };
        let finding = |id: &FindingId| {
            agent
                .findings
                .get(id)
                .map_or_else(|| (&FindingRow::default()).into(), FindingEntry::from)
        };
        let configured = agent
            .spec
            .budgets()
            .into_iter()
            .flat_map(|name| self.budget_entries(name, Some(agent)));
        let runs = world
            .runs
            .values()
            .rev()
            .filter(|run| query.deep && *run.agent == *agent.name);
        let entries = agent
            .feed
            .iter()
            .rev()
            .filter_map(|line| activity(line, query.deep));
        let mut activity: Vec<Activity> = entries
            .take(if query.deep { usize::MAX } else { query.reach })
            .collect();
        activity.reverse();
        Detail {
            agent: agent.entry(world),
            metrics: agent.metrics.values().map(series).collect(),
            budgets: configured
                .chain(agent.own_budget_entries(world.now))
                .collect(),
            burn: if query.deep {
                self.burn(agent)
            } else {
                Vec::new()
            },
            findings: Window::around(
                &viewer.findings,
                &query.finding,
                query.reach,
                |known, id| known == id,
                finding,
            ),
            actionable: agent.summary.actionable,
            reports: agent.summary.reports,
            runs: runs.map(RunEntry::from).collect(),
            activity,
        }
    }
}
