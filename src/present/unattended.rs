//! Warnings of a config under which nobody would be told: of an approval, or of the report.

use crate::config::{Config, Program, Task};
use crate::protocol;

/// Returns a warning, with its remedy, for each agent that could wait all night unseen, and for
/// a report that would never be sent.
pub fn unattended_warnings(config: &Config) -> Vec<String> {
    let mut warnings = Vec::new();

    if config.report_url.is_some() && config.report_at.is_none() {
        warnings.push(
            "[report] url will be sent nothing: there is no `at`. Set one, such as at = \"07:00\"."
                .to_owned(),
        );
    }

    if config.notify.is_some() {
        return warnings;
    }

    for agent in &config.agents {
        if agent.work().any(|(_, task)| waits_for_ever(task)) {
            warnings.push(format!(
                "{} will wait at its first approval until somebody looks: there is no [notify], \
                 and it has no pause_timeout. Set one of those, or allow what it needs beforehand.",
                agent.name,
            ));
        }
    }

    warnings
}

fn waits_for_ever(task: &Task) -> bool {
    let arguments = match &task.program {
        Program::Stock(arguments) => arguments.join(" "),
        Program::Command(command) => command.show(),
        Program::Http(_) => String::new(),
    };

    let asks = task.approve || protocol::may_ask(task.protocol, &arguments);

    asks && task.settings.pause_timeout.is_none()
}
