//! What is stored of a metric.

use super::standing::MetricStanding;
use crate::model::aliases::Time;
use crate::model::amount::Amount;
use crate::model::event::{Better, TASKS_DONE};
use crate::model::ids::AgentName;

/// The metrics that are counted from git, for an agent that declares none. They are no progress.
pub const COMMITS: &str = "commits";
pub const FILES_CHANGED: &str = "files changed";

/// A number by which an agent's progress is judged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MetricRow {
    pub agent: AgentName,
    pub name: String,
    /// `None` until it has been read.
    pub value: Option<Amount>,
    pub goal: Option<Amount>,
    pub better: Better,
    /// When it was first read or, for a file, when what was then read had been written.
    pub first_at: Option<Time>,
    /// When it was last read.
    pub read_at: Option<Time>,
    pub changed_at: Option<Time>,
    pub origin: MetricOrigin,
    /// `None` until it has changed.
    pub standing: Option<MetricStanding>,
}

/// How a metric came to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MetricOrigin {
    /// The agent's events brought it.
    #[default]
    Reported,
    /// We count it ourselves: from a task file, or from git because the agent declares no metric.
    Inferred,
    /// It is in the config, and goes when it leaves it.
    Declared,
}

impl MetricRow {
    pub fn counts_tasks(&self) -> bool {
        self.origin == MetricOrigin::Inferred && self.name == TASKS_DONE
    }

    pub fn counts_git(&self) -> bool {
        self.origin == MetricOrigin::Inferred && !self.counts_tasks()
    }

    /// Returns whether it has reached its goal, or `None` if it has no goal.
    pub fn goal_met(&self) -> Option<bool> {
        let goal = self.goal?;
        let Some(value) = self.value else {
            return Some(false);
        };

        Some(self.better.gain(value - goal) >= Amount::ZERO)
    }
}
