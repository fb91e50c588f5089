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

use self::budgets::Budgets;
use self::causes::Verdicts;
use self::checks::Checks;
use self::discoveries::Discoveries;
use self::duty::Duty;
use self::emissions::Emissions;
use self::mask::Mask;
use self::notices::Notices;
use self::outbox::Outbox;
use self::pauses::Pauses;
use self::processes::Processes;
use self::reports::Reports;
use self::roster::Roster;
use self::routing::{
    Router, committed, continuing, discovering, discovery_news, file_watching, process_news,
    service, session_life, settling, subscribing, takeover,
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
    AgentName, Cause, Changes, Diagnosis, Flaw, Liveness, Meta, MidTurn, Operation, PauseId,
    Question, RuleId, RuleRow, RuleTerms, RunId, Saved, SessionId, Skip, TextVisitor, Time, Verb,
    WarningTopic, WrappedProcess,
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

        service::restore_recipes(&mut engine.router());
        engine.configure(config);
        service::recover(&mut engine.router(), &meta);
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
            Input::Wake => self.router().wake_all(),
            Input::Away { since } => self.router().hearing().timekeeping().was_away(since),
            Input::ClockJumped(by) => self.router().hearing().timekeeping().was_set(by),
            Input::Configure { config, start } => {
                if start && self.duty == Duty::Standby {
                    self.duty = Duty::Up;
                }
                self.configure(config);
            }
            Input::RulesConfirmed => self.rules.confirm(self.config.clone(), &mut self.out),
            Input::Heard(source, batch) => _ = self.router().hearing().hear(source, batch),
            Input::Process(id, news) => process_news::hear(&mut self.router(), id, news),
            Input::Wrapped(id, news) => process_news::hear_wrapped(&mut self.router(), id, news),
            Input::Connection(name, link) => {
                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    subscribing::link_changed(agent, link, &mut self.pauses, &mut self.out);
                }
                self.router().send_first_say(&name);
            }
            Input::Delivery(pause, delivery) => {
                if let Some(gate) = self.pauses.record_delivery(pause, delivery, &mut self.out) {
                    self.router().pass_gate(gate);
                }
            }
            Input::SayFailed(source, why) => self.router().hearing().say_failed(&source, &why),
            Input::AskerLeft(key) => self.pauses.asker_left(&key, &mut self.out),
            Input::Files(name, watch, news) => {
                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    file_watching::hear(agent, watch, news, &mut self.out);
                }
            }
            Input::Probed(name, result) => self.router().hearing().probed(&name, *result),
            Input::Looked(name, look) => self.router().hearing().looked(&name, *look),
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
            Input::Lent(name, variables) => self.router().installer().lend(&name, variables),
            Input::Committed(name, change) => {
                self.roster.enlist(&name, now, &self.config);
                if let Some(agent) = self.roster.edit_and_wake(&name, &mut self.out) {
                    committed::hear(agent, change, &self.uptime, &mut self.out);
                }
            }
            Input::Discovery(news) => discovery_news::hear(self.router().hearing(), news),
            Input::Inspected(flaws) => self.inspected(flaws),
            Input::ReportWritten(report) => {
                self.router().chores().send_report(&report.markdown);
                self.router().notifier().reports().queue_report(report);
            }
            Input::SecretsDrawn(secrets) => self.notices.phone.supply(secrets),
            Input::Tapped(taps) => self.tapped(taps),
            Input::StoreFailed { error, unstored } => {
                self.troubles.store_failed(error, unstored);
                self.router().wake_all();
            }
            Input::StoreRecovered => {
                self.store_recovered();

                for name in self.roster.names() {
                    self.router().send_first_say(&name);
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

        let dropped = self.router().hearing().hear(source, batch);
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
        self.out.set_now(now);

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

        let mut router = self.router();
        let name = router.hearing().enlist(agent);
        let mut intake = name
            .and_then(|name| router.intake(&name))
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

        self.router()
            .hearing()
            .room()
            .make_for(&[&*spec.name].into());
        self.router().installer().adopt(spec.clone(), adoption)?;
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

        let result = self
            .router()
            .commands_for_listed(&agent)?
            .attach(mid_turn, by);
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
        self.router().hearing().enlist(agent)?;

        let run = self
            .router()
            .wrapping(agent)?
            .open(Teller::Exec(process), now);
        self.settle();

        Some(run)
    }

    /// Has a watched agent told this once, as soon as it is connected.
    pub fn say_once(&mut self, name: &AgentName, text: String) {
        if let Some(agent) = self.roster.edit_quietly(name) {
            agent.subscriber_mut().set_first_say(text);
        }

        self.router().send_first_say(name);
        self.settle();
    }

    /// Takes up a stored subscription as it stood.
    pub fn rewatch(&mut self, spec: AgentSpec) {
        self.router().installer().rewatch(spec);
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

    // The engine's own state

    fn configure(&mut self, config: Arc<Config>) {
        self.out.set_calendar(config.calendar);
        if let Some(path) = &config.path {
            self.config_path = Some(path.display().to_string());
        }
        self.config = config;

        service::follow_config(&mut self.router());
    }

    fn shut_down(&mut self) {
        self.duty = Duty::Closing;

        service::shut_down(&mut self.router());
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

    fn inspected(&mut self, flaws: Vec<Flaw>) {
        if flaws != self.troubles.flaws() {
            self.troubles.set_flaws(flaws);
            self.router().wake_all();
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
        self.router().wake_all();
    }

    // The operator

    fn command(&mut self, agent: AgentName, verb: &Verb, by: &str) -> Result<Receipt, Refusal> {
        let result = self
            .router()
            .commands_for_listed(&agent)?
            .carry_out(verb, by);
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
        let answers = self.router().notifier().answers_of(taps);

        for answer in answers {
            if let Err(refusal) = self.operate(answer, notices::BY_PHONE, self.now()) {
                tracing::info!(?refusal, "a tap was refused");
            }
        }
    }

    // The way to the routes

    fn settle(&mut self) {
        settling::settle(&mut self.router());
    }

    fn router(&mut self) -> Router<'_> {
        Router {
            config: &self.config,
            duty: self.duty,
            budgets: &mut self.budgets,
            checks: &mut self.checks,
            discoveries: &mut self.discoveries,
            emissions: &mut self.emissions,
            notices: &mut self.notices,
            pauses: &mut self.pauses,
            processes: &mut self.processes,
            reports: &mut self.reports,
            roster: &mut self.roster,
            rules: &mut self.rules,
            runs: &mut self.runs,
            session_totals: &mut self.session_totals,
            troubles: &mut self.troubles,
            uptime: &mut self.uptime,
            verdicts: &mut self.verdicts,
            wall_clocks: &mut self.wall_clocks,
            out: &mut self.out,
        }
    }
}
