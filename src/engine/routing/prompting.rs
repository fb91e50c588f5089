//! Passes a prompt to an agent that is there to hear it.

use super::run_life::{self, RunLife};
use super::{session_life, turn_end};
use crate::engine::effect::{Effect, Order};
use crate::engine::processes::Processes;
use crate::model::Route;

/// Steers the agent's turn with `text`, or starts the next.
pub fn tell(life: &mut RunLife, processes: &mut Processes, route: Route, text: String) {
    let name = life.agent.name().clone();
    let now = life.out.now();

    turn_end::make_way(life, processes, now);

    if life.runs.current(&name).is_none() {
        let start = run_life::start_of_turn(processes.work_of(&name));

        life.open_unlaunched(start, now);
    }

    let owes_reply = matches!(route, Route::Subscription(_)) || life.agent.turn().is_streamed();
    if owes_reply && !life.pauses.is_waiting(&name) {
        life.agent.turn_mut().record_prompt();
    }

    if let Some(run) = life.runs.current_mut(&name) {
        run.record_prompt(now);
    }
    if let Route::Process(id) = route
        && let Some(process) = processes.get_mut(id)
    {
        process.record_say();
    }

    session_life::identify_open_run(life.agent, life.runs);
    life.out.effect(Effect::Tell(route, Order::Say(text)));
}
