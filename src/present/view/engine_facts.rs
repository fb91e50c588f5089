//! An engine as the source of a view, whether it is live, offline or replaying.

use std::cmp::Reverse;

use super::build::build_view;
use super::facts::{Facts, Header, Listed};
use super::feed::{latest_activity, lead_up};
use super::viewer::Viewer;
use crate::api::{
    AgentLine, Card, Detail, FindingEntry, PauseLine, Query, Series, Subject, View, Window,
};
use crate::engine::{Agent, Engine};
use crate::model::{
    AgentName, Diagnosis, FindingId, FindingRow, MetricRow, PauseRow, PauseState, Route, Spend,
    SpendMarks,
};
use crate::present::days::{chart, today};
use crate::present::{agent_line, entries};
use crate::present::{agents, budgets, burns, findings, metrics, own_plan, pauses, snapshot};

/// The rows that one console can show.
pub fn view(engine: &Engine, query: &Query, viewer: &mut Viewer) -> View {
    build_view(&mut EngineFacts { engine, viewer }, query)
}

struct EngineFacts<'a> {
    engine: &'a Engine,
    viewer: &'a mut Viewer,
}

impl<'a> Facts for EngineFacts<'a> {
    type Agent = &'a Agent;
    type Pause = &'a PauseRow;

    fn header(&self) -> Header {
        let engine = self.engine;

        Header {
            now: engine.now(),
            calendar: engine.config().calendar,
            spend_today: spend_today(engine),
            spend_marks: spend_marks_today(engine),
            worst: worst_fault(engine),
            warnings: snapshot::warnings(engine),
            is_discovering: engine.is_discovering(),
        }
    }

    fn agents(&self) -> Vec<Listed<&'a Agent>> {
        let listed = |agent: &'a Agent| Listed {
            name: agent.name().clone(),
            verdict: self.engine.judgement(agent.name()).verdict,
            turn_since: agent_line::turn_since(agent, self.engine),
            agent,
        };

        self.engine.roster().listed().map(listed).collect()
    }

    fn agent_line(&self, agent: &&'a Agent) -> AgentLine {
        agent_line::of(agent, self.engine)
    }

    fn last_message(&self, agent: &&'a Agent) -> Option<String> {
        agent.session().row().last_message.clone()
    }

    fn detail(&mut self, agent: &&'a Agent, query: &Query) -> Detail {
        let engine = self.engine;
        let summary = agent.findings().summary();
        let all_metrics = agent.metrics().all();

        let mut detail = Detail {
            agent: agents::entry(agent, engine),
            metrics: all_metrics.map(|row| series(row, agent, engine)).collect(),
            budgets: budgets::entries_of(agent, engine),
            burn: Vec::new(),
            findings: findings_around(self.viewer.findings(agent, engine, query), agent, query),
            actionable: summary.actionable + summary.tasks,
            reports: summary.reports,
            runs: Vec::new(),
            activity: latest_activity(agent, query, engine),
        };

        if query.deep {
            let runs = engine.runs().of_agent(agent.name());

            detail.runs = runs.map(snapshot::run_entry).collect();
        }

        // A discovered session's days are on show even while their pane is small.
        if query.deep || detail.agent.discovered {
            detail.burn = burns::burns(agent, engine);
        }

        detail
    }

    fn open_pauses(&self) -> Vec<&'a PauseRow> {
        self.engine.pauses().open().collect()
    }

    fn decided_pauses(&self) -> Vec<&'a PauseRow> {
        let now = self.engine.now();
        let all = self.engine.pauses().all();

        let mut decided: Vec<_> = all.filter(|it| it.state != PauseState::Open).collect();
        decided.sort_by_key(|pause| Reverse((pause.closed_at.unwrap_or(now), pause.id)));

        decided
    }

    fn has_id(&self, pause: &&'a PauseRow, id: &str) -> bool {
        id.parse() == Ok(pause.id)
    }

    fn agent_of<'p>(&self, pause: &'p &'a PauseRow) -> &'p AgentName {
        &pause.agent
    }

    fn pause_line(&self, pause: &&'a PauseRow) -> PauseLine {
        entries::pause_line(&pauses::entry(pause, self.engine))
    }

    fn card(&self, pause: &&'a PauseRow, query: &Query) -> Card {
        let agent = self.engine.roster().get(&pause.agent);

        let lead_up = match agent {
            Some(agent) if query.deep => lead_up(pause, agent, self.engine),
            Some(_) | None => Vec::new(),
        };

        Card {
            pause: pauses::entry(pause, self.engine),
            lead_up,
            is_held: agent.is_some_and(|agent| agent.lifecycle().is_held()),
            subject: subject_of(pause),
        }
    }
}

/// The worst fault of any listed agent. Between faults that are equally bad, the first name decides.
fn worst_fault(engine: &Engine) -> Option<Diagnosis> {
    let by_name = engine.roster().all();
    let listed = by_name.filter(|agent| agent.lifecycle().is_listed());

    let (name, cause) = listed
        .map(Agent::name)
        .filter_map(|name| Some((name, engine.judgement(name).causes.first()?)))
        .filter(|(_, cause)| cause.rank().is_fault())
        .min_by_key(|(_, cause)| cause.rank())?;

    Some(Diagnosis {
        agent: Some(name.clone()),
        cause: cause.clone(),
    })
}

fn spend_today(engine: &Engine) -> Spend {
    let today = today(engine);
    let mut total = engine.roster().departed_spend(today).spend;

    for agent in engine.roster().spenders() {
        for (unit, amount) in agent.tallies().spend_between(today, today) {
            *total.entry(unit).or_default() += amount;
        }
    }

    total
}

fn spend_marks_today(engine: &Engine) -> SpendMarks {
    let today = today(engine);
    let agents = engine.roster().spenders();

    agents
        .map(|agent| agent.tallies().spend_marks_between(today, today))
        .chain([engine.roster().departed_spend(today).marks])
        .sum()
}

fn series(row: &MetricRow, agent: &Agent, engine: &Engine) -> Series {
    let change_on = |day| agent.tallies().change_or_past_on(&row.name, day);

    Series {
        metric: metrics::entry(row, agent, engine),
        days: chart(today(engine), change_on),
    }
}

/// A row of an agent's findings.
enum FindingsRow<'a> {
    OfPlan(&'a FindingEntry),
    OfQueue(&'a FindingId),
}

/// The steps of the agent's own plan come first, and then the `sorted` findings of its queue.
fn findings_around(sorted: &[FindingId], agent: &Agent, query: &Query) -> Window<FindingEntry> {
    let plan = own_plan::entries_for(agent, query);

    let mut rows: Vec<FindingsRow> = plan.iter().map(FindingsRow::OfPlan).collect();
    rows.extend(sorted.iter().map(FindingsRow::OfQueue));

    let has_id = |row: &FindingsRow, id: &str| match row {
        FindingsRow::OfPlan(entry) => entry.id == *id,
        FindingsRow::OfQueue(known) => **known == *id,
    };

    let entry = |row: &FindingsRow| match row {
        FindingsRow::OfPlan(entry) => FindingEntry::clone(entry),
        // The ids were sorted from this very version of the findings, so each is there.
        FindingsRow::OfQueue(id) => match agent.findings().get(id) {
            Some(row) => findings::entry(row),
            None => findings::entry(&FindingRow::default()),
        },
    };

    Window::around(&rows, &query.finding, query.reach, has_id, entry)
}

fn subject_of(pause: &PauseRow) -> Subject {
    if let Some(call) = &pause.question.tool_call {
        Subject::ToolCall(call.as_ref().clone())
    } else if let Route::Gate(gate) = &pause.route {
        Subject::Gate(gate.clone())
    } else {
        Subject::Unstated
    }
}
