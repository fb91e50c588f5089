//! A result and a `say` that have crossed on their way.

use super::channel::Channel;
use crate::engine::input::Batch;
use crate::engine::processes::Processes;
use crate::model::Body;

/// Takes out of a batch a success that was given before the operator's last `say` arrived.
///
/// The `say` starts another turn, whose result ends the run. This one would close the agent's
/// stdin, and have it killed at `linger`. A failure stands, since no turn may follow it.
pub fn drop_overtaken_result(batch: &mut Batch, channel: &Channel, processes: &Processes) {
    if let Some(taken) = batch.says_taken
        && let Some(process) = channel.process.and_then(|id| processes.get(id))
        && process.has_say_on_its_way(taken)
    {
        let is_success = |body: &Body| matches!(body, Body::Result(outcome) if outcome.ok);

        batch.events.retain(|event| !is_success(&event.body));
    }
}
