//! A result and a `say` that have crossed on their way.

use super::channel::Channel;
use crate::engine::input::Batch;
use crate::engine::processes::Processes;
use crate::model::Body;

/// Takes out of a batch a success that was given before the operator's last `say` arrived.
///
/// The `say` starts another turn, whose result ends the run. This one would close the agent's
/// stdin, and have it killed at `linger`. A failure stands, since no turn may follow it.
///
/// The tools that it says were denied are added to the next result.
pub fn drop_overtaken_result(batch: &mut Batch, channel: &Channel, processes: &mut Processes) {
    let process = channel.process.and_then(|id| processes.get_mut(id));
    let (Some(process), Some(taken)) = (process, batch.says_taken) else {
        return;
    };

    batch.events.retain_mut(|event| {
        let Body::Result(outcome) = &mut event.body else {
            return true;
        };

        if outcome.ok && process.has_say_on_its_way(taken) {
            process.carry_denials(outcome);
            return false;
        }

        process.add_carried_denials(outcome);
        true
    });
}
