//! Queues what `[notify]` is owed, sends the next, and files how that went.

use super::held_back::warn_if_held_back;
use super::news::NewsSources;
use super::report_sending::ReportSender;
use crate::config::{Config, NoticeFormat, Recipient};
use crate::engine::duty::Duty;
use crate::engine::effect::Purpose;
use crate::engine::input::Taps;
use crate::engine::notices::{Attempt, Dispatch, News, Notice, Notices};
use crate::engine::outbox::{Change, Outbox};
use crate::engine::processes::{EndedProcess, Processes};
use crate::engine::troubles::Troubles;
use crate::model::{Answer, Matter, NoticeRow, Operation, Span, WarningTopic, limits};

/// At a start, a verdict that was owed waits this long for its causes to be found again.
const TIME_TO_JUDGE: Span = Span::seconds(3);

/// At a shutdown, a withdrawal has this long to begin, and then as long to arrive.
const TIME_TO_CLOSE: Span = Span::seconds(1);

/// One thing is sent at a time, so a withdrawal that hangs may keep a notice waiting only this long.
const TIME_TO_WITHDRAW: Span = Span::seconds(5);

/// A withdrawal is given up after about a day. An old server knows of none, and refuses them all.
const MOST_WITHDRAWAL_FAILURES: u32 = 300;

/// The owners that a notice is about, and those that send it.
pub struct Notifier<'a> {
    pub config: &'a Config,
    pub duty: Duty,
    pub notices: &'a mut Notices,
    pub processes: &'a mut Processes,
    pub troubles: &'a mut Troubles,
    pub sources: NewsSources<'a>,
    pub out: &'a mut Outbox,
}

impl Notifier<'_> {
    /// Takes up the present config.
    pub fn configure(&mut self) {
        if !self.duty.acts() {
            return;
        }

        self.notices
            .phone
            .listen_to(self.config.replies(), self.out);

        // A supervisor that has been given no config file says nothing of what has left it.
        if self.config.path.is_none() {
            self.notices.queue.set_aside();
            return self.notices.reports.set_aside();
        }

        self.configure_notify();
        self.reports().configure();
    }

    pub fn reports(&mut self) -> ReportSender<'_> {
        ReportSender {
            recipient: self.config.report_url.as_ref(),
            duty: self.duty,
            queue: &mut self.notices.reports,
            processes: self.processes,
            troubles: self.troubles,
            out: self.out,
        }
    }

    fn configure_notify(&mut self) {
        let now = self.out.now();
        let notify = self.config.notify.as_ref();
        let Notices { queue, phone, .. } = self.notices;

        if notify.is_none_or(|it| it.recipient.format != NoticeFormat::Ntfy) {
            phone.forget_where(|_| true);

            for matter in queue.matters_where(is_withdrawal) {
                queue.remove(matter);
            }
        }

        if let Some(notify) = notify {
            queue.address_to(&notify.recipient, notify.after, now);

            let stranded = phone.move_to(notify.topics_sha256());
            for pause in stranded
                .into_iter()
                .filter_map(|id| self.sources.pauses.get(id))
            {
                queue.add(Matter::Pause(pause.id), pause.opened_at);
            }
        } else {
            queue.clear();
        }

        // With nothing owed, no attempt would show whether the failure has been mended.
        self.clear_warnings_unless(|_| true);
    }

    /// Takes up what the last supervisor left owed.
    pub fn recover(&mut self) {
        if !self.duty.acts() || self.config.notify.is_none() {
            return;
        }

        let is_judged =
            |row: &NoticeRow| matches!(row.matter, Matter::Verdict(_) | Matter::Limit(_));
        let queue = &mut self.notices.queue;

        for matter in queue.matters_where(is_judged) {
            queue.put_off(&matter, self.out.now() + TIME_TO_JUDGE);
        }

        self.drop_closed_pauses();
    }

    /// Queues what has been announced, and sends whatever may go now.
    pub fn send_next(&mut self) {
        let changes = self.out.drain_announcements();

        if let Some(notify) = &self.config.notify
            && self.duty.is_live()
        {
            for change in changes {
                self.queue_change(change);
            }

            if self.sources.pauses.has_changes() {
                self.drop_closed_pauses();
            }

            if self.duty.acts() {
                self.send_next_notice(&notify.recipient);

                let queue = &self.notices.queue;
                warn_if_held_back(WarningTopic::Notify, queue, self.troubles, self.out);
            } else {
                self.withdraw_while_closing(&notify.recipient);
            }
        }

        self.reports().send_next();
    }

    fn queue_change(&mut self, change: Change) {
        let matter = match change {
            // What a shutdown does to an agent is no news, and the next start judges it anew.
            Change::Verdict(_) if self.duty == Duty::Closing => return,
            Change::Verdict(agent) => Matter::Verdict(agent),
            Change::PauseOpened(id) => Matter::Pause(id),
            Change::Limit(agent) => Matter::Limit(agent),
            Change::YourTurn(agent) => Matter::YourTurn(agent),
            Change::Check(name) => Matter::Check(name),
        };

        self.notices.queue.add(matter, self.out.now());
    }

    /// Drops the notices of pauses that are no longer open, and has those on the phone withdrawn.
    fn drop_closed_pauses(&mut self) {
        let Notices { queue, phone, .. } = self.notices;
        let is_closed = |pause| !self.sources.is_open(pause);

        let is_moot = |row: &NoticeRow| matches!(row.matter, Matter::Pause(id) if is_closed(id));
        for matter in queue.matters_where(is_moot) {
            queue.remove(matter);
        }

        for sequence_id in phone.forget_where(is_closed) {
            queue.add(Matter::Withdrawal(sequence_id), self.out.now());
        }
        queue.keep_latest(limits::OWED_WITHDRAWALS, is_withdrawal);
    }

    fn send_next_notice(&mut self, recipient: &Recipient) {
        let now = self.out.now();
        let mut due = self.notices.queue.due(now);

        // There a pause's notice counts no others, so a storm of pauses would hold up every fault.
        if recipient.format == NoticeFormat::Ntfy && self.notices.throttle.is_next_the_last(now) {
            due.sort_by_key(|it| matches!(it, Matter::Pause(_) | Matter::Withdrawal(_)));
        }

        let mut due = due.into_iter();
        while let Some(matter) = due.next() {
            if let Matter::Withdrawal(sequence_id) = matter {
                return self.withdraw(sequence_id, recipient, TIME_TO_WITHDRAW);
            }

            if let Some(until) = self.notices.throttle.closed_until(now) {
                self.notices.queue.put_off(&matter, until);
            } else if let Some(news) = self.news_or_drop(&matter) {
                return self.send_news(recipient, matter, news, due);
            }
        }
    }

    fn withdraw(&mut self, sequence_id: String, recipient: &Recipient, timeout: Span) {
        let matter = Matter::Withdrawal(sequence_id.clone());

        let mut hurried = recipient.clone();
        hurried.task.settings.timeout = Some(timeout);

        self.notices
            .queue
            .begin(Attempt::of(matter, self.out.now()));
        self.start(&hurried, Dispatch::Withdrawal(sequence_id));
    }

    /// Takes the pauses that a shutdown has just lost off the phone, as far as that is quick.
    fn withdraw_while_closing(&mut self, recipient: &Recipient) {
        let now = self.out.now();
        let queue = &self.notices.queue;

        let is_fresh = |row: &NoticeRow| row.failures == 0 && now < row.owed_since + TIME_TO_CLOSE;
        let fresh = queue.matters_where(|row| is_withdrawal(row) && is_fresh(row));

        if queue.deadline().is_some_and(|at| at <= now)
            && let Some(Matter::Withdrawal(sequence_id)) = fresh.into_iter().next()
        {
            self.withdraw(sequence_id, recipient, TIME_TO_CLOSE);
        }
    }

    /// Sends a notice. If it is the last of its minute, the `others` that are due are folded into it.
    fn send_news(
        &mut self,
        recipient: &Recipient,
        matter: Matter,
        news: News,
        others: impl Iterator<Item = Matter>,
    ) {
        let now = self.out.now();
        let mut on_phone = None;

        if recipient.format == NoticeFormat::Ntfy
            && let News::Pause(id) = news
            && let Some(pause) = self.sources.pauses.get(id)
        {
            on_phone = self.notices.phone.prepare(pause, self.out);
            if on_phone.is_none() {
                return;
            }
        }

        let mut attempt = Attempt::of(matter.clone(), now);
        attempt.note_news(&matter, &news);

        // A pause's notice is deleted from the phone, and its count would go with it.
        if on_phone.is_none() && self.notices.throttle.is_next_the_last(now) {
            for other in others {
                if self.can_be_folded(&other)
                    && let Some(news) = self.news_or_drop(&other)
                {
                    attempt.note_news(&other, &news);
                    attempt.folded.push(other);
                }
            }
        }

        let notice = Notice {
            news,
            folded: attempt.folded.len(),
            on_phone,
        };

        self.notices.queue.begin(attempt);
        self.start(recipient, Dispatch::Notice(notice.into()));
    }

    /// Whether a count may stand in for a matter's own notice. It cannot for one with buttons.
    fn can_be_folded(&self, matter: &Matter) -> bool {
        match matter {
            Matter::Pause(_) => self.notices.phone.button_target().is_none(),
            Matter::Verdict(_) | Matter::Limit(_) | Matter::YourTurn(_) | Matter::Check(_) => true,
            Matter::Withdrawal(_) | Matter::Report(_) => false,
        }
    }

    /// What a matter has come to. One that is no longer worth telling leaves the queue.
    fn news_or_drop(&mut self, matter: &Matter) -> Option<News> {
        let news = self.sources.news_of(matter, self.processes, self.out.now());

        if news.is_none() {
            self.notices.queue.remove(matter.clone());
        }

        news
    }

    pub fn notifier_ended(&mut self, ended: &EndedProcess) {
        if ended.has_passed_its_message_on() {
            self.record_arrival();
        } else {
            self.record_failure(ended);
        }
    }

    fn record_failure(&mut self, ended: &EndedProcess) {
        let queue = &mut self.notices.queue;
        let (topic, subject) = if queue.is_withdrawing() {
            (WarningTopic::Withdrawal, " of a closed pause's notice")
        } else {
            (WarningTopic::Notify, "")
        };

        queue.record_failure(ended.exit().asked_wait, self.out.now());

        let is_hopeless =
            |row: &NoticeRow| is_withdrawal(row) && row.failures >= MOST_WITHDRAWAL_FAILURES;
        for matter in queue.matters_where(is_hopeless) {
            queue.remove(matter);
        }

        if self.duty.acts() {
            let text = format!("{topic}{subject} {}", ended.describe());

            self.troubles.warn(topic, text, self.out);
        }
    }

    fn record_arrival(&mut self) {
        let Some(attempt) = self.notices.queue.record_arrival(self.out.now()) else {
            return;
        };

        if !attempt.matter.is_withdrawal() {
            self.notices.throttle.record(attempt.began_at);
        }
        for news in &attempt.to_record {
            self.sources.record_told(news);
        }

        self.clear_warnings_unless(|row| row.failures > 0);
    }

    /// Clears the warning of notices, and that of withdrawals, unless one that is owed passes a test.
    fn clear_warnings_unless(&mut self, keeps_it: impl Fn(&NoticeRow) -> bool) {
        let queue = &self.notices.queue;

        if !queue.owes_any(|row| !is_withdrawal(row) && keeps_it(row)) {
            self.troubles.clear_warning(WarningTopic::Notify);
        }
        if !queue.owes_any(|row| is_withdrawal(row) && keeps_it(row)) {
            self.troubles.clear_warning(WarningTopic::Withdrawal);
        }
    }

    /// Returns the answers that the buttons among these taps stand for.
    pub fn answers_of(&mut self, taps: Taps) -> Vec<Operation> {
        // The next supervisor reads them again.
        if !self.duty.acts() {
            return Vec::new();
        }

        let phone = &mut self.notices.phone;
        if let Some(cursor) = taps.cursor {
            phone.set_cursor(cursor);
        }

        let tapped = taps.secrets.iter().filter_map(|it| phone.button(it));
        let answers = tapped.map(|(pause, decision)| Operation::Answer {
            pause: pause.to_string(),
            answer: Answer::plain(decision),
        });

        answers.collect()
    }

    fn start(&mut self, recipient: &Recipient, dispatch: Dispatch) {
        self.processes
            .start_messenger(Purpose::Notify, recipient, dispatch, self.out);
    }
}

fn is_withdrawal(row: &NoticeRow) -> bool {
    row.matter.is_withdrawal()
}
