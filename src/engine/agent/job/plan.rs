//! What a job is to run. It stays as it was picked, whatever becomes of the config.

use super::sequel::Sequel;
use crate::config::{Placeholders, Program, Prompt, Settings, Task};
use crate::engine::budgets::Need;
use crate::model::{FindingId, words};

/// The agent's own task, or an action for one finding.
pub struct Plan {
    task: Task,
    need: Need,
    finding: Option<FindingId>,
    /// The finding's text, for a prompt file.
    placeholders: Option<Placeholders>,
    /// Why it goes on with the agent's session. `None` begins a new one.
    sequel: Option<Sequel>,
}

impl Plan {
    /// A run of the agent's own task.
    pub fn own_run(task: &Task) -> Self {
        Self {
            task: task.clone(),
            need: Need::declared(&task.settings),
            finding: None,
            placeholders: None,
            sequel: None,
        }
    }

    /// A run of the agent's own task that goes on with its session.
    pub fn sequel_run(task: &Task, sequel: Sequel) -> Self {
        let mut plan = Self::own_run(task);

        if let Some(words) = sequel.words() {
            plan.task.prompt = Some(Prompt::Text(words));
        }
        plan.sequel = Some(sequel);

        plan
    }

    /// An action for a finding. It draws on the budgets of `need`, which the finding may add to.
    pub fn action(id: FindingId, mut task: Task, placeholders: Placeholders, need: Need) -> Self {
        task.settings.budgets = need.budgets.clone();

        Self {
            task,
            need,
            finding: Some(id),
            placeholders: Some(placeholders),
            sequel: None,
        }
    }

    pub fn task(&self) -> &Task {
        &self.task
    }

    pub fn settings(&self) -> &Settings {
        &self.task.settings
    }

    pub fn need(&self) -> &Need {
        &self.need
    }

    pub fn finding(&self) -> Option<&FindingId> {
        self.finding.as_ref()
    }

    pub fn sequel(&self) -> Option<&Sequel> {
        self.sequel.as_ref()
    }

    pub fn placeholders(&self) -> Option<&Placeholders> {
        self.placeholders.as_ref()
    }

    /// What it will run and cost, for the operator to approve.
    pub fn describe(&self) -> String {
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
}
