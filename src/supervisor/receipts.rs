//! What is owed to those who emit: word that their events are stored, or that they were not taken.
//!
//! The engine cannot take back an event. So an emission is refused only before the engine has seen
//! it, and after that it waits until it is stored, however long that takes. If the supervisor ends
//! first, `emit` spools it under the same id, by which it counts once.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::caller::{Caller, ClientId};
use super::spool;
use super::storage;
use crate::api::Reply;
use crate::model::{Problem, StoreFailure, words};

#[derive(Default)]
pub struct Receipts {
    /// Oldest first, since an emitter matches replies to emissions by their order.
    waiting: Vec<AfterCommit>,
    emitters: BTreeMap<ClientId, EmitterTally>,
}

/// What is done once the store has caught up with the engine.
enum AfterCommit {
    Reply(Caller, Box<Reply>),
    RemoveSpooled(PathBuf),
}

/// What has come of one connection's emissions.
#[derive(Default)]
struct EmitterTally {
    events_taken: usize,
    /// Once one emission is refused, so are all that follow. `emit` sends ahead, and stops at the
    /// first refusal, so it would never hear that a later one was taken.
    refusal: Option<StoreFailure>,
}

impl Receipts {
    /// Returns why an earlier emission of this caller was refused, if one was.
    pub fn earlier_refusal(&self, caller: &Caller) -> Option<StoreFailure> {
        self.emitters.get(&caller.id())?.refusal.clone()
    }

    /// Records that the engine is taking a caller's `events`, and that it skipped some lines.
    pub fn owe_reply(&mut self, caller: Caller, events: usize, skipped: Vec<String>) {
        self.emitters.entry(caller.id()).or_default().events_taken += events;

        let reply = Box::new(Reply::Emitted { skipped });
        self.waiting.push(AfterCommit::Reply(caller, reply));
    }

    /// Records that the engine is taking the events of a spooled file.
    pub fn owe_removal(&mut self, path: PathBuf) {
        self.waiting.push(AfterCommit::RemoveSpooled(path));
    }

    /// Refuses an emission that the engine has not seen.
    pub fn refuse(&mut self, caller: Caller, error: StoreFailure) {
        tracing::warn!(pid = caller.pid(), %error, "refused an emission that could not be stored");

        let emitter = self.emitters.entry(caller.id()).or_default();
        let reply = Reply::Refused(refusal(&error, emitter.events_taken));
        emitter.refusal = Some(error);

        if self.is_owed_a_reply(caller.id()) {
            self.waiting
                .push(AfterCommit::Reply(caller, Box::new(reply)));
        } else {
            caller.reply(reply);
        }
    }

    /// Issues every receipt. All that the engine has taken must be stored.
    pub fn issue(&mut self) {
        for receipt in self.waiting.drain(..) {
            match receipt {
                AfterCommit::Reply(caller, reply) => caller.reply(*reply),
                AfterCommit::RemoveSpooled(path) => spool::remove(&path),
            }
        }
    }

    pub fn forget(&mut self, client: ClientId) {
        self.emitters.remove(&client);
    }

    fn is_owed_a_reply(&self, client: ClientId) -> bool {
        self.waiting.iter().any(
            |receipt| matches!(receipt, AfterCommit::Reply(caller, _) if caller.id() == client),
        )
    }
}

/// Says what was not stored. Where that is only the end of a stream, a retry must not send it all.
fn refusal(error: &StoreFailure, events_taken: usize) -> Problem {
    let mut problem = storage::refusal(error);

    if events_taken > 0 {
        let taken = words::count(events_taken, "earlier event");
        problem.what = format!(
            "{} (after {taken}, which must not be sent again)",
            problem.what
        );
    }

    problem
}
