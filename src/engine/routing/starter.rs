//! Takes the next step of whatever an agent should be doing: a tick, a scan, a job's next stage.

use std::collections::BTreeSet;

use super::raising::raise;
use super::run_life::RunLife;
use super::spending::{self, Account};
use super::{
    continuing, doubts, file_watching, job_probes, probing, prompting, queue, run_watch,
    session_life, showing, subscribing, takeover, turn_end, until, wrapping,
};
use crate::config::{Kind, Program, Prompt, Task};
use crate::engine::agent::{Agent, Depth, JobRun, Plan, Sequel, filled_action};
use crate::engine::alarm::Alarm;
use crate::engine::budgets::{Budgets, Need};
use crate::engine::duty::Duty;
use crate::engine::effect::Purpose;
use crate::engine::gates::GateQuestion;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Errand, Process, Processes, Work};
use crate::engine::runs::{NewRun, Runs, Start};
use crate::engine::troubles::Troubles;
use crate::engine::uptime::Uptime;
use crate::model::{ConfigPart, Fact, FindingRow, Route};

/// How far an agent got.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// It did all that it could, or had nothing to do.
    WentOn,
    /// It has work in hand, and no room for it.
    WaitsForBudget,
}

/// What the budgets say to a run.
#[derive(Clone, Copy, PartialEq)]
enum Admission {
    Fits,
    Waits,
}

/// The owners that have a say in whether an agent starts something.
pub struct Starter<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub runs: &'a mut Runs,
    pub troubles: &'a Troubles,
    pub uptime: &'a Uptime,
    pub duty: Duty,
    pub alarm: &'a Alarm,
    pub out: &'a mut Outbox,
}

impl Starter<'_> {
    /// Brings the agent's subscription, work, probes and processes in line with its state.
    pub fn carry_on(&mut self) {
        let is_supervised = self.duty.acts() && self.agent.lifecycle().is_enabled();

        doubts::settle(self.agent, self.runs, self.out.now());
        takeover::hand_over_if_due(self.agent, self.processes, self.duty, self.out);
        subscribing::keep_subscribed(self.agent, self.duty, self.pauses, self.out);
        file_watching::keep_watching(self.agent, self.duty, self.out);

        if is_supervised {
            self.agent.probes_mut().give_up_if_due(self.alarm);
            self.drive();
            probing::probe_if_due(self.agent, self.runs, self.processes, self.alarm, self.out);
        } else {
            self.budgets.leave_line(self.agent.name());
            self.agent.probes_mut().give_up_on_run();
        }

        run_watch::freeze_or_thaw(self.agent, self.pauses, self.processes, self.runs, self.out);
        run_watch::sample_if_quiet(self.agent, self.runs, self.processes, self.alarm, self.out);
        wrapping::sample_if_quiet(self.agent, self.runs, self.alarm, self.out);

        let mut life = RunLife {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        };
        turn_end::end_if_over(&mut life, self.processes, self.uptime, self.alarm);
    }

    fn drive(&mut self) {
        let mut progress = Progress::WentOn;

        if self.is_free() {
            progress = self.advance_job();
            self.continue_conversation();
        }
        if self.is_between_jobs() {
            until::advance(
                self.agent,
                self.pauses,
                self.processes,
                self.alarm,
                self.out,
            );
        }
        if self.is_between_jobs() && self.is_cleared_by_until() {
            progress = self.start_next();
        }

        if progress == Progress::WentOn && !self.is_on_its_way_to_a_run() {
            self.budgets.leave_line(self.agent.name());
        }
    }

    /// Whether neither the operator nor a gate holds the agent.
    fn is_free(&self) -> bool {
        !self.agent.lifecycle().is_held() && !self.pauses.is_at_gate(self.agent.name())
    }

    /// Whether it is free, with no job in hand and no scan or probe to wait for.
    fn is_between_jobs(&self) -> bool {
        let agent = &*self.agent;
        let is_at_work = agent.job().is_in_hand() || agent.tick().is_scanning();

        self.is_free() && !is_at_work && agent.probes().are_done()
    }

    /// Whether its `until`, if it has one, owes no answer and could give the next.
    fn is_cleared_by_until(&self) -> bool {
        self.agent.goal().is_settled() && !self.agent.lacks_until()
    }

    /// Whether it only waits for a probe, a scan or its `before`, which does not cost it its place
    /// in line.
    fn is_on_its_way_to_a_run(&self) -> bool {
        let is_preparing = !self.agent.probes().are_done()
            || self.agent.tick().is_scanning()
            || self.agent.job().is_before_run();

        is_preparing && self.is_free()
    }

    // The job in hand

    /// Moves the job on as far as it can go now.
    fn advance_job(&mut self) -> Progress {
        if self.agent.probes().are_done() {
            job_probes::probe_done(self.agent, self.pauses, self.processes, self.out);
        }

        let Some(plan) = self.agent.job().awaiting_room() else {
            return Progress::WentOn;
        };

        match self.ask_for_room(&plan) {
            Admission::Fits => self.launch_run(&plan),
            // The config has changed since it was picked.
            Admission::Waits if self.budgets.never_fits(plan.need()).is_some() => {
                self.agent.job_mut().drop_if_idle();
            }
            Admission::Waits => return Progress::WaitsForBudget,
        }

        Progress::WentOn
    }

    /// Starts a job's run. Its cost is reserved in the same step that found room for it.
    fn launch_run(&mut self, plan: &Plan) {
        let now = self.out.now();
        let name = self.agent.name().clone();
        let Need { budgets, cost } = plan.need().clone();
        let finding = plan.finding().cloned();
        let dollars_left = self.budgets.dollars_left(&budgets, self.runs, now);

        if finding.is_some() || !budgets.is_empty() {
            let finding = finding.clone();
            let cost = cost.clone();
            self.out.fact(&name, Fact::Admitted { finding, cost });
        }
        if !budgets.is_empty() && !cost.is_empty() {
            self.out.require_durable_commit();
        }

        // Events from elsewhere may have opened a run under the agent's name.
        self.run_life().abandon();

        let session = session_life::launch(self.agent, plan, self.out);

        let mut label = String::new();
        if let Some(id) = &finding {
            label = queue::action_of(self.agent, id).unwrap_or_default();
            self.agent.findings_mut().mark_running(id, self.out);
        }

        let run = self.run_life().open(NewRun {
            agent: name.clone(),
            started_at: now,
            finding,
            budgets,
            reserved: cost,
            start: Start::Launched,
        });
        self.agent.job_mut().start_run(JobRun {
            id: run,
            started_at: now,
        });

        if self.awaits_first_prompt(plan.task())
            && let Some(run) = self.runs.current_mut(&name)
        {
            run.await_prompt();
        }

        // Words that take the place of its own prompt stand alone.
        let mut until_failure = None;
        if plan.sequel().and_then(Sequel::words).is_none() {
            until_failure = until::failure_for_next_run(self.agent, self.out);

            // A file is logged once it has been read.
            if let Some(Prompt::Text(text)) = &plan.task().prompt {
                showing::log_prompt(&name, text.clone(), None, self.out);
            }
        }

        let work = Work {
            agent: name.clone(),
            run,
            label,
            task: plan.task().clone(),
            placeholders: plan.placeholders().cloned(),
            dollars_left,
            until_failure,
            is_conversation: self.agent.spec().conversation,
            session,
        };
        self.processes.start_work(work, self.out);

        // It was said while this run was being readied.
        if let Some(text) = self.agent.session_mut().take_unsaid() {
            self.tell_process(text);

            if plan.sequel().is_none() {
                self.agent.session_mut().end_reopening();
            }
        }

        self.agent.timetable_mut().count_run();
        self.agent.record_effort(now, self.uptime);
        self.budgets.leave_line(&name);
    }

    /// Whether the task opens a conversation and says nothing. A command of the user's own may
    /// have a prompt in it.
    fn awaits_first_prompt(&self, task: &Task) -> bool {
        let is_own_command = matches!(task.program, Program::Command(_));

        self.agent.spec().conversation && task.prompt.is_none() && !is_own_command
    }

    /// Has a conversation whose process has waited out a rate limit go on.
    fn continue_conversation(&mut self) {
        let name = self.agent.name();
        let is_between_turns = self.runs.current(name).is_none()
            && self
                .processes
                .work_of(name)
                .is_some_and(Process::is_running);

        if !is_between_turns {
            return;
        }
        let Some(sequel) = self.agent.break_to_continue().cloned().map(Sequel::After) else {
            return;
        };
        if !self.has_waited() || self.lacks_room(&Need::any_room(self.agent.present_settings())) {
            return;
        }

        if let Some(words) = sequel.words().or_else(|| self.own_prompt()) {
            session_life::record_sequel(self.agent, &sequel, self.out);
            self.tell_process(words);
        }
    }

    fn own_prompt(&self) -> Option<String> {
        match self.agent.spec().own_task()?.prompt.as_ref()? {
            Prompt::Text(text) => Some(text.clone()),
            Prompt::File(_) => None,
        }
    }

    fn tell_process(&mut self, text: String) {
        let Some(id) = self.processes.work_of(self.agent.name()).map(Process::id) else {
            return;
        };

        let mut life = RunLife {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        };
        prompting::tell(&mut life, self.processes, Route::Process(id), text);
    }

    // The next job

    fn start_next(&mut self) -> Progress {
        self.tick_if_due();

        match &self.agent.spec().clone().kind {
            Kind::Process(task) => self.start_own_run(task),
            Kind::Loop { .. } => self.work_queue(),
            Kind::Subscription(_) | Kind::Observed => Progress::WentOn,
        }
    }

    fn tick_if_due(&mut self) {
        let spec = self.agent.spec().clone();
        let Some(schedule) = &spec.schedule else {
            return;
        };
        if self.agent.lifecycle().finished().is_some() || self.agent.tick().owes_reports() {
            return;
        }

        let timetable = self.agent.timetable_mut();
        if let Some(tick) = timetable.tick_if_due(schedule, self.out.calendar(), self.alarm)
            && tick.missed > 0
        {
            let missed = tick.missed;
            self.out.fact(self.agent.name(), Fact::Tick { missed });
        }
    }

    fn start_own_run(&mut self, task: &Task) -> Progress {
        if self
            .agent
            .probes()
            .missing_for(&ConfigPart::Agent)
            .is_none()
        {
            self.agent.timetable_mut().mended();
        }

        let name = self.agent.name();
        if !self.agent.wants_to_run() || self.budgets.unmeasurable(name, task).is_some() {
            return Progress::WentOn;
        }

        // The operator's own words wait for no backoff, limit or reserve.
        let is_said = self.agent.session().has_unsaid();
        if !is_said && !self.may_start() {
            self.pause_if_failing();
            return Progress::WentOn;
        }

        let plan = Plan::own_run(task);
        if self.budgets.never_fits(plan.need()).is_some() {
            return Progress::WentOn;
        }
        if self.ask_for_room(&plan) == Admission::Waits {
            return Progress::WaitsForBudget;
        }

        if continuing::has_sequel(self.agent)
            && !continuing::is_session_free(self.agent, self.alarm, self.out)
        {
            return Progress::WentOn;
        }

        if is_said {
            self.agent.lifecycle_mut().unfinish();
        }
        self.agent.timetable_mut().unwant();

        match continuing::take_sequel(self.agent) {
            Some(sequel) => self.begin(Plan::sequel_run(task, sequel)),
            None => self.begin(plan),
        }

        Progress::WentOn
    }

    /// Takes a tick on: scan, then actions, then reports.
    fn work_queue(&mut self) -> Progress {
        if self.agent.timetable().is_wanted() && !self.agent.tick().owes_reports() {
            self.scan();
        }
        if self.agent.tick().is_scanning() {
            return Progress::WentOn;
        }

        self.agent.summarise_findings(self.budgets, self.out);
        let progress = self.start_next_action();

        if !self.agent.job().is_in_hand() && self.agent.tick().owes_reports() {
            self.agent.tick_mut().end();
            queue::file_reports(self.agent, self.out);

            // The next tick may be due already.
            self.out.wake(self.agent.name());
        }

        progress
    }

    /// Starts all the agent's scanners, side by side.
    fn scan(&mut self) {
        let spec = self.agent.spec().clone();
        let mut started = BTreeSet::new();

        for (name, task) in spec.scanners() {
            let need = Need::declared(&task.settings);

            if !need.cost.is_empty() && self.lacks_room(&need) {
                let why = format!("scanner {name} does not fit its budget");
                let refused = Fact::Refused { finding: None, why };
                self.out.fact(self.agent.name(), refused);
                continue;
            }

            self.charge_scan(need);

            let errand = Errand::new(Purpose::Scan(name.clone()), name, task.clone());
            self.processes
                .start_errand(errand.of(self.agent.name()), self.out);
            started.insert(name.clone());
        }

        self.agent.timetable_mut().unwant();
        self.agent.tick_mut().begin(started, spec.settings.per_tick);
    }

    /// Charges a scanner's declared cost at once, since a scan makes no run that could reserve it.
    fn charge_scan(&mut self, need: Need) {
        let account = Account {
            budgets: need.budgets,
            run: None,
            charged_at: self.out.now(),
        };

        spending::book_declared(
            self.agent,
            &need.cost,
            &account,
            self.budgets,
            self.runs,
            self.out,
        );
    }

    fn start_next_action(&mut self) -> Progress {
        let tick = self.agent.tick();
        if !tick.has_slot() {
            return Progress::WentOn;
        }

        let findings = self.agent.findings();
        let Some(finding) = findings.pick(tick.first_in_line(), self.out.now()).cloned() else {
            self.agent.tick_mut().drop_slots();
            return Progress::WentOn;
        };

        if !self.may_start() {
            self.pause_if_failing();
            return Progress::WentOn;
        }

        self.start_action(&finding)
    }

    /// Makes a job of a finding. While that has no room it keeps its slot and its turn, so that it
    /// starts as soon as there is.
    fn start_action(&mut self, finding: &FindingRow) -> Progress {
        let action = self.agent.spec().action(&finding.action);
        let Some(Ok(filled)) = action.map(|action| filled_action(action, finding)) else {
            // An obstacle blocks such a finding before it can be picked.
            return Progress::WentOn;
        };

        let id = finding.id.clone();
        let need = self.agent.obstacles(self.budgets).need_of(finding);
        let plan = Plan::action(id.clone(), filled.task, filled.placeholders, need);

        if self.ask_for_room(&plan) == Admission::Waits {
            self.agent.tick_mut().set_first_in_line(Some(id));
            return Progress::WaitsForBudget;
        }

        let picked = Fact::Picked {
            finding: id,
            action: finding.action.clone(),
        };
        self.out.fact(self.agent.name(), picked);
        self.agent.tick_mut().use_slot();
        self.begin(plan);

        Progress::WentOn
    }

    /// Takes a job in hand. It begins with a fresh look at the agent's files.
    fn begin(&mut self, plan: Plan) {
        self.agent.job_mut().begin(plan);
        self.agent.request_probe(Depth::Files);
    }

    // Whether a run may start

    /// Whether neither its failures, nor its backoff, nor its provider holds the agent back.
    fn may_start(&self) -> bool {
        !self.has_failed_too_often() && self.has_waited()
    }

    /// Whether it has reached `pause_after.failures`: that of the action that failed, or its own.
    fn has_failed_too_often(&self) -> bool {
        let agent = &*self.agent;
        let failed = agent.health().failed_finding();

        let settings = match failed.and_then(|id| agent.findings().get(id)) {
            Some(finding) => agent.settings_of_action(&finding.action),
            None => &agent.spec().settings,
        };

        let most = settings.pause_after.failures;
        most.is_some_and(|most| agent.timetable().failures() >= most)
    }

    /// Asks the operator about an agent that has failed too often.
    fn pause_if_failing(&mut self) {
        if !self.has_failed_too_often() {
            return;
        }

        let agent = &*self.agent;
        let count = agent.timetable().failures();
        let failure = agent.health().history().failure.as_ref();
        let last = failure.map(|failure| failure.what.as_str());

        let question = if agent.spec().scanners().next().is_some() {
            GateQuestion::failed_actions(count, last)
        } else {
            GateQuestion::failed_runs(count, last)
        };
        raise(agent, question, self.pauses, self.out);
    }

    /// Whether its backoff, its wait for its provider and its stay in the human's reserve are over.
    fn has_waited(&self) -> bool {
        let backoff_ends = self.agent.timetable().not_before();
        let next_try = self.agent.health().next_try();

        let reserve = &self.agent.spec().reserve;
        let reserved = self.agent.own_budgets().in_reserve(reserve, self.out.now());

        let free_at = backoff_ends
            .max(next_try)
            .max(reserved.map(|it| it.frees_at));
        free_at.is_none_or(|at| self.alarm.has_passed(at))
    }

    fn lacks_room(&self, need: &Need) -> bool {
        let name = self.agent.name();
        let shortfall = self
            .budgets
            .shortfall(name, need, self.runs, self.out.now());

        shortfall.is_some()
    }

    /// Asks for room for a run now. If there is none, the agent joins the line, which is logged.
    fn ask_for_room(&mut self, plan: &Plan) -> Admission {
        let need = plan.need();

        // No budget is drawn on without a record of it.
        if self.troubles.store_fault().is_some() && !need.budgets.is_empty() {
            return Admission::Waits;
        }

        let name = self.agent.name();
        let now = self.out.now();
        let Some(shortfall) = self.budgets.shortfall(name, need, self.runs, now) else {
            return Admission::Fits;
        };

        if self.budgets.claim_of(name).is_none() {
            let finding = plan.finding().cloned();
            let why = format!(
                "{} has no room in its {} window",
                shortfall.budget, shortfall.window
            );
            self.out.fact(name, Fact::Refused { finding, why });
        }

        self.budgets.join_line(name, need);
        if let Some(at) = shortfall.frees_at {
            self.alarm.ring_at(at);
        }

        Admission::Waits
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
