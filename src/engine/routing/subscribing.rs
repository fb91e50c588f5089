//! Keeps an agent's subscription, and the answers that wait for it, in line with its state.

use crate::engine::agent::Agent;
use crate::engine::duty::Duty;
use crate::engine::input::Link;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;

/// Subscribes or unsubscribes, so that the agent is subscribed by its present spec exactly while we
/// follow it.
pub fn keep_subscribed(agent: &mut Agent, duty: Duty, pauses: &mut Pauses, out: &mut Outbox) {
    let lifecycle = agent.lifecycle();
    let is_followed = duty.acts() && lifecycle.is_enabled() && !lifecycle.is_stopped();

    let wanted = if is_followed && agent.spec().subscription().is_some() {
        Some(agent.spec().clone())
    } else {
        None
    };
    if wanted.as_ref() == agent.subscriber().subscribed() {
        return;
    }

    link_changed(agent, Link::Down, pauses, out);
    agent.subscriber_mut().unsubscribe(out);
    agent.skips_mut().set_lost_frame(None);

    if let Some(spec) = wanted {
        agent.subscriber_mut().subscribe(spec, out);
    }
}

/// Takes in news of a connection. News that comes after we have unsubscribed is passed over.
pub fn link_changed(agent: &mut Agent, link: Link, pauses: &mut Pauses, out: &mut Outbox) {
    let subscriber = agent.subscriber();
    if subscriber.subscribed().is_none() || *subscriber.link() == link {
        return;
    }

    match link {
        Link::Up => {
            pauses.connected(agent.name(), out);
            agent.turn_mut().record_connection();
        }
        Link::Down | Link::Failed(_) => pauses.disconnected(agent.name()),
    }

    agent.subscriber_mut().set_link(link, out);
}
