//! Replies that wait until what their requests changed has been committed.

use std::time::{Duration, Instant};

use crate::api::Reply;
use crate::model::{PauseId, Problem, StoreFailure};
use crate::supervisor::caller::Caller;
use crate::supervisor::driver::Driver;
use crate::supervisor::storage;

/// How long `up`, `run` and their like wait for the probes and spawns that they set off.
const START_UP_TIMEOUT: Duration = Duration::from_secs(2);

/// Whether probes or spawns are under way.
#[derive(Clone, Copy, PartialEq)]
pub enum StartUps {
    UnderWay,
    Finished,
}

/// The reply to a request, and when it may go.
pub struct Response {
    reply: Reply,
    when: When,
}

enum When {
    Committed,
    ResumeStored(PauseId),
    Started { at_latest: Instant },
}

impl Response {
    /// Goes after the next commit, whether or not that succeeds.
    pub fn once_committed(reply: Reply) -> Self {
        Self {
            reply,
            when: When::Committed,
        }
    }

    /// Goes after the next commit. It says that `pause` was resumed, so a failure makes it a
    /// refusal.
    pub fn once_resume_is_stored(reply: Reply, pause: PauseId) -> Self {
        Self {
            reply,
            when: When::ResumeStored(pause),
        }
    }

    /// Goes once no probe or spawn is under way, so that the caller's next look shows how they went.
    pub fn once_started(reply: Reply) -> Self {
        let at_latest = Instant::now() + START_UP_TIMEOUT;

        Self {
            reply,
            when: When::Started { at_latest },
        }
    }

    pub fn refusal(problem: Problem) -> Self {
        Self::once_committed(Reply::Refused(problem))
    }

    pub fn reply(&self) -> &Reply {
        &self.reply
    }

    fn deadline(&self) -> Option<Instant> {
        if let When::Started { at_latest } = self.when {
            Some(at_latest)
        } else {
            None
        }
    }

    fn is_due(&self, start_ups: StartUps) -> bool {
        start_ups == StartUps::Finished || self.deadline().is_none_or(|at| at <= Instant::now())
    }
}

/// The replies that have not been sent yet.
#[derive(Default)]
pub struct Replies {
    held: Vec<HeldReply>,
}

struct HeldReply {
    caller: Caller,
    response: Response,
}

impl Replies {
    pub fn hold(&mut self, caller: Caller, response: Response) {
        self.held.push(HeldReply { caller, response });
    }

    /// Returns when the first reply stops waiting for probes and spawns.
    pub fn deadline(&self) -> Option<Instant> {
        let deadlines = self.held.iter().filter_map(|held| held.response.deadline());

        deadlines.min()
    }

    /// Refuses each resume that a failed commit held, and takes it back. One that waits for its
    /// agent to connect has had no effect that could be held back.
    pub fn refuse_unstored(&mut self, error: &StoreFailure, driver: &mut Driver) {
        for held in &mut self.held {
            if let When::ResumeStored(pause) = held.response.when {
                tracing::warn!(%pause, %error, "refused a resume that could not be stored");

                driver.recall_resume(pause);
                held.response = Response::refusal(storage::refusal(error));
            }
        }
    }

    /// Sends the replies that are due after a commit.
    pub fn send_due(&mut self, start_ups: StartUps) {
        for due in self.held.extract_if(.., |it| it.response.is_due(start_ups)) {
            due.caller.reply(due.response.reply);
        }
    }
}
