//! The rows that one console can show.

use super::activity::activity;
use crate::api::*;
use crate::engine::Engine;
use crate::engine::agent::Agent;
use crate::model::*;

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

impl Engine {
    pub fn view(&self, query: &Query, viewer: &mut Viewer) -> View {
        let (world, today) = (&self.world, self.world.today());
        let mut view = View {
            serial: query.serial,
            now: world.now,
            calendar: *world.calendar(),
            ..View::default()
        };
        let mut spend = std::collections::BTreeMap::<&str, Amount>::new();
        for agent in self.agents.values().filter(|agent| agent.is_listed) {
            *view.verdicts.entry(agent.judgement.verdict).or_default() += 1;
            for (unit, amount) in agent.spend_over(today, today) {
                *spend.entry(unit).or_default() += amount;
            }
        }
        view.spend_today = spend
            .into_iter()
            .map(|(unit, amount)| (unit.to_owned(), amount))
            .collect();
        if view
            .verdicts
            .keys()
            .any(|verdict| *verdict <= Verdict::Spinning)
        {
            view.worst = worst_cause(
                self.agents
                    .values()
                    .filter(|it| it.is_listed)
                    .map(|it| (&*it.name, &it.judgement.causes[..])),
            );
        }
        view.warnings = self.warnings();

        let matches = |name: &&AgentName| {
            contains(name, &query.agent_filter)
                || self
                    .agents
                    .get(*name)
                    .is_some_and(|it| it.judgement.verdict.as_str() == query.agent_filter)
        };
        let names: Vec<&AgentName> = self.listed.iter().filter(matches).collect();
        view.agents = Window::around(
            &names,
            &query.agent,
            query.reach,
            |name, id| ***name == *id,
            |name| {
                let agent = self.agents.get(*name);
                let (verdict, doing) = agent
                    .map(|agent| (agent.judgement.verdict, agent.doing(world)))
                    .unwrap_or_default();
                AgentLine {
                    name: (*name).clone(),
                    verdict,
                    doing,
                }
            },
        );
        let selected = names
            .get(view.agents.selected)
            .and_then(|name| self.agents.get(*name));
        view.detail = selected.map(|agent| self.detail(agent, query, viewer));
        self.add_pauses(query, &mut view);
        view
    }

    fn add_pauses(&self, query: &Query, view: &mut View) {
        let world = &self.world;
        let line = |pause: &PauseRow| PauseLine::from(&world.pause_entry(pause));
        let open: Vec<&PauseRow> = world.pauses.open().collect();
        let reach = if query.deep { query.reach } else { 1 };
        let wanted: Option<PauseId> = query.pause.id.as_deref().and_then(|id| id.parse().ok());
        view.pauses = Window::around(
            &open,
            &query.pause,
            reach,
            |pause, _| Some(pause.id) == wanted,
            |pause| line(pause),
        );
        view.newest_pause = open.last().map(|pause| line(pause));
        // The pause that was asked for stays on the card once it has closed, so that the console can say how it ended.
        let on_card = wanted
            .and_then(|id| world.pauses.rows.get(&id))
            .or(open.get(view.pauses.selected).copied());
        view.card = on_card.map(|pause| {
            let feed = self
                .agents
                .get(pause.agent.as_str())
                .into_iter()
                .flat_map(|agent| agent.feed.iter().rev());
            let before = feed
                .filter(|line| query.deep && line.at <= pause.opened_at)
                .filter_map(|line| activity(line, false));
            let mut lead_up: Vec<Activity> = before
                .filter(|entry| !matches!(entry.tone, Tone::Ask | Tone::Quiet))
                .take(LEAD_UP)
                .collect();
            lead_up.reverse();
            let is_held = self
                .agents
                .get(pause.agent.as_str())
                .is_some_and(|agent| agent.row.held);
            Card {
                pause: world.pause_entry(pause),
                lead_up,
                subject: match (&pause.question.tool_call, &pause.route) {
                    (Some(call), _) => Subject::ToolCall((**call).clone()),
                    (None, Route::Gate(gate)) => Subject::Gate(gate.clone()),
                    _ => Subject::Unstated,
                },
                is_held,
            }
        });
        let mut decided: Vec<&PauseRow> = world
            .pauses
            .rows
            .values()
            .filter(|pause| pause.state != PauseState::Open)
            .collect();
        decided.sort_by_key(|pause| {
            std::cmp::Reverse((pause.closed_at.unwrap_or(world.now), pause.id))
        });
        view.decided = decided.into_iter().take(reach.max(3)).map(line).collect();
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
