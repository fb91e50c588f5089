//! A child's output pipe. Its end is end-of-file, or the child's tree being gone and the pipe empty.

use std::cell::{Cell, RefCell};
use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, RawFd};
use std::time::{Duration, Instant};

use tokio::net::unix::pipe::Receiver;
use tokio::sync::watch;
use tracing::warn;

use super::flow::Flow;
use crate::os;

const BUFFER_BYTES: usize = 256 << 10;
/// The size of a pipe that has not been grown. A read this large means a flood.
const FULL_PIPE: usize = 64 << 10;
const GROWN_PIPE: usize = 1 << 20;
/// The most that is read once the tree is gone, since a process that escaped it could write for ever.
const MOST_DRAINED: usize = 2 * GROWN_PIPE;
/// Floods that come together take this rest between reads. Read flat out, they and their writers would fill every
/// core, and a quiet agent's line would wait for one.
const FLOOD_REST: Duration = Duration::from_millis(8);
/// Two pipes flood together if they are found full within this time, which is a few rests.
const FLOOD_OVERLAP: Duration = FLOOD_REST.saturating_mul(5);

/// A pipe that was found full, and when.
#[derive(Clone, Copy)]
struct Flood {
    pipe: RawFd,
    at: Instant,
}

thread_local! {
    /// One buffer serves every pipe, so a quiet child costs no memory.
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; BUFFER_BYTES]);
    static LAST_FLOOD: Cell<Option<Flood>> = const { Cell::new(None) };
}

pub struct Pipe {
    reader: Receiver,
    is_tree_gone: watch::Receiver<bool>,
    is_grown: bool,
    rests_until: Option<Instant>,
    left_to_drain: usize,
}

impl Pipe {
    /// Takes over `reader`. `is_tree_gone` turns true when the child and all that it started have ended.
    pub fn new(reader: PipeReader, is_tree_gone: watch::Receiver<bool>) -> io::Result<Self> {
        Ok(Self {
            reader: Receiver::from_owned_fd(reader.into())?,
            is_tree_gone,
            is_grown: false,
            rests_until: None,
            left_to_drain: MOST_DRAINED,
        })
    }

    /// Gives the next bytes to `take`, `most` at the most. Cancelling it loses nothing.
    pub async fn read(&mut self, most: usize, take: impl FnOnce(&[u8])) -> Flow {
        if let Some(until) = self.rests_until {
            tokio::time::sleep_until(until.into()).await;
            self.rests_until = None;
        }

        // The buffer is shared, so nothing may be awaited between filling it and handing it on.
        let count = self.fill_buffer(most.min(BUFFER_BYTES)).await;
        if count == 0 {
            return Flow::Ended;
        }

        if count >= FULL_PIPE {
            self.note_flood();
        }

        BUFFER.with_borrow(|buffer| take(&buffer[..count]));
        Flow::Open
    }

    /// Reads to end-of-file and keeps nothing, so that a process that was left running never blocks.
    pub async fn discard(mut self) {
        let (_sender, never_gone) = watch::channel(false);
        self.is_tree_gone = never_gone;

        while self.read(BUFFER_BYTES, |_| {}).await == Flow::Open {
            tokio::task::yield_now().await;
        }
    }

    /// Waits for bytes, reads them into the shared buffer, and returns their count, which is zero at the end.
    async fn fill_buffer(&mut self, most: usize) -> usize {
        loop {
            let must_drain = tokio::select! {
                biased;
                _ = self.is_tree_gone.wait_for(|is_gone| *is_gone) => true,
                ready = self.reader.readable() => ready.is_err(),
            };
            if must_drain {
                return self.drain_into_buffer(most);
            }

            match BUFFER.with_borrow_mut(|buffer| self.reader.try_read(&mut buffer[..most])) {
                Ok(count) => return count,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => {
                    warn!(%error, "cannot read a child's output; taking it as ended");
                    return 0;
                }
            }
        }
    }

    /// Reads what is left without waiting. It asks the kernel, since the runtime may not have noticed the last bytes yet.
    fn drain_into_buffer(&mut self, most: usize) -> usize {
        let read =
            BUFFER.with_borrow_mut(|buffer| nix::unistd::read(&self.reader, &mut buffer[..most]));
        let available = read.unwrap_or(0);

        let count = available.min(self.left_to_drain);
        if count < available {
            warn!("a process that outlived its run is still writing; dropping its output");
        }

        self.left_to_drain -= count;
        count
    }

    /// Grows the pipe the first time, and plans a rest if another pipe is flooding too.
    fn note_flood(&mut self) {
        if !self.is_grown {
            self.is_grown = true;
            os::grow_pipe(&self.reader, GROWN_PIPE as i32);
        }

        let flood = Flood {
            pipe: self.reader.as_raw_fd(),
            at: Instant::now(),
        };

        if let Some(previous) = LAST_FLOOD.replace(Some(flood))
            && previous.pipe != flood.pipe
            && flood.at - previous.at < FLOOD_OVERLAP
        {
            self.rests_until = Some(flood.at + FLOOD_REST);
        }
    }
}
