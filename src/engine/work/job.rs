//! One piece of work from pick to outcome: pins, approval, `before`, the run, `after`, a reading, `until`.

use super::*;
use crate::config::{Command, Placeholders, Program, Prompt};
use crate::engine::runs::{Ending, Pulse};
use crate::engine::{Launch, Status};

/// At most one start a second, however quickly runs end.
const START_GAP: Span = Span::seconds(1);

#[derive(Clone, Debug, PartialEq)]
enum Stage {
    /// Waiting for a fresh look at its pins.
    Inspecting,
    Before,
    Admitting,
    Running,
    After,
    /// Waiting for its metrics to be read.
    Measuring(Ending),
    Until,
}

pub struct Job {
    pub finding: Option<String>,
    pub task: Task,
    pub placeholders: Option<Placeholders>,
    pub run: Option<RunId>,
    need: Need,
    stage: Stage,
    approved: bool,
    /// The changed pins that the operator was shown.
    shown_pins: Vec<PinnedFile>,
    started_at: Time,
}

impl Job {
    pub fn new(finding: Option<String>, task: Task, need: Need) -> Self {
        let (stage, shown_pins, started_at) = (Stage::Inspecting, Vec::new(), Time::default());
        Self {
            finding,
            approved: !task.approve,
            task,
            placeholders: None,
            run: None,
            need,
            stage,
            shown_pins,
            started_at,
        }
    }

    pub fn has_process(&self) -> bool {
        matches!(
            self.stage,
            Stage::Before | Stage::Running | Stage::After | Stage::Until
        )
    }

    pub fn is_unadmitted(&self) -> bool {
        matches!(
            self.stage,
            Stage::Inspecting | Stage::Before | Stage::Admitting
        )
    }

    fn in_words(&self) -> String {
        let prompt = match &self.task.prompt {
            Some(Prompt::Text(text)) => format!("\n{text}"),
            Some(Prompt::File(path)) => format!("\nwith the prompt in {}", path.display()),
            None => String::new(),
        };
        let program = if let Program::Command(command) = &self.task.program {
            command.show()
        } else {
            self.task.protocol.to_string()
        };
        let cost = if self.need.cost.is_empty() {
            String::new()
        } else {
            format!("\nIt costs {}.", words::spend(&self.need.cost))
        };
        program + &prompt + &cost
    }
}

impl Agent {
    pub(super) fn begin(&mut self, job: Job) {
        self.work.job = Some(job);
        self.look(false);
    }

    /// Moves the job on as far as it can go now. Returns whether it is waiting for budget.
    pub(super) fn advance_job(&mut self, world: &mut World, alarm: &Alarm) -> bool {
        let Some(mut job) = self.work.job.take() else {
            return false;
        };
        if job.stage == Stage::Inspecting && self.looks.are_done() && !self.inspect(&mut job, world)
        {
            return false;
        }
        let waits = job.stage == Stage::Admitting
            && !self.fits(&job.need, job.finding.as_deref(), world, alarm);
        match job.stage.clone() {
            Stage::Admitting if waits && world.never_fits(&job.need).is_some() => return false,
            Stage::Admitting if !waits => self.launch_run(&mut job, world),
            Stage::Measuring(ending) if self.looks.are_done() => {
                return self.judge_outcome(job, &ending, world);
            }
            _ => {}
        }
        self.work.job = Some(job);
        waits
    }

    /// Pins, then approval, then `before`. False if the job cannot go on.
    fn inspect(&mut self, job: &mut Job, world: &mut World) -> bool {
        let action = job
            .finding
            .as_ref()
            .and_then(|id| self.findings.get(id.as_str()))
            .map(|row| (row.action.clone(), row.is_in_queue()));
        let is_obstructed = match &action {
            Some((action, is_in_queue)) => {
                !is_in_queue
                    || self
                        .missing_for(&ConfigPart::Action(action.clone()))
                        .is_some()
            }
            None => self.looks.pins.len() < self.spec.pins.len(),
        };
        if is_obstructed {
            self.work.awaits_mending = action.is_none();
            return false;
        }
        let has_changed = |pin: &&PinnedFile| {
            self.pins
                .get(&pin.path)
                .is_some_and(|pinned| pinned.sha256 != pin.sha256)
        };
        job.shown_pins = self
            .looks
            .pins
            .iter()
            .filter(has_changed)
            .cloned()
            .collect();
        let what = action
            .zip(job.finding.as_ref())
            .map_or("its run".into(), |((action, _), id)| {
                format!("{action} for {id}")
            });
        if !job.shown_pins.is_empty() {
            let diff = |pin: &PinnedFile| {
                words::diff(
                    &pin.path,
                    self.pins.get(&pin.path).map_or("", |old| &old.text),
                    &pin.text,
                )
            };
            let message =
                format!("has a pinned file that changed. Resume pins it anew and starts {what}.");
            self.raise(
                Gate::Pin,
                message,
                job.shown_pins.iter().map(diff).collect(),
                world,
            );
        } else if !job.approved {
            self.raise(
                Gate::Approval,
                format!(
                    "wants to start {what}, in {}:",
                    job.task.settings.cwd.display()
                ),
                job.in_words(),
                world,
            );
        } else if let Some(before) = job.task.before.clone() {
            job.stage = Stage::Before;
            self.launch_helper(Purpose::Before, "before", before, &job.task.settings, world);
        } else {
            job.stage = Stage::Admitting;
        }
        true
    }

    fn launch_helper(
        &self,
        purpose: Purpose,
        label: &str,
        command: Command,
        settings: &Settings,
        world: &mut World,
    ) {
        let task = Task::new(Program::Command(command), settings.clone());
        world.launch(Some(&self.name), Launch::new(purpose, label, task));
    }

    /// The cost is reserved in the same step that found room for it.
    fn launch_run(&mut self, job: &mut Job, world: &mut World) {
        let Need { budgets, cost } = job.need.clone();
        let dollars_left = world
            .dollars_left(&budgets)
            .filter(|left| left.is_positive());
        if job.finding.is_some() || !budgets.is_empty() {
            self.fact(
                Fact::Admitted {
                    finding: job.finding.as_ref().map(Into::into),
                    cost: cost.clone(),
                },
                world,
            );
        }
        self.abandon_run(world);
        let label = job
            .finding
            .as_ref()
            .map(|id| self.mark_running(id, world))
            .unwrap_or_default();
        world.changes.durable |= !cost.is_empty() && !budgets.is_empty();
        job.task.settings.budgets.clone_from(&budgets);
        let tail = Some(world.meta.last_run.next());
        let row = RunRow {
            finding: job.finding.as_ref().map(Into::into),
            started_at: world.now,
            reserved: cost,
            budgets,
            tail,
            ..RunRow::default()
        };
        let run = Some(self.open_run(row, world));
        if self.spec.conversation
            && job.task.prompt.is_none()
            && matches!(job.task.program, Program::Stock(_) | Program::Http(_))
            && let Some(run) = &mut self.run
        {
            run.pulse = Pulse::Unprompted;
        }
        let launch = Launch {
            run,
            dollars_left,
            placeholders: job.placeholders.clone(),
            ..Launch::new(Purpose::Work, label, job.task.clone())
        };
        self.process = Some(world.launch(Some(&self.name), launch));
        (job.stage, job.run, job.started_at) = (Stage::Running, run, world.now);
        self.row.edit().runs += 1;
        self.exerted(world.now, world);
        world.drop_claim(&self.name);
    }

    pub(super) fn job_process_ended(&mut self, process: &Process, exit: &Exit, world: &mut World) {
        let ending = (process.purpose == Purpose::Work).then(|| {
            self.process = None;
            self.close_run(Some((process, exit)), world.now, world)
                .unwrap_or(Ending::Stopped)
        });
        let Some(mut job) = self.work.job.take() else {
            return;
        };
        let (passed, was_stopped) = (
            process.succeeded(exit),
            process.ended_by == Some(EndedBy::Operator),
        );
        let ending = match (
            ending,
            job.task
                .after
                .clone()
                .filter(|_| world.acts() && !self.is_stopped()),
        ) {
            (Some(Ending::Succeeded), Some(after)) => {
                self.launch_helper(Purpose::After, "after", after, &job.task.settings, world);
                return self.work.job = Some(Job {
                    stage: Stage::After,
                    ..job
                });
            }
            (Some(ending), _) => ending,
            (None, _) => match job.stage {
                Stage::After if was_stopped => Ending::Stopped,
                _ if was_stopped => return,
                Stage::Before if passed => {
                    return self.work.job = Some(Job {
                        stage: Stage::Admitting,
                        ..job
                    });
                }
                Stage::Before => {
                    return self.refuse(
                        &job,
                        format!("`before` {}", process.epitaph(exit)),
                        true,
                        world,
                    );
                }
                Stage::After if passed => Ending::Succeeded,
                Stage::After => self.audit_failed(
                    &job,
                    format!("failed its audit: `after` {}", process.epitaph(exit)),
                    world,
                ),
                _ => return self.until_answered(passed),
            },
        };
        self.work.awaits_mending = job.finding.is_none()
            && self.spec.schedule.is_none()
            && self.row.origin == Origin::Config
            && matches!(ending, Ending::Failed(_))
            && self.missing_for(&ConfigPart::Agent).is_some();
        let was_cut_off = exit.status == Status::Lost && ending != Ending::Succeeded;
        self.record_outcome(&job, &ending, was_cut_off, world);
        job.stage = Stage::Measuring(ending);
        self.look(true);
        self.work.job = Some(job).filter(|_| world.acts() && self.enabled);
    }

    fn audit_failed(&mut self, job: &Job, what: String, world: &mut World) -> Ending {
        if let Some(row) = job.run.and_then(|run| world.runs.edit(&run)) {
            (row.ok, row.summary) = (Some(false), Some(what.clone()));
        }
        self.signs().failure = Some(Failure {
            at: world.now,
            finding: job.finding.as_ref().map(Into::into),
            what: what.clone(),
            misplaced: None,
        });
        Ending::Failed(what)
    }

    /// Files the outcome at once, so that a crash during the reading that follows cannot lose it.
    fn record_outcome(&mut self, job: &Job, ending: &Ending, was_cut_off: bool, world: &mut World) {
        let row = self.row.edit();
        row.failures = match ending {
            Ending::Succeeded => 0,
            Ending::Failed(_) => row.failures + 1,
            Ending::Deferred(_) | Ending::Stopped => row.failures,
        };
        match &job.finding {
            Some(id) if was_cut_off => self.cut_off(id, world),
            Some(id) => self.action_ended(id, ending, &job.task.settings, world),
            None => self.plan_restart(job, ending, world),
        }
        let is_open_ended = self.row.finished.is_none_or(|finish| finish == Finish::Ran);
        if is_open_ended && self.spec.max_runs.is_some_and(|most| self.row.runs >= most) {
            self.finish(Finish::MaxRuns);
        }
    }

    fn plan_restart(&mut self, job: &Job, ending: &Ending, world: &World) {
        // `until` and `max_runs` describe a loop, so they imply one.
        let is_loop = self.spec.schedule.is_none()
            && (self.spec.until.is_some() || self.spec.max_runs.is_some());
        let restarts = match (job.task.settings.restart, ending) {
            _ if self.is_stopped() || world.closing => return,
            (Restart::Always, _)
            | (Restart::OnFailure, Ending::Failed(_) | Ending::Deferred(_)) => true,
            (Restart::Never, _) => is_loop,
            (Restart::OnFailure, _) => false,
        };
        let backoff = matches!(ending, Ending::Failed(_))
            .then(|| world.now + job.task.settings.backoff_after(self.row.failures));
        self.row.edit().not_before = backoff
            .filter(|_| restarts)
            .max(Some(job.started_at + START_GAP).filter(|_| restarts));
        self.work.wanted |= restarts;
        if !self.work.wanted && self.spec.schedule.is_none() && !self.work.awaits_mending {
            self.row.edit().finished = Some(Finish::Ran);
        }
    }

    fn finish(&mut self, why: Finish) {
        self.row.edit().finished = Some(why);
        (self.work.wanted, self.work.slots) = (false, 0);
    }

    /// With the metrics read: did the success show, and is the loop's goal reached?
    fn judge_outcome(&mut self, job: Job, ending: &Ending, world: &mut World) -> bool {
        let finding = job
            .finding
            .as_ref()
            .and_then(|id| self.findings.get(id.as_str()));
        let action = finding.map_or("its run".into(), |row| row.action.clone());
        let moves = finding
            .and_then(|row| row.moves.clone())
            .or(job.task.moves.clone());
        if let Some(it) = moves.filter(|_| *ending == Ending::Succeeded) {
            self.expect_movement(&it, &action, job.started_at, world.now);
        }
        if let Some(until) = self.spec.until.clone().filter(|_| !self.is_stopped()) {
            self.launch_helper(Purpose::Until, "until", until, &self.spec.settings, world);
            self.work.job = Some(Job {
                stage: Stage::Until,
                ..job
            });
        }
        false
    }

    fn until_answered(&mut self, holds: bool) {
        if holds {
            self.finish(Finish::Until);
            self.signs().failure = None;
        }
    }

    /// The job was turned away before its run: by its gate, or by the operator.
    fn refuse(&mut self, job: &Job, why: String, by_gate: bool, world: &mut World) {
        self.fact(
            Fact::Refused {
                finding: job.finding.as_ref().map(Into::into),
                why: world.masked(why.clone()),
            },
            world,
        );
        match &job.finding {
            Some(id) if by_gate => {
                self.back_off(id, FindingState::Refused, why, &job.task.settings, world)
            }
            Some(id) => self.pass_over(id, why, world),
            None if by_gate => {
                let what = format!("was refused: {why}");
                self.signs().failure = Some(Failure {
                    at: world.now,
                    what: what.clone(),
                    ..Failure::default()
                });
                self.record_outcome(job, &Ending::Failed(what), false, world);
            }
            None if self.spec.schedule.is_none() => self.finish(Finish::Stopped),
            None => {}
        }
    }

    pub fn gate_answered(&mut self, gate: &Gate, resumed: bool, world: &mut World) {
        match (gate, resumed) {
            (Gate::Approval | Gate::Pin, true) => {
                let Some(job) = &mut self.work.job else {
                    return;
                };
                job.approved |= *gate == Gate::Approval;
                for pin in std::mem::take(&mut job.shown_pins) {
                    self.pin(pin);
                }
                // The answer may have been hours in coming.
                self.look(false);
            }
            (Gate::Approval | Gate::Pin, false) => {
                if let Some(job) = self.work.job.take() {
                    self.refuse(&job, "it was not approved".into(), false, world);
                }
            }
            (Gate::Failures, _) => self.failures_answered(resumed, world),
            (Gate::Time | Gate::Loop, true) => {
                if let Some(run) = &mut self.run {
                    run.steps.excuse();
                }
                let process = self.process.and_then(|id| world.processes.get_mut(&id));
                if let Some(process) = process {
                    process.excused = process.ran(world.now);
                }
            }
            (Gate::Time | Gate::Loop, false) => {
                if let Some(id) = self.process {
                    world.end_process(id, EndedBy::Operator);
                }
            }
            (Gate::CutOff(id), true) => _ = self.retry(id, world),
            (Gate::CutOff(id), false) => self.pass_over(
                id,
                "cut off by a crash, and the operator chose not to run it again".into(),
                world,
            ),
        }
    }

    fn failures_answered(&mut self, resumed: bool, world: &mut World) {
        let row = self.row.edit();
        (row.failures, row.not_before) = (0, None);
        match (
            self.row
                .health
                .failure
                .as_ref()
                .and_then(|failure| failure.finding.clone()),
            resumed,
        ) {
            (Some(id), true) => {
                if let Some(row) = self.findings.edit(&id) {
                    row.not_before = None;
                }
                self.work.slots = self.work.slots.max(1);
            }
            (Some(id), false) => self.pass_over(
                &id,
                "the operator skipped it after repeated failures".into(),
                world,
            ),
            (None, true) => self.work.wanted = true,
            (None, false) => self.finish(Finish::Stopped),
        }
    }
}
