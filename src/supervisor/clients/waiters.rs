//! Callers that wait for the answer to a pause.

use std::collections::BTreeMap;

use crate::model::PauseId;
use crate::supervisor::caller::{Caller, CallerGone, ClientId};
use crate::supervisor::driver::Driver;

/// A script or a hook that waits for its pause to close.
pub struct WaitingAsker {
    pub caller: Caller,
    /// Writing the answer to it does not deliver that.
    pub confirms_delivery: bool,
}

#[derive(Default)]
pub struct Waiters {
    /// Scripts that wait in `ask`, by their keys.
    askers: BTreeMap<String, WaitingAsker>,
}

impl Waiters {
    pub fn await_answer(&mut self, key: String, asker: WaitingAsker) {
        self.askers.insert(key, asker);
    }

    /// Tells an asker how its pause closed. One that is not connected is told when it comes back.
    pub fn answer(&mut self, key: &str, pause: PauseId, driver: &Driver) -> Result<(), CallerGone> {
        if let Some(asker) = self.askers.remove(key)
            && let Some(reply) = driver.closing_reply(pause)
        {
            if asker.confirms_delivery {
                asker.caller.reply(reply);
            } else {
                asker.caller.deliver(reply, pause)?;
            }
        }

        Ok(())
    }

    /// Forgets a client that has left, and returns the keys under which it was asking.
    pub fn remove(&mut self, client: ClientId) -> Vec<String> {
        self.askers
            .extract_if(.., |_, asker| asker.caller.id() == client)
            .map(|(key, _)| key)
            .collect()
    }
}
