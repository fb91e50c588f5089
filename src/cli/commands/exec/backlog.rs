//! What the supervisor has yet to be told. Adding to it never waits for the supervisor.

use std::mem;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::model::{WrappedEnd, limits, words};

/// What is kept of the end of each stream: as much as a tail holds.
const KEPT_BYTES: usize = limits::DEFAULT_MAX_TAIL;
/// How far a cut is moved to fall between words, so that it splits no secret before that is masked.
const LONGEST_WORD: usize = 4 << 10;

#[derive(Clone, Copy)]
pub enum OutputStream {
    Stdout,
    Stderr,
}

/// What has happened since the supervisor was last told.
pub struct OutputNews {
    pub stdout: String,
    pub stderr: String,
    pub end: Option<WrappedEnd>,
}

#[derive(Default)]
pub struct OutputBacklog {
    untold: Mutex<Untold>,
    ended: Condvar,
}

#[derive(Default)]
struct Untold {
    stdout: UntoldBytes,
    stderr: UntoldBytes,
    end: Option<WrappedEnd>,
}

impl OutputBacklog {
    /// Keeps output for the tail. What comes after the command's end is no part of its run.
    pub fn push(&self, stream: OutputStream, bytes: &[u8]) {
        let mut untold = self.lock();
        if untold.end.is_some() {
            return;
        }

        match stream {
            OutputStream::Stdout => untold.stdout.push(bytes),
            OutputStream::Stderr => untold.stderr.push(bytes),
        }
    }

    pub fn end(&self, end: WrappedEnd) {
        self.lock().end = Some(end);
        self.ended.notify_all();
    }

    /// Waits this long, or until the command has ended. Says whether it has.
    pub fn wait_for_end(&self, patience: Duration) -> bool {
        let is_running = |untold: &mut Untold| untold.end.is_none();
        let waited = self
            .ended
            .wait_timeout_while(self.lock(), patience, is_running);
        let (untold, _) = waited.unwrap_or_else(PoisonError::into_inner);

        untold.end.is_some()
    }

    /// Takes the output so far.
    pub fn take(&self) -> OutputNews {
        let mut untold = self.lock();

        OutputNews {
            stdout: untold.stdout.take(),
            stderr: untold.stderr.take(),
            end: untold.end.clone(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Untold> {
        self.untold.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One stream's bytes, less a gap near their start if there were too many.
#[derive(Default)]
struct UntoldBytes {
    /// The end of the word that was being written when the supervisor was last told.
    before_gap: Vec<u8>,
    gap_bytes: u64,
    latest: Vec<u8>,
}

impl UntoldBytes {
    fn push(&mut self, bytes: &[u8]) {
        self.latest.extend_from_slice(bytes);
        if self.latest.len() <= 2 * KEPT_BYTES {
            return;
        }

        let mut gap_start = 0;
        if self.gap_bytes == 0 {
            gap_start = end_of_word(&self.latest, 0);
            self.before_gap = self.latest[..gap_start].to_vec();
        }

        let gap_end = end_of_word(&self.latest, self.latest.len() - KEPT_BYTES);
        self.gap_bytes += (gap_end - gap_start) as u64;
        self.latest.drain(..gap_end);
    }

    /// Takes them as text. A character that has only begun waits for its end.
    fn take(&mut self) -> String {
        let mut text = String::from_utf8_lossy(&mem::take(&mut self.before_gap)).into_owned();
        if self.gap_bytes > 0 {
            let size = words::size(mem::take(&mut self.gap_bytes));
            text += &format!("\n[{size} left out of the tail]\n");
        }

        let unfinished = self.latest.split_off(self.end_of_whole_characters());
        text += &String::from_utf8_lossy(&mem::replace(&mut self.latest, unfinished));

        text
    }

    fn end_of_whole_characters(&self) -> usize {
        let last = self.latest.utf8_chunks().last();
        let odd_bytes = last.map(|chunk| chunk.invalid()).unwrap_or_default();

        match str::from_utf8(odd_bytes) {
            Err(error) if error.error_len().is_none() => self.latest.len() - odd_bytes.len(),
            Ok(_) | Err(_) => self.latest.len(),
        }
    }
}

/// The place after the next line break or else the next space, if one comes soon after `from`.
fn end_of_word(bytes: &[u8], from: usize) -> usize {
    let near = &bytes[from..from + LONGEST_WORD];
    let found = memchr::memchr(b'\n', near).or_else(|| memchr::memchr(b' ', near));

    from + found.map_or(LONGEST_WORD, |place| place + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_that_two_reads_split_arrives_whole() {
        let mut untold = UntoldBytes::default();
        let bytes = "aé".as_bytes();

        untold.push(&bytes[..2]);
        assert_eq!(untold.take(), "a");

        untold.push(&bytes[2..]);
        assert_eq!(untold.take(), "é");
    }

    #[test]
    fn a_flood_keeps_its_end_and_is_cut_between_lines() {
        let mut untold = UntoldBytes::default();
        untold.push(b"cret\n");
        for _ in 0..200_000 {
            untold.push(b"a-secret\n");
        }

        let text = untold.take();
        let lines: Vec<&str> = text.lines().collect();

        assert!(text.len() < 3 * KEPT_BYTES, "{}", text.len());
        assert_eq!(lines[0], "cret");
        assert!(lines[2].ends_with("left out of the tail]"), "{}", lines[2]);
        assert_eq!(lines[3..].iter().find(|it| **it != "a-secret"), None);
    }
}
