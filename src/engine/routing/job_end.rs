//! What becomes of a job when one of its processes ends, or when it is turned away.

use super::queue;
use crate::config::Restart;
use crate::engine::agent::{Agent, Depth, Job, Setback, Stage};
use crate::engine::duty::Duty;
use crate::engine::effect::Purpose;
use crate::engine::exit::Status;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{EndedProcess, Errand, Processes};
use crate::engine::runs::{RunResult, Runs};
use crate::model::{ConfigPart, Fact, Failure, Finish, Origin, Span};

/// At most one start a second, however quickly runs end.
const START_GAP: Span = Span::seconds(1);

/// The owners that a job's outcome bears on.
pub struct JobEnd<'a> {
    pub agent: &'a mut Agent,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub runs: &'a mut Runs,
    pub duty: Duty,
    pub out: &'a mut Outbox,
}

impl JobEnd<'_> {
    /// Moves the job on from its run. A success is first put to its `after` command.
    pub fn run_ended(&mut self, result: RunResult, ended: &EndedProcess) {
        let Some(mut job) = self.agent.job_mut().take() else {
            return;
        };

        let may_audit = self.duty.acts() && !self.agent.lifecycle().is_stopped();
        if result == RunResult::Succeeded
            && may_audit
            && let Some(after) = job.task().after.clone()
        {
            let settings = job.task().settings.clone();
            let errand = Errand::command(Purpose::After, "after", after, settings);
            self.processes
                .start_errand(errand.of(self.agent.name()), self.out);

            job.enter(Stage::After);
            *self.agent.job_mut() = Some(job);
            return;
        }

        self.conclude(job, result, ended);
    }

    /// Moves the job on from its `before`, `after` or `until` command.
    pub fn helper_ended(&mut self, ended: &EndedProcess) {
        let Some(mut job) = self.agent.job_mut().take() else {
            return;
        };

        match job.stage() {
            Stage::After => {
                let result = self.audit_result(&job, ended);
                self.conclude(job, result, ended);
            }
            Stage::Before | Stage::Until if ended.was_stopped() => {}
            Stage::Before if ended.succeeded() => {
                job.enter(Stage::Admitting);
                *self.agent.job_mut() = Some(job);
            }
            Stage::Before => self.refused_by_command(&job, ended),
            Stage::Until if ended.succeeded() => {
                self.agent.finish(Finish::Until);
                self.agent.health_mut().clear_failure();
            }
            // The goal is not reached yet, so the loop goes on with another job.
            Stage::Until => {}
            Stage::Inspecting | Stage::Admitting | Stage::Running | Stage::Measuring(_) => {
                tracing::error!(agent = %self.agent.name(), "a helper ended that no job awaited");
            }
        }
    }

    /// Drops a job that the operator did not approve.
    pub fn decline(&mut self) {
        let Some(job) = self.agent.job_mut().take() else {
            return;
        };

        let why = "it was not approved";
        self.log_refusal(&job, why);

        if let Some(id) = job.finding() {
            queue::pass_over(self.agent, id, why, self.out);
        } else if self.agent.spec().schedule.is_none() {
            self.agent.finish(Finish::Stopped);
        }
    }

    /// Drops a job that its `before` command turned away. That counts as a failure.
    fn refused_by_command(&mut self, job: &Job, ended: &EndedProcess) {
        let why = format!("`before` {}", ended.describe());
        self.log_refusal(job, &why);

        if let Some(id) = job.finding() {
            let settings = &job.task().settings;
            let findings = self.agent.findings_mut();

            return findings.back_off(id, Setback::Refused, why, settings, self.out);
        }

        let result = self.fail(job, format!("was refused: {why}"));

        self.agent.timetable_mut().count_result(&result);
        self.plan_restart(job, &result);
        self.finish_at_max_runs();
    }

    fn log_refusal(&mut self, job: &Job, why: &str) {
        let refused = Fact::Refused {
            finding: job.finding().cloned(),
            why: self.out.mask().hide(why.to_owned()),
        };

        self.out.fact(self.agent.name(), refused);
    }

    /// How a run that succeeded turns out, once its `after` command has had its say.
    fn audit_result(&mut self, job: &Job, ended: &EndedProcess) -> RunResult {
        if ended.was_stopped() {
            return RunResult::Stopped;
        }
        if ended.succeeded() {
            return RunResult::Succeeded;
        }

        let what = format!("failed its audit: `after` {}", ended.describe());
        if let Some(run) = job.run() {
            self.runs.fail_audit(run.id, &what);
        }

        self.fail(job, what)
    }

    /// Records a failure that was not the run's own.
    fn fail(&mut self, job: &Job, what: String) -> RunResult {
        self.agent.health_mut().record_failure(Failure {
            at: self.out.now(),
            finding: job.finding().cloned(),
            what: what.clone(),
            misplaced: None,
        });

        RunResult::Failed(what)
    }

    /// Files a job's outcome at once, so that a crash during the reading that follows cannot lose it.
    fn conclude(&mut self, mut job: Job, result: RunResult, ended: &EndedProcess) {
        self.agent.timetable_mut().count_result(&result);

        let was_cut_off = ended.exit().status == Status::Lost && result != RunResult::Succeeded;
        match job.finding() {
            Some(id) if was_cut_off => {
                queue::cut_off(self.agent, id, self.duty, self.pauses, self.out);
            }
            Some(id) => {
                let settings = &job.task().settings;
                queue::action_ended(self.agent, id, &result, settings, self.duty, self.out);
            }
            None => {
                if self.failed_for_want_of_a_path(&result) {
                    self.agent.timetable_mut().await_mending();
                }
                self.plan_restart(&job, &result);
            }
        }

        self.finish_at_max_runs();
        self.agent.request_probe(Depth::FilesAndCommands);

        if self.duty.acts() && self.agent.lifecycle().is_enabled() {
            job.enter(Stage::Measuring(result));
            *self.agent.job_mut() = Some(job);
        }
    }

    /// Whether a configured agent that nothing else would start again has failed with a path missing.
    fn failed_for_want_of_a_path(&self, result: &RunResult) -> bool {
        let agent = &*self.agent;

        matches!(result, RunResult::Failed(_))
            && agent.lifecycle().origin() == Origin::Config
            && agent.spec().schedule.is_none()
            && agent.probes().missing_for(&ConfigPart::Agent).is_some()
    }

    /// Decides whether and when the agent's own task runs again.
    fn plan_restart(&mut self, job: &Job, result: &RunResult) {
        if self.agent.lifecycle().is_stopped() || self.duty == Duty::Closing {
            return;
        }

        let restarts = self.restarts(job, result);
        let now = self.out.now();
        let timetable = self.agent.timetable_mut();

        if restarts {
            let mut not_before = job.run().map(|run| run.started_at + START_GAP);

            if let RunResult::Failed(_) = result {
                let backoff = job.task().settings.backoff_after(timetable.failures());
                not_before = not_before.max(Some(now + backoff));
            }

            timetable.set_not_before(not_before);
            timetable.want();
        } else {
            timetable.set_not_before(None);
        }

        let is_owed = timetable.is_wanted() || timetable.awaits_mending();
        if !is_owed && self.agent.spec().schedule.is_none() {
            self.agent.lifecycle_mut().finish(Finish::Ran);
        }
    }

    fn restarts(&self, job: &Job, result: &RunResult) -> bool {
        let spec = self.agent.spec();

        match job.task().settings.restart {
            Restart::Always => true,
            Restart::OnFailure => !matches!(result, RunResult::Succeeded | RunResult::Stopped),
            // `until` and `max_runs` describe a loop, so they imply one.
            Restart::Never => {
                spec.schedule.is_none() && (spec.until.is_some() || spec.max_runs.is_some())
            }
        }
    }

    fn finish_at_max_runs(&mut self) {
        let runs = self.agent.timetable().runs();
        let has_had_its_runs = self.agent.spec().max_runs.is_some_and(|most| runs >= most);
        let has_other_reason =
            !matches!(self.agent.lifecycle().finished(), None | Some(Finish::Ran));

        if has_had_its_runs && !has_other_reason {
            self.agent.finish(Finish::MaxRuns);
        }
    }
}
