//! What happens by the calendar: the daily report, and the marks of a supervisor that is alive.

use std::collections::BTreeMap;

use chrono::Days;

use super::world::World;
use super::{Effect, Engine, Launch, Purpose};
use crate::api::*;
use crate::model::*;

/// After a crash, the supervisor counts as away from its last such mark.
const ALIVE_EVERY: Span = Span::minutes(1);

impl World {
    fn report_due(&self) -> Option<Time> {
        let at = self.config.report_at.filter(|_| self.up)?;
        Some(
            self.meta
                .reported_until
                .map_or(self.now, |last| self.calendar().next_at(at, last)),
        )
    }

    pub fn calendar_deadline(&self) -> Option<Time> {
        self.report_due()
            .into_iter()
            .chain(self.meta.alive_at.map(|at| at + ALIVE_EVERY))
            .min()
    }

    pub fn tend_calendar(&mut self) {
        if self.closing
            || self
                .meta
                .alive_at
                .is_none_or(|at| at > self.now || at + ALIVE_EVERY <= self.now)
        {
            self.meta.edit().alive_at = Some(self.now);
            if !self.flaws.is_empty() && self.acts() {
                self.effects.push(Effect::Inspect);
            }
        }
        let Some(due) = self
            .report_due()
            .filter(|due| *due <= self.now && self.acts())
        else {
            return;
        };
        // Reports that were missed while down are caught up by one that covers them all.
        let later = |last: &Time| {
            Some(self.calendar().next_at(self.config.report_at?, *last))
                .filter(|next| *next <= self.now)
        };
        let until = std::iter::successors(Some(due), later)
            .last()
            .unwrap_or(due);
        if let Some(since) = self.meta.edit().reported_until.replace(until) {
            self.effects.push(Effect::WriteReport { since, until });
        }
    }

    pub fn send_report(&mut self, markdown: String) {
        if let Some(task) = self.config.report_command.clone().filter(|_| self.acts()) {
            self.launch(
                None,
                Launch {
                    input: Some(markdown),
                    ..Launch::new(Purpose::Report, "report", task)
                },
            );
        }
    }
}

impl Engine {
    pub fn span_of(&self, period: Period) -> (Time, Time) {
        let (calendar, now) = (self.world.calendar(), self.world.now);
        match period {
            Period::Today => (calendar.start_of(calendar.day_of(now)), now),
            Period::Day(day) => (
                calendar.start_of(day),
                calendar.start_of(day + Days::new(1)).min(now),
            ),
            Period::Between(since, until) => (since, until),
        }
    }

    /// The period's `totals` come from the store. What is waiting, and the causes, are as they stand now.
    pub fn report(&self, period: Period, totals: &[Tally]) -> Report {
        let (since, until) = self.span_of(period);
        let snapshot = self.snapshot(None);
        let mut sums: BTreeMap<(TallyKind, &str, &str), Amount> = BTreeMap::new();
        for it in totals.iter() {
            *sums.entry((it.kind, &it.agent, &it.name)).or_default() += it.amount;
        }
        let counts = |wanted: TallyKind| -> Vec<Count> {
            let of_kind = sums.iter().filter(|((kind, ..), _)| *kind == wanted);
            of_kind
                .map(|((_, agent, name), amount)| Count {
                    agent: (*agent).into(),
                    name: (*name).into(),
                    amount: *amount,
                })
                .collect()
        };
        let spent = counts(TallyKind::Spend);
        let delta = |metric: &MetricEntry| {
            let change = sums
                .get(&(TallyKind::Metric, &metric.agent, &metric.name))
                .copied()
                .unwrap_or_default();
            let gain = Some(metric.better.gain(change)).filter(|gain| gain.is_positive());
            let own = spent.iter().filter(|it| it.agent == metric.agent);
            let cost_per_outcome = own
                .filter_map(|it| Some((it.name.clone(), it.amount.per(gain?)?)))
                .collect();
            Delta {
                agent: metric.agent.clone(),
                name: metric.name.clone(),
                change,
                // Only today's total is kept.
                value: metric.value.filter(|_| metric.changed_at <= Some(until)),
                goal: metric.goal,
                cost_per_outcome,
            }
        };
        let deltas: Vec<Delta> = snapshot
            .metrics
            .iter()
            .filter(|metric| metric.first_at.is_some_and(|at| at <= until))
            .map(delta)
            .collect();
        let last_change = snapshot
            .metrics
            .iter()
            .filter_map(|it| it.changed_at.or(it.first_at))
            .max()
            .filter(|at| *at <= until);
        let agents = snapshot.agents.iter();
        let mut causes: Vec<Diagnosis> = agents
            .flat_map(|it| {
                it.causes.iter().map(|cause| Diagnosis {
                    agent: Some(it.name.clone()),
                    cause: cause.clone(),
                })
            })
            .collect();
        causes.sort_by_key(|diagnosis| diagnosis.cause.rank());
        let (waiting, settled): (Vec<_>, Vec<_>) = snapshot
            .findings
            .into_iter()
            .partition(|finding| finding.state.is_pending());
        let was_reported = |it: &FindingEntry| {
            it.action == REPORT && it.handled_at.is_some_and(|at| since <= at && at <= until)
        };
        Report {
            since,
            until,
            calendar: snapshot.calendar,
            flat_since: last_change
                .filter(|_| deltas.iter().all(|delta| delta.change == Amount::ZERO)),
            deltas,
            done: counts(TallyKind::Done),
            failed: counts(TallyKind::Failed),
            spent,
            reported: settled.into_iter().filter(was_reported).collect(),
            waiting,
            pauses: snapshot
                .pauses
                .into_iter()
                .filter(PauseEntry::is_open)
                .collect(),
            causes,
            checks: snapshot.checks,
            ..Report::default()
        }
        .with_totals()
    }
}
