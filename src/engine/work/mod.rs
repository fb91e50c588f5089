//! The work that dogwatch itself starts: schedules and restarts, scans, the queue, and each job's gates.

mod job;
mod queue;
mod scan;

use std::collections::BTreeSet;

use self::job::Job;
use super::agent::Agent;
use super::budgets::Need;
use super::process::Process;
use super::table::Alarm;
use super::world::World;
use super::{Captured, Exit, Purpose};
use crate::config::{Kind, Restart, Schedule, Settings, Task};
use crate::model::*;

#[derive(Default)]
pub struct Work {
    /// A run or a tick is wanted, whatever the schedule says.
    pub wanted: bool,
    job: Option<Job>,
    scanning: BTreeSet<String>,
    /// Actions that this tick may still start.
    slots: u32,
    /// The tick's reports, which wait for its actions.
    reports_due: bool,
    /// The finding that is waiting for budget. It keeps its turn, whatever comes after it.
    first_in_line: Option<String>,
    /// It failed to start, and starts again when its flaws are mended.
    awaits_mending: bool,
}

impl Work {
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || !self.scanning.is_empty()
    }

    pub fn has_job(&self) -> bool {
        self.job.is_some()
    }

    pub fn is_scanning(&self) -> bool {
        !self.scanning.is_empty()
    }

    pub fn finding(&self) -> Option<&str> {
        self.job.as_ref()?.finding.as_deref()
    }

    pub fn run(&self) -> Option<RunId> {
        self.job.as_ref()?.run
    }
}

impl Agent {
    /// The settings of what it is running, else its own.
    pub fn settings_now(&self) -> &Settings {
        self.work
            .job
            .as_ref()
            .map_or(&self.spec.settings, |job| &job.task.settings)
    }

    /// Whether its present run is its last.
    pub fn runs_once(&self) -> bool {
        let spec = &self.spec;
        let repeats = spec.schedule.is_some()
            || spec.until.is_some()
            || spec.max_runs.is_some()
            || spec.settings.restart != Restart::Never;
        matches!(spec.kind, Kind::Process(_)) && !repeats && !spec.conversation
    }

    /// What the next finding in the queue, or else the agent's own next run, draws on.
    pub fn next_need(&self, world: &World) -> Option<Need> {
        match &self.spec.kind {
            Kind::Process(task) => Some(Need::of(task)),
            _ => Some(self.need_of(self.findings.get(self.summary.next.as_deref()?)?, world)),
        }
    }

    pub fn enable(&mut self, world: &mut World) {
        self.enabled = true;
        self.work.wanted = self.spec.schedule.is_none() && self.row.finished.is_none();
        self.reconsider(world);
    }

    /// Its config has changed. What is running goes on as it was started.
    pub fn reconsider(&mut self, world: &mut World) {
        self.look(true);
        let spec = self.spec.clone();
        self.signs()
            .failed_scans
            .retain(|name, _| spec.scanners().any(|(known, _)| known == name));
        self.resolve_orphans(world);
        if matches!(spec.schedule, Some(Schedule::Cron(_))) && self.row.last_tick_at.is_none() {
            self.row.edit().last_tick_at = Some(world.now);
        }
        let repeats = spec.schedule.is_some() || spec.settings.restart == Restart::Always;
        let has_runs_left = spec.max_runs.is_none_or(|most| self.row.runs < most);
        let goes_on = match self.row.finished {
            Some(Finish::Ran) => repeats,
            Some(Finish::MaxRuns) => has_runs_left,
            _ => false,
        };
        if goes_on {
            self.row.edit().finished = None;
            self.work.wanted = spec.schedule.is_none();
        }
    }

    /// Ends what it is doing, and starts nothing more.
    pub fn halt(&mut self, world: &mut World) {
        (
            self.work.wanted,
            self.work.slots,
            self.work.reports_due,
            self.work.awaits_mending,
        ) = (false, 0, false, false);
        let is_ours = |pause: &PauseRow| {
            *pause.agent == *self.name
                && matches!(
                    pause.route,
                    Route::Gate(Gate::Approval | Gate::Pin | Gate::Failures)
                )
        };
        world.close_pauses(is_ours, PauseState::Withdrawn, "the agent was stopped");
        let processes = world.processes_of(&self.name);
        self.work.job.take_if(|job| !job.has_process());
        for id in processes {
            let is_between_turns =
                self.process == Some(id) && self.run.as_ref().is_none_or(|run| !run.is_underway());
            world.end_process(id, EndedBy::Operator);
            if is_between_turns {
                world.terminate(id);
            }
        }
        if self.process.is_none() {
            self.abandon_run(world);
        }
    }

    pub fn retire(&mut self, world: &mut World) {
        if std::mem::take(&mut self.enabled) {
            self.halt(world);
        }
    }

    /// A fresh start: past failures no longer hold it back.
    pub fn forgive(&mut self) {
        let row = self.row.edit();
        (
            row.failures,
            row.runs,
            row.not_before,
            row.health.rate_limit,
        ) = (0, 0, None, None);
        self.work.awaits_mending = false;
    }

    pub fn next_tick(&self, world: &World) -> Option<Time> {
        let schedule = self
            .spec
            .schedule
            .as_ref()
            .filter(|_| self.row.finished.is_none())?;
        // A clock that was set back must not put the next tick far off.
        self.row.last_tick_at.map_or(Some(world.now), |last| {
            schedule.next_after(last.min(world.now), world.calendar())
        })
    }

    /// Takes the next step of whatever the agent should be doing.
    pub fn drive(&mut self, world: &mut World, alarm: &Alarm) {
        let mut waits_for_budget = false;
        if !self.row.held && !self.is_at_gate(world) {
            waits_for_budget |= self.advance_job(world, alarm);
            if !self.work.is_busy() && self.looks.are_done() && !self.is_at_gate(world) {
                self.tick_if_due(world, alarm);
                waits_for_budget |= match self.spec.clone().kind {
                    Kind::Process(ref task) => self.start_own_run(task, world, alarm),
                    Kind::Loop { .. } => self.work_queue(world, alarm),
                    _ => false,
                };
            }
        }
        // A look between two actions does not cost the agent its place in line.
        let is_underway = !self.looks.are_done()
            || self.work.is_scanning()
            || self.work.job.as_ref().is_some_and(Job::is_unadmitted);
        if !waits_for_budget && (!is_underway || self.row.held || self.is_at_gate(world)) {
            world.drop_claim(&self.name);
        }
    }

    /// Ticks never overlap, and those that were missed are caught up once.
    fn tick_if_due(&mut self, world: &mut World, alarm: &Alarm) {
        if self.row.last_tick_at > Some(world.now) {
            self.row.edit().last_tick_at = Some(world.now);
        }
        let Some((schedule, due)) = self.spec.schedule.as_ref().zip(self.next_tick(world)) else {
            return;
        };
        if self.work.reports_due || !alarm.passed(due) {
            return;
        }
        let (tick, missed) = schedule.catch_up(due, world.now, world.calendar());
        self.row.edit().last_tick_at = Some(tick);
        self.work.wanted = true;
        if let Some(next) = self.next_tick(world) {
            alarm.passed(next);
        }
        if missed > 0 {
            self.fact(Fact::Tick { missed }, world);
        }
    }

    /// Returns whether it is waiting for budget.
    fn start_own_run(&mut self, task: &Task, world: &mut World, alarm: &Alarm) -> bool {
        if self.work.awaits_mending && self.missing_for(&ConfigPart::Agent).is_none() {
            (
                self.work.awaits_mending,
                self.work.wanted,
                self.row.edit().not_before,
            ) = (false, true, None);
        }
        if !self.work.wanted
            || self.work.awaits_mending
            || self.unmeasurable_unit(task, world).is_some()
            || !self.may_start(world, alarm)
        {
            return false;
        }
        let need = Need::of(task);
        if world.never_fits(&need).is_some() {
            return false;
        }
        if !self.fits(&need, None, world, alarm) {
            return true;
        }
        self.work.wanted = false;
        self.begin(Job::new(None, task.clone(), need));
        false
    }

    /// Whether backoff, a rate limit and `pause_after.failures` all allow another run.
    fn may_start(&mut self, world: &mut World, alarm: &Alarm) -> bool {
        let failures = self.row.failures;
        let failed = self
            .row
            .health
            .failure
            .as_ref()
            .and_then(|failure| self.findings.get(failure.finding.as_ref()?));
        let settings = failed
            .and_then(|row| self.spec.action(&row.action))
            .map_or(&self.spec.settings, |task| &task.settings);
        if settings
            .pause_after
            .failures
            .is_some_and(|most| failures >= most)
        {
            let last = self
                .row
                .health
                .failure
                .as_ref()
                .map_or(String::new(), |failure| {
                    format!("The last run {}\n", failure.what)
                });
            let cancel = if self.spec.scanners().next().is_some() {
                "skips the action that failed"
            } else {
                "stops it"
            };
            let detail = format!("{last}Resume tries again now. Cancel {cancel}.");
            self.raise(
                Gate::Failures,
                format!("has failed {} in a row.", words::count(failures, "time")),
                detail,
                world,
            );
            return false;
        }
        let limited = self
            .row
            .health
            .rate_limit
            .as_ref()
            .map(|limited| limited.until.unwrap_or_default());
        self.row
            .not_before
            .max(limited)
            .is_none_or(|at| alarm.passed(at))
    }

    /// Whether there is room for a run now. If not, the agent takes a place in line.
    fn fits(
        &mut self,
        need: &Need,
        finding: Option<&str>,
        world: &mut World,
        alarm: &Alarm,
    ) -> bool {
        if world.store_fault.is_some() && !need.budgets.is_empty() {
            return false;
        }
        let Some(short) = world.shortfall(&self.name, need) else {
            return true;
        };
        if !world.claims.contains_key(&self.name) {
            let why = format!(
                "{} has no room in its {} window",
                short.budget, short.window
            );
            self.fact(
                Fact::Refused {
                    finding: finding.map(String::from).map(Into::into),
                    why,
                },
                world,
            );
        }
        world.claim(&self.name, need);
        if let Some(at) = short.frees_at {
            alarm.passed(at);
        }
        false
    }

    /// A budget in a unit that the task cannot report, with no `cost` or `price` to stand in.
    pub fn unmeasurable_unit<'a>(
        &self,
        task: &'a Task,
        world: &'a World,
    ) -> Option<(&'a str, &'a str)> {
        let is_priced = |unit: &str| {
            unit == "usd" && task.settings.price.is_some() && task.protocol.reports("tokens")
        };
        let units = task.settings.budgets.iter().filter_map(|name| {
            Some((name.as_str(), world.config.budgets.get(name)?.unit.as_str()))
        });
        units.into_iter().find(|(_, unit)| {
            !task.protocol.reports(unit)
                && !task.settings.cost.contains_key(*unit)
                && !is_priced(unit)
        })
    }

    /// A path that this part of the agent needs and lacks.
    pub fn missing_for(&self, wanted: &ConfigPart) -> Option<String> {
        self.looks.flaws.iter().find_map(|flaw| match flaw {
            Flaw::Missing {
                owner, kind, path, ..
            } if owner == wanted || *kind == PathKind::Pin => {
                Some(format!("the {kind} {path} is missing"))
            }
            _ => None,
        })
    }

    pub fn process_ended(&mut self, process: &Process, exit: Exit, world: &mut World) {
        let was_stopped = process.ended_by == Some(EndedBy::Operator);
        match &process.purpose {
            Purpose::Scan(name) => self.scan_ended(name, process, exit, world),
            Purpose::Measure(name) if was_stopped => self.reading_abandoned(name),
            Purpose::Measure(name) => {
                let reading = match &exit.captured {
                    Captured::Number(reading) if process.succeeded(&exit) => reading.clone(),
                    _ => Err(Problem::new(format!(
                        "its command {}",
                        process.epitaph(&exit)
                    ))),
                };
                self.measured(name, reading, world);
            }
            _ => self.job_process_ended(process, &exit, world),
        }
    }
}
