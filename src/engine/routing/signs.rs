//! What an event shows of its agent's work.

use crate::model::{Body, Fault, Protocol};
use crate::protocol;

/// Whether it is a step that did not fail, and whose input was not told. Many that end in the same
/// `ok` are no sign of a loop.
pub fn may_be_any_work(body: &Body) -> bool {
    matches!(body, Body::Step(step) if step.input.is_null() && step.ok != Some(false))
}

/// Whether an event shows that an agent with no open run has begun one.
pub fn opens_run(body: &Body, protocol: Protocol) -> bool {
    let spec = protocol::spec(protocol);

    match body {
        Body::StepStarted(_) => true,
        // A step can finish after its turn has.
        Body::Step(_) => !spec.takes_turns(),
        Body::Result(outcome) => outcome.fault != Some(Fault::Interrupted),
        // Where every run ends with a result, everything belongs to one.
        Body::Message { .. } | Body::Spend(_) | Body::Pause(_) | Body::ModelError(_) => {
            spec.owes_result
        }
        Body::PauseClosed { .. }
        | Body::Metric(_)
        | Body::Finding(_)
        | Body::Budget(_)
        | Body::Stderr { .. }
        | Body::AgentSession { .. }
        | Body::AgentPlan { .. }
        | Body::ToolServer(_)
        | Body::Heartbeat
        | Body::Fact(_)
        | Body::Other { .. } => false,
    }
}

/// Whether an event shows that a run is getting on. A status does not, since it goes on coming
/// from an agent that hangs.
pub fn shows_work(body: &Body, protocol: Protocol) -> bool {
    match body {
        Body::Pause(_)
        | Body::PauseClosed { .. }
        | Body::StepStarted(_)
        | Body::Step(_)
        | Body::Message { .. }
        | Body::Spend(_)
        | Body::Result(_)
        | Body::Heartbeat => true,
        // A retry with a known fault has a cause of its own, which says more.
        Body::ModelError(error) if error.fault.is_some() => true,
        Body::ModelError(_)
        | Body::Metric(_)
        | Body::Finding(_)
        | Body::Budget(_)
        | Body::Stderr { .. }
        | Body::AgentSession { .. }
        | Body::AgentPlan { .. }
        | Body::ToolServer(_)
        | Body::Fact(_)
        | Body::Other { .. } => protocol::spec(protocol).is_any_output_work(),
    }
}
