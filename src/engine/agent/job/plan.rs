//! What a job is to run. It stays as it was picked, whatever becomes of the config.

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
}

impl Plan {
    /// A run of the agent's own task.
    pub fn own_run(task: &Task) -> Self {
        Self {
            task: task.clone(),
            need: Need::declared(&task.settings),
            finding: None,
            placeholders: None,
        }
    }

    /// An action for a finding. It draws on the budgets of `need`, which the finding may add to.
    pub fn action(id: FindingId, mut task: Task, placeholders: Placeholders, need: Need) -> Self {
        task.settings.budgets = need.budgets.clone();

        Self {
            task,
            need,
            finding: Some(id),
            placeholders: Some(placeholders),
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
