//! What an agent streams only to be looked at. None of it is logged, and no verdict reads it.

use std::mem;

use super::ids::ThreadId;
use super::limits;

/// Words of a message whose end has not come.
#[derive(Clone, Debug, PartialEq)]
pub struct SpokenPiece {
    pub thread: Option<ThreadId>,
    /// Not masked, since a secret may lie across pieces.
    pub text: String,
    /// It takes the place of the pieces before it, whose message was given up.
    pub starts_over: bool,
}

/// Whole lines that one of an agent's commands has printed.
#[derive(Clone, Debug, PartialEq)]
pub struct PrintedLines {
    pub command: String,
    pub lines: String,
}

/// What has been streamed since it was last taken, within bounds.
#[derive(Debug, Default)]
pub struct LiveNews {
    /// At most one for each thread.
    pub spoken: Vec<SpokenPiece>,
    pub printed: Vec<PrintedLines>,
}

impl LiveNews {
    pub fn is_empty(&self) -> bool {
        self.spoken.is_empty() && self.printed.is_empty()
    }

    pub fn take(&mut self) -> Self {
        mem::take(self)
    }

    pub fn speak(&mut self, piece: SpokenPiece) {
        let has_room = self.spoken.len() < limits::OPEN_CALLS;
        let mut waiting = self.spoken.iter_mut();

        match waiting.find(|it| it.thread == piece.thread) {
            Some(known) if piece.starts_over => *known = piece,
            Some(known) if known.text.len() < limits::STREAMED_MESSAGE => known.text += &piece.text,
            None if has_room => self.spoken.push(piece),
            Some(_) | None => {}
        }
    }

    /// Drops a thread's pieces, since their whole message has come.
    pub fn drop_spoken(&mut self, thread: Option<&ThreadId>) {
        self.spoken.retain(|piece| piece.thread.as_ref() != thread);
    }

    pub fn print(&mut self, command: &str, lines: String) {
        match self.printed.last_mut() {
            Some(last) if last.command == command => last.lines += &lines,
            Some(_) | None => self.printed.push(PrintedLines {
                command: command.to_owned(),
                lines,
            }),
        }
    }

    /// Whether so much waits that it should be taken at once.
    pub fn is_full(&self) -> bool {
        let sizes = self.printed.iter();
        let bytes: usize = sizes.map(|it| it.command.len() + it.lines.len()).sum();

        bytes >= limits::DEFAULT_MAX_TAIL
    }
}
