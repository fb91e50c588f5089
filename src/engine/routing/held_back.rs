//! Tells the operator why a queue of notices or reports sends nothing.

use crate::engine::notices::NoticeQueue;
use crate::engine::outbox::Outbox;
use crate::engine::troubles::Troubles;
use crate::model::WarningTopic;

/// Warns of a wait that a service has asked for, if the warning of its refusal has gone, as at a restart.
pub fn warn_if_held_back(
    topic: WarningTopic,
    queue: &NoticeQueue,
    troubles: &mut Troubles,
    out: &mut Outbox,
) {
    if !troubles.has_warning(topic)
        && let Some(until) = queue.held_back_until(out.now())
    {
        let until = out.calendar().clock(until, out.now());
        let text = format!("{topic} is held back: its service asked for a wait until {until}");

        troubles.warn(topic, text, out);
    }
}
