//! What becomes of a job when one of its processes ends, or when it is turned away.

use super::{continuing, queue};
use crate::config::Restart;
use crate::engine::agent::{
    Agent, Audit, Depth, FindingSetback, JobRun, NextStep, Plan, Ran, Sequel,
};
use crate::engine::duty::Duty;
use crate::engine::effect::Purpose;
use crate::engine::exit::Status;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{EndedProcess, ProcessErrand, Processes};
use crate::engine::runs::{RunReach, RunResult, Runs};
use crate::model::{ConfigPart, Fact, Failure, Finish, HoldupKind, Origin, Span};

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
    /// Moves the job on from its run.
    pub fn run_ended(&mut self, result: RunResult, ended: &EndedProcess) {
        let audit = if self.duty.acts() && !self.agent.lifecycle().is_stopped() {
            Audit::AsConfigured
        } else {
            Audit::Skipped
        };

        let next = self.agent.job_mut().run_ended(result, audit);
        self.take_step(next, ended);
    }

    /// Moves the job on from its `before` or `after` command.
    pub fn helper_ended(&mut self, ended: &EndedProcess) {
        let action = self.agent.job().plan().and_then(|it| self.action_of(it));
        let next = self.agent.job_mut().helper_ended(ended, self.out.now());

        if !ended.was_stopped() && !matches!(next, NextStep::FileBrokenBefore(..)) {
            self.agent
                .goal_mut()
                .record_working_before(action.as_deref());
        }

        self.take_step(next, ended);
    }

    /// Drops a job that the operator did not approve.
    pub fn decline(&mut self) {
        let Some(plan) = self.agent.job_mut().drop_if_idle() else {
            return;
        };

        let why = "it was not approved";
        self.log_refusal(&plan, why);

        if let Some(id) = plan.finding() {
            queue::pass_over(self.agent, id, why, self.out);
        } else if self.agent.spec().schedule.is_none() {
            self.agent.finish(Finish::Stopped);
        }
    }

    fn take_step(&mut self, next: NextStep, ended: &EndedProcess) {
        match next {
            NextStep::Nothing => {}
            NextStep::RunAfter(command) => {
                let settings = self.agent.present_settings().clone();
                let errand = ProcessErrand::command(Purpose::After, "after", command, settings);

                self.processes
                    .start_errand(errand.of(self.agent.name()), self.out);
            }
            NextStep::FileOutcome(ran) => self.file_outcome(ran, ended),
            NextStep::FailAudit(plan, run) => {
                let what = format!("failed because `after` {}", ended.describe());
                self.runs.fail_audit(run.id, &what, self.out);

                let result = self.record_failure(&plan, what, ended);
                self.file_outcome(Ran { plan, run, result }, ended);
            }
            NextStep::FileRefusal(plan) => self.file_refusal(&plan, ended),
            NextStep::FileBrokenBefore(plan, how) => self.file_broken_before(&plan, how),
        }
    }

    fn action_of(&self, plan: &Plan) -> Option<String> {
        queue::action_of(self.agent, plan.finding()?)
    }

    /// Puts a job off until its `before` is tried again. That is no failure of the work.
    fn file_broken_before(&mut self, plan: &Plan, how: String) {
        let why = format!("`before` {how}");
        if self.agent.goal().broken_before().is_none() {
            self.log_refusal(plan, &why);
        }

        let action = self.action_of(plan);
        let goal = self.agent.goal_mut();
        let retry_at = goal.record_broken_before(action, how, self.out.now());

        if let Some(id) = plan.finding() {
            let findings = self.agent.findings_mut();
            findings.put_off(id, why, retry_at, self.out);
        } else if !self.agent.lifecycle().is_stopped() && self.duty.acts() {
            self.agent.timetable_mut().set_not_before(Some(retry_at));
            self.agent.timetable_mut().want();
        }
    }

    /// Files a job that its `before` command turned away. That counts as a failure.
    fn file_refusal(&mut self, plan: &Plan, ended: &EndedProcess) {
        let why = format!("`before` {}", ended.describe());
        self.log_refusal(plan, &why);

        let what = format!("was refused: {why}");

        if let Some(id) = plan.finding() {
            // To refuse one finding is what a `before` is for, but not to trip over its folder.
            if ended.exit().misplaced.is_some() {
                self.record_failure(plan, what, ended);
            }

            let findings = self.agent.findings_mut();
            return findings.back_off(id, FindingSetback::Refused, why, plan.settings(), self.out);
        }

        let result = self.record_failure(plan, what, ended);

        self.agent.timetable_mut().count_result(&result);
        self.plan_restart(plan, None, &result);
        finish_at_max_runs(self.agent);
    }

    fn log_refusal(&mut self, plan: &Plan, why: &str) {
        let refused = Fact::Refused {
            finding: plan.finding().cloned(),
            why: self.out.mask().hide(why.to_owned()),
        };

        self.out.fact(self.agent.name(), refused);

        if let Some(Sequel::Said(_)) = plan.sequel() {
            let text = "it was not told what you said, since its run was turned away";

            self.out.note(Some(self.agent.name()), text.to_owned());
        }
    }

    /// Records the failure of a job's `before` or `after`, and returns it as the job's result.
    fn record_failure(&mut self, plan: &Plan, what: String, ended: &EndedProcess) -> RunResult {
        self.agent.health_mut().record_failure(Failure {
            at: self.out.now(),
            finding: plan.finding().cloned(),
            what: what.clone(),
            misplaced: ended.exit().misplaced.clone(),
            folder: ended.exit().folder.clone(),
            ..Failure::default()
        });

        RunResult::Failed(what)
    }

    /// Files a job's outcome at once, so that a crash during the reading that follows cannot lose it.
    fn file_outcome(&mut self, ran: Ran, ended: &EndedProcess) {
        let Ran { plan, run, result } = &ran;
        self.agent.timetable_mut().count_result(result);

        let was_cut_off = ended.exit().status == Status::Lost && *result != RunResult::Succeeded;
        match plan.finding() {
            Some(id) if was_cut_off => {
                queue::cut_off(self.agent, id, self.duty, self.pauses, self.out);
            }
            Some(id) => {
                queue::action_ended(self.agent, id, result, plan.settings(), self.duty, self.out);
            }
            None => {
                if self.failed_for_want_of_a_path(result) {
                    self.agent.timetable_mut().await_mending();
                }
                self.plan_sequel(result);
                self.plan_restart(plan, Some(*run), result);
                self.keep_conversation(ended);
                continuing::replace_empty_session(self.agent, self.out);
            }
        }

        if self.is_put_to_until(result) {
            self.agent.goal_mut().run_ended();
        }

        finish_at_max_runs(self.agent);
        self.agent.request_probe(Depth::FilesAndCommands);

        if self.duty.acts() && self.agent.lifecycle().is_enabled() {
            self.agent.job_mut().await_reading(ran);
        }
    }

    /// Asks for the run that is to go on with one that was broken off. Together they count as one.
    fn plan_sequel(&mut self, result: &RunResult) {
        if !self.duty.acts() || self.agent.break_to_continue().is_none() {
            return;
        }

        // With no session, its first prompt would be put to a folder that it has changed.
        let task = self.agent.spec().own_task();
        if task.is_none_or(|it| it.check_can_continue().is_err()) {
            return;
        }

        let was_counted = !matches!(result, RunResult::Refused(_, RunReach::NotBegun));
        if was_counted {
            self.agent.timetable_mut().uncount_run();
        }

        self.agent.timetable_mut().want();
    }

    /// Keeps a conversation open whose process did not choose to end it, since `say` can start another.
    fn keep_conversation(&mut self, ended: &EndedProcess) {
        let agent = &*self.agent;
        let can_go_on = agent.spec().conversation && agent.resumable_session().is_some();

        if can_go_on && !ended.succeeded() && agent.lifecycle().finished() == Some(Finish::Ran) {
            self.agent.lifecycle_mut().unfinish();
        }
    }

    /// Whether `until` is to answer for a run. One that a shutdown cut short is run again instead.
    fn is_put_to_until(&self, result: &RunResult) -> bool {
        let was_cut_short = self.duty == Duty::Closing && *result == RunResult::Stopped;

        self.agent.spec().until.is_some() && !self.agent.lifecycle().is_stopped() && !was_cut_short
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
    fn plan_restart(&mut self, plan: &Plan, run: Option<JobRun>, result: &RunResult) {
        if self.agent.lifecycle().is_stopped() || self.duty == Duty::Closing {
            return;
        }

        let restarts = self.restarts(plan, result);
        let now = self.out.now();
        let timetable = self.agent.timetable_mut();

        if restarts {
            let mut not_before = run.map(|run| run.started_at + START_GAP);

            if let RunResult::Failed(_) = result {
                let backoff = plan.settings().backoff_after(timetable.failures());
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

    fn restarts(&self, plan: &Plan, result: &RunResult) -> bool {
        let spec = self.agent.spec();

        // A tick that an outage kept from doing anything is still owed.
        if let RunResult::Refused(refusal, RunReach::NotBegun) = result
            && refusal.kind == HoldupKind::Outage
            && spec.schedule.is_some()
        {
            return true;
        }

        match plan.settings().restart {
            Restart::Always => true,
            Restart::OnFailure => !matches!(result, RunResult::Succeeded | RunResult::Stopped),
            // `until` and `max_runs` describe a loop, so they imply one.
            Restart::Never => {
                spec.schedule.is_none() && (spec.until.is_some() || spec.max_runs.is_some())
            }
        }
    }
}

/// Ends a loop that has had its `max_runs`.
pub fn finish_at_max_runs(agent: &mut Agent) {
    let runs = agent.timetable().runs();
    let has_had_its_runs = agent.spec().max_runs.is_some_and(|most| runs >= most);
    let has_other_reason = !matches!(agent.lifecycle().finished(), None | Some(Finish::Ran));

    if has_had_its_runs && !has_other_reason {
        agent.finish(Finish::MaxRuns);
    }
}
