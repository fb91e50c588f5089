//! Frames on their way to an agent.

use std::fmt::Display;

use crate::engine::{Delivery, Input, Source};
use crate::model::PauseId;
use crate::supervisor::hub::Hub;

/// Frames to send, and the pauses that they answer. The engine must hear whether they were written.
#[derive(Default)]
pub struct Outgoing {
    pub frames: Vec<String>,
    pub answers: Vec<PauseId>,
    /// Their source, if the operator's `say` is among them.
    pub said_to: Option<Source>,
}

impl Outgoing {
    /// Tells the engine how a write went.
    pub fn report(self, written: Result<(), impl Display>, hub: &Hub) {
        match written {
            Ok(()) => self.report_written(hub),
            Err(why) => self.report_failed(&why.to_string(), hub),
        }
    }

    pub fn report_written(self, hub: &Hub) {
        for pause in self.answers {
            hub.input(Input::Delivery(pause, Delivery::Written));
        }
    }

    pub fn report_failed(self, why: &str, hub: &Hub) {
        for pause in self.answers {
            report_undelivered(pause, why, hub);
        }

        if let Some(source) = self.said_to {
            tracing::warn!("a `say` was not delivered");
            hub.input(Input::SayFailed(source, hub.secrets().mask(why)));
        }
    }
}

/// Tells the engine that the answer to a pause will never be written.
pub fn report_undelivered(pause: PauseId, why: &str, hub: &Hub) {
    // The reason may quote a server's reply, so only the pause holds it.
    tracing::warn!(%pause, "an answer was not delivered");

    let why = hub.secrets().mask(why);
    hub.input(Input::Delivery(pause, Delivery::Failed(why)));
}
