//! A process that is told to end takes its open pauses with it.

use crate::engine::effect::Purpose;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Ending, Process};
use crate::engine::runs::Runs;
use crate::model::{EndedBy, Route};
use crate::protocol;

/// Ends a process, and closes the pauses that it can no longer hear an answer to.
pub fn end(process: &mut Process, by: EndedBy, pauses: &mut Pauses, out: &mut Outbox) {
    if would_forget_turn(process, pauses) {
        process.terminate(out);
    }

    if let Some(ending) = process.end(by, out) {
        lose_pauses(ending, pauses, out);
    }
}

/// Ends a process for the operator. Between turns there is nothing to interrupt, and so nothing to
/// wait for.
pub fn stop(process: &mut Process, runs: &Runs, pauses: &mut Pauses, out: &mut Outbox) {
    end(process, EndedBy::Operator, pauses, out);

    let run = process.owner().and_then(|agent| runs.current(agent));
    let is_in_turn = run.is_some_and(|run| run.is_underway());

    if *process.purpose() == Purpose::Work && !is_in_turn {
        process.terminate(out);
    }
}

/// Whether asking the process to end its turn may erase that turn from its session, as TERM does not.
pub fn would_forget_turn(process: &Process, pauses: &Pauses) -> bool {
    let program = protocol::spec(process.protocol()).known_program();
    let is_paused = process.owner().is_some_and(|it| pauses.is_waiting(it));

    process.is_running() && !is_paused && program.is_some_and(|it| it.forgets_cancelled_turn)
}

pub fn lose_pauses(ending: Ending, pauses: &mut Pauses, out: &mut Outbox) {
    let why = format!("its run was ended ({})", ending.by);

    pauses.lose_route(&Route::Process(ending.process), &why, out);
}
