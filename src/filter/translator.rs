//! Runs a filter in a worker process, which is started on demand and ended when it is idle.

use std::io;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::bounds;
use super::checked::Filter;
use super::failure::{FilterBound, FilterFailure};
use super::wire::Translated;
use super::worker_handle::FilterWorker;
use crate::model::packed;

/// A worker that has had nothing to do for this long is ended.
const IDLE_TIME: Duration = Duration::from_secs(10);

/// The most texts in one request. Those after one that ends its worker are sent again.
const TEXTS_PER_REQUEST: usize = 256;

/// A filter is on probation once it has passed a bound this often, each soon after the last.
const OVERRUNS_BEFORE_PROBATION: u32 = 3;
const PROBATION: Duration = Duration::from_secs(10);

/// Translates texts through one filter. Each call blocks, so none is for the engine's thread.
pub struct Translator {
    filter: Filter,
    /// The worker between two calls. The thread that ends it when it is idle takes it from here.
    resting: Arc<Mutex<Option<HiredWorker>>>,
    overruns: u32,
    last_overrun: Option<Instant>,
}

struct HiredWorker {
    worker: FilterWorker,
    /// When it last finished a request, if it has.
    used_at: Option<Instant>,
    /// Dropping it ends the thread that waits for the worker to be idle.
    _is_alive: mpsc::Sender<()>,
}

impl Translator {
    /// Returns a translator, which has no process until it is used.
    pub fn new(filter: &Filter) -> Self {
        Self {
            filter: filter.clone(),
            resting: Arc::default(),
            overruns: 0,
            last_overrun: None,
        }
    }

    /// Runs the filter on each JSON value in a text, and returns all that it gives or nothing.
    ///
    /// An array that it gives stands for its items, and null for nothing. The values are shrunk.
    pub fn translate(&mut self, json_text: &str) -> Result<Vec<Value>, FilterFailure> {
        let lines = self.translate_to_lines(json_text)?;
        let values = packed::parse_each(&lines).map(|value| value.map(|it| packed::shrunk(&it)));
        let values: Result<_, _> = values.collect();

        values.map_err(|error| FilterFailure::Raised(error.to_string()))
    }

    /// Does as [`Self::translate`] does, and returns the values as JSON Lines.
    pub fn translate_to_lines(&mut self, json_text: &str) -> Result<String, FilterFailure> {
        let mut translated = Ok(Vec::new());

        self.translate_each(&[json_text], |only| {
            translated = only;
            ControlFlow::Continue(())
        });

        Ok(String::from_utf8_lossy(&translated?).into_owned())
    }

    /// Gives `take` the JSON Lines that the filter makes of each text, in order, until it breaks.
    pub fn translate_each(
        &mut self,
        mut texts: &[&str],
        mut take: impl FnMut(Translated) -> ControlFlow<()>,
    ) {
        while !texts.is_empty() {
            let request = &texts[..texts.len().min(TEXTS_PER_REQUEST)];

            match self.exchange(request, &mut take) {
                ControlFlow::Continue(taken) => texts = &texts[taken..],
                ControlFlow::Break(()) => return,
            }
        }
    }

    /// Makes one request, and returns for how many of its texts `take` was called.
    fn exchange(
        &mut self,
        texts: &[&str],
        take: &mut impl FnMut(Translated) -> ControlFlow<()>,
    ) -> ControlFlow<(), usize> {
        let mut hired = match self.send_request(texts) {
            Ok(hired) => hired,
            Err(failure) => {
                take(Err(failure))?;
                return ControlFlow::Continue(1);
            }
        };

        for taken in 1..=texts.len() {
            match hired.worker.receive_reply() {
                Ok(translated) => take(translated)?,
                Err(error) => {
                    let failure = hired.worker.into_failure(&error);

                    // One that was ended from outside says nothing of the text, so a new one tries.
                    if hired.used_at.is_some() && matches!(failure, FilterFailure::NotRun(_)) {
                        return ControlFlow::Continue(taken - 1);
                    }

                    self.record(&failure);
                    take(Err(failure))?;
                    return ControlFlow::Continue(taken);
                }
            }
        }

        hired.used_at = Some(Instant::now());
        self.swap_resting(Some(hired));

        ControlFlow::Continue(texts.len())
    }

    /// Sends a request to the resting worker, or to a new one if that has gone.
    fn send_request(&self, texts: &[&str]) -> Result<HiredWorker, FilterFailure> {
        let base_time = if self.recent_overruns() >= OVERRUNS_BEFORE_PROBATION {
            bounds::TIME_ON_PROBATION
        } else {
            bounds::TIME
        };

        if let Some(mut hired) = self.swap_resting(None)
            && hired.worker.send_request(base_time, texts).is_ok()
        {
            return Ok(hired);
        }

        let mut hired = self
            .hire()
            .map_err(|error| FilterFailure::NotRun(error.to_string()))?;
        let sent = hired.worker.send_filter(self.filter.text());

        match sent.and_then(|()| hired.worker.send_request(base_time, texts)) {
            Ok(()) => Ok(hired),
            Err(error) => Err(hired.worker.into_failure(&error)),
        }
    }

    fn hire(&self) -> io::Result<HiredWorker> {
        let worker = FilterWorker::start()?;
        let (is_alive, has_ended) = mpsc::channel();
        let resting = Arc::downgrade(&self.resting);

        thread::Builder::new()
            .name("filter".into())
            .spawn(move || end_when_idle(&resting, &has_ended))?;

        Ok(HiredWorker {
            worker,
            used_at: None,
            _is_alive: is_alive,
        })
    }

    fn swap_resting(&self, hired: Option<HiredWorker>) -> Option<HiredWorker> {
        let mut resting = self.resting.lock().unwrap_or_else(PoisonError::into_inner);

        std::mem::replace(&mut resting, hired)
    }

    fn record(&mut self, failure: &FilterFailure) {
        if let FilterFailure::Passed(FilterBound::Time | FilterBound::Memory) = failure {
            self.overruns = self.recent_overruns().saturating_add(1);
            self.last_overrun = Some(Instant::now());
        }
    }

    fn recent_overruns(&self) -> u32 {
        match self.last_overrun {
            Some(at) if at.elapsed() < PROBATION => self.overruns,
            Some(_) | None => 0,
        }
    }
}

fn end_when_idle(resting: &Weak<Mutex<Option<HiredWorker>>>, has_ended: &mpsc::Receiver<()>) {
    while has_ended.recv_timeout(IDLE_TIME / 2) == Err(RecvTimeoutError::Timeout) {
        let Some(resting) = resting.upgrade() else {
            return;
        };

        let mut resting = resting.lock().unwrap_or_else(PoisonError::into_inner);
        resting.take_if(|hired| hired.used_at.is_some_and(|at| at.elapsed() >= IDLE_TIME));
    }
}
