//! Events that were emitted while no supervisor ran: files of log lines, read in the order of their names.

use std::path::{Path, PathBuf};

use crate::model::{Event, Time};

const FOLDER: &str = "spool";

/// A file's path and content. Each event gets an id, so that a file that is read twice counts once.
pub fn file(state: &Path, agent: &str, events: Vec<Event>, now: Time, nonce: &str) -> (PathBuf, String) {
    let name = format!("{:015}-{nonce}", now.timestamp_millis());
    let line = |(place, mut event): (usize, Event)| {
        event.event_id.get_or_insert_with(|| format!("spool-{name}-{place}"));
        event.to_json(event.agent.as_deref().or(Some(agent)), event.ts.map_or(now, |ts| ts.min(now))) + "\n"
    };
    (state.join(FOLDER).join(format!("{name}.jsonl")), events.into_iter().enumerate().map(line).collect())
}

pub fn files(state: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(state.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = entries.filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect();
    files.sort();
    files
}
