//! What an operator can do to an agent. Every command is answered, and logged with who gave it.

use super::run_life::RunLife;
use super::{ending, installer, prompting, queue, session_life, takeover, wrapping};
use crate::config::{Kind, SessionUse};
use crate::engine::agent::{Agent, Depth};
use crate::engine::alarm::Alarm;
use crate::engine::budgets::Budgets;
use crate::engine::effect::{Effect, Order, Purpose};
use crate::engine::gates::Occasion;
use crate::engine::input::Link;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Process, Processes};
use crate::engine::refusal::{CommandRefusal, Done};
use crate::engine::runs::Runs;
use crate::model::{EndedBy, Fact, MidTurn, OperatorAction, Origin, Route, SessionPrompt, Verb};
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
        if self.agent.lifecycle().is_attached() && !matches!(verb, Verb::Stop | Verb::Hold) {
            return Err(CommandRefusal::Attached);
        }

        if self.agent.attendance().is_some() && needs_its_process(verb) {
            return Err(CommandRefusal::Discovered);
        }

        let done = match verb {
            Verb::Start if self.keeps_one_session() => self.start()?,
            Verb::Start | Verb::StartAfresh => self.start_afresh()?,
            Verb::Tick if self.agent.spec().conversation && !self.has_work_process() => {
                self.start_afresh()?
            }
            Verb::Tick => self.tick()?,
            Verb::Interrupt => self.interrupt()?,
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

        self.log(action_of(verb), text_of(verb), by);
        Ok(done)
    }

    /// Claims the agent's session for the operator's terminal, and ends our own process.
    pub fn attach(&mut self, mid_turn: MidTurn, by: &str) -> Result<(), CommandRefusal> {
        if self.agent.lifecycle().is_attached() {
            return Err(CommandRefusal::Attached);
        }
        if self.agent.attendance().is_some() {
            return Err(CommandRefusal::Discovered);
        }
        takeover::check_can_attach(self.agent)?;

        if mid_turn == MidTurn::Refuse && self.is_in_turn() {
            return Err(CommandRefusal::InTurn);
        }

        // A tick that waited for its process to end would put its first prompt again.
        if self.agent.spec().conversation && self.agent.break_to_continue().is_none() {
            self.agent.timetable_mut().cancel();
        }

        self.agent.lifecycle_mut().attach(self.out.now());
        self.out.require_durable_commit();

        if let Some(process) = self.processes.work_of_mut(self.agent.name()) {
            ending::stop(process, self.runs, self.pauses, self.out);
        }

        self.log(OperatorAction::Attach, None, by);
        Ok(())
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

    fn log(&mut self, did: OperatorAction, text: Option<&str>, by: &str) {
        tracing::info!(agent = %self.agent.name(), %did, by, "an operator gave a command");

        let fact = Fact::Operator {
            did,
            text: text.map(|text| self.out.mask().hide(text.to_owned())),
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

    /// Whether `start` goes on with the agent's session. A conversation would hear its first prompt twice.
    fn keeps_one_session(&self) -> bool {
        let spec = self.agent.spec();

        spec.continuity.session == SessionUse::Same && !spec.conversation
    }

    fn start_afresh(&mut self) -> Result<Done, CommandRefusal> {
        let done = self.start()?;

        let Some(left) = self.agent.resumable_session().cloned() else {
            return Ok(done);
        };

        self.agent.session_mut().abandon();
        self.agent.session_mut().let_go();

        Ok(Done::StartedAfresh(left))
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

        self.check_budget()?;
        takeover::check_variables(self.agent)
    }

    /// Refuses more work for an agent whose `run --budget` is spent, since that never frees.
    fn check_budget(&self) -> Result<(), CommandRefusal> {
        if self
            .budgets
            .is_used_up(self.agent.spec(), self.runs, self.out.now())
        {
            return Err(CommandRefusal::BudgetUsedUp);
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
        self.pauses
            .lose_all_of(self.agent.name(), "the agent was forgotten", self.out);

        if self.agent.lifecycle().origin() == Origin::Config {
            Done::ForgottenUntilReload
        } else {
            Done::Forgotten
        }
    }

    fn say(&mut self, text: &str) -> Result<Done, CommandRefusal> {
        if !self.is_in_turn() {
            self.check_budget()?;
        }

        let route = match self.way_to_agent() {
            Err(CommandRefusal::NoWayBack) if self.may_have_session() => return self.reopen(text),
            found => found?,
        };

        session_life::record_prompt(self.agent, SessionPrompt::Said(text.to_owned()), self.out);

        let mut life = RunLife {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        };
        prompting::tell(&mut life, self.processes, route, text.to_owned());

        Ok(Done::Said)
    }

    /// Whether we run it, and its protocol has sessions or its program has named one.
    fn may_have_session(&self) -> bool {
        self.agent.spec().own_task().is_some_and(|task| {
            protocol::spec(task.protocol).sessions.is_some() || self.agent.session().id().is_some()
        })
    }

    /// Has a new process go on with the agent's session, as soon as one can start, and be told `text`.
    fn reopen(&mut self, text: &str) -> Result<Done, CommandRefusal> {
        if self.agent.lifecycle().is_held() {
            return Err(CommandRefusal::Held);
        }
        takeover::check_can_reopen(self.agent)?;

        if !self.agent.session().has_room_for(text) {
            return Err(CommandRefusal::TooMuchUnsaid);
        }

        self.agent.session_mut().keep_unsaid(text);
        self.agent.session_mut().ask_to_reopen();

        self.close_gates(Occasion::AgentStarted);
        self.agent.timetable_mut().clear_failures();
        self.agent.goal_mut().make_way();
        self.budgets.forget_gap(self.agent.name());
        self.end_helper_in_the_way();

        self.agent.lifecycle_mut().enable();
        self.agent.request_probe(Depth::Files);

        Ok(Done::Reopening)
    }

    fn interrupt(&mut self) -> Result<Done, CommandRefusal> {
        if self.agent.lifecycle().is_held() {
            return Err(CommandRefusal::Held);
        }
        if !self.is_in_turn() {
            return self.call_off();
        }
        if self.pauses.is_frozen_at_gate(self.agent.name()) {
            return Err(CommandRefusal::AtGate);
        }

        let process = self.processes.work_of(self.agent.name());
        let subscription = self.agent.spec().subscription();
        let protocol = process
            .map(Process::protocol)
            .or(subscription.map(|it| it.protocol));
        if !protocol.is_some_and(|it| protocol::spec(it).takes_turns()) {
            return Err(CommandRefusal::CannotBeInterrupted);
        }

        let route = self.way_to_agent()?;
        let has_history = self.agent.session().row().has_history;

        // The next `say` opens its session again.
        if let Some(process) = self.processes.work_of_mut(self.agent.name())
            && has_history
            && ending::would_forget_turn(process, self.pauses)
        {
            ending::stop(process, self.runs, self.pauses, self.out);
        } else {
            self.out.effect(Effect::Tell(route, Order::Interrupt));
        }

        Ok(Done::Interrupted)
    }

    /// Keeps a conversation that waits for a limit to lift from going on by itself.
    fn call_off(&mut self) -> Result<Done, CommandRefusal> {
        if !self.agent.spec().conversation || self.agent.break_to_continue().is_none() {
            return Err(CommandRefusal::NotInTurn);
        }

        self.agent.await_operator();

        Ok(Done::CalledOff)
    }

    fn is_in_turn(&self) -> bool {
        let run = self.runs.current(self.agent.name());

        run.is_some_and(|run| run.is_underway() && !run.is_between_turns())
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
        self.agent.session_mut().abandon();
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

fn needs_its_process(verb: &Verb) -> bool {
    match verb {
        Verb::Start
        | Verb::StartAfresh
        | Verb::Tick
        | Verb::Interrupt
        | Verb::Say(_)
        | Verb::Stop
        | Verb::Hold => true,
        Verb::Release | Verb::Forget | Verb::Retry(_) | Verb::Dismiss(_) => false,
    }
}

fn action_of(verb: &Verb) -> OperatorAction {
    match verb {
        Verb::Start | Verb::StartAfresh => OperatorAction::Start,
        Verb::Interrupt => OperatorAction::Interrupt,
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
        Verb::Start
        | Verb::StartAfresh
        | Verb::Tick
        | Verb::Stop
        | Verb::Interrupt
        | Verb::Hold
        | Verb::Release
        | Verb::Forget => None,
    }
}
