//! Raises a gate for an agent.

use crate::engine::agent::Agent;
use crate::engine::gates::GateQuestion;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;

/// Pauses an agent on dogwatch's own account, under the agent's `pause_timeout`.
pub fn raise(agent: &Agent, question: GateQuestion, pauses: &mut Pauses, out: &mut Outbox) {
    let timeout = agent.spec().settings.pause_timeout;

    pauses.raise(agent.name(), question, timeout, out);
}
