//! What `[notify]` and `[report] url` are told: once for each change, until it has arrived, and
//! never in a storm.

mod dispatch;
mod phone;
mod queue;
mod throttle;

pub use self::dispatch::{
    Buttons, Dispatch, Letter, LetterWording, News, Notice, PhoneNotice, Urgency,
};
pub use self::phone::{BY_PHONE, Phone};
pub use self::queue::{Attempt, NoticeQueue};
pub use self::throttle::Throttle;
use super::jump::Jump;
use crate::model::{Changes, Matter, NoticeRow, PhoneNoticeRow, ServiceMarks, Time};

/// The owners of all that is sent to people. Each keeps its own rules.
pub struct Notices {
    /// What `[notify]` is owed.
    pub queue: NoticeQueue,
    pub throttle: Throttle,
    pub phone: Phone,
    /// What `[report] url` is owed.
    pub reports: NoticeQueue,
}

impl Notices {
    pub fn load(owed: Vec<NoticeRow>, on_phone: Vec<PhoneNoticeRow>, marks: ServiceMarks) -> Self {
        let is_report = |row: &NoticeRow| matches!(row.matter, Matter::Report(_));
        let (reports, others) = owed.into_iter().partition(is_report);

        Self {
            queue: NoticeQueue::load(others, marks.notify_wait),
            throttle: Throttle::default(),
            phone: Phone::load(on_phone, marks.reply_cursor),
            reports: NoticeQueue::load(reports, marks.report_wait),
        }
    }

    /// When something may next be sent.
    pub fn deadline(&self) -> Option<Time> {
        let mut deadlines = vec![self.reports.deadline()];

        if !self.phone.is_awaiting_secrets() {
            deadlines.push(self.queue.deadline());
        }

        deadlines.into_iter().flatten().min()
    }

    pub fn marks(&self) -> ServiceMarks {
        ServiceMarks {
            notify_wait: self.queue.asked_wait().cloned(),
            report_wait: self.reports.asked_wait().cloned(),
            reply_cursor: self.phone.cursor().map(String::from),
        }
    }

    pub fn follow_clock(&mut self, jump: Jump) {
        self.queue.follow_clock(jump);
        self.throttle.follow_clock(jump);
        self.reports.follow_clock(jump);
    }

    pub fn mark_all_changed(&mut self) {
        self.queue.mark_all_changed();
        self.phone.mark_all_changed();
        self.reports.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.queue.save(changes);
        self.phone.save(changes);
        self.reports.save(changes);
    }
}
