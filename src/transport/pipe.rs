//! A child's output pipe. Its end is end-of-file, or the child's tree being gone and the pipe empty.

use std::cell::{Cell, RefCell};
use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, RawFd};
use std::time::{Duration, Instant};

use tokio::net::unix::pipe::Receiver;
use tokio::sync::watch;

use crate::os;

const BUFFER_BYTES: usize = 256 << 10;
/// The size of a pipe that has not been grown.
const FULL_PIPE: usize = 64 << 10;
const GROWN_PIPE: usize = 1 << 20;
/// Floods that come together take this rest between reads. Read flat out, they and their writers would fill every
/// core, and a quiet agent's line would wait for one.
const FLOOD_REST: Duration = Duration::from_millis(2);

thread_local! {
    /// One buffer serves every pipe, so a quiet child costs no memory.
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; BUFFER_BYTES]);
    /// The pipe that was last found full, and when.
    static LAST_FLOOD: Cell<Option<(RawFd, Instant)>> = const { Cell::new(None) };
}

pub struct Pipe {
    reader: Receiver,
    gone: watch::Receiver<bool>,
    is_grown: bool,
    rests_until: Option<Instant>,
    /// A process that escaped the tree could write for ever.
    left_to_drain: usize,
}

impl Pipe {
    pub fn new(reader: PipeReader, gone: watch::Receiver<bool>) -> io::Result<Self> {
        Ok(Self {
            reader: Receiver::from_owned_fd(reader.into())?,
            gone,
            is_grown: false,
            rests_until: None,
            left_to_drain: 2 * GROWN_PIPE,
        })
    }

    /// Gives the next bytes to `take`; false at the end. Cancelling it loses nothing.
    pub async fn read(&mut self, most: usize, take: impl FnOnce(&[u8])) -> bool {
        if let Some(until) = self.rests_until {
            tokio::time::sleep_until(until.into()).await;
            self.rests_until = None;
        }
        let most = most.min(BUFFER_BYTES);
        let count = loop {
            let is_gone = tokio::select! {
                biased;
                _ = self.gone.wait_for(|gone| *gone) => true,
                ready = self.reader.readable() => ready.is_err(),
            };
            if is_gone {
                // The runtime may not have noticed the last bytes yet, so the kernel is asked.
                let read = BUFFER
                    .with_borrow_mut(|buffer| nix::unistd::read(&self.reader, &mut buffer[..most]));
                let count = read.unwrap_or(0).min(self.left_to_drain);
                self.left_to_drain -= count;
                break count;
            }
            match BUFFER.with_borrow_mut(|buffer| self.reader.try_read(&mut buffer[..most])) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                read => break read.unwrap_or(0),
            }
        };
        if count >= FULL_PIPE {
            self.flooded();
        }
        if count > 0 {
            BUFFER.with_borrow(|buffer| take(&buffer[..count]));
        }
        count > 0
    }

    fn flooded(&mut self) {
        if !std::mem::replace(&mut self.is_grown, true) {
            os::grow_pipe(&self.reader, GROWN_PIPE as i32);
        }
        let (own, now) = (self.reader.as_raw_fd(), Instant::now());
        let has_company = LAST_FLOOD
            .replace(Some((own, now)))
            .is_some_and(|(pipe, at)| pipe != own && now - at < 5 * FLOOD_REST);
        self.rests_until = has_company.then(|| now + FLOOD_REST);
    }

    /// Reads to end-of-file and keeps nothing, so that a process that was left running never blocks.
    pub async fn discard(mut self) {
        let (_never, gone) = watch::channel(false);
        self.gone = gone;
        while self.read(BUFFER_BYTES, |_| {}).await {
            tokio::task::yield_now().await;
        }
    }
}
