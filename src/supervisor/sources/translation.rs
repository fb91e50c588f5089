//! A source's filter, at work on another thread while the source goes on taking orders.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::control::Hurry;
use crate::filter::{Filter, FilterFailure, Translated, Translator};
use crate::supervisor::filtered::{self, HeldFrame};
use crate::transport::Frame;

/// How long a filter may still keep a source waiting, in all, once its child is told to end.
pub const PATIENCE_IN_A_HURRY: Duration = Duration::from_secs(2);

/// The same, once its child has ended by itself.
const PATIENCE_AFTER_EXIT: Duration = Duration::from_secs(30);

/// What has been translated is handed over when there is this much, or it has waited this long.
const HANDOVER_BYTES: usize = 1 << 20;
const HANDOVER_INTERVAL: Duration = Duration::from_millis(50);

/// Frames go in, and come out in the same order with what the filter made of each.
pub struct Translation {
    translator: Arc<Mutex<Translator>>,
    /// Those that no job has taken yet.
    received: Vec<HeldFrame>,
    job: Option<TranslationJob>,
    /// None once it has come, or if none can.
    hurry: Option<Hurry>,
    /// How much longer the filter is waited for, if there is a limit.
    patience: Option<Duration>,
}

/// Frames that a thread is translating. It stops when this is dropped.
struct TranslationJob {
    frames: Arc<[HeldFrame]>,
    results: mpsc::Receiver<Vec<Translated>>,
    /// How many of the frames have come out.
    done: usize,
    /// How much the filter has given for those.
    output_bytes: usize,
    /// The time before this has been taken from the patience.
    charged_until: Instant,
}

impl Translation {
    pub fn new(filter: &Filter, hurry: Hurry) -> Self {
        Self {
            translator: Arc::new(Mutex::new(Translator::new(filter))),
            received: Vec::new(),
            job: None,
            hurry: Some(hurry),
            patience: None,
        }
    }

    pub fn receive(&mut self, frame: Frame<'_>) {
        self.received.push(frame.into());
    }

    /// Whether a frame has gone in and not come out.
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || !self.received.is_empty()
    }

    /// Returns how much the filter has given for the frames of a read that is not yet done with.
    pub fn output_bytes(&self) -> usize {
        self.job.as_ref().map_or(0, |job| job.output_bytes)
    }

    /// Limits the wait for what is left, since the child has ended.
    pub fn record_exit(&mut self) {
        self.limit_patience(PATIENCE_AFTER_EXIT);
    }

    /// Waits for some frames to come out, and gives each to `take`. Cancelling it loses nothing.
    pub async fn next(&mut self, mut take: impl FnMut(&HeldFrame, Translated)) {
        let results = self.next_results().await;
        self.charge_patience();

        let Some(job) = &mut self.job else {
            return;
        };
        let left = &job.frames[job.done..];
        let results = results.unwrap_or_else(|| vec![Err(too_slow()); left.len()]);
        job.done += results.len();

        for (frame, translated) in left.iter().zip(results) {
            job.output_bytes += size_of_output(&translated);
            take(frame, translated);
        }

        self.job.take_if(|job| job.done == job.frames.len());
    }

    /// Returns None if the filter is waited for no longer.
    async fn next_results(&mut self) -> Option<Vec<Translated>> {
        loop {
            let job = self.job.get_or_insert_with(|| {
                let frames = std::mem::take(&mut self.received);

                TranslationJob::start(frames.into(), self.translator.clone(), self.patience)
            });
            let gives_up_at = self.patience.map(|patience| job.charged_until + patience);

            tokio::select! {
                biased;
                Some(()) = OptionFuture::from(self.hurry.as_ref().map(Hurry::comes)) => {}
                Some(()) = OptionFuture::from(gives_up_at.map(sleep_until)) => return None,
                results = job.results.recv() => return results,
            }

            self.hurry = None;
            self.limit_patience(PATIENCE_IN_A_HURRY);
        }
    }

    fn limit_patience(&mut self, most: Duration) {
        self.charge_patience();
        self.patience = Some(self.patience.unwrap_or(most).min(most));
    }

    /// Takes the time that the job has run since the last call from the patience.
    fn charge_patience(&mut self) {
        let Some(job) = &mut self.job else {
            return;
        };

        let since = std::mem::replace(&mut job.charged_until, Instant::now());
        if let Some(patience) = &mut self.patience {
            *patience = patience.saturating_sub(since.elapsed());
        }
    }
}

impl TranslationJob {
    /// With no `patience` left, the job has no thread and so no results.
    fn start(
        frames: Arc<[HeldFrame]>,
        translator: Arc<Mutex<Translator>>,
        patience: Option<Duration>,
    ) -> Self {
        let (sender, results) = mpsc::channel(1);

        if patience != Some(Duration::ZERO) {
            let frames = frames.clone();

            tokio::task::spawn_blocking(move || {
                let mut translator = translator.lock().unwrap_or_else(PoisonError::into_inner);

                translate(&mut translator, &frames, &sender);
            });
        }

        Self {
            frames,
            results,
            done: 0,
            output_bytes: 0,
            charged_until: Instant::now(),
        }
    }
}

/// Sends what the filter makes of the frames, until nobody waits for it.
fn translate(
    translator: &mut Translator,
    frames: &[HeldFrame],
    sender: &mpsc::Sender<Vec<Translated>>,
) {
    let mut ready = Vec::new();
    let mut ready_bytes = 0;
    let mut sent_at = Instant::now();

    filtered::translate_frames(translator, frames, |translated| {
        ready_bytes += size_of_output(&translated);
        ready.push(translated);

        if ready_bytes < HANDOVER_BYTES && sent_at.elapsed() < HANDOVER_INTERVAL {
            return ControlFlow::Continue(());
        }

        let sent = sender.blocking_send(std::mem::take(&mut ready));
        ready_bytes = 0;
        sent_at = Instant::now();

        match sent {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    });

    // It fails only if nobody waits.
    let _ = sender.blocking_send(ready);
}

fn size_of_output(translated: &Translated) -> usize {
    translated.as_ref().map_or(0, Vec::len)
}

/// Why frames were lost for which a filter was not waited.
pub fn too_slow() -> FilterFailure {
    FilterFailure::NotRun("it was too far behind when the process ended".into())
}
