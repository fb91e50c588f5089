//! Gives a report the diffstats that `diff --stat` would print. They take git, so the main thread
//! of a supervisor never waits for them.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::api::Report;
use crate::model::{AgentName, FileStat, TextVisitor, Time};
use crate::{present, probe};

/// Agents that have not been measured by then keep their sums. A fleet waits little longer.
const PATIENCE: Duration = Duration::from_secs(2);

/// Replaces each agent's sums over all edits with its net diffstat. It blocks, up to [`PATIENCE`].
pub fn add(report: &mut Report, state: &Path, masker: &dyn TextVisitor) {
    if report.agents.iter().all(|agent| agent.changes.is_none()) {
        return;
    }

    let deadline = Instant::now() + PATIENCE;
    let measured = start_measuring(report, state.to_owned());

    while let Ok(mut diffstat) =
        measured.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        for file in &mut diffstat.files {
            masker.text(&mut file.path);
        }

        present::set_diffstat(report, &diffstat.agent, diffstat.files);
    }
}

struct AgentDiffstat {
    agent: AgentName,
    files: Vec<FileStat>,
}

/// Measures one agent after another on a thread of its own, for as long as anyone listens.
fn start_measuring(report: &Report, state: PathBuf) -> mpsc::Receiver<AgentDiffstat> {
    let changed = report.agents.iter().filter(|it| it.changes.is_some());
    let agents: Vec<AgentName> = changed.map(|it| it.name.clone()).collect();
    let since = report.since;
    let until = report.until;

    let (sender, receiver) = mpsc::channel();
    let work = move || {
        for agent in agents {
            if let Some(diffstat) = measure(&state, agent, since, until)
                && sender.send(diffstat).is_err()
            {
                return;
            }
        }
    };

    if let Err(error) = thread::Builder::new().name("diffstats".into()).spawn(work) {
        tracing::warn!(%error, "a report's diffstats were not measured");
    }

    receiver
}

fn measure(state: &Path, agent: AgentName, since: Time, until: Time) -> Option<AgentDiffstat> {
    match probe::diffstat(state, &agent, since, until) {
        Ok(files) => files.map(|files| AgentDiffstat { agent, files }),
        Err(problem) => {
            tracing::warn!(%agent, %problem, "a diffstat was not measured");
            None
        }
    }
}
