//! The live engine and its clock. Whatever changes the engine goes through here.

use std::sync::Arc;
use std::time::Duration;

use super::clock::Clock;
use super::secrets::Secrets;
use crate::api::{AttachRequest, Reply, RuleEntry};
use crate::config::{AgentSpec, Config};
use crate::engine::{Adoption, Batch, Delivery, Effect, Engine, Input, Mode, Refusal, Source};
use crate::model::{
    AgentName, Changes, Decision, Operation, PauseId, PauseState, Problem, Question, Route,
    RuleTerms, RunId, Saved, Time, WarningTopic, WrappedProcess,
};
use crate::{os, present};

/// Rises whenever the engine may have changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Revision(u64);

/// A script's request for a pause.
pub struct Ask {
    /// Chosen by the asker, so that it can find its pause after a restart.
    pub key: String,
    pub agent: AgentName,
    pub question: Box<Question>,
    /// The asker has been told before that its pause is open.
    pub again: bool,
}

/// Gives the engine its inputs, each with the time, and puts its answers into words.
pub struct Driver {
    engine: Engine,
    clock: Clock,
    revision: u64,
}

impl Driver {
    /// Starts an engine from what the store held.
    pub fn new(config: Arc<Config>, saved: Saved, clock: Clock, secrets: Arc<Secrets>) -> Self {
        let mut engine = Engine::new(config, saved, Mode::Live, clock.now());
        engine.mask_with(secrets);

        Self {
            engine,
            clock,
            revision: 0,
        }
    }

    /// Returns the engine, for reading.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn config(&self) -> &Arc<Config> {
        self.engine.config()
    }

    /// Returns the time at which the present message arrived.
    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn revision(&self) -> Revision {
        Revision(self.revision)
    }

    /// Reads the clocks, and tells the engine if we were away or the time was set.
    pub fn read_clocks(&mut self) {
        let lapse = self.clock.advance_to(Clock::read());

        if let Some(gap) = lapse.gap {
            tracing::info!(since = %gap.since, "the supervisor was stopped or asleep");
            self.engine
                .step(Input::Away { since: gap.since }, gap.until);
        }

        if let Some(jump) = lapse.jump {
            tracing::warn!(seconds = jump.num_seconds(), "the clock was set");
            self.step(Input::ClockJumped(jump));
        }
    }

    /// Returns how long to wait for a message: `at_most`, unless the engine needs waking sooner.
    pub fn plan_rest(&mut self, at_most: Duration) -> Duration {
        let mut rest = at_most;

        if let Some(deadline) = self.engine.next_deadline() {
            let left = (deadline - os::now()).to_std().unwrap_or_default();
            rest = rest.min(left);
        }

        self.clock.plan_rest(rest);
        rest
    }

    pub fn step(&mut self, input: Input) {
        self.engine.step(input, self.clock.now());
        self.revision += 1;
    }

    /// Gives the engine events. Returns why any were dropped.
    pub fn hear(&mut self, source: Source, batch: Batch) -> Vec<String> {
        let dropped = self.engine.hear(source, batch, self.clock.now());
        self.revision += 1;

        dropped.into_iter().map(|skip| skip.why).collect()
    }

    /// Sets the warning on a topic.
    pub fn warn(&mut self, topic: WarningTopic, text: String) {
        let text = Some(text);

        self.step(Input::Warning { topic, text });
    }

    pub fn clear_warning(&mut self, topic: WarningTopic) {
        self.step(Input::Warning { topic, text: None });
    }

    /// Takes what must be stored, and then what must be done.
    pub fn take(&mut self) -> (Changes, Vec<Effect>) {
        self.engine.take()
    }

    /// Returns whether something waits on the next commit.
    pub fn is_urgent(&self) -> bool {
        self.engine.is_urgent()
    }

    /// Begins to shut down, unless that has begun already.
    pub fn shut_down(&mut self) {
        if self.is_closing() {
            return;
        }

        tracing::info!("the supervisor is stopping its agents");
        self.step(Input::Shutdown);
    }

    pub fn is_closing(&self) -> bool {
        self.engine.is_closing()
    }

    /// Returns whether it has been shut down, and every child has gone.
    pub fn has_finished(&self) -> bool {
        self.is_closing() && self.engine.processes().is_drained()
    }

    /// Carries out an operator's command or answer, and returns what was done.
    pub fn operate(&mut self, operation: Operation, via: &str) -> Result<String, Problem> {
        let result = self.engine.operate(operation, via, self.clock.now());
        self.revision += 1;

        present::operation_result(&self.engine, result)
    }

    /// Adds an operator's rules, and returns them.
    pub fn add_rules(&mut self, new: Vec<RuleTerms>, via: &str) -> Result<Vec<RuleEntry>, Problem> {
        let added = self.engine.add_rules(new, via, self.clock.now());
        self.revision += 1;

        match added {
            Ok(ids) => Ok(present::rules::entries_of(&ids, &self.engine)),
            Err(refusal) => Err(present::rules::refusal(refusal, &self.engine)),
        }
    }

    /// Removes a rule, and returns it.
    pub fn remove_rule(&mut self, id: &str, via: &str) -> Result<RuleEntry, Problem> {
        match self.engine.remove_rule(id, via, self.clock.now()) {
            Ok(rule) => Ok(present::rules::stored_entry(&rule, &self.engine)),
            Err(refusal) => Err(present::rules::refusal(refusal, &self.engine)),
        }
    }

    /// Returns the rules that have come from the config since this was last asked.
    pub fn take_new_rules(&mut self) -> Vec<RuleEntry> {
        let ids = self.engine.take_new_rules();

        present::rules::entries_of(&ids, &self.engine)
    }

    /// Raises a pause for a waiting script, or finds the one that it raised before.
    pub fn ask(&mut self, ask: Ask) -> Result<PauseId, Problem> {
        let now = self.clock.now();
        let asked = if ask.again {
            self.engine.ask_again(&ask.key, now)
        } else {
            self.engine.ask(&ask.key, &ask.agent, *ask.question, now)
        };
        self.revision += 1;

        asked.map_err(|refusal| present::refusal(&self.engine, refusal))
    }

    /// Takes an asker's word that the answer to its pause was taken. It has no say over any other.
    pub fn confirm_delivery(&mut self, id: PauseId) {
        let pause = self.engine.pauses().get(id);

        if pause.is_some_and(|pause| matches!(pause.route, Route::Asker(_))) {
            self.step(Input::Delivery(id, Delivery::Written));
        }
    }

    /// Takes on the agent of a `run` or a `watch`.
    pub fn adopt(&mut self, spec: AgentSpec, adoption: Adoption) -> Result<(), Problem> {
        let adopted = self.engine.adopt(spec, adoption, self.clock.now());
        self.revision += 1;

        adopted.map_err(|refusal| present::refusal(&self.engine, refusal))
    }

    /// Claims an agent's session for an operator's terminal.
    pub fn attach(&mut self, request: AttachRequest) -> Result<(), Refusal> {
        let AttachRequest {
            agent,
            mid_turn,
            via,
        } = request;

        self.revision += 1;
        self.engine.attach(agent, mid_turn, &via, self.clock.now())
    }

    /// Opens a run for a command that `exec` has started, unless it cannot be watched.
    pub fn open_wrapped(&mut self, agent: &str, process: Option<WrappedProcess>) -> Option<RunId> {
        self.revision += 1;

        self.engine.open_wrapped(agent, process, self.clock.now())
    }

    /// Has a watched agent told this once, as soon as it is connected.
    pub fn say_once(&mut self, agent: &AgentName, text: String) {
        self.engine.say_once(agent, text);
        self.revision += 1;
    }

    /// Takes up a stored `watch` as it stood.
    pub fn rewatch(&mut self, spec: AgentSpec) {
        self.engine.rewatch(spec);
        self.revision += 1;
    }

    /// Returns whether a pause has been resumed, and its answer not yet delivered.
    pub fn is_resume_pending(&self, id: PauseId) -> bool {
        let Some(pause) = present::pause(&self.engine, id) else {
            return false;
        };

        pause.state == PauseState::Answered && pause.decision == Some(Decision::Resume)
    }

    /// Opens a pause again if its resume is pending, because that could not be stored.
    pub fn recall_resume(&mut self, id: PauseId) {
        if self.is_resume_pending(id) {
            self.step(Input::Delivery(id, Delivery::Unstored));
        }
    }

    /// Returns the reply that tells an asker how its pause closed.
    pub fn closing_reply(&self, id: PauseId) -> Option<Reply> {
        let pause = Box::new(present::pause(&self.engine, id)?);
        let answer = self.engine.pauses().get(id)?.answer.clone();

        Some(Reply::Closed { pause, answer })
    }
}
