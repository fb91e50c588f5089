//! The supervisor's own business: its checks, its reports, and its marks of life.

use crate::config::Config;
use crate::engine::checks::Checks;
use crate::engine::duty::Duty;
use crate::engine::effect::{Effect, Purpose};
use crate::engine::outbox::Outbox;
use crate::engine::processes::{EndedProcess, ProcessErrand, Processes};
use crate::engine::reports::Reports;
use crate::engine::troubles::Troubles;
use crate::engine::uptime::Uptime;
use crate::model::WarningTopic;

/// The owners of what is done for no one agent.
pub struct Chores<'a> {
    pub config: &'a Config,
    pub duty: Duty,
    pub checks: &'a mut Checks,
    pub processes: &'a mut Processes,
    pub reports: &'a mut Reports,
    pub troubles: &'a mut Troubles,
    pub uptime: &'a mut Uptime,
    pub out: &'a mut Outbox,
}

impl Chores<'_> {
    /// Sets the checks and the report going by the present config, and has its flaws looked for.
    pub fn schedule(&mut self) {
        self.checks.schedule_all(self.out.now());
        self.reports.schedule(self.config.report_at);
        self.out.effect(Effect::Inspect);
    }

    pub fn start_due_checks(&mut self) {
        if !self.duty.acts() {
            return;
        }

        for check in self.checks.start_due(self.out.now()) {
            self.processes.start_errand(check, self.out);
        }
    }

    pub fn check_ended(&mut self, check: &str, ended: &EndedProcess) {
        // A check that the shutdown ended has found nothing out.
        if !self.duty.acts() {
            return;
        }

        if let Some(heal) = self.checks.check_ended(check, ended, self.out) {
            self.processes.start_errand(heal, self.out);
        }
    }

    /// Leaves a mark of life if one is due. Flaws that stand are looked for again as often.
    pub fn mark_alive_if_due(&mut self) {
        let now = self.out.now();
        if self.duty != Duty::Closing && !self.uptime.is_mark_due(now) {
            return;
        }

        self.uptime.mark_alive(now);

        if self.duty.acts() && !self.troubles.flaws().is_empty() {
            self.out.effect(Effect::Inspect);
        }
    }

    pub fn write_report_if_due(&mut self) {
        if self.duty.acts() {
            self.reports.write_if_due(self.out);
        }
    }

    /// Hands a report that has been written to `[report] command`.
    pub fn send_report(&mut self, markdown: &str) {
        if let Some(task) = &self.config.report_command
            && self.duty.acts()
        {
            let errand = ProcessErrand {
                input: Some(markdown.to_owned()),
                ..ProcessErrand::new(Purpose::Report, "report", task.clone())
            };
            self.processes.start_errand(errand, self.out);
        }
    }

    /// Shows a report command that failed. It holds up nothing.
    pub fn report_command_ended(&mut self, ended: &EndedProcess) {
        let topic = WarningTopic::ReportCommand;

        if ended.succeeded() || !self.duty.acts() {
            return self.troubles.clear_warning(topic);
        }

        let text = format!("{topic} {}", ended.describe());
        self.troubles.warn(topic, text, self.out);
    }
}
