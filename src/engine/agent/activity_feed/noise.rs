//! What a feed leaves out.

use crate::model::{Body, Cause, Event, Fact, PauseState, ToolServerState};
use crate::protocol;

/// Whether it has a pane of its own, or says nothing that another entry does not.
pub fn is_noise(event: &Event) -> bool {
    match &event.body {
        Body::Fact(fact) => is_routine(fact),
        Body::ToolServer(server) => server.state == ToolServerState::Up,
        Body::Other { .. } => protocol::is_routine_frame(event),
        Body::Heartbeat
        | Body::AgentSession { .. }
        | Body::Stderr { .. }
        | Body::Spend(_)
        | Body::Budget(_)
        | Body::PauseClosed { .. } => true,
        Body::Pause(_)
        | Body::StepStarted(_)
        | Body::Step(_)
        | Body::Message { .. }
        | Body::Metric(_)
        | Body::Finding(_)
        | Body::ModelError(_)
        | Body::AgentPlan { .. }
        | Body::Result(_) => false,
    }
}

fn is_routine(fact: &Fact) -> bool {
    match fact {
        // A work loop's says which finding the entries that follow are about.
        Fact::RunStarted { finding, .. } => finding.is_none(),
        Fact::Continued { after, .. } => after.is_none(),
        Fact::Verdict { verdict, .. } => !verdict.is_fault(),
        Fact::Pause { state, why, .. } => *state != PauseState::Answered && why.is_none(),
        Fact::Started { .. }
        | Fact::Stopped
        | Fact::Rule { .. }
        | Fact::Away { .. }
        | Fact::Discovered { .. }
        | Fact::Picked { .. }
        | Fact::Admitted { .. }
        | Fact::Charged { .. }
        | Fact::SpendUnknown { .. } => true,
        Fact::Prompt { .. }
        | Fact::RunEnded { .. }
        | Fact::AuditFailed { .. }
        | Fact::Until { .. }
        | Fact::TakenBack { .. }
        | Fact::Unlisted { .. }
        | Fact::Tick { .. }
        | Fact::Refused { .. }
        | Fact::Finding { .. }
        | Fact::Changed { .. }
        | Fact::Operator { .. }
        | Fact::Connection { .. }
        | Fact::Check { .. }
        | Fact::Skipped { .. }
        | Fact::Note { .. } => false,
    }
}

/// Whether both tell of a verdict with the same first cause. One is logged again when only a lesser cause changes.
pub fn repeats_verdict(event: &Event, before: &Event) -> bool {
    first_cause(event).is_some_and(|cause| first_cause(before) == Some(cause))
}

fn first_cause(event: &Event) -> Option<&Cause> {
    if let Body::Fact(fact) = &event.body
        && let Fact::Verdict { causes, .. } = &**fact
    {
        causes.first()
    } else {
        None
    }
}
