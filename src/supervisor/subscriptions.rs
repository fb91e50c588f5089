//! The agents that are followed and not run: over a WebSocket, server-sent events or a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::runtime::Handle;

use super::hub::Hub;
use super::sources::{self, Controls, SourceGone, SubscriptionPlan};
use crate::engine::Order;
use crate::model::AgentName;

/// The controls of each open subscription. Its task ends when they are dropped.
pub struct Subscriptions {
    hub: Arc<Hub>,
    runtime: Handle,
    open: BTreeMap<AgentName, Controls>,
}

impl Subscriptions {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            open: BTreeMap::new(),
        }
    }

    /// Opens an agent's subscription, in place of any that it had.
    pub fn open(&mut self, plan: SubscriptionPlan) {
        let agent = plan.agent.clone();
        let (controls, inbox) = sources::control_channel();

        tracing::info!(%agent, "subscribing");
        self.runtime
            .spawn(sources::subscribe(plan, inbox, self.hub.clone()));
        self.open.insert(agent, controls);
    }

    pub fn close(&mut self, agent: &AgentName) {
        if self.open.remove(agent).is_some() {
            tracing::info!(%agent, "unsubscribed");
        }
    }

    /// Passes an order to an agent's subscription.
    pub fn tell(&self, agent: &AgentName, order: Order) -> Result<(), SourceGone> {
        self.open.get(agent).ok_or(SourceGone)?.order(order)
    }
}
