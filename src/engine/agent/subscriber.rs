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
    /// What is to be said on the first connection. The watch has it too, unless it holds a secret.
    first_say: Option<String>,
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
            first_say: row.watch.as_ref().and_then(|it| it.options.say.clone()),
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
        self.first_say = None;
    }

    pub fn set_first_say(&mut self, text: String) {
        self.first_say = Some(text);
    }

    /// Returns what was to be said on the first connection, only once.
    pub fn take_first_say(&mut self) -> Option<String> {
        if let Some(watch) = &mut self.watch {
            watch.options.say = None;
        }

        self.first_say.take()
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
