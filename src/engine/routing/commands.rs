//! What an operator can do to an agent. Every command is answered, and logged with who gave it.

use super::run_life::{self, RunLife};
use super::{ending, installer, queue, turn_end, wrapping};
use crate::config::Kind;
use crate::engine::agent::{Agent, Depth};
use crate::engine::alarm::Alarm;
use crate::engine::budgets::Budgets;
use crate::engine::effect::{Effect, Order, Purpose};
use crate::engine::gates::Occasion;
use crate::engine::input::Link;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::Processes;
use crate::engine::refusal::{CommandRefusal, Done};
use crate::engine::runs::Runs;
use crate::model::{EndedBy, Fact, OperatorAction, Origin, Route, Verb};
use crate::protocol;

/// The owners that an operator's command can reach.
pub struct Commands<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub runs: &'a mut Runs,
    pub out: &'a mut Outbox,
}

impl Commands<'_> {
    pub fn carry_out(&mut self, verb: &Verb, by: &str) -> Result<Done, CommandRefusal> {
        let done = match verb {
            Verb::Start => self.start()?,
            Verb::Tick => self.tick()?,
            Verb::Stop => self.stop()?,
            Verb::Hold => self.hold(),
            Verb::Release => self.release(),
            Verb::Forget => self.forget(),
            Verb::Say(text) => self.say(text)?,
            Verb::Retry(id) => {
                queue::retry(self.agent, id, self.pauses, self.out)?;
                Done::Queued(id.clone())
            }
            Verb::Dismiss(id) => {
                queue::dismiss(self.agent, id, self.pauses, self.out)?;
                Done::Dismissed(id.clone())
            }
        };

        self.log(verb, by);
        Ok(done)
    }

    /// Says what `watch --say` was given, if that is still to be said and the agent is connected.
    pub fn send_first_say(&mut self) {
        if self.way_to_agent().is_ok()
            && let Some(text) = self.agent.subscriber_mut().take_first_say()
            && self.carry_out(&Verb::Say(text), "watch --say").is_ok()
        {
            self.out.require_durable_commit();
        }
    }

    /// Stops an agent that has left the config, and takes it off show.
    pub fn retire(&mut self) {
        if self.agent.lifecycle().is_enabled() {
            self.halt();
        }

        self.agent.lifecycle_mut().retire();
    }

    fn log(&mut self, verb: &Verb, by: &str) {
        let did = action_of(verb);
        tracing::info!(agent = %self.agent.name(), %did, by, "an operator gave a command");

        let fact = Fact::Operator {
            did,
            text: text_of(verb).map(|text| self.out.mask().hide(text.to_owned())),
            by: by.to_owned(),
        };
        self.out.fact(self.agent.name(), fact);
    }

    fn start(&mut self) -> Result<Done, CommandRefusal> {
        self.check_can_run()?;
        if self.has_work_process() {
            return Err(CommandRefusal::RunningAlready);
        }

        self.close_gates(Occasion::AgentStarted);
        self.agent.reset_failures();
        self.agent.health_mut().begin_afresh(self.out.now());
        self.budgets.forget_gap(self.agent.name());
        self.agent.findings_mut().invalidate_summary();
        self.ask_for_work();

        Ok(Done::Started)
    }

    fn tick(&mut self) -> Result<Done, CommandRefusal> {
        self.check_can_run()?;
        self.agent.health_mut().allow_try();
        self.ask_for_work();

        if self.agent.is_busy() {
            Ok(Done::TicksLater)
        } else {
            Ok(Done::TicksNow)
        }
    }

    fn check_can_run(&self) -> Result<(), CommandRefusal> {
        let spec = self.agent.spec();
        let lifecycle = self.agent.lifecycle();

        if lifecycle.is_held() {
            return Err(CommandRefusal::Held);
        }
        if spec.kind == Kind::Observed && lifecycle.origin() == Origin::Run {
            return Err(CommandRefusal::CommandUnknown);
        }
        if spec.kind == Kind::Observed && !spec.has_anything_to_read() {
            return Err(CommandRefusal::NothingToRun);
        }

        Ok(())
    }

    fn ask_for_work(&mut self) {
        self.agent.lifecycle_mut().unfinish();
        self.agent.goal_mut().make_way();
        self.end_helper_in_the_way();

        if !self.agent.lifecycle().is_enabled() {
            installer::enable(self.agent, self.pauses, self.out);
        }

        self.agent.timetable_mut().want();
        self.agent.request_probe(Depth::FilesAndCommands);
    }

    /// Ends a `before`, `after` or `until` that has hung, or an `until` that no run is waiting for.
    fn end_helper_in_the_way(&mut self) {
        let Some(helper) = self.processes.helper_of_mut(self.agent.name()) else {
            return;
        };

        let has_hung = helper.long_silence(&Alarm::new(self.out.now())).is_some();
        let is_needless = *helper.purpose() == Purpose::Until && !self.agent.goal().is_owed();

        if has_hung || is_needless {
            ending::end(helper, EndedBy::Operator, self.pauses, self.out);
        }
    }

    fn stop(&mut self) -> Result<Done, CommandRefusal> {
        if self.agent.spec().kind != Kind::Observed {
            self.agent.lifecycle_mut().stop();
        } else if self.runs.current(self.agent.name()).is_some() {
            // Only its open run is given up. Its next event opens another.
            self.agent.lifecycle_mut().reset();
        } else {
            return Err(CommandRefusal::NotOursToStop);
        }

        self.halt();

        if self.is_our_process() {
            Ok(Done::Stopped)
        } else {
            Ok(Done::StoppedFollowing)
        }
    }

    fn hold(&mut self) -> Done {
        self.agent.lifecycle_mut().hold();

        if self.is_our_process() {
            Done::Held
        } else {
            Done::MarkedHeld
        }
    }

    fn release(&mut self) -> Done {
        self.agent.lifecycle_mut().release();

        Done::Released
    }

    fn forget(&mut self) -> Done {
        self.halt();
        wrapping::stop_watching(self.agent, EndedBy::Operator, self.runs, self.out);
        self.agent.lifecycle_mut().forget();
        self.pauses.forget_agent(self.agent.name(), self.out);

        if self.agent.lifecycle().origin() == Origin::Config {
            Done::ForgottenUntilReload
        } else {
            Done::Forgotten
        }
    }

    fn say(&mut self, text: &str) -> Result<Done, CommandRefusal> {
        let route = self.way_to_agent()?;
        let name = self.agent.name().clone();
        let now = self.out.now();

        let mut life = RunLife {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        };
        turn_end::make_way(&mut life, self.processes, now);

        if self.runs.current(&name).is_none() {
            let start = run_life::start_of_turn(self.processes.work_of(&name));
            self.run_life().open_unlaunched(start, now);
        }

        let owes_reply = matches!(route, Route::Subscription(_)) || self.agent.turn().is_streamed();
        if owes_reply && !self.pauses.is_waiting(&name) {
            self.agent.turn_mut().record_prompt();
        }
        if let Some(run) = self.runs.current_mut(&name) {
            run.record_prompt(now);
        }
        if let Route::Process(id) = route
            && let Some(process) = self.processes.get_mut(id)
        {
            process.record_say();
        }

        self.out
            .effect(Effect::Tell(route, Order::Say(text.to_owned())));

        Ok(Done::Said)
    }

    /// The agent's running process, or else its connected subscription.
    fn way_to_agent(&self) -> Result<Route, CommandRefusal> {
        if let Some(process) = self.processes.work_of(self.agent.name())
            && process.is_running()
        {
            if !protocol::spec(process.protocol()).listens() {
                return Err(CommandRefusal::TakesNoInstructions(process.protocol()));
            }

            return Ok(Route::Process(process.id()));
        }

        let subscription = self.agent.spec().subscription();
        let is_connected = *self.agent.subscriber().link() == Link::Up;

        if is_connected && subscription.is_some_and(|it| it.has_way_back()) {
            Ok(Route::Subscription(self.agent.name().clone()))
        } else {
            Err(CommandRefusal::NoWayBack)
        }
    }

    /// Ends what the agent is doing, and drops what it was going to do.
    fn halt(&mut self) {
        self.agent.timetable_mut().cancel();
        self.agent.tick_mut().abandon();
        self.agent.job_mut().drop_if_idle();
        self.agent.goal_mut().abandon();
        self.close_gates(Occasion::AgentStopped);

        for process in self.processes.of_agent(self.agent.name()) {
            ending::stop(process, self.runs, self.pauses, self.out);
        }

        if !self.has_work_process() {
            self.run_life().abandon();
        }
    }

    fn close_gates(&mut self, occasion: Occasion) {
        self.pauses
            .close_gates(self.agent.name(), &occasion, self.out);
    }

    fn has_work_process(&self) -> bool {
        self.processes.work_of(self.agent.name()).is_some()
    }

    fn is_our_process(&self) -> bool {
        match self.agent.spec().kind {
            Kind::Process(_) | Kind::Loop { .. } => true,
            Kind::Subscription(_) | Kind::Observed => false,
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

fn action_of(verb: &Verb) -> OperatorAction {
    match verb {
        Verb::Start => OperatorAction::Start,
        Verb::Tick => OperatorAction::Tick,
        Verb::Stop => OperatorAction::Stop,
        Verb::Hold => OperatorAction::Hold,
        Verb::Release => OperatorAction::Release,
        Verb::Forget => OperatorAction::Forget,
        Verb::Say(_) => OperatorAction::Say,
        Verb::Retry(_) => OperatorAction::Retry,
        Verb::Dismiss(_) => OperatorAction::Dismiss,
    }
}

fn text_of(verb: &Verb) -> Option<&str> {
    match verb {
        Verb::Say(text) => Some(text),
        Verb::Retry(id) | Verb::Dismiss(id) => Some(id),
        Verb::Start | Verb::Tick | Verb::Stop | Verb::Hold | Verb::Release | Verb::Forget => None,
    }
}
