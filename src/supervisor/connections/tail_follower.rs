//! Following a tail for one client, with no help from the main thread.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use crate::api::{Tail, TailQuery};
use crate::model::{TailLine, words};
use crate::supervisor::caller::FRAME_INTERVAL;
use crate::supervisor::secrets::Secrets;
use crate::supervisor::tails::FollowedTail;

/// A console shows no more of a line than this.
const SHOWN_LINE_BYTES: usize = 4_000;

pub struct TailFollower {
    followed: FollowedTail,
    changes: watch::Receiver<()>,
    /// The query as it stands: one with a cursor goes on from where its last reply ended.
    next_query: TailQuery,
    /// None until the first reply.
    resting_until: Option<Instant>,
}

impl TailFollower {
    pub fn new(followed: FollowedTail) -> Self {
        let mut changes = followed.tail.watch();
        changes.mark_changed();

        Self {
            next_query: followed.ring_query(),
            followed,
            changes,
            resting_until: None,
        }
    }

    /// Returns the tail: at once the first time, and then whenever it has changed. Cancelling this
    /// loses nothing.
    pub async fn next(&mut self, secrets: &Secrets) -> Option<Tail> {
        if let Some(until) = self.resting_until
            && until > Instant::now()
        {
            sleep_until(until).await;
        }
        self.changes.changed().await.ok()?;

        let mut tail = self.followed.tail.read(&self.next_query, &secrets.masker());
        tail.query = self.followed.query.clone();
        self.begin_rest();

        if self.next_query.after.is_some() {
            self.next_query.after = Some(tail.cursor);
            self.next_query.lines = usize::MAX;
        } else {
            clip_for_console(&mut tail.lines);
        }

        Some(tail)
    }

    fn begin_rest(&mut self) {
        // The first reply is no change, so the first change does not wait behind it.
        let rest = match self.resting_until {
            None => Duration::ZERO,
            Some(_) => FRAME_INTERVAL,
        };

        self.resting_until = Some(Instant::now() + rest);
    }
}

fn clip_for_console(lines: &mut [TailLine]) {
    for line in lines {
        if line.text.len() > SHOWN_LINE_BYTES {
            line.text = words::clip(&line.text, SHOWN_LINE_BYTES);
        }
    }
}
