//! Finds out that a prompt no longer waits for us.
//!
//! Claude Code's own dialog is up while the hook waits. After a yes there, or a no with a reason,
//! it leaves the hook running and ignores what it prints.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::limits;
use crate::os;
use crate::protocol::hook;
use crate::transport::{Frame, Framer};

const READ_BYTES: usize = 64 << 10;

/// How to find a tool call in its session's logs.
#[derive(Clone, Serialize, Deserialize)]
pub struct CallTrail {
    id: String,
    /// How long each log was when the call came.
    lengths: Vec<u64>,
}

impl CallTrail {
    pub fn starting_now(id: &str, logs: &[PathBuf]) -> Self {
        let length = |path: &PathBuf| path.metadata().map_or(0, |it| it.len());

        Self {
            id: id.into(),
            lengths: logs.iter().map(length).collect(),
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }
}

/// Watches the Claude Code that asked.
pub struct Terminal {
    pid: Option<u32>,
    logs: Vec<Log>,
}

/// A log, read as far as `offset`.
struct Log {
    path: PathBuf,
    call_id: String,
    offset: u64,
    framer: Framer,
}

impl Terminal {
    pub fn new(pid: Option<u32>, trail: Option<&CallTrail>, paths: Vec<PathBuf>) -> Self {
        let mut logs = Vec::new();

        if let Some(trail) = trail {
            for (path, &offset) in paths.into_iter().zip(&trail.lengths) {
                logs.push(Log {
                    path,
                    call_id: trail.id.clone(),
                    offset,
                    framer: Framer::new(limits::DEFAULT_MAX_FRAME),
                });
            }
        }

        Self { pid, logs }
    }

    /// Whether the call has been decided without us, or Claude Code has gone. A log that cannot be
    /// read shows nothing.
    pub fn has_moved_on(&mut self) -> bool {
        let has_gone = self.pid.is_some_and(|pid| !os::is_alive(pid));
        let shows_decided = |log: &mut Log| log.read_on().unwrap_or(false);

        has_gone || self.logs.iter_mut().any(shows_decided)
    }
}

impl Log {
    /// Reads what is new, and returns whether that shows the call decided.
    fn read_on(&mut self) -> io::Result<bool> {
        if !has_grown(&self.path, self.offset) {
            return Ok(false);
        }

        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;

        let mut block = vec![0; READ_BYTES];
        let mut is_decided = false;

        while !is_decided {
            let count = file.read(&mut block)?;
            if count == 0 {
                break;
            }

            self.offset += count as u64;
            self.framer.feed(&block[..count], &mut |frame| {
                if let Frame::Whole(line) = frame {
                    is_decided |= hook::shows_decided(line, &self.call_id);
                }
            });
        }

        Ok(is_decided)
    }
}

/// Only a plain file counts, since reading anything else may never end.
fn has_grown(path: &Path, length: u64) -> bool {
    path.metadata()
        .is_ok_and(|it| it.is_file() && it.len() > length)
}
