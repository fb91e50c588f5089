//! Counts a child's output against its limit, and tells the engine that it is alive, or has closed.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::engine::{Input, Launch, ProcessNews};
use crate::model::ProcessId;
use crate::supervisor::hub::Hub;

/// The least time between two signs of life from one stream, so that a flood sends few.
const ALIVE_INTERVAL: Duration = Duration::from_millis(250);

/// The count for stdout and stderr together.
pub struct Meter<'a> {
    hub: &'a Hub,
    id: ProcessId,
    limit: Option<u64>,
    total: AtomicU64,
    open_streams: AtomicU8,
}

impl<'a> Meter<'a> {
    pub fn new(launch: &Launch, hub: &'a Hub) -> Self {
        Self {
            hub,
            id: launch.id,
            limit: launch.task.settings.output_limit(),
            total: AtomicU64::new(0),
            open_streams: AtomicU8::new(0),
        }
    }

    /// Returns a counter for one of the streams.
    pub fn stream(&self) -> StreamMeter<'_> {
        self.open_streams.fetch_add(1, Ordering::Relaxed);

        StreamMeter {
            meter: self,
            alive_at: None,
        }
    }

    /// Adds to the total, and tells the engine once, when it passes the limit.
    fn add(&self, bytes: u64) {
        let before = self.total.fetch_add(bytes, Ordering::Relaxed);

        if let Some(limit) = self.limit
            && before <= limit
            && before + bytes > limit
        {
            self.report(ProcessNews::OverOutputLimit);
        }
    }

    fn report(&self, news: ProcessNews) {
        self.hub.input(Input::Process(self.id, news));
    }
}

/// One stream's way to a [`Meter`].
pub struct StreamMeter<'a> {
    meter: &'a Meter<'a>,
    /// When the engine was last told that the child is alive.
    alive_at: Option<Instant>,
}

impl StreamMeter<'_> {
    pub fn count(&mut self, bytes: &[u8]) {
        self.meter.add(bytes.len() as u64);

        if self
            .alive_at
            .is_none_or(|at| at.elapsed() >= ALIVE_INTERVAL)
        {
            self.alive_at = Some(Instant::now());
            self.meter.report(ProcessNews::Alive);
        }
    }

    /// Takes note of the stream's end, and tells the engine if it was the last.
    pub fn close(&self) {
        let open_before = self.meter.open_streams.fetch_sub(1, Ordering::Relaxed);

        if open_before == 1 {
            self.meter.report(ProcessNews::OutputClosed);
        }
    }
}
