//! Events from `emit`: over the socket, or by way of the spool while no supervisor runs.

use std::io;
use std::path::{Path, PathBuf};

use super::sources::batch_of;
use super::*;
use crate::engine::{Batch, Source};
use crate::protocol::{Conversation, Setup};
use crate::text::Masker;

const SPOOL: &str = "spool";

pub fn parse(
    Emission {
        id,
        agent,
        lines,
        skipped,
    }: Emission,
    masker: &Masker,
) -> (Source, Batch) {
    let mut conversation = Conversation::new(Protocol::Native, Setup::default());
    conversation.out.skipped = skipped;
    for line in &lines {
        conversation.event_line(line.as_bytes());
    }
    (
        Source::Emit { agent, id },
        batch_of(&mut conversation.out, masker),
    )
}

/// Keeps an emission for the next start, masked and with its time of arrival. Returns what was skipped.
pub fn spool(state: &Path, emission: Emission, masker: &Masker) -> io::Result<Vec<String>> {
    let (id, agent, now) = (emission.id.clone(), emission.agent.clone(), os::now());
    let (_, batch) = parse(emission, masker);
    let line = |event: &Event| {
        event.to_json(
            event.agent.as_deref(),
            event.ts.map_or(now, |ts| ts.min(now)),
        )
    };
    let skipped = batch
        .skipped
        .iter()
        .map(|skip| crate::api::UnsentLine {
            why: skip.why.clone(),
            start: String::new(),
        })
        .collect();
    let path = state.join(SPOOL).join(format!(
        "{:020}-{id}.json",
        chrono::Utc::now().timestamp_micros()
    ));
    os::private_dir(state)?;
    os::write_atomically(
        &path,
        &serde_json::to_vec(&Emission {
            id,
            agent,
            lines: batch.events.iter().map(line).collect(),
            skipped,
        })?,
    )?;
    Ok(batch.skipped.into_iter().map(|skip| skip.why).collect())
}

impl Supervisor {
    /// A file goes once its events are stored.
    pub(super) fn unspool(&mut self) {
        let entries = std::fs::read_dir(self.hub.state.join(SPOOL))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut paths: Vec<PathBuf> = entries
            .filter(|path| path.extension().is_some_and(|it| it == "json"))
            .collect();
        paths.sort();
        for path in paths {
            match std::fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
                Ok(emission) => {
                    let (source, batch) = parse(emission, &self.hub.secrets.masker());
                    self.step(Input::Heard(source, batch));
                    self.commit();
                    if self.commits.is_failing() {
                        return;
                    }
                    let _ = std::fs::remove_file(path);
                }
                Err(error) => {
                    let text = Some(format!(
                        "{} cannot be read ({error}); mend or remove it",
                        path.display()
                    ));
                    self.step(Input::Warning {
                        topic: WarningTopic::Spool,
                        text,
                    });
                }
            }
        }
    }
}
