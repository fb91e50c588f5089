//! One piece of work, from its pick to its outcome.

use std::mem;

use crate::config::{Placeholders, Program, Prompt, Task};
use crate::engine::budgets::Need;
use crate::engine::runs::RunResult;
use crate::model::{FindingId, PinnedFile, RunId, Time, words};

/// How far a job has got. It goes through these in order, and skips those that it has no command for.
#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// It waits for a fresh look at its pins, and then at their gate or for approval.
    Inspecting,
    /// Its `before` command runs.
    Before,
    /// It waits for room in its budgets.
    Admitting,
    Running,
    /// Its `after` command runs.
    After,
    /// It waits for the agent's metrics to be read.
    Measuring(RunResult),
    /// The agent's `until` command runs.
    Until,
}

/// The run that a job has started.
#[derive(Clone, Copy)]
pub struct JobRun {
    pub id: RunId,
    pub started_at: Time,
}

/// The agent's own task, or an action for one finding. It keeps the task that it was picked with,
/// whatever becomes of the config.
pub struct Job {
    task: Task,
    need: Need,
    finding: Option<FindingId>,
    placeholders: Option<Placeholders>,
    stage: Stage,
    needs_approval: bool,
    /// The changed pins that the operator was shown.
    shown_pins: Vec<PinnedFile>,
    run: Option<JobRun>,
}

impl Job {
    /// A run of the agent's own task.
    pub fn new(task: Task, need: Need) -> Self {
        Self {
            needs_approval: task.approve,
            task,
            need,
            finding: None,
            placeholders: None,
            stage: Stage::Inspecting,
            shown_pins: Vec::new(),
            run: None,
        }
    }

    /// An action for a finding, whose text `placeholders` holds.
    pub fn for_finding(id: FindingId, placeholders: Placeholders, task: Task, need: Need) -> Self {
        Self {
            finding: Some(id),
            placeholders: Some(placeholders),
            ..Self::new(task, need)
        }
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    pub fn need(&self) -> &Need {
        &self.need
    }

    pub fn finding(&self) -> Option<&FindingId> {
        self.finding.as_ref()
    }

    pub fn placeholders(&self) -> Option<&Placeholders> {
        self.placeholders.as_ref()
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    pub fn needs_approval(&self) -> bool {
        self.needs_approval
    }

    pub fn run(&self) -> Option<JobRun> {
        self.run
    }

    /// Whether it waits for a process to end, and so cannot simply be dropped.
    pub fn has_process(&self) -> bool {
        match self.stage {
            Stage::Before | Stage::Running | Stage::After | Stage::Until => true,
            Stage::Inspecting | Stage::Admitting | Stage::Measuring(_) => false,
        }
    }

    /// Whether its run is still to come.
    pub fn is_before_run(&self) -> bool {
        self.run.is_none()
    }

    /// What it will run and cost, for the operator to approve.
    pub fn describe_plan(&self) -> String {
        let mut lines = vec![match &self.task.program {
            Program::Command(command) => command.show(),
            Program::Stock(_) | Program::Http(_) => self.task.protocol.to_string(),
        }];

        match &self.task.prompt {
            Some(Prompt::Text(text)) => lines.push(text.clone()),
            Some(Prompt::File(path)) => {
                lines.push(format!("with the prompt in {}", path.display()));
            }
            None => {}
        }

        if !self.need.cost.is_empty() {
            lines.push(format!("It costs {}.", words::spend(&self.need.cost)));
        }

        lines.join("\n")
    }

    pub fn enter(&mut self, stage: Stage) {
        self.stage = stage;
    }

    pub fn approve(&mut self) {
        self.needs_approval = false;
    }

    pub fn show_pins(&mut self, changed: Vec<PinnedFile>) {
        self.shown_pins = changed;
    }

    /// The pins as the operator saw them. The files may have changed again since.
    pub fn take_shown_pins(&mut self) -> Vec<PinnedFile> {
        mem::take(&mut self.shown_pins)
    }

    /// Records that its run has started. From now on it draws on the finding's own budget too.
    pub fn start_run(&mut self, id: RunId, started_at: Time) {
        self.task.settings.budgets = self.need.budgets.clone();
        self.stage = Stage::Running;
        self.run = Some(JobRun { id, started_at });
    }
}
