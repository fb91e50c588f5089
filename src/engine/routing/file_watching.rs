//! Keeps the watch on an agent's documents and log in line with its state, and takes its news.

use crate::engine::agent::Agent;
use crate::engine::duty::Duty;
use crate::engine::effect::Effect;
use crate::engine::input::FileNews;
use crate::engine::outbox::Outbox;
use crate::model::FileWatchId;

/// Has the agent's files watched by its present spec exactly while this supervisor has the agent.
pub fn keep_watching(agent: &mut Agent, duty: Duty, out: &mut Outbox) {
    if !duty.acts() || !agent.lifecycle().is_enabled() {
        return stop_watching(agent, out);
    }

    let spec = agent.spec().clone();
    if agent.file_watch().spec() == Some(&spec) {
        return;
    }

    let log = spec.files.log.as_deref();
    agent.log_mut().keep_only(log);

    if spec.files.is_empty() {
        return stop_watching(agent, out);
    }

    let log_row = log.and_then(|path| agent.log().row(path));
    let log_cursor = log_row.map(|row| row.cursor.clone());

    out.effect(Effect::WatchFiles {
        id: agent.file_watch_mut().begin(spec.clone()),
        spec,
        log_cursor,
    });
}

fn stop_watching(agent: &mut Agent, out: &mut Outbox) {
    if agent.file_watch().spec().is_some() {
        agent.file_watch_mut().end();
        out.effect(Effect::UnwatchFiles(agent.name().clone()));
    }
}

/// Takes in news of the agent's files, unless it is from a watch that has ended.
pub fn hear(agent: &mut Agent, watch: FileWatchId, news: FileNews, out: &mut Outbox) {
    if !agent.file_watch().is_current(watch) {
        return;
    }

    match news {
        FileNews::DocumentsChanged => agent.probes_mut().documents_changed(),
        FileNews::LogFailed(fault) => agent.log_mut().record_fault(fault, out.now()),
        FileNews::LogRead(stretch) => {
            let Some(path) = agent.spec().files.log.clone() else {
                return;
            };

            if let Some(last) = stretch.entries.last() {
                agent.health_mut().record_activity(last.at);
            }
            agent.log_mut().read(&path, stretch);
        }
    }
}
