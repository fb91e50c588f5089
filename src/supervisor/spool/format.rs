//! The format of a spooled file.
//!
//! A file may be written by one release and read by the next, so its format is frozen. It is
//! `spool/MICROSECONDS-ID.json`, and holds one object:
//!
//! | Key | Holds |
//! | --- | --- |
//! | `id` | The emission's id, by which it counts once |
//! | `agent` | The agent of the events that name none |
//! | `lines` | Strings: each a native event as docs/events.md defines it, masked, with its `ts` |
//! | `skipped` | Pairs of strings: why a line was skipped, and any part of it not quoted there |

use std::io;

use serde::{Deserialize, Serialize};

use crate::api::{Emission, UnsentLine};
use crate::engine::Batch;
use crate::model::Time;

pub const EXTENSION: &str = "json";

/// A file's content. It is made of strings alone, so that no change to another type can change it.
#[derive(Serialize, Deserialize)]
struct SpoolFile {
    id: String,
    agent: String,
    lines: Vec<String>,
    skipped: Vec<[String; 2]>,
}

/// Returns a name that sorts by time.
pub fn file_name(id: &str, now: Time) -> String {
    format!("{:020}-{id}.{EXTENSION}", now.timestamp_micros())
}

/// Returns the file for an emission that was parsed into `batch`, and that arrived `now`.
pub fn encode(emission: &Emission, batch: &Batch, now: Time) -> io::Result<Vec<u8>> {
    let mut file = SpoolFile {
        id: emission.id.clone(),
        agent: emission.agent.to_string(),
        lines: Vec::new(),
        skipped: Vec::new(),
    };

    for event in &batch.events {
        let at = event.ts.unwrap_or(now).min(now);
        file.lines.push(event.to_json(event.agent.as_deref(), at));
    }

    for skip in &batch.skipped {
        file.skipped.push([skip.why.clone(), String::new()]);
    }

    Ok(serde_json::to_vec(&file)?)
}

/// Returns the emission in a file.
pub fn decode(content: &[u8]) -> io::Result<Emission> {
    let file: SpoolFile = serde_json::from_slice(content)?;
    let unsent_line = |[why, start]: [String; 2]| UnsentLine { why, start };

    Ok(Emission {
        id: file.id,
        agent: file.agent.into(),
        lines: file.lines,
        skipped: file.skipped.into_iter().map(unsent_line).collect(),
    })
}
