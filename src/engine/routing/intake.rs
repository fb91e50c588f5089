//! An agent's events, each passed to the owners that it bears on.

use std::sync::Arc;

use super::channel::Channel;
use super::run_life::{self, RunLife};
use super::signs::{may_be_any_work, opens_run, shows_work};
use super::spend_intake::SpendIntake;
use super::stream_meaning::StreamMeaning;
use super::{discovering, pricing, progress, session_life, tasks, turn_end, watched_queue};
use crate::engine::agent::{Agent, Depth, Reopening, Sighting};
use crate::engine::budgets::Budgets;
use crate::engine::dropped::Dropped;
use crate::engine::effect::{Aside, Effect, Order};
use crate::engine::observation::Observation;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::{NewPause, Pauses};
use crate::engine::processes::{Process, Processes};
use crate::engine::refusal::PauseLimit;
use crate::engine::runs::{OpenRun, Runs};
use crate::engine::uptime::Uptime;
use crate::model::{
    Body, Event, Fault, ModelError, Outcome, PauseId, ProcessId, Protocol, Question, Route, Skip,
    SkipSubject, Step, Time,
};
use crate::protocol::{self, Streamed};

/// The owners that an agent's events can reach.
pub struct Intake<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub runs: &'a mut Runs,
    pub uptime: &'a Uptime,
    pub out: &'a mut Outbox,
}

impl Intake<'_> {
    /// Logs and applies an event that is dated `at`, unless it has come before. If it goes over a
    /// bound it is only logged, and this returns why.
    pub fn hear(&mut self, event: Event, at: Time, channel: &Channel) -> Option<Skip> {
        if let Some(id) = &event.event_id
            && self.agent.seen_ids_mut().see(id) == Sighting::Repeat
        {
            return None;
        }

        if tasks::take_if_only_reordered(self.agent, &event.body, at) {
            return None;
        }

        if self.is_late_result(&event, at) {
            return None;
        }

        let streamed = protocol::read_streamed(&event);
        let streamed = streamed.as_ref();
        self.open_run_for(&event, streamed, at, channel);

        let mut event = Arc::new(event);
        self.out.event(self.agent.name(), event.clone(), at);
        self.record_activity(&event.body, streamed, at, channel);

        let booked = match self.stream_meaning().unreported_tokens(&event, streamed) {
            Some(tokens) => self.spend_intake().book_total_tokens(tokens, at),
            None => Ok(()),
        };

        // The log has the event as it came. From here on, what it means stands in its place.
        if let Some(body) = self.stream_meaning().hear(&event, streamed, at) {
            event = Arc::new(Event {
                thread: event.thread.clone(),
                ..body.into()
            });
        }

        if streamed.is_none() || !may_be_any_work(&event.body) {
            let event = event.clone();
            self.out
                .observe(self.agent.name(), Observation::Event { event, at });
        }

        // A sub-agent does not speak for the run.
        if let Body::Message { text } = &event.body
            && event.thread.is_none()
            && event.quoted_prompt().is_none()
        {
            self.runs.record_message(self.agent.name(), text);
        }

        if event.thread.is_none()
            && let Some(change) = protocol::plan_change(&event.body)
        {
            self.agent.session_mut().change_plan(&change, at);
        }

        let applied = self.apply(&event, at, channel).and(booked);
        let dropped = applied.err().map(Skip::from);

        if let Some(skip) = &dropped {
            self.agent.skips_mut().record(skip.clone(), self.out);
        }

        if streamed.is_some() && matches!(event.body, Body::Step(_)) {
            self.run_life().note_running_call();
        }

        dropped
    }

    /// Whether it is the result of a discovered session's turn that has ended already. Its log and its
    /// hook may both tell of that.
    fn is_late_result(&self, event: &Event, at: Time) -> bool {
        let (Body::Result(_), Some(attendance)) = (&event.body, self.agent.attendance()) else {
            return false;
        };

        let is_hooked = attendance.is_hooked();
        let run = self.runs.current(self.agent.name());

        run.is_none_or(|run| at < run.started_at() && is_hooked)
    }

    /// Opens a run if the event shows that one has begun.
    fn open_run_for(
        &mut self,
        event: &Event,
        streamed: Option<&Streamed>,
        at: Time,
        channel: &Channel,
    ) {
        if streamed == Some(&Streamed::TurnStart) {
            let mut meaning = self.stream_meaning();
            turn_end::make_way(&mut meaning.life, meaning.processes, at);
        }

        let has_begun = match streamed {
            Some(streamed) => self.agent.turn().is_begun_by(streamed, event),
            None if self.agent.attendance().is_some() => discovering::shows_turn(event),
            None => opens_run(&event.body, channel.protocol),
        };

        if has_begun && self.run().is_none() {
            let start = run_life::start_of_turn(self.work_process());
            self.run_life().open_unlaunched(start, at);
        }
    }

    fn record_activity(
        &mut self,
        body: &Body,
        streamed: Option<&Streamed>,
        at: Time,
        channel: &Channel,
    ) {
        let is_work =
            shows_work(body, channel.protocol) && !self.agent.turn().is_chatter(body, streamed);

        self.agent.health_mut().record_activity(at);
        if let Some(run) = self.run() {
            run.record_activity(at);

            if is_work {
                run.record_work(at);
            }
            if pricing::shows_use_of_model(body, channel.protocol) {
                run.record_use_of_model();
            }
        }

        if let Some(Streamed::Text(_, text) | Streamed::Answer(text)) = streamed
            && !text.trim().is_empty()
        {
            self.model_replied();
        }
    }

    /// Takes what came with a batch of events from the agent's own source.
    pub fn end_batch(&mut self, skipped: Vec<Skip>, cursor: Option<String>, channel: &Channel) {
        for skip in skipped {
            self.agent.skips_mut().record(skip, self.out);
        }

        if let Some(cursor) = cursor {
            self.agent.subscriber_mut().set_cursor(cursor);
        }

        // The process is alive, whomever its events were about.
        if let Some(process) = channel.process {
            self.process_wrote(process);
        }
    }

    /// Counts something that could not be used, and that was no pause.
    pub fn skip(&mut self, why: String) {
        let subject = SkipSubject::Other;

        self.agent
            .skips_mut()
            .record(Skip { why, subject }, self.out);
    }

    /// Records that the agent's source showed work that made no event.
    pub fn at_work(&mut self) {
        let now = self.out.now();
        self.agent.health_mut().record_activity(now);

        if let Some(run) = self.run() {
            run.record_activity(now);
            run.record_work(now);
        }
    }

    /// Records that one of the agent's processes wrote something, so it is not stuck on a pipe.
    pub fn process_wrote(&mut self, id: ProcessId) {
        let now = self.out.now();
        self.agent.health_mut().record_activity(now);

        let Some(process) = self.processes.get_mut(id) else {
            return;
        };
        process.record_activity();
        let is_output_work = protocol::spec(process.protocol()).is_any_output_work()
            && !self.agent.turn().is_pinging();

        if self.work_process().map(Process::id) == Some(id)
            && let Some(run) = self.run()
        {
            run.record_activity(now);

            if is_output_work {
                run.record_work(now);
            }
        }
    }

    /// Opens a pause for a script that waits under this key.
    pub fn ask(&mut self, key: &str, question: Question) -> Result<PauseId, PauseLimit> {
        let now = self.out.now();
        let name = self.agent.name().clone();

        let event = Body::Pause(Box::new(question.clone())).into();
        self.out.event(&name, Arc::new(event), now);

        let channel = Channel {
            way_back: Route::Asker(key.to_owned()),
            ..Channel::one_way(&name, Protocol::Native)
        };
        let opened = self.open_pause(question, now, &channel);

        // A hook has nobody to tell of the refusal.
        if let Err(limit) = &opened {
            let dropped = Dropped::Pause(limit.clone());
            self.agent.skips_mut().record(dropped.into(), self.out);
        }

        opened
    }

    fn apply(&mut self, event: &Event, at: Time, channel: &Channel) -> Result<(), Dropped> {
        let body = &event.body;

        // An agent that has no runs shows by these that it goes on.
        if matches!(body, Body::Metric(_) | Body::Finding(_) | Body::Spend(_)) {
            self.agent.health_mut().clear_stray_error();
        }

        if matches!(body, Body::Step(_) | Body::Message { .. }) {
            self.agent.day_mut().record_work(at, self.out);
        }

        match body {
            Body::Pause(question) => {
                self.open_pause(Question::clone(question), at, channel)?;
            }
            Body::PauseClosed { resume_token } => {
                self.pauses
                    .withdraw(self.agent.name(), resume_token, self.out);
            }
            Body::StepStarted(step) => self.step_started(step, at),
            Body::Step(step) => self.stepped(step, at),
            Body::Message { .. } if event.quoted_prompt().is_some() => {}
            Body::Message { .. } => self.model_replied(),
            Body::ModelError(error) => self.model_refused(error, at),
            Body::AgentSession { id, model } => {
                self.agent.session_mut().name(id.into());
                session_life::record_model(self.agent, model.as_deref(), self.runs);
            }
            Body::ToolServer(server) => self.agent.health_mut().record_tool_server(server, at),
            Body::Result(outcome) => self.result(outcome, aside_of(event), at),
            Body::Metric(reading) => progress::read_metric(self.agent, reading, at, self.out)?,
            Body::Finding(update) => {
                watched_queue::hear(self.agent, update, at, self.uptime, self.out)?;
            }
            Body::Spend(spent) => {
                if event.thread.is_none() {
                    session_life::record_model(self.agent, spent.model.as_deref(), self.runs);
                }

                self.spend_intake().spent(spent, at, channel.process)?;
            }
            Body::Budget(budget) => self.spend_intake().own_budget(budget, at)?,
            Body::Stderr { text, source } => self.out.effect(Effect::Stderr {
                agent: self.agent.name().clone(),
                source: source.clone().unwrap_or_default(),
                text: text.clone(),
                at,
            }),
            Body::AgentPlan { .. } | Body::Heartbeat | Body::Other { .. } | Body::Fact(_) => {}
        }

        Ok(())
    }

    fn open_pause(
        &mut self,
        question: Question,
        at: Time,
        channel: &Channel,
    ) -> Result<PauseId, PauseLimit> {
        let settings = match channel.process.and_then(|id| self.processes.get(id)) {
            Some(process) => process.settings(),
            None => &self.agent.spec().settings,
        };

        // A form is filled in by editing, even where a tool's input cannot be.
        let is_form = question.schema.is_some();

        let pause = NewPause {
            agent: self.agent.name().clone(),
            question,
            route: channel.way_back.clone(),
            is_editable: is_form || protocol::spec(channel.protocol).accepts_edits,
            timeout: settings.pause_timeout,
            at,
        };

        self.pauses.announce(pause, self.out)
    }

    fn model_refused(&mut self, error: &ModelError, at: Time) {
        self.agent.health_mut().record_model_error(error, at);

        if let Some(run) = self.run() {
            run.record_model_error(error, at);
        }
    }

    fn model_replied(&mut self) {
        self.agent.record_model_reply();
        self.agent.health_mut().clear_stray_error();

        if let Some(run) = self.run() {
            run.record_reply();
        }
    }

    fn step_started(&mut self, step: &Step, at: Time) {
        self.agent.record_model_reply();

        if let Some(run) = self.run() {
            run.record_step_start(step, at);
        }
    }

    fn stepped(&mut self, step: &Step, at: Time) {
        self.runs.clear_error(self.agent.name());
        self.agent.record_model_reply();
        self.agent.health_mut().count_step();
        self.agent.record_effort(at, self.uptime);

        if let Some(run) = self.run() {
            run.record_step(step, at);
        }
    }

    /// Records a run's result. A run with a process of its own ends when that does.
    fn result(&mut self, outcome: &Outcome, aside: Aside, at: Time) {
        if self.work_process().is_some_and(Process::is_cut_short) {
            self.let_work_exit();
            return;
        }

        let name = self.agent.name();
        let Some(run) = self.runs.record_result(name, outcome, aside, at, self.out) else {
            return;
        };
        let is_ended_by_log = run.is_ended_by_log();

        // A program that would not open its session can take no prompt.
        let has_failed = !outcome.ok && outcome.fault != Some(Fault::Interrupted);
        let is_refusal = has_failed && *self.agent.session().reopening() == Reopening::Launched;
        let is_conversation = self.agent.spec().conversation && !is_refusal;
        if let Some(process) = self.work_process()
            && !(is_conversation && process.is_running())
        {
            self.let_work_exit();
        } else if !is_ended_by_log {
            self.run_life().end_by_result(at);
            self.agent.request_probe(Depth::FilesAndCommands);
        }
    }

    /// Lets the work process exit by itself, now that it has nothing more to say.
    fn let_work_exit(&mut self) {
        // End-of-file must never look like an answer.
        if let Some(process) = self.processes.work_of_mut(self.agent.name())
            && let Some(input) = process.linger(self.out.now())
            && !self.pauses.is_open_on(&input)
        {
            self.out.effect(Effect::Tell(input, Order::CloseInput));
        }
    }

    fn run(&mut self) -> Option<&mut OpenRun> {
        self.runs.current_mut(self.agent.name())
    }

    fn work_process(&self) -> Option<&Process> {
        self.processes.work_of(self.agent.name())
    }

    fn spend_intake(&mut self) -> SpendIntake<'_> {
        SpendIntake {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            uptime: self.uptime,
            out: self.out,
        }
    }

    fn stream_meaning(&mut self) -> StreamMeaning<'_> {
        StreamMeaning {
            life: RunLife {
                agent: self.agent,
                budgets: self.budgets,
                pauses: self.pauses,
                runs: self.runs,
                out: self.out,
            },
            processes: self.processes,
        }
    }

    fn run_life(&mut self) -> RunLife<'_> {
        RunLife {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        }
    }
}

/// What a result carries beside its outcome.
fn aside_of(result: &Event) -> Aside {
    if result.extra.is_empty() {
        Aside::Nothing
    } else {
        Aside::OtherFields
    }
}
