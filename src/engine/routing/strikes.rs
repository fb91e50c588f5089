//! Takes back the strike against a run that timed out, once it is known to have made something.

use crate::engine::agent::{Agent, Ran};
use crate::engine::outbox::Outbox;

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
