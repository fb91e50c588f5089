//! Every decision that dogwatch makes.
//!
//! The engine has no I/O and no clock: inputs and the time go in, and changed rows, log lines and
//! effects come out. So replays and simulated weeks run the same code as the supervisor.
//!
//! Each piece of state has one owner, which sees only the [`Outbox`] and returns what happened. This
//! file sends each input down its route, and `routing` passes the news between the owners.

mod agent;
mod alarm;
mod budgets;
mod by_agent;
mod causes;
mod checks;
mod deadlines;
mod departed;
mod discoveries;
mod dropped;
mod duty;
mod effect;
mod emissions;
mod exit;
mod gates;
mod input;
mod jump;
mod mask;
mod notices;
mod observation;
mod outbox;
mod pauses;
mod processes;
mod refusal;
mod reports;
mod roster;
mod routing;
mod runs;
mod session_totals;
mod standing_rules;
mod table;
#[cfg(test)]
mod tests;
mod troubles;
mod uptime;
mod wall_clocks;

use std::sync::Arc;

pub use self::agent::{
    Agent, FeedCall, FeedContent, FeedEntry, FeedPlan, FeedText, ProbePart, Reopening,
    SessionWriter, is_in_queue, lapses_at, queue_order,
};
pub use self::budgets::{Headroom, Need};
pub use self::causes::{BARREN_IN_A_ROW, Judgement};
pub use self::duty::Mode;
pub use self::effect::{Aside, Effect, Launch, Order, Purpose, Signal, UntilFailure};
pub use self::exit::{Captured, Exit, Status, WrappedExit};
pub use self::gates::token_of;
pub use self::input::{
    Batch, Delivery, Discovery, FileNews, Input, Link, LostFrame, ProcessNews, Source, Taps,
    WrappedNews,
};
pub use self::notices::{
    Buttons, Dispatch, Letter, LetterWording, News, Notice, PhoneNotice, Urgency,
};
pub use self::refusal::{
    AnswerRefusal, CommandRefusal, Done, Receipt, Refusal, RuleRefusal, Sending,
};
pub use self::routing::Adoption;
pub use self::runs::LastActivity;

use self::alarm::Alarm;
use self::budgets::Budgets;
use self::causes::{Case, Verdicts};
use self::checks::Checks;
use self::discoveries::Discoveries;
use self::duty::Duty;
use self::emissions::Emissions;
use self::mask::Mask;
use self::notices::Notices;
use self::outbox::{Change, Outbox};
use self::pauses::{GateAnswered, Pauses};
use self::processes::{EndedProcess, Processes};
use self::reports::Reports;
use self::roster::Roster;
use self::routing::{
    Chores, Commands, Hearing, Installer, Intake, JobEnd, NewsSources, Notifier, Ruler, RunLife,
    Starter, Wrapping, committed, continuing, discovering, discovery_news, ending, file_watching,
    progress, queue, run_watch, scans, session_life, subscribing, takeover, until, wrapping,
};
use self::runs::{Runs, Teller};
use self::session_totals::SessionTotals;
use self::standing_rules::StandingRules;
use self::table::LastSaved;
use self::troubles::Troubles;
use self::uptime::Uptime;
use self::wall_clocks::WallClocks;
use crate::config::{AgentSpec, Config};
use crate::model::{
    AgentName, Cause, CauseCode, Changes, Diagnosis, EndedBy, Environment, Fact, Flaw, Liveness,
    Meta, MidTurn, Operation, PauseId, ProcessId, Question, Route, RuleId, RuleRow, RuleTerms,
    RunId, Saved, SessionId, Skip, TextVisitor, Time, Verb, WarningTopic, WrappedProcess,
};

/// The owners, and the routing between them.
pub struct Engine {
    config: Arc<Config>,
    /// The last config file that a supervisor of this store ran.
    config_path: Option<String>,
    duty: Duty,
    out: Outbox,
    roster: Roster,
    pauses: Pauses,
    rules: StandingRules,
    budgets: Budgets,
    processes: Processes,
    runs: Runs,
    session_totals: SessionTotals,
    discoveries: Discoveries,
    checks: Checks,
    verdicts: Verdicts,
    notices: Notices,
    reports: Reports,
    emissions: Emissions,
    wall_clocks: WallClocks,
    troubles: Troubles,
    uptime: Uptime,
    saved_meta: LastSaved<Meta>,
}

impl Engine {
    /// Loads live rows and replays nothing, so start-up does not grow with history.
    pub fn new(config: Arc<Config>, mut saved: Saved, mode: Mode, now: Time) -> Self {
        let roster = Roster::load(&mut saved, config.calendar.day_of(now));
        let rows = saved.rows;
        let meta = rows.meta.clone().unwrap_or_default();

        let mut engine = Self {
            config: config.clone(),
            config_path: meta.config_path.clone(),
            duty: Duty::first(mode),
            out: Outbox::new(mode, config.calendar, now),
            roster,
            pauses: Pauses::load(rows.pauses, meta.last_pause),
            rules: StandingRules::load(rows.rules, meta.last_rule, meta.last_pause),
            budgets: Budgets::load(rows.ledgers),
            processes: Processes::default(),
            runs: Runs::load(rows.runs, meta.last_run),
            session_totals: SessionTotals::load(rows.session_totals),
            discoveries: Discoveries::load(meta.discover.clone(), rows.followed_sessions),
            checks: Checks::load(rows.checks),
            verdicts: Verdicts::default(),
            notices: Notices::load(rows.notices, rows.phone_notices, meta.services.clone()),
            reports: Reports::load(meta.reported_until),
            wall_clocks: WallClocks::default(),
            emissions: Emissions::load(meta.emissions.clone()),
            troubles: Troubles::default(),
            uptime: Uptime::load(&meta, now),
            saved_meta: LastSaved::new(rows.meta),
        };

        engine.restore_recipes();
        engine.configure(config);
        engine.recover(&meta);
        engine.notifier().recover();
        engine.settle();
        engine
    }

    /// Masks the text that the engine composes, or takes from the operator, before it is kept.
    pub fn mask_with(&mut self, masker: Arc<dyn TextVisitor>) {
        self.out.set_mask(Mask::new(masker));
    }

    /// Takes in what has happened, and does whatever that makes due or possible.
    pub fn step(&mut self, input: Input, now: Time) {
        self.out.set_now(now);

        match input {
            // Only a live engine sets alarms to keep its evidence fresh.
            Input::Wake if self.duty.is_live() => {}
            Input::Wake => self.wake_all(),
            Input::Away { since } => self.hearing().timekeeping().was_away(since),
            Input::ClockJumped(by) => self.hearing().timekeeping().was_set(by),
            Input::Configure { config, start } => {
                if start && self.duty == Duty::Standby {
                    self.duty = Duty::Up;
                }
                self.configure(config);
            }
            Input::RulesConfirmed => self.rules.confirm(self.config.clone(), &mut self.out),
            Input::Heard(source, batch) => _ = self.hearing().hear(source, batch),
            Input::Process(id, news) => self.process_news(id, news),
            Input::Wrapped(id, news) => self.wrapped_news(id, news),
            Input::Connection(name, link) => {
                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    subscribing::link_changed(agent, link, &mut self.pauses, &mut self.out);
                }
                self.send_first_say(&name);
            }
            Input::Delivery(pause, delivery) => {
                if let Some(gate) = self.pauses.record_delivery(pause, delivery, &mut self.out) {
                    self.pass_gate(gate);
                }
            }
            Input::SayFailed(source, why) => self.hearing().say_failed(&source, &why),
            Input::AskerLeft(key) => self.pauses.asker_left(&key, &mut self.out),
            Input::Files(name, watch, news) => {
                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    file_watching::hear(agent, watch, news, &mut self.out);
                }
            }
            Input::Probed(name, result) => self.hearing().probed(&name, *result),
            Input::Looked(name, look) => self.hearing().looked(&name, *look),
            Input::SessionChecked(name, pid) => {
                let writer = self
                    .fellow_writer(&name)
                    .or(pid.map(SessionWriter::Process));

                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    continuing::session_checked(agent, writer, &self.out);
                }
            }
            Input::TakenBack(name, works) => {
                let work = takeover::own_work(&name, works, &self.roster, &self.runs);

                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    takeover::take_back(agent, work, &mut self.out);
                }
            }
            Input::Lent(name, variables) => self.installer().lend(&name, variables),
            Input::Committed(name, change) => {
                self.roster.enlist(&name, now, &self.config);
                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    committed::hear(agent, change, &self.uptime, &mut self.out);
                }
            }
            Input::Discovery(news) => discovery_news::hear(self.hearing(), news),
            Input::Inspected(flaws) => self.inspected(flaws),
            Input::ReportWritten(report) => {
                self.chores().send_report(&report.markdown);
                self.notifier().reports().queue_report(report);
            }
            Input::SecretsDrawn(secrets) => self.notices.phone.supply(secrets),
            Input::Tapped(taps) => self.tapped(taps),
            Input::StoreFailed { error, unstored } => {
                self.troubles.store_failed(error, unstored);
                self.wake_all();
            }
            Input::StoreRecovered => {
                self.store_recovered();

                for name in self.roster.names() {
                    self.send_first_say(&name);
                }
            }
            Input::Warning { topic, text } => match text {
                Some(text) => self.troubles.warn(topic, text, &mut self.out),
                None => self.troubles.clear_warning(topic),
            },
            Input::Shutdown => self.shut_down(),
        }

        self.settle();
    }

    /// Takes in events, as [`Input::Heard`] does. Returns why each that was dropped was.
    pub fn hear(&mut self, source: Source, batch: Batch, now: Time) -> Vec<Skip> {
        self.out.set_now(now);

        let dropped = self.hearing().hear(source, batch);
        self.settle();

        dropped
    }

    /// Moves the clock on, and judges only the agents that are due. The others' evidence keeps its ages.
    pub fn advance(&mut self, now: Time) {
        self.out.set_now(now);
        self.settle();
    }

    /// Carries out an operator's request, and logs who made it.
    pub fn operate(
        &mut self,
        operation: Operation,
        by: &str,
        now: Time,
    ) -> Result<Receipt, Refusal> {
        // A pause that is past its time has expired, even if the wake-up for it has not come yet.
        self.step(Input::Wake, now);

        match operation {
            Operation::Answer { pause, answer } => {
                let fault = self.troubles.store_fault();
                let result = self.pauses.answer(&pause, answer, by, fault, &mut self.out);
                self.settle();

                result.map_err(Refusal::Answer)
            }
            Operation::Agent { agent, verb } => self.command(agent, &verb, by),
        }
    }

    /// Adds an operator's rules, which answer the open pauses too. Returns their ids.
    pub fn add_rules(
        &mut self,
        new: Vec<RuleTerms>,
        by: &str,
        now: Time,
    ) -> Result<Vec<RuleId>, RuleRefusal> {
        self.step(Input::Wake, now);

        if let Some(fault) = self.troubles.store_fault() {
            return Err(RuleRefusal::StoreFailing(fault.error.clone()));
        }

        let added = self.rules.add(new, by, &mut self.out);
        self.settle();

        added
    }

    pub fn remove_rule(&mut self, id: &str, by: &str, now: Time) -> Result<RuleRow, RuleRefusal> {
        self.out.set_now(now);

        self.rules.remove(id, by, &mut self.out)
    }

    /// Returns the rules that have come from the config since this was last asked.
    pub fn take_new_rules(&mut self) -> Vec<RuleId> {
        self.rules.take_untold()
    }

    /// Raises a pause for a waiting script that has none yet.
    pub fn ask(
        &mut self,
        key: &str,
        agent: &str,
        question: Question,
        now: Time,
    ) -> Result<PauseId, Refusal> {
        if let Ok(known) = self.ask_again(key, now) {
            return Ok(known);
        }

        AgentSpec::check_name(agent).map_err(Refusal::BadName)?;
        let name = self.hearing().enlist(agent);
        let mut intake = name
            .and_then(|name| self.intake(&name))
            .ok_or(Refusal::TooManyAgents)?;

        let opened = intake.ask(key, question);
        self.settle();

        opened.map_err(Refusal::PauseOverLimit)
    }

    /// Finds the pause that a waiting script raised before it lost its connection.
    pub fn ask_again(&mut self, key: &str, now: Time) -> Result<PauseId, Refusal> {
        self.out.set_now(now);

        let known = self.pauses.asker_returned(key, &mut self.out);
        known.ok_or(Refusal::PauseUnknown)
    }

    /// Takes on the agent of a `run` or a `watch`.
    pub fn adopt(&mut self, spec: AgentSpec, adoption: Adoption, now: Time) -> Result<(), Refusal> {
        self.out.set_now(now);

        self.hearing().room().make_for(&[&*spec.name].into());
        self.installer().adopt(spec.clone(), adoption)?;
        self.budgets.close_for_run(&spec.name);
        self.budgets.open_for_run(&spec);

        self.settle();

        Ok(())
    }

    /// Claims an agent's session for an operator's terminal.
    pub fn attach(
        &mut self,
        agent: AgentName,
        mid_turn: MidTurn,
        by: &str,
        now: Time,
    ) -> Result<(), Refusal> {
        self.out.set_now(now);
        if self.is_closing() {
            return Err(Refusal::ShuttingDown);
        }

        let result = self.commands_for_listed(&agent)?.attach(mid_turn, by);
        self.settle();

        result.map_err(|refusal| Refusal::Command(agent, refusal))
    }

    /// Opens a run for a command that `exec` has started. One that cannot be watched is warned of.
    pub fn open_wrapped(
        &mut self,
        agent: &str,
        process: Option<WrappedProcess>,
        now: Time,
    ) -> Option<RunId> {
        self.out.set_now(now);
        if !self.duty.acts() {
            return None;
        }

        if let Some(forgotten) = self.roster.edit_quietly(agent) {
            forgotten.lifecycle_mut().keep();
        }
        self.hearing().enlist(agent)?;

        let run = self.wrapping(agent)?.open(Teller::Exec(process), now);
        self.settle();

        Some(run)
    }

    /// Has a watched agent told this once, as soon as it is connected.
    pub fn say_once(&mut self, name: &AgentName, text: String) {
        if let Some(agent) = self.roster.edit_quietly(name) {
            agent.subscriber_mut().set_first_say(text);
        }

        self.send_first_say(name);
        self.settle();
    }

    /// Takes up a stored subscription as it stood.
    pub fn rewatch(&mut self, spec: AgentSpec) {
        self.installer().rewatch(spec);
        self.settle();
    }

    /// Hands over what must be stored, and then what must be done.
    pub fn take(&mut self) -> (Changes, Vec<Effect>) {
        let mut changes = self.out.take_changes();

        let meta = self.meta();
        changes.rows.meta = self.saved_meta.if_changed(meta);

        self.roster.save(&mut changes);
        self.pauses.save(&mut changes);
        self.rules.save(&mut changes);
        self.runs.save(&mut changes);
        self.session_totals.save(&mut changes);
        self.discoveries.save(&mut changes);
        self.budgets.save(&mut changes);
        self.checks.save(&mut changes);
        self.notices.save(&mut changes);

        (changes, self.out.take_effects())
    }

    /// Whether something waits on the next commit, which then should not be put off.
    pub fn is_urgent(&self) -> bool {
        self.pauses.has_changes() || self.out.has_urgent_effects()
    }

    /// When the engine next wants [`Input::Wake`].
    pub fn next_deadline(&self) -> Option<Time> {
        let mut deadlines = vec![
            self.roster.deadline(),
            self.processes.deadline(),
            self.pauses.deadline(),
        ];

        if self.duty.acts() {
            deadlines.extend([
                self.checks.deadline(),
                self.notices.deadline(),
                self.reports.deadline(&self.config.calendar, self.now()),
                Some(self.uptime.deadline()),
            ]);
        }

        deadlines.into_iter().flatten().min()
    }

    // What others may read

    pub fn now(&self) -> Time {
        self.out.now()
    }

    pub fn mode(&self) -> Mode {
        self.out.mode()
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// Whether the config's agents, checks and reports have been started.
    pub fn is_up(&self) -> bool {
        self.duty == Duty::Up
    }

    /// Whether it has been told to shut down.
    pub fn is_closing(&self) -> bool {
        self.duty == Duty::Closing
    }

    /// What hides secrets in text that is put together only when it is shown.
    pub fn masker(&self) -> &dyn TextVisitor {
        self.out.mask()
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn pauses(&self) -> &Pauses {
        &self.pauses
    }

    pub fn rules(&self) -> &StandingRules {
        &self.rules
    }

    pub fn budgets(&self) -> &Budgets {
        &self.budgets
    }

    pub fn processes(&self) -> &Processes {
        &self.processes
    }

    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    pub fn checks(&self) -> &Checks {
        &self.checks
    }

    pub fn uptime(&self) -> &Uptime {
        &self.uptime
    }

    pub fn troubles(&self) -> &Troubles {
        &self.troubles
    }

    pub fn discoveries(&self) -> &Discoveries {
        &self.discoveries
    }

    /// Whether this user's other sessions are to be listed.
    pub fn is_discovering(&self) -> bool {
        self.config.discover || self.discoveries.asked_in().is_some()
    }

    /// Whether a session is in the hands of an agent that we run or follow.
    pub fn is_supervised(&self, session: &SessionId, liveness: &Liveness) -> bool {
        discovering::is_supervised(session, liveness, &self.roster, &self.processes)
    }

    /// The row on which a discovered session is on show.
    pub fn discovered_agent(&self, session: &SessionId) -> Option<&Agent> {
        discovering::listed_agent(session, &self.discoveries, &self.roster)
    }

    /// An agent's verdict and its causes.
    pub fn judgement(&self, agent: &str) -> &Judgement {
        self.verdicts.of(agent)
    }

    /// Whether the agent is a conversation that waits for the operator's next prompt.
    pub fn is_your_turn(&self, agent: &Agent) -> bool {
        session_life::is_your_turn(agent, &self.runs, &self.processes)
    }

    /// Another of our agents that has this one's session open, or is about to.
    pub fn fellow_writer(&self, name: &str) -> Option<SessionWriter> {
        continuing::fellow_writer(self.roster.get(name)?, &self.roster, &self.processes)
    }

    /// The flaws in the config that bear on no agent.
    pub fn stray_flaws(&self) -> Vec<Cause> {
        causes::stray_flaws(self.troubles.flaws(), &self.checks, self.out.mask())
    }

    /// The faults of the set-up, once the engine has been shown the flaws.
    pub fn doctor(&self) -> Vec<Diagnosis> {
        let flaws = self.troubles.flaws();

        causes::diagnose(
            &self.roster,
            &self.verdicts,
            &self.checks,
            flaws,
            self.out.mask(),
        )
    }

    /// Whether a `run` or a `watch` may not have this name.
    pub fn is_taken(&self, name: &str) -> bool {
        self.roster.is_taken(name, &self.config)
    }

    /// Whether the name is taken by a `run` that has no more to say, and will be free once that has
    /// been cleared away.
    pub fn is_winding_down(&self, name: &str) -> bool {
        let process = self.processes.work_of(name);

        self.roster.is_busy_with_run(name) && !process.is_some_and(|it| it.is_running())
    }

    // Starting, configuring and ending

    /// Gives each agent that `run` began its spec and its budget again. It has no environment yet.
    fn restore_recipes(&mut self) {
        for name in self.roster.names() {
            self.installer().lend(&name, Environment::new());

            if let Some(agent) = self.roster.get(&name) {
                self.budgets.open_for_run(agent.spec());
            }
        }
    }

    /// Records what the last supervisor left unfinished, and repeats none of it unasked.
    fn recover(&mut self, last: &Meta) {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        self.out.general_fact(Fact::Started { version });

        self.hearing().timekeeping().start();
        self.pauses.recover(&mut self.out);

        for name in self.roster.names() {
            if let Some(mut run_life) = self.run_life(&name) {
                run_life.recover();
            }
            if let Some(agent) = self.roster.edit_quietly(&name) {
                queue::recover(agent, self.duty, &mut self.pauses, &mut self.out);
            }
        }

        if self.duty.is_live() {
            self.installer().start_afresh(last);
        }
    }

    fn configure(&mut self, config: Arc<Config>) {
        self.config = config.clone();
        self.out.set_calendar(config.calendar);
        if let Some(path) = &config.path {
            self.config_path = Some(path.display().to_string());
        }

        self.rules.narrow_to(&config, &mut self.out);
        self.checks.configure(&config);
        if self.duty != Duty::Replay {
            self.installer().install_configured();
            self.checks.list_configured(&config);
        }

        for name in self.roster.left_config(&config) {
            if let Some(mut commands) = self.commands(&name) {
                commands.retire();
            }
        }

        let spent_on = |budget: &str, unit: &str, days| self.roster.spent_on(budget, unit, days);
        self.budgets.configure(&config, spent_on, self.out.now());
        self.notifier().configure();

        if self.is_up() {
            self.chores().schedule();
        }

        self.wake_all();
    }

    fn shut_down(&mut self) {
        self.duty = Duty::Closing;
        self.pauses.recall_answers(&mut self.out);
        self.out.general_fact(Fact::Stopped);

        for agent in self.roster.all() {
            wrapping::stop_watching(agent, EndedBy::Operator, &mut self.runs, &mut self.out);
        }

        for process in self.processes.all_mut() {
            ending::stop(process, &self.runs, &mut self.pauses, &mut self.out);
        }

        self.wake_all();
    }

    fn meta(&self) -> Meta {
        Meta {
            last_run: self.runs.last_id(),
            last_pause: self.pauses.last_id(),
            last_rule: self.rules.last_id(),
            alive_at: Some(self.uptime.alive_at()),
            closed: self.duty == Duty::Closing,
            away: self.uptime.absences().to_vec(),
            setback: self.uptime.setback(),
            reported_until: self.reports.reported_until(),
            config_path: self.config_path.clone(),
            emissions: self.emissions.ids(),
            discover: self.discoveries.asked_in().cloned(),
            services: self.notices.marks(),
        }
    }

    // The supervisor's own surroundings

    fn inspected(&mut self, flaws: Vec<Flaw>) {
        if flaws != self.troubles.flaws() {
            self.troubles.set_flaws(flaws);
            self.wake_all();
        }
    }

    /// Has every row written again, since those that changed meanwhile never were.
    fn store_recovered(&mut self) {
        if self.troubles.store_fault().is_none() {
            return;
        }

        self.troubles.store_recovered(&mut self.out);
        self.saved_meta.mark_changed();
        self.roster.mark_all_changed();
        self.pauses.mark_all_changed();
        self.rules.mark_all_changed();
        self.runs.mark_all_changed();
        self.session_totals.mark_all_changed();
        self.discoveries.mark_all_changed();
        self.budgets.mark_all_changed();
        self.checks.mark_all_changed();
        self.notices.mark_all_changed();
        self.wake_all();
    }

    // Processes

    fn process_news(&mut self, id: ProcessId, news: ProcessNews) {
        let Some(process) = self.processes.get_mut(id) else {
            return;
        };
        let owner = process.owner().cloned();

        match news {
            ProcessNews::PromptRead { path, text } => {
                if let Some(agent) = &owner {
                    routing::log_prompt(agent, text, Some(&path), &mut self.out);
                }
            }
            ProcessNews::Spawned(pid) => {
                process.spawned(pid);
                if let Some(run) = process.first_run() {
                    self.runs.set_pid(run, pid);
                }
            }
            ProcessNews::Alive => {
                process.record_output(self.out.now());

                if let Some(mut intake) = owner.as_ref().and_then(|name| self.intake(name)) {
                    intake.process_wrote(id);
                }
            }
            ProcessNews::OverOutputLimit => {
                ending::end(
                    process,
                    EndedBy::OutputLimit,
                    &mut self.pauses,
                    &mut self.out,
                );
            }
            ProcessNews::Sampled(sample) => process.record_sample(sample, self.out.now()),
            ProcessNews::Lingering => process.end_leftovers(&mut self.out),
            ProcessNews::OutputClosed => process.record_output_closed(&mut self.out),
            ProcessNews::Ended(exit) => {
                if let Some(ended) = self.processes.remove(id, *exit) {
                    self.process_ended(ended);
                }
            }
        }

        if let Some(owner) = owner {
            self.out.wake(&owner);
        }
    }

    fn wrapped_news(&mut self, id: RunId, news: WrappedNews) {
        let Some(name) = self.runs.wrapped().get(id).map(|run| run.agent().clone()) else {
            return;
        };

        if let WrappedNews::Ended(exit) = &news
            && let Some(mut run_life) = self.run_life(&name)
            && wrapping::has_begun_open_run(id, run_life.agent, run_life.runs)
        {
            run_life.end(wrapping::end_of(exit, run_life.out.now()));
        }

        if let Some(mut wrapping) = self.wrapping(&name) {
            wrapping.hear(id, news);
        }
    }

    fn process_ended(&mut self, ended: EndedProcess) {
        let route = Route::Process(ended.process().id());
        self.pauses
            .lose_route(&route, "its process ended", &mut self.out);

        match ended.process().purpose().clone() {
            Purpose::Work | Purpose::Before | Purpose::After => self.job_process_ended(&ended),
            Purpose::Until => {
                let owner = ended.process().owner();
                if let Some(agent) = owner.and_then(|name| self.roster.edit_quietly(name)) {
                    until::ended(agent, &ended, &mut self.out);
                }
            }
            Purpose::Scan(scanner) => {
                let owner = ended.process().owner();
                if let Some(intake) = owner.and_then(|name| self.intake(name)) {
                    scans::scanner_ended(intake, &scanner, ended);
                }
            }
            Purpose::Measure(metric) => {
                let owner = ended.process().owner();
                if let Some(agent) = owner.and_then(|name| self.roster.edit_quietly(name)) {
                    progress::command_ended(agent, &metric, ended, &mut self.out);
                }
            }
            Purpose::Check(check) => self.chores().check_ended(&check, &ended),
            Purpose::Heal(check) => self.checks.heal_ended(&check, &ended, &mut self.out),
            Purpose::Notify => self.notifier().notifier_ended(&ended),
            Purpose::Report if ended.process().is_request() => {
                self.notifier().reports().request_ended(&ended);
            }
            Purpose::Report => self.chores().report_command_ended(&ended),
        }
    }

    fn job_process_ended(&mut self, ended: &EndedProcess) {
        let Some(name) = ended.process().owner() else {
            return;
        };

        if *ended.process().purpose() != Purpose::Work {
            if let Some(mut job_end) = self.job_end(name) {
                job_end.helper_ended(ended);
            }
            return;
        }

        let duty = self.duty;
        let result = self
            .run_life(name)
            .map(|mut it| it.end_by_exit(ended, duty));
        if let Some(result) = result
            && let Some(mut job_end) = self.job_end(name)
        {
            job_end.run_ended(result, ended);
        }
    }

    // The operator

    fn command(&mut self, agent: AgentName, verb: &Verb, by: &str) -> Result<Receipt, Refusal> {
        let result = self.commands_for_listed(&agent)?.carry_out(verb, by);
        if *verb == Verb::Forget {
            self.troubles.clear_warning(WarningTopic::Agents);
        }
        self.settle();

        let done = result.map_err(|refusal| Refusal::Command(agent.clone(), refusal))?;

        let mut hindrance = None;
        if matches!(verb, Verb::Start | Verb::StartAfresh | Verb::Tick) {
            hindrance = self.judgement(&agent).budget_hindrance().cloned();
        }

        Ok(Receipt::Commanded {
            agent,
            done,
            hindrance,
        })
    }

    /// Answers as the operator would, for each tap on a button of ours.
    fn tapped(&mut self, taps: Taps) {
        for answer in self.notifier().answers_of(taps) {
            if let Err(refusal) = self.operate(answer, notices::BY_PHONE, self.now()) {
                tracing::info!(?refusal, "a tap was refused");
            }
        }
    }

    fn commands_for_listed(&mut self, name: &AgentName) -> Result<Commands<'_>, Refusal> {
        let listed = self
            .commands(name)
            .filter(|it| it.agent.lifecycle().is_listed());

        listed.ok_or_else(|| Refusal::NoSuchAgent(name.clone()))
    }

    fn send_first_say(&mut self, name: &AgentName) {
        // Unless it can be stored as said, the next supervisor would say it again.
        if self.troubles.store_fault().is_none()
            && let Some(mut commands) = self.commands(name)
        {
            commands.send_first_say();
        }
    }

    fn pass_gate(&mut self, answered: GateAnswered) {
        if let Some(job_end) = self.job_end(&answered.agent) {
            routing::pass_gate(job_end, &answered);
        }
    }

    // Settling

    /// Does whatever has become due or possible, until nothing more is.
    fn settle(&mut self) {
        self.roster.wake_due(&mut self.out);

        for gate in self.pauses.expire(&mut self.out) {
            self.pass_gate(gate);
        }
        if self.duty.acts() {
            self.ruler().answer_new_pauses();
        }
        for ending in self.processes.enforce_deadlines(&mut self.out) {
            ending::lose_pauses(ending, &mut self.pauses, &mut self.out);
        }
        self.chores().start_due_checks();

        while let Some(name) = self.next_to_settle() {
            self.settle_agent(&name);
        }

        self.notifier().send_next();
        self.chores().mark_alive_if_due();
        self.chores().write_report_if_due();

        routing::fill_feeds(&mut self.roster, &mut self.out);
    }

    /// The budgets have their say once the agents that are awake have drawn on them.
    fn next_to_settle(&mut self) -> Option<AgentName> {
        self.out.next_woken().or_else(|| {
            self.budgets.wake_affected(&self.runs, &mut self.out);
            self.out.next_woken()
        })
    }

    /// Starts what an agent can start, and judges the result.
    fn settle_agent(&mut self, name: &AgentName) {
        let alarm = Alarm::new(self.now());

        let Some(mut starter) = self.starter(name, &alarm) else {
            return;
        };
        starter.carry_on();

        for (agent, observation) in self.out.drain_observations() {
            self.verdicts.observe(&agent, &observation);
        }

        self.pause_if_over_limit(name, &alarm);
        self.judge(name, &alarm);
        self.roster.set_wake_at(name, alarm.next());
        self.hearing().room().remove_if_forgotten(name);
    }

    /// Raises a gate for a run that has passed a limit of `pause_after`.
    fn pause_if_over_limit(&mut self, name: &AgentName, alarm: &Alarm) {
        let Some(agent) = self.roster.get(name) else {
            return;
        };

        let case = self.case(agent, alarm);
        let loop_evidence = || self.verdicts.evidence(&CauseCode::StepLoop, &case);

        if let Some(question) = run_watch::passed_limit(&case, loop_evidence) {
            routing::raise(agent, question, &mut self.pauses, &mut self.out);
        }
    }

    fn judge(&mut self, name: &AgentName, alarm: &Alarm) {
        if let Some(agent) = self.roster.edit_quietly(name) {
            agent.summarise_findings(&self.budgets, &mut self.out);
        }

        let Some(agent) = self.roster.get(name) else {
            return;
        };

        let case = self.case(agent, alarm);
        let judgement = self.verdicts.judge(&case, self.out.mask());
        let limits = causes::holding(&judgement, &case);

        let needs = causes::deciding_needs(&case);
        self.budgets
            .watch_room(name, &needs, &self.runs, self.out.now());

        let verdict = judgement.verdict;
        self.verdicts.update(name, judgement, &mut self.out);

        if let Some(agent) = self.roster.edit_quietly(name) {
            let day = agent.day_mut();
            day.record_verdict(verdict, &self.uptime, &self.out);

            if agent.notified_mut().record_limits(&limits, self.out.now()) {
                self.out.announce(Change::Limit(name.clone()));
            }
        }
        if self.duty == Duty::Replay {
            self.out.effect(Effect::Judged(name.clone()));
        }
    }

    fn wake_all(&mut self) {
        self.roster.wake_all(&mut self.out);
    }

    // Each route borrows the owners that it passes news between, and no others.

    fn hearing(&mut self) -> Hearing<'_> {
        Hearing {
            config: &self.config,
            duty: self.duty,
            budgets: &mut self.budgets,
            checks: &mut self.checks,
            discoveries: &mut self.discoveries,
            emissions: &mut self.emissions,
            notices: &mut self.notices,
            pauses: &mut self.pauses,
            processes: &mut self.processes,
            roster: &mut self.roster,
            runs: &mut self.runs,
            session_totals: &mut self.session_totals,
            troubles: &mut self.troubles,
            uptime: &mut self.uptime,
            verdicts: &mut self.verdicts,
            wall_clocks: &mut self.wall_clocks,
            out: &mut self.out,
        }
    }

    fn installer(&mut self) -> Installer<'_> {
        Installer {
            config: &self.config,
            duty: self.duty,
            roster: &mut self.roster,
            pauses: &mut self.pauses,
            out: &mut self.out,
        }
    }

    fn intake(&mut self, name: &str) -> Option<Intake<'_>> {
        Some(Intake {
            agent: self.roster.edit_and_wake(name, &mut self.out)?,
            budgets: &mut self.budgets,
            pauses: &mut self.pauses,
            processes: &mut self.processes,
            runs: &mut self.runs,
            uptime: &self.uptime,
            out: &mut self.out,
        })
    }

    fn run_life(&mut self, name: &str) -> Option<RunLife<'_>> {
        Some(RunLife {
            agent: self.roster.edit_and_wake(name, &mut self.out)?,
            budgets: &mut self.budgets,
            pauses: &mut self.pauses,
            runs: &mut self.runs,
            out: &mut self.out,
        })
    }

    fn wrapping(&mut self, name: &str) -> Option<Wrapping<'_>> {
        Some(Wrapping {
            agent: self.roster.edit_and_wake(name, &mut self.out)?,
            runs: &mut self.runs,
            uptime: &self.uptime,
            out: &mut self.out,
        })
    }

    fn starter<'a>(&'a mut self, name: &str, alarm: &'a Alarm) -> Option<Starter<'a>> {
        Some(Starter {
            agent: self.roster.edit_quietly(name)?,
            budgets: &mut self.budgets,
            pauses: &mut self.pauses,
            processes: &mut self.processes,
            runs: &mut self.runs,
            troubles: &self.troubles,
            uptime: &self.uptime,
            duty: self.duty,
            alarm,
            out: &mut self.out,
        })
    }

    fn job_end(&mut self, name: &str) -> Option<JobEnd<'_>> {
        Some(JobEnd {
            agent: self.roster.edit_and_wake(name, &mut self.out)?,
            pauses: &mut self.pauses,
            processes: &mut self.processes,
            runs: &mut self.runs,
            duty: self.duty,
            out: &mut self.out,
        })
    }

    fn commands(&mut self, name: &str) -> Option<Commands<'_>> {
        Some(Commands {
            agent: self.roster.edit_and_wake(name, &mut self.out)?,
            budgets: &mut self.budgets,
            pauses: &mut self.pauses,
            processes: &mut self.processes,
            runs: &mut self.runs,
            out: &mut self.out,
        })
    }

    fn chores(&mut self) -> Chores<'_> {
        Chores {
            config: &self.config,
            duty: self.duty,
            checks: &mut self.checks,
            processes: &mut self.processes,
            reports: &mut self.reports,
            troubles: &mut self.troubles,
            uptime: &mut self.uptime,
            out: &mut self.out,
        }
    }

    fn ruler(&mut self) -> Ruler<'_> {
        Ruler {
            config: &self.config,
            rules: &mut self.rules,
            pauses: &mut self.pauses,
            roster: &mut self.roster,
            store_fault: self.troubles.store_fault(),
            out: &mut self.out,
        }
    }

    fn notifier(&mut self) -> Notifier<'_> {
        Notifier {
            config: &self.config,
            duty: self.duty,
            notices: &mut self.notices,
            processes: &mut self.processes,
            troubles: &mut self.troubles,
            sources: NewsSources {
                roster: &mut self.roster,
                checks: &mut self.checks,
                pauses: &self.pauses,
                runs: &self.runs,
                verdicts: &self.verdicts,
            },
            out: &mut self.out,
        }
    }

    fn case<'a>(&'a self, agent: &'a Agent, alarm: &'a Alarm) -> Case<'a> {
        Case {
            agent,
            budgets: &self.budgets,
            checks: &self.checks,
            pauses: &self.pauses,
            processes: &self.processes,
            runs: &self.runs,
            troubles: &self.troubles,
            uptime: &self.uptime,
            calendar: &self.config.calendar,
            duty: self.duty,
            alarm,
        }
    }
}
