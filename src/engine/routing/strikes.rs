//! Corrects how a run was counted, once its agent's metrics show that it made something.

use super::job_end::finish_at_max_runs;
use crate::engine::agent::{Agent, Ran};
use crate::engine::outbox::Outbox;
use crate::engine::runs::{RunReach, RunResult};

/// Clears the failures of an agent whose metrics, just read, show that its run got somewhere
/// before its time ran out. The strike is counted first, so that it stands if no reading comes.
pub fn excuse_fruitful_timeout(agent: &mut Agent, ran: &Ran, out: &mut Outbox) {
    if agent.health().fruitful_timeout() != Some(ran.run.started_at) {
        return;
    }

    agent.timetable_mut().clear_failures();
    agent.timetable_mut().set_not_before(None);

    if let Some(id) = ran.plan.finding() {
        let why = "its run timed out after making progress".to_owned();

        agent.findings_mut().put_back(id, why, None, out);
    }
}

/// Counts toward `max_runs` a refused run that told of no work, and yet moved a metric.
pub fn count_fruitful_refusal(agent: &mut Agent, ran: &Ran) {
    let was_not_counted = matches!(ran.result, RunResult::Refused(_, RunReach::NotBegun));
    let has_moved = agent.health().has_changed_after(ran.run.started_at);

    if was_not_counted && has_moved {
        agent.timetable_mut().count_run();
        finish_at_max_runs(agent);
    }
}
