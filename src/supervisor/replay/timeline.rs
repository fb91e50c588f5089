//! Each change of verdict that a replay has met.

use std::collections::BTreeMap;

use crate::api::TimelineEntry;
use crate::engine::Engine;
use crate::model::AgentName;

#[derive(Default)]
pub struct Timeline {
    entries: Vec<TimelineEntry>,
    /// The place of each agent's latest entry.
    latest: BTreeMap<AgentName, usize>,
}

impl Timeline {
    /// Returns a timeline that begins with every agent's present verdict.
    pub fn beginning_with(engine: &Engine) -> Self {
        let mut timeline = Self::default();

        for agent in engine.roster().listed() {
            timeline.record(agent.name(), engine);
        }

        timeline
    }

    pub fn entries(&self) -> &[TimelineEntry] {
        &self.entries
    }

    /// Adds an agent's present verdict, unless it and its causes are as they were.
    pub fn record(&mut self, agent: &AgentName, engine: &Engine) {
        let judgement = engine.judgement(agent);
        let codes = judgement.causes.iter().map(|cause| &cause.code);

        if let Some(&place) = self.latest.get(agent)
            && self.entries[place].verdict == judgement.verdict
            && self.entries[place].causes.iter().eq(codes.clone())
        {
            return;
        }

        self.latest.insert(agent.clone(), self.entries.len());
        self.entries.push(TimelineEntry {
            at: engine.now(),
            agent: agent.clone(),
            verdict: judgement.verdict,
            causes: codes.cloned().collect(),
        });
    }
}
