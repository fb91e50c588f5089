//! Sets an agent to work: in a new run with a process of its own, or by words to the one that it has.

use super::run_life::RunLife;
use super::{prompting, queue, session_life, showing, until};
use crate::config::{Program, Prompt, Task};
use crate::engine::agent::{Agent, JobRun, Plan, Sequel};
use crate::engine::budgets::{Budgets, Need};
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Process, Processes, Work};
use crate::engine::runs::{NewRun, RunBeginning, Runs};
use crate::engine::uptime::Uptime;
use crate::model::{Fact, Route};

/// The owners that a launch bears on.
pub struct Launcher<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub runs: &'a mut Runs,
    pub uptime: &'a Uptime,
    pub out: &'a mut Outbox,
}

impl Launcher<'_> {
    /// Starts a job's run. Its cost is reserved in the same step that found room for it.
    pub fn launch_run(&mut self, plan: &Plan) {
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
            start: RunBeginning::Launched,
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

    pub fn tell_process(&mut self, text: String) {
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
