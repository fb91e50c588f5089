//! Keeps all that a plain program prints, for `run --wait`. A tail holds too little to be a result.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::launched::Launched;
use crate::api::Printout;
use crate::engine::Purpose;
use crate::model::limits;
use crate::supervisor::hub::HubMessage;
use crate::text::{Masker, Missing};

/// One launch's printout, to which both of its streams add. It keeps nothing unless a caller waits.
pub struct PrintoutRecorder {
    printed: Option<Mutex<PrintedBytes>>,
}

impl PrintoutRecorder {
    pub fn new(launched: &Launched) -> Self {
        let launch = &launched.launch;
        if launch.purpose != Purpose::Work || !launch.task.settings.keeps_printout {
            return Self { printed: None };
        }

        Self {
            printed: Some(Mutex::new(PrintedBytes::new(limits::PRINTOUT))),
        }
    }

    pub fn push_stdout(&self, bytes: &[u8]) {
        if let Some(mut printed) = self.lock() {
            let PrintedBytes { lines, stdout, .. } = &mut *printed;
            lines.push(stdout, bytes);
        }
    }

    pub fn push_stderr(&self, bytes: &[u8]) {
        if let Some(mut printed) = self.lock() {
            let PrintedBytes { lines, stderr, .. } = &mut *printed;
            lines.push(stderr, bytes);
        }
    }

    /// Masks the printout on another thread, and sends it on ahead of the news of the launch's end.
    pub async fn deliver(self, launched: &Launched) {
        let (Some(printed), Some(agent)) = (self.printed, launched.launch.agent.clone()) else {
            return;
        };

        let printed = printed.into_inner().unwrap_or_else(PoisonError::into_inner);
        let masker = launched.hub.secrets().masker();

        // It fails only as the supervisor ends.
        if let Ok(printout) = tokio::task::spawn_blocking(move || printed.finish(&masker)).await {
            launched.hub.send(HubMessage::Printed(agent, printout));
        }
    }

    fn lock(&self) -> Option<MutexGuard<'_, PrintedBytes>> {
        let printed = self.printed.as_ref()?;

        Some(printed.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

struct PrintedBytes {
    lines: KeptLines,
    /// The line that each stream has begun. It waits here, so that the other cannot split a secret in it.
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl PrintedBytes {
    fn new(limit: usize) -> Self {
        Self {
            lines: KeptLines {
                limit,
                bytes: Vec::new(),
                left_out: 0,
            },
            stdout: Vec::new(),
            stderr: Vec::new(),
        }
    }

    fn finish(mut self, masker: &Masker) -> Printout {
        for unfinished in [&mut self.stdout, &mut self.stderr] {
            if !unfinished.is_empty() {
                self.lines.push(unfinished, b"\n");
            }
        }

        self.lines.into_printout(masker)
    }
}

/// The last `limit` bytes of both streams' lines.
struct KeptLines {
    limit: usize,
    bytes: Vec<u8>,
    left_out: usize,
}

impl KeptLines {
    /// Adds the lines that `bytes` complete, and leaves the rest in their stream's `unfinished` line.
    fn push(&mut self, unfinished: &mut Vec<u8>, bytes: &[u8]) {
        let end_of_lines = memchr::memrchr(b'\n', bytes).map_or(0, |newline| newline + 1);
        let (lines, rest) = bytes.split_at(end_of_lines);

        if !lines.is_empty() || unfinished.len() > self.limit {
            self.bytes.append(unfinished);
            self.bytes.extend_from_slice(lines);
        }
        unfinished.extend_from_slice(rest);

        // With this slack, not every write of a flood moves what is kept.
        if self.bytes.len() > 2 * self.limit {
            self.leave_out(self.bytes.len() - self.limit);
        }
    }

    fn leave_out(&mut self, count: usize) {
        self.bytes.drain(..count);
        self.left_out += count;
    }

    fn into_printout(mut self, masker: &Masker) -> Printout {
        self.leave_out(self.bytes.len().saturating_sub(self.limit));

        let mut missing = Missing {
            start: self.left_out > 0,
            end: false,
        };
        let mut text = String::new();
        for line in self.bytes.split_inclusive(|byte| *byte == b'\n') {
            text += &masked(line.strip_suffix(b"\n").unwrap_or(line), missing, masker);
            text.push('\n');
            missing.start = false;
        }

        Printout {
            text,
            left_out: self.left_out as u64,
        }
    }
}

/// Masks a line. One that has no control characters but tabs keeps those, which a tail would not.
fn masked(line: &[u8], missing: Missing, masker: &Masker) -> String {
    if let Ok(text) = str::from_utf8(line)
        && missing == Missing::NOTHING
        && !text.contains(|c: char| c.is_control() && c != '\t')
    {
        return masker.mask(text).into_owned();
    }

    masker.tail_line(line, missing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_stream_splits_a_line_of_the_other() {
        let mut masker = Masker::default();
        masker.learn(["hunter2-secret"]);
        let mut printed = PrintedBytes::new(100);

        printed.lines.push(&mut printed.stdout, b"key hunter2");
        printed.lines.push(&mut printed.stderr, b"warning\n");
        printed.lines.push(&mut printed.stdout, b"-secret");

        assert_eq!(printed.finish(&masker).text, "warning\nkey [masked]\n");
    }

    #[test]
    fn what_is_left_out_is_counted() {
        let mut printed = PrintedBytes::new(20);
        for number in 0..100 {
            let line = format!("line {number:04}\n");
            printed.lines.push(&mut printed.stdout, line.as_bytes());
        }

        let printout = printed.finish(&Masker::default());

        assert_eq!(printout.left_out, 980);
        assert!(printout.text.ends_with("0098\nline 0099\n"), "{printout:?}");
    }
}
