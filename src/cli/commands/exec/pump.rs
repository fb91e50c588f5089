//! Copies one of the command's pipes to where the caller wants it. Each has a thread, so a stream
//! that the caller does not read holds up no other.

use std::io::{PipeReader, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::backlog::{OutputBacklog, OutputStream};
use super::messages::{self, FromRelay};
use crate::os;
use crate::os::wrapper::{self, Outlet, PumpEvent};
use crate::transport::Flow;

/// One read: all that a pipe usually holds.
const READ_BYTES: usize = 64 << 10;

/// How many pipes still have a writer, or bytes to be passed on.
#[derive(Clone)]
pub struct OpenPipes(Arc<AtomicUsize>);

impl OpenPipes {
    pub fn new(count: usize) -> Self {
        Self(Arc::new(AtomicUsize::new(count)))
    }

    pub fn are_all_closed(&self) -> bool {
        self.0.load(Ordering::SeqCst) == 0
    }

    fn close_one(&self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

pub struct Pump {
    stream: OutputStream,
    source: PipeReader,
    outlet: Outlet,
    buffer: Vec<u8>,
    /// Why a write to a file failed.
    fault: Option<String>,
}

impl Pump {
    pub fn new(stream: OutputStream, source: PipeReader, outlet: Outlet) -> Self {
        Self {
            stream,
            source,
            outlet,
            buffer: vec![0; READ_BYTES],
            fault: None,
        }
    }

    /// Copies until the pipe has no writer or the outlet no reader, and then closes both. On the way
    /// it tells the `front` once the command's own output has gone through.
    pub fn run(
        mut self,
        cue: &PipeReader,
        front: &UnixStream,
        backlog: &OutputBacklog,
        open_pipes: &OpenPipes,
    ) {
        let flow = self.copy_commands_output(cue, backlog);
        let drained = FromRelay::Drained {
            fault: self.fault.take(),
        };

        if flow == Flow::Open {
            messages::send(front, &drained);
            self.copy_leftovers_output(backlog);
        }

        drop(self);
        open_pipes.close_one();

        if flow == Flow::Ended {
            messages::send(front, &drained);
        }
    }

    fn copy_commands_output(&mut self, cue: &PipeReader, backlog: &OutputBacklog) -> Flow {
        loop {
            match wrapper::next_pump_event(self.source.as_fd(), &self.outlet, Some(cue.as_fd())) {
                PumpEvent::Readable => {
                    if self.copy(READ_BYTES, backlog).is_none() {
                        return Flow::Ended;
                    }
                }
                PumpEvent::Cued => return self.drain(backlog),
                PumpEvent::ReaderGone => return Flow::Ended,
            }
        }
    }

    /// Copies what the pipe holds now and no more, since a daemon may go on writing for ever.
    fn drain(&mut self, backlog: &OutputBacklog) -> Flow {
        let has_writer = os::has_writer(&self.source);

        let mut left = os::unread_bytes(&self.source);
        while left > 0 {
            let Some(count) = self.copy(left.min(READ_BYTES), backlog) else {
                return Flow::Ended;
            };
            left -= count;
        }

        if has_writer { Flow::Open } else { Flow::Ended }
    }

    /// Serves whatever the command has left running.
    fn copy_leftovers_output(&mut self, backlog: &OutputBacklog) {
        loop {
            let event = wrapper::next_pump_event(self.source.as_fd(), &self.outlet, None);

            if event == PumpEvent::ReaderGone || self.copy(READ_BYTES, backlog).is_none() {
                return;
            }
        }
    }

    /// Copies one read, and returns its size. It is `None` once either side has closed.
    fn copy(&mut self, most: usize, backlog: &OutputBacklog) -> Option<usize> {
        let count = self.source.read(&mut self.buffer[..most]).ok()?;
        if count == 0 {
            return None;
        }

        let bytes = &self.buffer[..count];
        backlog.push(self.stream, bytes);

        match self.outlet.write_all(bytes) {
            Ok(()) => Some(count),
            // A full disk would not have ended the command, as a closed pipe would.
            Err(error) if self.outlet.is_file() => {
                self.fault.get_or_insert(error.to_string());
                Some(count)
            }
            Err(_) => None,
        }
    }
}
