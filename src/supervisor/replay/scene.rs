//! An engine on a recording's clock.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::timeline::Timeline;
use crate::api::{Query, TimelineEntry, View};
use crate::config::Config;
use crate::engine::{Effect, Engine, Input, Mode};
use crate::model::{AgentName, Saved, Time};
use crate::present::{self, Viewer};
use crate::supervisor::tails::AgentTail;
use crate::text::Masker;

/// Everything that the entries played so far have made. A rewind begins a new one.
pub struct ReplayScene {
    engine: Engine,
    tails: BTreeMap<AgentName, AgentTail>,
    viewer: Viewer,
    timeline: Timeline,
}

impl ReplayScene {
    pub fn new(config: Arc<Config>, masker: Arc<Masker>, start: Time) -> Self {
        let mut engine = Engine::new(config, Saved::default(), Mode::Replay, start);
        engine.mask_with(masker);

        Self {
            engine,
            tails: BTreeMap::new(),
            viewer: Viewer::default(),
            timeline: Timeline::default(),
        }
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn view(&mut self, query: &Query) -> View {
        present::view(&self.engine, query, &mut self.viewer)
    }

    pub fn timeline(&self) -> &[TimelineEntry] {
        self.timeline.entries()
    }

    /// Drops the timeline so far, and begins it again with the verdicts that stand.
    pub fn restart_timeline(&mut self) {
        self.timeline = Timeline::beginning_with(&self.engine);
    }

    pub fn tail_if_any(&self, agent: &str) -> Option<&AgentTail> {
        self.tails.get(agent)
    }

    pub fn now(&self) -> Time {
        self.engine.now()
    }

    pub fn tail(&mut self, agent: &AgentName) -> &AgentTail {
        self.tails.entry(agent.clone()).or_default()
    }

    /// Whether time alone could still change a verdict.
    pub fn awaits_wake_up(&self) -> bool {
        self.engine.next_deadline() > Some(self.now())
    }

    /// Returns the engine's next wake-up, if that lies ahead and comes before `limit`.
    pub fn wake_up_before(&self, limit: Time) -> Option<Time> {
        let deadline = self.engine.next_deadline();

        deadline.filter(|at| self.now() < *at && *at < limit)
    }

    /// Gives the engine every wake-up that comes before `limit`.
    pub fn wake_until(&mut self, limit: Time) {
        while let Some(at) = self.wake_up_before(limit) {
            self.engine.advance(at);
            self.take_effects();
        }
    }

    /// Moves the clock on to `until`, and judges every agent afresh.
    pub fn wait_until(&mut self, until: Time) {
        self.wake_until(until);
        self.apply(Input::Wake, until);
    }

    /// Gives the engine an input, on a clock that never goes back.
    pub fn apply(&mut self, input: Input, at: Time) {
        self.engine.step(input, at.max(self.now()));
        self.take_effects();
    }

    /// Of the engine's effects, only those for the timeline and the tails are performed.
    fn take_effects(&mut self) {
        let (_changes, effects) = self.engine.take();

        for effect in effects {
            if let Effect::Judged(agent) = effect {
                self.timeline.record(&agent, &self.engine);
            } else if let Effect::Stderr {
                agent,
                source,
                text,
                at,
            } = effect
            {
                self.tail(&agent).push_lines(&source, &text, at);
            }
        }
    }
}
