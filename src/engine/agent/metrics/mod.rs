//! An agent's metrics: their values, their goals, and when they last moved.

mod rebound;

use std::collections::BTreeMap;

use self::rebound::Merit;
use crate::config::{Metric, MetricSource};
use crate::engine::dropped::Dropped;
use crate::engine::jump::Jump;
use crate::engine::table::Table;
use crate::model::{
    AgentName, Amount, Better, COMMITS, Changes, MetricOrigin, MetricRow, MetricStanding, Reading,
    TASKS_DONE, Time, limits,
};

/// What a reading did to its metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Movement {
    /// It is a total that is older than the last, and was passed over.
    Outdated,
    /// It changed nothing. A total's first reading is a baseline, and not progress.
    Flat,
    /// It changed the metric by this much, and that is progress.
    Better(Amount),
    /// It changed the metric the right way, and only won back what had been lost.
    Rebound(Amount),
    Worse(Amount),
}

/// At most [`limits::METRICS_PER_AGENT`] metrics. What the config says of one overrides its events.
pub struct Metrics {
    agent: AgentName,
    rows: Table<String, MetricRow>,
}

impl Metrics {
    pub fn load(agent: &AgentName, stored: Vec<MetricRow>) -> Self {
        let mut rows = Table::default();
        for row in stored {
            rows.load(row.name.clone(), row);
        }

        Self {
            agent: agent.clone(),
            rows,
        }
    }

    pub fn get(&self, name: &str) -> Option<&MetricRow> {
        self.rows.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &MetricRow> {
        self.rows.rows()
    }

    /// Whether there is anything by which progress can be judged.
    pub fn has_any_value(&self) -> bool {
        self.all().any(|metric| metric.value.is_some())
    }

    /// Whether the agent has no metric but those that we count from git or from its task file.
    pub fn are_all_inferred(&self) -> bool {
        self.all()
            .all(|metric| metric.origin == MetricOrigin::Inferred)
    }

    pub fn is_inferred(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|metric| metric.origin == MetricOrigin::Inferred)
    }

    pub fn has_git_counts(&self) -> bool {
        self.is_inferred(COMMITS)
    }

    /// The count of its task file's done tasks, if it has one.
    pub fn tasks_done(&self) -> Option<&MetricRow> {
        self.get(TASKS_DONE).filter(|row| row.counts_tasks())
    }

    /// All but the counts from git, which are no outcomes.
    pub fn outcomes(&self) -> impl Iterator<Item = &MetricRow> {
        self.all().filter(|row| !row.counts_git())
    }

    /// Whether every goal is met, and not only that of its task file, which it can tick as it likes.
    pub fn has_met_own_goals(&self) -> bool {
        let is_own_goal = |row: &MetricRow| row.goal.is_some() && !row.counts_tasks();

        self.goals_met() == Some(true) && self.all().any(is_own_goal)
    }

    /// Whether every goal is met. None for an agent without goals.
    pub fn goals_met(&self) -> Option<bool> {
        let each = self.all().filter_map(MetricRow::goal_met);

        each.reduce(|all, met| all && met)
    }

    /// Since when every outcome's value has been known. None while one's is not.
    pub fn all_known_since(&self) -> Option<Time> {
        let each: Option<Vec<Time>> = self.outcomes().map(|metric| metric.first_at).collect();

        each?.into_iter().max()
    }

    /// Whether a metric has changed since then, whichever way.
    pub fn has_moved_since(&self, name: &str, since: Time) -> bool {
        self.get(name)
            .is_some_and(|metric| metric.changed_at >= Some(since))
    }

    /// Adds the config's metrics, and drops those that have left it.
    pub fn declare(&mut self, declared: &BTreeMap<String, Metric>) {
        let has_left = |row: &MetricRow| {
            row.origin == MetricOrigin::Declared && !declared.contains_key(&row.name)
        };
        self.rows.remove_all(self.rows.keys_where(has_left));

        for (name, metric) in declared {
            let row = self.edit(name);
            row.origin = MetricOrigin::Declared;
            set_direction(row, metric.better);

            // The agent's own events may give a goal that the config does not.
            if metric.goal.is_some() || metric.source != MetricSource::Events {
                row.goal = metric.goal;
            }
        }
    }

    /// Adds a metric that we count from git. Only an agent with no other has these, so there is room.
    pub fn infer(&mut self, name: &str) {
        self.edit(name).origin = MetricOrigin::Inferred;
    }

    /// Adds the count of its done tasks, unless the config declares a metric of that name.
    pub fn count_tasks(&mut self) {
        let known = self.get(TASKS_DONE);

        if known.is_none_or(|row| row.origin == MetricOrigin::Reported) {
            self.infer(TASKS_DONE);
        }
    }

    /// Drops the count of its done tasks. The next one is a baseline.
    pub fn forget_tasks(&mut self) {
        self.rows
            .remove_all(self.rows.keys_where(MetricRow::counts_tasks));
    }

    /// Sets a total that has changed through no work, and has it judged from there.
    pub fn rebase(&mut self, name: &str, value: Amount) {
        let row = self.edit(name);

        row.value = Some(value);
        row.standing = None;
    }

    /// Applies a reading that is dated `at`. `declared` is what the config says of its metric.
    pub fn read(
        &mut self,
        reading: &Reading,
        declared: Option<&Metric>,
        at: Time,
        now: Time,
    ) -> Result<Movement, Dropped> {
        if !self.rows.contains(&reading.name) && self.rows.len() >= limits::METRICS_PER_AGENT {
            return Err(Dropped::Metric(reading.name.clone()));
        }

        let row = self.edit(&reading.name);
        let declared_goal = declared.and_then(|metric| metric.goal);
        let declared_better = declared.and_then(|metric| metric.better);
        row.goal = declared_goal.or(reading.goal).or(row.goal);
        set_direction(row, declared_better.or(reading.better));

        if reading.value.is_some() && at < now && row.read_at > Some(at) {
            return Ok(Movement::Outdated);
        }

        let change = update_value(row, reading);
        row.first_at = Some(row.first_at.map_or(at, |first| first.min(at)));
        row.read_at = Some(at);

        if change == Amount::ZERO {
            return Ok(Movement::Flat);
        }

        let value = row.value.unwrap_or_default();
        let before = value - change;
        let before_at = row.changed_at.or(row.first_at).unwrap_or(at);
        row.changed_at = row.changed_at.max(Some(at));

        let standing = row
            .standing
            .get_or_insert(MetricStanding::new(before, before_at));

        match rebound::judge(standing, row.better, before, value, at) {
            Merit::Progress => Ok(Movement::Better(change)),
            Merit::Rebound => Ok(Movement::Rebound(change)),
            Merit::Setback => Ok(Movement::Worse(change)),
        }
    }

    /// Records that a metric which has just had its first reading has had that value since `at`.
    pub fn backdate_first_reading(&mut self, name: &str, at: Time) {
        let row = self.edit(name);

        row.first_at = row.first_at.map(|first| first.min(at));
    }

    /// Has each metric judged from its present value.
    pub fn forget_bests(&mut self) {
        for name in self.rows.keys_where(|row| row.standing.is_some()) {
            self.edit(&name).standing = None;
        }
    }

    fn edit(&mut self, name: &str) -> &mut MetricRow {
        self.rows.edit_or_insert(name.to_owned(), || MetricRow {
            agent: self.agent.clone(),
            name: name.to_owned(),
            ..MetricRow::default()
        })
    }

    /// Moves their times with a clock that was set, so that no new reading passes for an old one.
    pub fn follow_clock(&mut self, jump: Jump) {
        for row in self.rows.edit_all() {
            jump.follow(&mut row.first_at);
            jump.follow(&mut row.read_at);
            jump.follow(&mut row.changed_at);
            jump.follow(row.standing.as_mut().map(|it| &mut it.best_at));
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows
            .save(&mut changes.rows.metrics, &mut changes.removed.metrics);
    }
}

/// Sets which way is better, if that is given. A best in the other direction means nothing.
fn set_direction(row: &mut MetricRow, better: Option<Better>) {
    if let Some(better) = better
        && better != row.better
    {
        row.better = better;
        row.standing = None;
    }
}

/// Sets the total or adds to it, and returns the change.
fn update_value(row: &mut MetricRow, reading: &Reading) -> Amount {
    if let Some(total) = reading.value {
        let before = row.value.replace(total);
        return total - before.unwrap_or(total);
    }

    let change = reading.add.unwrap_or_default();
    row.value = Some(row.value.unwrap_or_default() + change);

    change
}
