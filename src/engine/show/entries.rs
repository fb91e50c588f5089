//! Rows as the snapshot lists them.

use chrono::{Days, NaiveDate};

use crate::api::*;
use crate::config::Kind;
use crate::engine::Mode;
use crate::engine::agent::Agent;
use crate::engine::runs::Pulse;
use crate::engine::world::World;
use crate::model::*;

impl World {
    pub fn today(&self) -> NaiveDate {
        self.calendar().day_of(self.now)
    }

    pub fn pause_entry(&self, pause: &PauseRow) -> PauseEntry {
        let Question {
            resume_token,
            reason,
            message,
            detail,
            input,
            options,
            risky,
            ..
        } = pause.question.clone();
        let answer = pause.answer.as_ref();
        PauseEntry {
            id: pause.id.to_string(),
            agent: pause.agent.clone(),
            resume_token,
            reason,
            message,
            detail,
            options,
            input,
            risky,
            opened_at: pause.opened_at,
            expires_at: pause.expires_at,
            closed_at: pause.closed_at,
            state: pause.state,
            why: pause.why.clone(),
            decision: answer.map(|answer| answer.decision),
            note: answer.and_then(|answer| answer.note.clone()),
            option: answer.and_then(|answer| answer.option.clone()),
            by: pause.answered_by.clone(),
            answerable: pause.state == PauseState::Open && pause.route != Route::Nowhere,
            unconfirmed: self.pauses.unconfirmed.contains(&pause.id),
        }
    }
}

impl From<&RunRow> for RunEntry {
    fn from(run: &RunRow) -> Self {
        let RunRow {
            id,
            agent,
            finding,
            pid,
            started_at,
            ended_at,
            ok,
            summary,
            spend,
            exit_code,
            ended_by,
            ..
        } = run.clone();
        Self {
            id,
            agent,
            finding,
            pid,
            started_at,
            ended_at,
            ok,
            summary,
            spend,
            exit_code,
            ended_by,
        }
    }
}

impl From<&FindingRow> for FindingEntry {
    fn from(row: &FindingRow) -> Self {
        Self {
            agent: row.agent.clone(),
            id: row.id.clone(),
            action: row.action.clone(),
            target: row.target.clone(),
            title: row.title.clone(),
            priority: row.priority,
            state: row.state,
            attempts: row.attempts,
            not_before: row.not_before,
            why: row.why.clone(),
            queued_at: row.queued_at,
            handled_at: row.handled_at,
        }
    }
}

impl FindingRow {
    /// What is running, then what is stuck, then the queue in its own order, then what is settled.
    pub(super) fn shown_key(&self) -> impl Ord {
        (
            if self.is_in_queue() {
                FindingState::Queued
            } else {
                self.state
            },
            !self.is_actionable(),
            self.queue_key(),
        )
    }
}

impl Agent {
    pub fn entry(&self, world: &World) -> AgentEntry {
        let signs = &self.row.health;
        let Effort {
            runs, steps, spend, ..
        } = signs.effort.clone();
        let today = world.today();
        AgentEntry {
            name: self.name.clone(),
            verdict: self.judgement.verdict,
            causes: self.judgement.causes.clone(),
            spend_today: self
                .spend_over(today, today)
                .map(|(unit, amount)| (unit.to_owned(), amount))
                .collect(),
            skipped: self.row.skipped,
            last_skip: self.row.last_skip.clone(),
            doing: self.doing(world),
            held: self.row.held,
            configured: self.row.origin == Origin::Config,
            measured: self.is_measured(),
            last_event_at: self.row.last_event_at,
            last_progress_at: signs.moved_at,
            since_progress: SinceProgress {
                since: signs.moved_at.unwrap_or(self.row.first_seen),
                runs,
                steps,
                spend,
            },
        }
    }

    /// The units in which it spent on these days.
    pub(super) fn spend_over(
        &self,
        first: NaiveDate,
        last: NaiveDate,
    ) -> impl Iterator<Item = (&str, Amount)> {
        let units = self
            .days
            .iter()
            .filter(|((kind, _), _)| *kind == TallyKind::Spend);
        units.filter_map(move |((_, unit), days)| {
            Some((
                unit.as_str(),
                days.range(first..=last)
                    .map(|(_, it)| *it)
                    .reduce(|a, b| a + b)?,
            ))
        })
    }

    /// One amount for each day of the charts, ending today.
    pub(super) fn series(&self, kind: TallyKind, name: &str, today: NaiveDate) -> Vec<Amount> {
        let days = self.days.get(&(kind, name.to_owned()));
        let on = |back: u64| {
            days.and_then(|days| days.get(&(today - Days::new(back))))
                .copied()
                .unwrap_or_default()
        };
        (0..limits::CHART_DAYS as u64).rev().map(on).collect()
    }

    pub(super) fn finding_entries(&self) -> Vec<FindingEntry> {
        let mut rows: Vec<&FindingRow> = self.findings.values().collect();
        rows.sort_by(|a, b| a.shown_key().cmp(&b.shown_key()));
        rows.into_iter().map(FindingEntry::from).collect()
    }

    pub(super) fn metric_entry(&self, row: &MetricRow, world: &World) -> MetricEntry {
        let today = world.today();
        let days = self.series(TallyKind::Metric, &row.name, today);
        let known_on = |back: u64| {
            row.first_at
                .is_some_and(|at| world.calendar().day_of(at) <= today - Days::new(back))
        };
        let on = |back: usize| {
            days.iter()
                .rev()
                .nth(back)
                .copied()
                .filter(|_| known_on(back as u64))
        };
        let week = known_on(0).then(|| days.iter().rev().take(7).copied().sum::<Amount>());
        let gain = week
            .map(|week| row.better.gain(week))
            .filter(|gain| gain.is_positive());
        let spend = self.spend_over(today - Days::new(6), today);
        MetricEntry {
            agent: row.agent.clone(),
            name: row.name.clone(),
            value: row.value,
            goal: row.goal,
            better: row.better,
            today: on(0),
            yesterday: on(1),
            week,
            changed_at: row.changed_at,
            first_at: row.first_at,
            to_goal: row
                .goal
                .zip(row.value)
                .map(|(goal, value)| row.better.gain(goal - value).max(Amount::ZERO)),
            cost_per_outcome: spend
                .filter_map(|(unit, amount)| Some((unit.to_owned(), amount.per(gain?)?)))
                .collect(),
        }
    }

    /// A few words beside the verdict.
    pub(super) fn doing(&self, world: &World) -> String {
        let pulse = self
            .run
            .as_ref()
            .map(|run| (&run.pulse, world.clock(run.started_at)));
        match (self.judgement.verdict, self.judgement.causes.first()) {
            (Verdict::Waiting, _) => {
                let oldest = world.pauses.open().find(|pause| *pause.agent == *self.name);
                oldest.map_or(String::new(), |pause| {
                    words::age(world.now - pause.opened_at)
                })
            }
            (Verdict::Held, _) => "by the operator".into(),
            (Verdict::Working, _) => self.latest_gain(world),
            (Verdict::Active, _) => match (self.work.finding(), pulse) {
                (Some(finding), _) => finding.into(),
                (_, Some((Pulse::InTool(step, _) | Pulse::AfterTool(step, _), _))) => step.clone(),
                (_, Some((_, since))) => format!("since {since}"),
                _ => String::new(),
            },
            (Verdict::Idle, _) => self.why_idle(world),
            (Verdict::Done, _) => match self.row.finished {
                Some(Finish::Until) => "`until` holds",
                Some(Finish::MaxRuns) if self.spec.until.is_some() => {
                    "max_runs reached; `until` never held"
                }
                Some(Finish::MaxRuns) => "max_runs reached",
                Some(Finish::Stopped) => "stopped",
                None if self.goals_met() == Some(true) => "goal met",
                _ => "",
            }
            .into(),
            (_, cause) => {
                cause.map_or(String::new(), |cause| cause.code.as_str().replace('_', " "))
            }
        }
    }

    fn latest_gain(&self, world: &World) -> String {
        let Some((row, at)) = self
            .metrics
            .values()
            .filter_map(|row| Some((row, row.changed_at?)))
            .max_by_key(|(_, at)| *at)
        else {
            return String::new();
        };
        let today = self
            .days
            .get(&(TallyKind::Metric, row.name.clone()))
            .and_then(|days| days.get(&world.today()));
        today.map_or_else(
            || format!("moved {} ago", words::age(world.now - at)),
            |change| format!("{} today", words::signed(*change)),
        )
    }

    fn why_idle(&self, world: &World) -> String {
        match self.next_tick(world) {
            _ if !self.enabled
                && self.spec.kind != Kind::Observed
                && world.mode != Mode::Replay =>
            {
                "not started".into()
            }
            _ if self.row.finished.is_some() => "was rate limited, and is not restarted".into(),
            _ if self.work.is_scanning() => "scanning".into(),
            _ if self.process.is_some() => "awaits an instruction".into(),
            Some(at) => format!("next {}", world.clock(at)),
            None => self
                .row
                .last_event_at
                .map_or(String::new(), |at| format!("heard {}", world.clock(at))),
        }
    }
}
