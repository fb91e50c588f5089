//! Takes the next step of whatever an agent should be doing: a tick, a scan, a job's next stage.

use std::collections::BTreeSet;

use super::admission::{Admission, Admitter};
use super::launching::Launcher;
use super::run_life::RunLife;
use super::spending::{self, Account};
use super::{
    continuing, doubts, file_watching, job_probes, probing, queue, run_watch, session_life,
    subscribing, takeover, turn_end, until, wrapping,
};
use crate::config::{Kind, Prompt, Task};
use crate::engine::agent::{Agent, Depth, Plan, Sequel, filled_action};
use crate::engine::alarm::Alarm;
use crate::engine::budgets::{Budgets, Need};
use crate::engine::duty::Duty;
use crate::engine::effect::Purpose;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Process, ProcessErrand, Processes};
use crate::engine::runs::Runs;
use crate::engine::troubles::Troubles;
use crate::engine::uptime::Uptime;
use crate::model::{ConfigPart, Fact, FindingRow};

/// How far an agent got.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// It did all that it could, or had nothing to do.
    WentOn,
    /// It has work in hand, and no room for it.
    WaitsForBudget,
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

        match self.admitter().ask_for_room(&plan) {
            Admission::Fits => self.launcher().launch_run(&plan),
            // The config has changed since it was picked.
            Admission::Waits if self.budgets.never_fits(plan.need()).is_some() => {
                self.agent.job_mut().drop_if_idle();
            }
            Admission::Waits => return Progress::WaitsForBudget,
        }

        Progress::WentOn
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

        let need = Need::any_room(self.agent.present_settings());
        let admitter = self.admitter();
        if !admitter.has_waited() || admitter.lacks_room(&need) {
            return;
        }

        if let Some(words) = sequel.words().or_else(|| self.own_prompt()) {
            session_life::record_sequel(self.agent, &sequel, self.out);
            self.launcher().tell_process(words);
        }
    }

    fn own_prompt(&self) -> Option<String> {
        match self.agent.spec().own_task()?.prompt.as_ref()? {
            Prompt::Text(text) => Some(text.clone()),
            Prompt::File(_) => None,
        }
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
        if !is_said && !self.admitter().may_start() {
            self.admitter().pause_if_failing();
            return Progress::WentOn;
        }

        let plan = Plan::own_run(task);
        if self.budgets.never_fits(plan.need()).is_some() {
            return Progress::WentOn;
        }
        if self.admitter().ask_for_room(&plan) == Admission::Waits {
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

            if !need.cost.is_empty() && self.admitter().lacks_room(&need) {
                let why = format!("scanner {name} does not fit its budget");
                let refused = Fact::Refused { finding: None, why };
                self.out.fact(self.agent.name(), refused);
                continue;
            }

            self.charge_scan(need);

            let errand = ProcessErrand::new(Purpose::Scan(name.clone()), name, task.clone());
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

        if !self.admitter().may_start() {
            self.admitter().pause_if_failing();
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

        if self.admitter().ask_for_room(&plan) == Admission::Waits {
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

    // The routes that it hands on to

    fn admitter(&mut self) -> Admitter<'_> {
        Admitter {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            troubles: self.troubles,
            alarm: self.alarm,
            out: self.out,
        }
    }

    fn launcher(&mut self) -> Launcher<'_> {
        Launcher {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            uptime: self.uptime,
            out: self.out,
        }
    }
}
