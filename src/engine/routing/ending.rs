//! A process that is told to end takes its open pauses with it.

use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Ending, Process};
use crate::model::{EndedBy, Route};

/// Ends a process, and closes the pauses that it can no longer hear an answer to.
pub fn end(process: &mut Process, by: EndedBy, pauses: &mut Pauses, out: &mut Outbox) {
    if let Some(ending) = process.end(by, out) {
        lose_pauses(ending, pauses, out);
    }
}

pub fn lose_pauses(ending: Ending, pauses: &mut Pauses, out: &mut Outbox) {
    let why = format!("its run was ended ({})", ending.by);

    pauses.lose_route(&Route::Process(ending.process), &why, out);
}
