//! One piece of work, from its pick to its outcome.

mod plan;
mod sequel;

use std::mem;
use std::sync::Arc;

pub use self::plan::Plan;
pub use self::sequel::Sequel;
use crate::config::Command;
use crate::engine::jump::Jump;
use crate::engine::processes::EndedProcess;
use crate::engine::runs::RunResult;
use crate::model::{FindingId, PinnedFile, RunId, Time};

/// The run that a job has started.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobRun {
    pub id: RunId,
    pub started_at: Time,
}

/// How far a job has got. It goes through these in order, and skips the commands that it lacks.
enum Stage {
    /// It waits for a fresh look at the agent's files, and then at any gate that this raises.
    Inspecting {
        is_approved: bool,
        /// The changed pins that the operator was shown.
        shown_pins: Vec<PinnedFile>,
    },
    /// Its `before` command runs.
    Before,
    /// It waits for room in its budgets.
    Admitting,
    Running(JobRun),
    /// Its `after` command runs.
    After(JobRun),
    /// It waits for the agent's metrics to be read.
    Measuring(JobRun, RunResult),
}

struct InHand {
    plan: Arc<Plan>,
    stage: Stage,
}

/// What a job needs next, once its files have been looked at.
pub enum Clearance {
    /// The operator must accept these changed pins.
    AskAboutPins(Vec<PinnedFile>),
    AskForApproval,
    RunBefore(Command),
    /// Only room in its budgets.
    Cleared,
}

/// A job's run is over, and its `after` command too if it has one.
pub struct Ran {
    pub plan: Arc<Plan>,
    pub run: JobRun,
    pub result: RunResult,
}

/// What is to be done now that one of a job's processes has ended.
pub enum NextStep {
    Nothing,
    /// Its run succeeded, and is put to this command.
    RunAfter(Command),
    FileOutcome(Ran),
    /// Its `after` command has found fault with a run that succeeded.
    FailAudit(Arc<Plan>, JobRun),
    /// Its `before` command has turned it away, and it has been dropped.
    FileRefusal(Arc<Plan>),
    /// Its `before` command gave no answer, for this reason, and it has been dropped.
    FileBrokenBefore(Arc<Plan>, String),
}

/// Whether a run that succeeded is put to its `after` command.
#[derive(Clone, Copy, PartialEq)]
pub enum Audit {
    AsConfigured,
    /// Nothing new may be started.
    Skipped,
}

/// The job that an agent has in hand, if it has one.
///
/// Only these methods move it, each from the stages that it names. One that comes at any other stage
/// does nothing.
#[derive(Default)]
pub struct Job(Option<InHand>);

impl Job {
    /// What the job is. None if there is no job.
    pub fn plan(&self) -> Option<&Arc<Plan>> {
        Some(&self.0.as_ref()?.plan)
    }

    pub fn is_in_hand(&self) -> bool {
        self.0.is_some()
    }

    pub fn finding(&self) -> Option<&FindingId> {
        self.plan()?.finding()
    }

    /// The run that it has started.
    pub fn run(&self) -> Option<JobRun> {
        match self.stage()? {
            Stage::Inspecting { .. } | Stage::Before | Stage::Admitting => None,
            Stage::Running(run) | Stage::After(run) | Stage::Measuring(run, _) => Some(*run),
        }
    }

    /// Moves the start of its run with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        let Some(InHand { stage, .. }) = &mut self.0 else {
            return;
        };

        match stage {
            Stage::Inspecting { .. } | Stage::Before | Stage::Admitting => {}
            Stage::Running(run) | Stage::After(run) | Stage::Measuring(run, _) => {
                jump.follow([&mut run.started_at]);
            }
        }
    }

    /// Whether there is a job, and its run is still to come.
    pub fn is_before_run(&self) -> bool {
        self.is_in_hand() && self.run().is_none()
    }

    /// The plan of a job that waits for its files to be looked at.
    pub fn awaiting_inspection(&self) -> Option<Arc<Plan>> {
        let Stage::Inspecting { .. } = self.stage()? else {
            return None;
        };

        self.plan().cloned()
    }

    /// The plan of a job that waits only for room in its budgets.
    pub fn awaiting_room(&self) -> Option<Arc<Plan>> {
        let Stage::Admitting = self.stage()? else {
            return None;
        };

        self.plan().cloned()
    }

    /// The run of a job that waits for the metrics to be read.
    pub fn awaiting_reading(&self) -> Option<Ran> {
        let Stage::Measuring(run, result) = self.stage()? else {
            return None;
        };

        Some(Ran {
            plan: self.plan()?.clone(),
            run: *run,
            result: result.clone(),
        })
    }

    /// Takes a job in hand, when there is none.
    pub fn begin(&mut self, plan: Plan) {
        let stage = Stage::Inspecting {
            is_approved: !plan.task().approve,
            shown_pins: Vec::new(),
        };

        let plan = Arc::new(plan);
        self.0.get_or_insert(InHand { plan, stage });
    }

    /// Takes a job that is being inspected past its pins, then its approval, then to its `before`.
    pub fn inspect(&mut self, changed_pins: Vec<PinnedFile>) -> Option<Clearance> {
        let job = self.0.as_mut()?;
        let Stage::Inspecting {
            is_approved,
            shown_pins,
        } = &mut job.stage
        else {
            return None;
        };

        if !changed_pins.is_empty() {
            shown_pins.clone_from(&changed_pins);
            return Some(Clearance::AskAboutPins(changed_pins));
        }
        if !*is_approved {
            return Some(Clearance::AskForApproval);
        }

        if let Some(before) = &job.plan.task().before {
            job.stage = Stage::Before;
            return Some(Clearance::RunBefore(before.clone()));
        }

        job.stage = Stage::Admitting;
        Some(Clearance::Cleared)
    }

    /// Records the operator's approval of a job that is being inspected.
    pub fn approve(&mut self) {
        if let Some(Stage::Inspecting { is_approved, .. }) = self.stage_mut() {
            *is_approved = true;
        }
    }

    /// The pins as the operator saw them. The files may have changed again since.
    pub fn take_shown_pins(&mut self) -> Vec<PinnedFile> {
        let Some(Stage::Inspecting { shown_pins, .. }) = self.stage_mut() else {
            return Vec::new();
        };

        mem::take(shown_pins)
    }

    /// Records that a job which waited for room has started its run.
    pub fn start_run(&mut self, run: JobRun) {
        if let Some(stage @ Stage::Admitting) = self.stage_mut() {
            *stage = Stage::Running(run);
        }
    }

    /// Moves a running job on, now that its run has turned out so.
    pub fn run_ended(&mut self, result: RunResult, audit: Audit) -> NextStep {
        let Some(job) = &mut self.0 else {
            return NextStep::Nothing;
        };
        let Stage::Running(run) = job.stage else {
            return NextStep::Nothing;
        };

        if result == RunResult::Succeeded
            && audit == Audit::AsConfigured
            && let Some(after) = &job.plan.task().after
        {
            job.stage = Stage::After(run);
            return NextStep::RunAfter(after.clone());
        }

        let plan = job.plan.clone();
        self.0 = None;

        NextStep::FileOutcome(Ran { plan, run, result })
    }

    /// Moves a job on from its `before` or `after` command.
    pub fn helper_ended(&mut self, ended: &EndedProcess, now: Time) -> NextStep {
        let Some(InHand { plan, stage }) = self.0.take() else {
            return NextStep::Nothing;
        };

        match stage {
            Stage::Before => match ended.breakage(now) {
                Some(how) => NextStep::FileBrokenBefore(plan, how),
                None if ended.was_stopped() => NextStep::Nothing,
                None if ended.succeeded() => self.go_on(plan, Stage::Admitting),
                None => NextStep::FileRefusal(plan),
            },
            Stage::After(run) => after_ended(plan, run, ended),
            Stage::Inspecting { .. }
            | Stage::Admitting
            | Stage::Running(_)
            | Stage::Measuring(..) => self.go_on(plan, stage),
        }
    }

    fn go_on(&mut self, plan: Arc<Plan>, stage: Stage) -> NextStep {
        self.0 = Some(InHand { plan, stage });

        NextStep::Nothing
    }

    /// Takes a job whose outcome has been filed in hand again, until the metrics have been read.
    pub fn await_reading(&mut self, ran: Ran) {
        self.0.get_or_insert(InHand {
            plan: ran.plan,
            stage: Stage::Measuring(ran.run, ran.result),
        });
    }

    /// Drops the job and returns its plan, unless it waits for a process to end.
    pub fn drop_if_idle(&mut self) -> Option<Arc<Plan>> {
        match self.stage()? {
            Stage::Before | Stage::Running(_) | Stage::After(_) => None,
            Stage::Inspecting { .. } | Stage::Admitting | Stage::Measuring(..) => {
                self.0.take().map(|job| job.plan)
            }
        }
    }

    fn stage(&self) -> Option<&Stage> {
        Some(&self.0.as_ref()?.stage)
    }

    fn stage_mut(&mut self) -> Option<&mut Stage> {
        Some(&mut self.0.as_mut()?.stage)
    }
}

fn after_ended(plan: Arc<Plan>, run: JobRun, ended: &EndedProcess) -> NextStep {
    let result = if ended.was_stopped() {
        RunResult::Stopped
    } else if ended.succeeded() {
        RunResult::Succeeded
    } else {
        return NextStep::FailAudit(plan, run);
    };

    NextStep::FileOutcome(Ran { plan, run, result })
}
