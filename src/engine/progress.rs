//! Outcomes: metrics from events, files, commands and git, and the effort that has gone in since one last moved.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Days;

use super::agent::Agent;
use super::table::Alarm;
use super::world::World;
use super::{Effect, Launch, Purpose};
use crate::config::{MetricSource, Program, Task};
use crate::model::*;

const READ_EVERY: Span = Span::minutes(1);
/// A flaw or an unreadable file is looked at more often, so that its cause clears soon after it is mended.
const RECHECK_EVERY: Span = Span::seconds(5);
/// Enough for the charts and for a calendar month.
const DAYS_IN_MEMORY: u64 = 32;
const FILES_LOGGED: usize = 100;

/// An agent's looks at its files and metric commands, one at a time.
#[derive(Default)]
pub struct Looks {
    /// A look is wanted, and whether it runs the metric commands too.
    wanted: Option<bool>,
    out: bool,
    /// A run has ended, and no look has followed it yet.
    pub after_run: bool,
    commands: BTreeSet<String>,
    looked_at: Time,
    measured_at: Time,
    pub flaws: Vec<Flaw>,
    pub pins: Vec<PinnedFile>,
    pub unreadable: BTreeMap<String, String>,
    pub in_git: bool,
}

impl Looks {
    pub fn are_done(&self) -> bool {
        self.wanted.is_none() && !self.is_out()
    }

    /// Whether what the last run changed has been read.
    pub fn are_settled(&self) -> bool {
        !self.after_run
    }

    fn is_out(&self) -> bool {
        self.out || !self.commands.is_empty()
    }
}

impl Agent {
    pub fn look(&mut self, with_commands: bool) {
        if self.enabled {
            self.looks.wanted = Some(with_commands || self.looks.wanted == Some(true));
        }
    }

    pub fn keep_looking(&mut self, world: &mut World, alarm: &Alarm) {
        if self.looks.is_out() {
            return;
        }
        self.looks.after_run &= self.looks.wanted.is_some();
        let has_readings = self
            .spec
            .metrics
            .values()
            .any(|metric| metric.source != MetricSource::Events);
        let has_faults = !self.looks.flaws.is_empty() || !self.looks.unreadable.is_empty();
        let read_every =
            (self.spec.settings.spin_after / 3).clamp(Span::milliseconds(500), READ_EVERY);
        let is_due = |since: Time, every: Span| since > alarm.now || alarm.passed(since + every);
        if (has_readings || (self.looks.in_git && self.run.is_some()))
            && is_due(self.looks.measured_at, read_every)
        {
            self.look(true);
        } else if has_faults && is_due(self.looks.looked_at, RECHECK_EVERY) {
            self.look(false);
        }
        let Some(with_commands) = self.looks.wanted.take() else {
            return;
        };
        (self.looks.out, self.looks.looked_at) = (true, world.now);
        let acts_on_finding = self.work.finding().is_some();
        let wants_git =
            acts_on_finding || (self.infers_progress() && self.spec.work().next().is_some());
        world.effects.push(Effect::Probe {
            spec: self.spec.clone(),
            git: wants_git.then(|| self.settings_now().cwd.clone()),
        });
        if !with_commands {
            return;
        }
        self.looks.measured_at = world.now;
        for (name, metric) in self.spec.metrics.iter().filter(|_| !self.row.held) {
            if let MetricSource::Command(command) = &metric.source {
                let task = Task::new(
                    Program::Command(command.clone()),
                    self.spec.settings.for_helper(),
                );
                world.launch(
                    Some(&self.name),
                    Launch::new(Purpose::Measure(name.clone()), name, task),
                );
                self.looks.commands.insert(name.clone());
            }
        }
    }

    pub fn looked(&mut self, sight: ProbeResult, world: &mut World) {
        self.looks.out = false;
        if self.looks.flaws != sight.flaws {
            self.looks.flaws = sight.flaws;
            self.summary.invalidate();
        }
        // A file is pinned as it is first seen.
        for pin in sight
            .pins
            .iter()
            .filter(|pin| !self.pins.contains_key(&pin.path))
            .cloned()
            .collect::<Vec<_>>()
        {
            self.pin(pin);
        }
        self.looks.pins = sight.pins;
        for MetricProbe {
            name,
            value: reading,
        } in sight.readings
        {
            self.measured(&name, reading, world);
        }
        self.looks.in_git = sight.git.is_some() && self.infers_progress();
        if let Some(change) = sight.git {
            self.git_changed(change, world);
        }
    }

    pub fn pin(&mut self, PinnedFile { path, sha256, text }: PinnedFile) {
        self.pins.insert(
            path.clone(),
            PinRow {
                agent: self.name.clone(),
                path,
                sha256,
                text,
            },
        );
    }

    /// A reading that failed leaves the value as it was: a half-written file is not zero.
    pub fn measured(&mut self, name: &str, reading: Result<Amount, Problem>, world: &mut World) {
        self.looks.commands.remove(name);
        let Some(metric) = self.spec.metrics.get(name) else {
            return;
        };
        let value = match reading {
            Ok(value) => Some(value),
            Err(why) => return drop(self.looks.unreadable.insert(name.into(), why.to_string())),
        };
        self.looks.unreadable.remove(name);
        if self.metrics.get(name).is_none_or(|row| row.value != value) {
            let reading = Reading {
                name: name.into(),
                value,
                add: None,
                goal: metric.goal,
                better: metric.better,
            };
            self.own_reading(reading, world);
        }
    }

    pub fn reading_abandoned(&mut self, name: &str) {
        self.looks.commands.remove(name);
    }

    /// Logged as a `metric` event, so that a replay sees what we saw.
    fn own_reading(&mut self, reading: Reading, world: &mut World) {
        world.log(
            Some(&self.name),
            &Body::Metric(reading.clone()).into(),
            world.now,
        );
        self.row.edit().last_event_at = Some(world.now);
        self.read_metric(reading, world.now, world)
            .unwrap_or_else(|why| self.skip(why, world));
    }

    fn infers_progress(&self) -> bool {
        self.metrics
            .values()
            .all(|metric| metric.origin == MetricOrigin::Inferred)
    }

    fn git_changed(&mut self, change: GitChange, world: &mut World) {
        let GitChange { commits, mut files } = change;
        if self.infers_progress() {
            for (name, count) in [("commits", commits), ("files changed", files.len() as u64)] {
                if count > 0 || !self.metrics.contains_key(name) {
                    self.metric_row(name).origin = MetricOrigin::Inferred;
                    self.own_reading(
                        Reading {
                            name: name.into(),
                            add: Some(Amount::count(count)),
                            ..Reading::default()
                        },
                        world,
                    );
                }
            }
        }
        if commits > 0 || !files.is_empty() {
            files.truncate(FILES_LOGGED);
            let files = files.into_iter().map(|file| world.masked(file)).collect();
            self.fact(
                Fact::Changed {
                    run: self.work.run(),
                    commits,
                    files,
                },
                world,
            );
        }
    }

    fn metric_row(&mut self, name: &str) -> &mut MetricRow {
        let agent = &self.name;
        self.metrics.edit_or_insert(name, || MetricRow {
            agent: agent.clone(),
            name: name.into(),
            ..MetricRow::default()
        })
    }

    pub fn declare_metrics(&mut self) {
        let spec = self.spec.clone();
        self.looks
            .unreadable
            .retain(|name, _| spec.metrics.contains_key(name));
        let gone = self.metrics.values().filter(|row| {
            row.origin == MetricOrigin::Declared && !spec.metrics.contains_key(&row.name)
        });
        for name in &gone.map(|row| row.name.clone()).collect::<Vec<_>>() {
            self.metrics.remove(name);
        }
        for (name, metric) in &spec.metrics {
            let row = self.metric_row(name);
            row.goal = if metric.source == MetricSource::Events {
                metric.goal.or(row.goal)
            } else {
                metric.goal
            };
            (row.better, row.origin) =
                (metric.better.unwrap_or(row.better), MetricOrigin::Declared);
        }
    }

    pub fn read_metric(
        &mut self,
        reading: Reading,
        at: Time,
        world: &mut World,
    ) -> Result<(), String> {
        let name = reading.name.as_str();
        if !self.metrics.contains_key(name) && self.metrics.len() >= limits::METRICS_PER_AGENT {
            return Err(format!(
                "metric `{name}` was dropped: an agent has at most {}",
                limits::METRICS_PER_AGENT
            ));
        }
        let declared = self
            .spec
            .metrics
            .get(name)
            .map(|metric| (metric.goal, metric.better))
            .unwrap_or_default();
        let row = self.metric_row(name);
        row.goal = declared.0.or(reading.goal).or(row.goal);
        row.better = declared.1.or(reading.better).unwrap_or(row.better);
        let change = match (reading.value, row.value) {
            (Some(_), _) if row.read_at > Some(at) && at < world.now => return Ok(()),
            (Some(total), Some(before)) => total - before,
            // A total's first reading is a baseline, not progress.
            (Some(_), None) => Amount::ZERO,
            (None, _) => reading.add.unwrap_or_default(),
        };
        row.value = reading
            .value
            .or(Some(row.value.unwrap_or_default() + change));
        row.first_at = Some(row.first_at.map_or(at, |first| first.min(at)));
        row.read_at = Some(at);
        if change == Amount::ZERO {
            self.signs().effort.since.get_or_insert(at);
            return Ok(());
        }
        row.changed_at = row.changed_at.max(Some(at));
        let is_progress = row.better.gain(change).is_positive();
        self.tally(TallyKind::Metric, name, change, at, world);
        self.signs().unmoved.remove(name);
        if is_progress {
            self.progressed(at);
        }
        Ok(())
    }

    fn progressed(&mut self, at: Time) {
        if let Some(run) = &mut self.run {
            run.steps.excuse();
        }
        let signs = self.signs();
        if signs.moved_at <= Some(at) {
            (signs.moved_at, signs.report_rounds, signs.report_ticks) = (Some(at), 0, 0);
            signs.effort = Effort {
                since: Some(at),
                ..Effort::default()
            };
        }
    }

    /// Time held back by a rate limit is not time wasted.
    pub fn excuse_until(&mut self, until: Time, at: Time) {
        let effort = &mut self.signs().effort;
        effort.since = effort.since.map(|since| (since + (until - at)).min(until));
        effort.last = effort.last.max(Some(until));
    }

    /// The agent ran an action, stepped or spent. What it does while its own budget is spent is only waiting.
    pub fn exerted(&mut self, at: Time, world: &World) {
        if self
            .spent_own_budgets()
            .any(|budget| budget.lapses_at().is_some_and(|lapse| lapse > at))
        {
            return;
        }
        let patience = self.spec.settings.spin_after;
        let effort = &mut self.signs().effort;
        let since = *effort.since.get_or_insert(at);
        let rested_from = effort.last.unwrap_or(since).max(since);
        if at > world.awake_deadline(rested_from, patience) {
            (effort.since, effort.stretches) = (Some(at), effort.stretches + 1);
        } else if rested_from <= since + patience / 8 {
            // An agent that takes up work late in the period is given a quarter of it to show something.
            effort.since = Some(since.max(at - patience / 4 * 3));
        }
        effort.last = effort.last.max(Some(at));
    }

    /// An action that should have moved `metric` has succeeded.
    pub fn expect_movement(&mut self, metric: &str, action: &str, started: Time, at: Time) {
        let has_moved = self
            .metrics
            .get(metric)
            .is_some_and(|row| row.changed_at >= Some(started));
        if !has_moved && self.row.health.unmoved.len() < limits::METRICS_PER_AGENT {
            let count = self
                .row
                .health
                .unmoved
                .get(metric)
                .map_or(0, |unmoved| unmoved.count)
                + 1;
            self.signs().unmoved.insert(
                metric.into(),
                Unmoved {
                    action: action.into(),
                    count,
                    at,
                },
            );
        }
    }

    pub fn tally(
        &mut self,
        kind: TallyKind,
        name: &str,
        amount: Amount,
        at: Time,
        world: &mut World,
    ) {
        let is_same = |TimedTally { at: then, tally }: &&mut TimedTally| {
            then.timestamp() == at.timestamp()
                && tally.kind == kind
                && tally.name == name
                && *tally.agent == *self.name
        };
        let calendar = world.config.calendar;
        let tally = match world
            .changes
            .tallies
            .iter_mut()
            .rev()
            .take(16)
            .find(is_same)
        {
            Some(TimedTally { tally: known, .. }) => {
                known.amount += amount;
                Tally {
                    amount,
                    ..known.clone()
                }
            }
            None => {
                let tally = Tally {
                    agent: self.name.clone(),
                    kind,
                    name: name.into(),
                    day: calendar.day_of(at),
                    amount,
                };
                world.changes.tallies.push(TimedTally {
                    at,
                    tally: tally.clone(),
                });
                tally
            }
        };
        self.count(&tally);
    }

    /// Adds to the days that the console shows.
    pub fn count(&mut self, tally: &Tally) {
        if matches!(tally.kind, TallyKind::Metric | TallyKind::Spend) {
            let days = self
                .days
                .entry((tally.kind, tally.name.clone()))
                .or_default();
            *days.entry(tally.day).or_default() += tally.amount;
            let oldest = days
                .last_key_value()
                .map_or(tally.day, |(latest, _)| *latest - Days::new(DAYS_IN_MEMORY));
            while days.first_key_value().is_some_and(|(day, _)| *day < oldest) {
                days.pop_first();
            }
        }
    }

    pub fn is_measured(&self) -> bool {
        self.metrics.values().any(|metric| metric.value.is_some())
    }

    /// None for an agent without goals.
    pub fn goals_met(&self) -> Option<bool> {
        self.metrics
            .values()
            .filter_map(MetricRow::goal_met)
            .reduce(|all, met| all && met)
    }
}
