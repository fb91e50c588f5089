//! Answers on their way, and those that wait for a subscription to connect.

use std::collections::BTreeSet;
use std::mem;

use crate::engine::effect::{Effect, Order};
use crate::engine::outbox::Outbox;
use crate::engine::refusal::Sending;
use crate::model::{AgentName, PauseId, Route};

/// An order for an agent that is not connected just now.
struct Waiting {
    agent: AgentName,
    order: Order,
}

impl Waiting {
    /// The pause that it answers, if it is an operator's answer.
    fn answered_pause(&self) -> Option<PauseId> {
        let Order::Answer { pause, .. } = self.order else {
            return None;
        };

        Some(pause)
    }
}

/// Sends each order once, and in the order in which they were given.
#[derive(Default)]
pub struct Mail {
    connected: BTreeSet<AgentName>,
    waiting: Vec<Waiting>,
}

impl Mail {
    /// Sends an order, or keeps it until its subscription connects.
    pub fn send(&mut self, route: &Route, order: Order, out: &mut Outbox) -> Sending {
        match route {
            Route::Subscription(agent) if !self.connected.contains(agent) => {
                let agent = agent.clone();
                self.waiting.push(Waiting { agent, order });

                Sending::WhenConnected
            }
            Route::Subscription(_) | Route::Process(_) | Route::Daemon | Route::Gate(_) => {
                out.effect(Effect::Tell(route.clone(), order));

                Sending::AtOnce
            }
            // An asker is told by `Effect::Closed`.
            Route::Asker(_) | Route::Nowhere => Sending::AtOnce,
        }
    }

    pub fn connected(&mut self, agent: &AgentName, out: &mut Outbox) {
        self.connected.insert(agent.clone());

        for waiting in self.waiting.extract_if(.., |it| it.agent == *agent) {
            let route = Route::Subscription(waiting.agent);
            out.effect(Effect::Tell(route, waiting.order));
        }
    }

    pub fn disconnected(&mut self, agent: &AgentName) {
        self.connected.remove(agent);
    }

    /// Drops the answer to a pause that has closed meanwhile, or is open again.
    pub fn discard_answer(&mut self, pause: PauseId) {
        self.waiting
            .retain(|waiting| waiting.answered_pause() != Some(pause));
    }

    /// Drops everything that waits, and returns the pauses whose answers were among it.
    pub fn recall(&mut self) -> Vec<PauseId> {
        let waiting = mem::take(&mut self.waiting);

        waiting.iter().filter_map(Waiting::answered_pause).collect()
    }
}
