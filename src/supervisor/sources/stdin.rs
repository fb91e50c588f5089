//! A child's stdin. Writes are queued, so a child that does not read holds up none of its output.

use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, watch};

use super::outgoing::Outgoing;
use crate::model::Problem;
use crate::supervisor::hub::Hub;

/// The most writes that may wait. A child that asks and asks and never reads cannot fill our memory.
const MOST_QUEUED: usize = 4_096;

/// Why an answer was not written, where its child has gone.
pub const PROCESS_ENDED: &str = "its process ended";
const NOT_READING: &str = "it no longer reads its stdin";

/// Where writes are queued. Once it is closed or dropped, stdin closes after the last of them.
pub struct StdinQueue {
    /// None once closed.
    sender: Option<mpsc::Sender<Outgoing>>,
}

/// Takes writes off a [`StdinQueue`].
pub struct StdinWriter {
    /// None if the child's stdin is /dev/null.
    pipe: Option<pipe::Sender>,
    queued: mpsc::Receiver<Outgoing>,
    is_gone: watch::Receiver<bool>,
}

/// Makes both ends. `is_gone` turns true when the child's tree has ended.
pub fn open(
    pipe: Option<pipe::Sender>,
    is_gone: watch::Receiver<bool>,
) -> (StdinQueue, StdinWriter) {
    let (sender, queued) = mpsc::channel(MOST_QUEUED);

    let queue = StdinQueue {
        sender: Some(sender),
    };
    let writer = StdinWriter {
        pipe,
        queued,
        is_gone,
    };

    (queue, writer)
}

impl StdinQueue {
    /// Queues a write, or reports it as failed if the queue is full or closed.
    pub fn push(&self, outgoing: Outgoing, hub: &Hub) {
        let Some(sender) = &self.sender else {
            return outgoing.report_failed(NOT_READING, hub);
        };

        if let Err(refused) = sender.try_send(outgoing) {
            refused.into_inner().report_failed(NOT_READING, hub);
        }
    }

    pub fn close(&mut self) {
        self.sender = None;
    }
}

impl StdinWriter {
    /// Writes what is queued, and closes stdin once nothing more can be.
    pub async fn run(mut self, hub: &Hub) {
        while let Some(outgoing) = self.queued.recv().await {
            let Some(pipe) = &mut self.pipe else {
                continue;
            };

            let written = write_frames(pipe, &outgoing.frames, &mut self.is_gone).await;
            outgoing.report(written, hub);
        }
    }
}

async fn write_frames(
    pipe: &mut pipe::Sender,
    frames: &[String],
    is_gone: &mut watch::Receiver<bool>,
) -> Result<(), Problem> {
    let lines: String = frames.iter().flat_map(|frame| [frame, "\n"]).collect();

    tokio::select! {
        biased;
        written = pipe.write_all(lines.as_bytes()) => {
            written.map_err(|error| Problem::new(format!("the write to its stdin failed: {error}")))
        }
        _ = is_gone.wait_for(|is_gone| *is_gone) => Err(Problem::new(PROCESS_ENDED)),
    }
}
