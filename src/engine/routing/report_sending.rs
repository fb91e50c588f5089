//! Queues the reports that `[report] url` is owed, sends the next, and files how that went.

use std::sync::Arc;

use super::held_back::warn_if_held_back;
use crate::config::Recipient;
use crate::engine::duty::Duty;
use crate::engine::effect::Purpose;
use crate::engine::notices::{Attempt, Dispatch, NoticeQueue};
use crate::engine::outbox::Outbox;
use crate::engine::processes::{EndedProcess, Processes};
use crate::engine::troubles::Troubles;
use crate::model::{Matter, ReportText, Span, WarningTopic, limits};

const TOPIC: WarningTopic = WarningTopic::ReportUrl;

/// The owners that send a report to its URL.
pub struct ReportSender<'a> {
    pub recipient: Option<&'a Recipient>,
    pub duty: Duty,
    pub queue: &'a mut NoticeQueue,
    pub processes: &'a mut Processes,
    pub troubles: &'a mut Troubles,
    pub out: &'a mut Outbox,
}

impl ReportSender<'_> {
    /// Takes up the present config.
    pub fn configure(&mut self) {
        let Some(recipient) = self.recipient else {
            self.queue.clear();
            return self.troubles.clear_warning(TOPIC);
        };

        self.queue
            .address_to(recipient, Span::zero(), self.out.now());
    }

    pub fn queue_report(&mut self, report: Arc<ReportText>) {
        if self.recipient.is_some() {
            self.queue.add(Matter::Report(report), self.out.now());
            self.queue.keep_latest(limits::OWED_REPORTS, |_| true);
        }
    }

    pub fn send_next(&mut self) {
        if !self.duty.acts() {
            return;
        }

        warn_if_held_back(TOPIC, self.queue, self.troubles, self.out);

        let now = self.out.now();
        if let Some(recipient) = self.recipient
            && let Some(Matter::Report(report)) = self.queue.due(now).into_iter().next()
        {
            let dispatch = Dispatch::Report(report.clone());

            self.queue.begin(Attempt::of(Matter::Report(report), now));
            self.processes
                .start_messenger(Purpose::Report, recipient, dispatch, self.out);
        }
    }

    pub fn request_ended(&mut self, ended: &EndedProcess) {
        let now = self.out.now();

        if ended.has_passed_its_message_on() {
            self.queue.record_arrival(now);

            if !self.queue.owes_any(|row| row.failures > 0) {
                self.troubles.clear_warning(TOPIC);
            }
            return;
        }

        self.queue.record_failure(ended.exit().asked_wait, now);

        if self.duty.acts() {
            let text = format!("{TOPIC} {}", ended.describe());
            self.troubles.warn(TOPIC, text, self.out);
        }
    }
}
