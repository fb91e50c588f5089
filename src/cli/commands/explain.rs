//! `explain`.

use crate::api::Snapshot;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output::{self, Ink};
use crate::cli::places::Places;
use crate::cli::responder::Responder;
use crate::present::{self, ExplanationLine, LineKind};

/// Prints an agent's verdict, with its evidence.
pub fn explain(places: &Places, name: &str) -> CommandResult {
    let Snapshot {
        agents,
        mut metrics,
        mut pauses,
        calendar,
        now,
        ..
    } = Responder::open(places)?.summary()?;

    let Some(agent) = agents.iter().find(|agent| agent.name == name) else {
        let known = agents.iter().map(|agent| agent.name.as_str());

        return Err(CommandError::No(present::no_such_agent(name, known)));
    };

    metrics.retain(|metric| metric.agent == name);
    pauses.retain(|pause| pause.agent == name && pause.is_open());

    let explanation = present::explain(agent, &metrics, &pauses, &calendar, now);
    let lines: Vec<String> = explanation.page().iter().map(paint_line).collect();

    output::line(&lines.join("\n"))
}

fn paint_line(line: &ExplanationLine) -> String {
    let ink = match line.kind {
        LineKind::Title | LineKind::Heading => Ink::Bold,
        LineKind::Blank | LineKind::Text | LineKind::Remedy => Ink::Plain,
    };

    ink.paint(&line.markdown())
}
