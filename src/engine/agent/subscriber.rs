//! An agent's subscription: what was asked for, whether it is connected, and how far it has got.

use std::sync::Arc;

use crate::config::AgentSpec;
use crate::engine::effect::Effect;
use crate::engine::input::Link;
use crate::engine::outbox::Outbox;
use crate::model::{AgentName, AgentRow, Fact, Watch};

/// An agent has at most one subscription, and it is made anew whenever its spec changes.
pub struct Subscriber {
    agent: AgentName,
    /// What `watch` was told, to be taken up again by the next supervisor.
    watch: Option<Watch>,
    /// Where it left off: a file position, or the last event id.
    cursor: Option<String>,
    /// The spec by which the supervisor has been told to subscribe.
    subscribed: Option<Arc<AgentSpec>>,
    link: Link,
}

impl Subscriber {
    pub fn load(row: &AgentRow) -> Self {
        Self {
            agent: row.name.clone(),
            watch: row.watch.clone(),
            cursor: row.cursor.clone(),
            subscribed: None,
            link: Link::Down,
        }
    }

    pub fn watch(&self) -> Option<&Watch> {
        self.watch.as_ref()
    }

    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref()
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    /// The spec by which it is subscribed, if it is.
    pub fn subscribed(&self) -> Option<&Arc<AgentSpec>> {
        self.subscribed.as_ref()
    }

    /// Keeps what `watch` was told. A cursor means nothing in another source.
    pub fn set_watch(&mut self, watch: Option<Watch>) {
        let old_source = self.watch.as_ref().map(|watch| &watch.source);
        let new_source = watch.as_ref().map(|watch| &watch.source);

        if old_source != new_source {
            self.cursor = None;
        }

        self.watch = watch;
    }

    pub fn set_cursor(&mut self, cursor: String) {
        self.cursor = Some(cursor);
    }

    /// Subscribes by this spec, if it names a subscription.
    pub fn subscribe(&mut self, spec: Arc<AgentSpec>, out: &mut Outbox) {
        let Some(subscription) = spec.subscription() else {
            return;
        };

        out.effect(Effect::Subscribe {
            agent: self.agent.clone(),
            subscription: Box::new(subscription.clone()),
            cursor: self.cursor.clone(),
            max_frame: spec.settings.max_frame,
            max_tail: spec.settings.max_tail,
        });
        self.subscribed = Some(spec);
    }

    pub fn unsubscribe(&mut self, out: &mut Outbox) {
        if self.subscribed.take().is_some() {
            out.effect(Effect::Unsubscribe(self.agent.clone()));
        }
    }

    /// Records and logs a change in the connection.
    pub fn set_link(&mut self, link: Link, out: &mut Outbox) {
        match &link {
            Link::Up => out.fact(&self.agent, Fact::Connection { error: None }),
            Link::Failed(error) => {
                let error = Some(error.clone());
                out.fact(&self.agent, Fact::Connection { error });
            }
            Link::Down => {}
        }

        self.link = link;
    }
}
