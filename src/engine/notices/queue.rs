//! What one recipient is owed, and when each thing may be tried.

use super::dispatch::News;
use crate::config::Recipient;
use crate::engine::deadlines::Deadlines;
use crate::engine::jump::Jump;
use crate::engine::table::Table;
use crate::model::{AskedWait, Changes, Matter, NoticeRow, Span, Time};

/// The wait after a matter's first failure. It doubles with each one.
const FIRST_WAIT: Span = Span::seconds(1);
const LONGEST_WAIT: Span = Span::minutes(5);

/// A service that asks for a longer wait is still tried this often, since somebody goes untold.
const LONGEST_ASKED_WAIT: Span = Span::hours(1);

/// After a failure nothing is tried for this long, so that many matters make no storm either.
const SHORT_REST: Span = Span::seconds(1);
/// From this many failures in a row, the rest is the long one: ten attempts a minute.
const FAILURES_BEFORE_LONG_REST: u32 = 10;
const LONG_REST: Span = Span::seconds(6);

/// An attempt that is under way.
pub struct Attempt {
    /// What is sent.
    pub matter: Matter,
    /// What is folded into it.
    pub folded: Vec<Matter>,
    /// The verdicts and checks among those, which count as told once it has arrived.
    pub to_record: Vec<News>,
    pub began_at: Time,
}

impl Attempt {
    pub fn of(matter: Matter, now: Time) -> Self {
        Self {
            matter,
            folded: Vec::new(),
            to_record: Vec::new(),
            began_at: now,
        }
    }

    /// Keeps what one of its matters has come to, if that matter is a verdict or a check.
    pub fn note_news(&mut self, matter: &Matter, news: &News) {
        if let Matter::Verdict(_) | Matter::Check(_) = matter {
            self.to_record.push(news.clone());
        }
    }
}

/// The matters that one recipient is owed. One is sent at a time, and stays until it has arrived.
pub struct NoticeQueue {
    /// None until the config has named one.
    recipient: Option<Recipient>,
    /// How long a pause waits before it is told of.
    after: Span,
    rows: Table<Matter, NoticeRow>,
    last_place: u64,
    /// When each may next be tried. One that is being sent is here only if it has changed since.
    due: Deadlines<Matter>,
    attempt: Option<Attempt>,
    failures_in_a_row: u32,
    rests_until: Option<Time>,
    /// The hash of the recipient of the latest attempt, which a reload may have replaced since.
    attempted_sha256: String,
    /// Once there is a recipient, this is only ever its own.
    asked_wait: Option<AskedWait>,
}

impl NoticeQueue {
    /// Nothing that is loaded is due until [`Self::address_to`].
    pub fn load(stored: Vec<NoticeRow>, asked_wait: Option<AskedWait>) -> Self {
        let last_place = stored.iter().map(|row| row.place).max().unwrap_or(0);

        let mut rows = Table::default();
        for row in stored {
            rows.load(row.matter.clone(), row);
        }

        Self {
            recipient: None,
            after: Span::zero(),
            rows,
            last_place,
            due: Deadlines::default(),
            attempt: None,
            failures_in_a_row: 0,
            rests_until: None,
            attempted_sha256: String::new(),
            asked_wait,
        }
    }

    pub fn asked_wait(&self) -> Option<&AskedWait> {
        self.asked_wait.as_ref()
    }

    /// The end of the wait that the service has asked for, if that holds back a notice or a report.
    pub fn held_back_until(&self, now: Time) -> Option<Time> {
        let until = self.asked_wait.as_ref()?.until;

        if now < until && self.owes_any(|row| !row.matter.is_withdrawal()) {
            Some(until)
        } else {
            None
        }
    }

    /// Whether anything that is owed passes a test.
    pub fn owes_any(&self, is_meant: impl Fn(&NoticeRow) -> bool) -> bool {
        self.rows.rows().any(is_meant)
    }

    pub fn is_withdrawing(&self) -> bool {
        self.attempt
            .as_ref()
            .is_some_and(|it| it.matter.is_withdrawal())
    }

    /// The matters that pass a test, oldest first.
    pub fn matters_where(&self, is_wanted: impl Fn(&NoticeRow) -> bool) -> Vec<Matter> {
        let mut wanted: Vec<&NoticeRow> = self.rows.rows().filter(|row| is_wanted(row)).collect();
        wanted.sort_by_key(|row| row.place);

        wanted.into_iter().map(|row| row.matter.clone()).collect()
    }

    /// Takes up a config. If that is a change, all is tried again, since it may have mended things.
    pub fn address_to(&mut self, recipient: &Recipient, after: Span, now: Time) {
        let before = self.recipient.replace(recipient.clone());
        if before.as_ref() == Some(recipient) && self.after == after {
            return;
        }

        self.drop_wait_of_another();

        self.after = after;
        self.rests_until = None;

        for matter in self.matters_where(|row| !self.is_being_sent(&row.matter)) {
            self.make_due(&matter, now);
        }
    }

    /// What one service asked for does not bind another.
    fn drop_wait_of_another(&mut self) {
        if let Some(recipient) = &self.recipient {
            self.asked_wait
                .take_if(|wait| wait.recipient_sha256 != recipient.sha256());
        }
    }

    /// Keeps what is owed, and tries none of it until there is a recipient again.
    pub fn set_aside(&mut self) {
        self.recipient = None;
    }

    /// Drops all that is owed, since there is nobody to tell.
    pub fn clear(&mut self) {
        self.recipient = None;
        self.asked_wait = None;

        for matter in self.matters_where(|_| true) {
            self.remove(matter);
        }
    }

    /// Queues a matter, or has one that is queued looked at again.
    pub fn add(&mut self, matter: Matter, now: Time) {
        if !self.rows.contains(&matter) {
            self.last_place += 1;

            let row = NoticeRow {
                matter: matter.clone(),
                place: self.last_place,
                owed_since: now,
                failures: 0,
            };
            self.rows.insert(matter.clone(), row);
        }

        self.make_due(&matter, now);
    }

    pub fn remove(&mut self, matter: Matter) {
        self.due.set(&matter, None);
        self.rows.remove_all([matter]);
    }

    /// Drops the oldest of the matters that pass a test, until there are at most this many.
    pub fn keep_latest(&mut self, most: usize, is_counted: impl Fn(&NoticeRow) -> bool) {
        for matter in self.matters_where(is_counted).into_iter().rev().skip(most) {
            self.remove(matter);
        }
    }

    pub fn put_off(&mut self, matter: &Matter, until: Time) {
        self.due.set(matter, Some(until));
    }

    /// When something may next be tried.
    pub fn deadline(&self) -> Option<Time> {
        if self.attempt.is_some() || self.recipient.is_none() {
            return None;
        }

        Some(self.due.next()?)
            .max(self.rests_until)
            .max(self.asked_wait.as_ref().map(|wait| wait.until))
    }

    /// The matters that may be tried now, in the order of their turns. Withdrawals come last.
    pub fn due(&self, now: Time) -> Vec<Matter> {
        if self.deadline().is_none_or(|at| at > now) {
            return Vec::new();
        }

        let due = self.due.due(now).filter_map(|it| self.rows.get(it));
        let mut due: Vec<&NoticeRow> = due.collect();
        due.sort_by_key(|row| (row.matter.is_withdrawal(), self.handicap(row), row.place));

        due.into_iter().map(|row| row.matter.clone()).collect()
    }

    pub fn begin(&mut self, attempt: Attempt) {
        for matter in attempt.folded.iter().chain([&attempt.matter]) {
            self.due.set(matter, None);
        }

        if let Some(recipient) = &self.recipient {
            self.attempted_sha256 = recipient.sha256();
        }

        self.asked_wait = None;
        self.attempt = Some(attempt);
    }

    /// Drops what has arrived, and returns it. What failed before is tried at once.
    pub fn record_arrival(&mut self, now: Time) -> Option<Attempt> {
        let attempt = self.attempt.take()?;

        for matter in attempt.folded.iter().chain([&attempt.matter]) {
            if self.due.get(matter).is_none() {
                self.remove(matter.clone());
            }
        }

        self.failures_in_a_row = 0;
        for matter in self.matters_where(|row| row.failures > 0) {
            self.make_due(&matter, now);
        }

        Some(attempt)
    }

    /// Keeps all that the attempt held, and says when it is tried again.
    pub fn record_failure(&mut self, asked_wait: Option<Span>, now: Time) {
        let Some(attempt) = self.attempt.take() else {
            return;
        };

        for matter in &attempt.folded {
            self.make_due(matter, now);
        }

        if let Some(row) = self.rows.edit(&attempt.matter) {
            row.failures = row.failures.saturating_add(1);

            let retry_at = now + wait_after(row.failures);
            self.due.set(&attempt.matter, Some(retry_at));
        }

        let asked_until = asked_wait.map(|wait| now + wait.min(LONGEST_ASKED_WAIT));
        if attempt.matter.is_withdrawal() {
            return self.put_off_withdrawals(asked_until.unwrap_or(now).max(now + LONG_REST));
        }

        self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        let rest = if self.failures_in_a_row < FAILURES_BEFORE_LONG_REST {
            SHORT_REST
        } else {
            LONG_REST
        };

        self.rests_until = Some(now + rest);
        self.asked_wait = asked_until.map(|until| AskedWait {
            recipient_sha256: self.attempted_sha256.clone(),
            until,
        });
        self.drop_wait_of_another();
    }

    /// Rests the withdrawals alone. A server that refuses those may well take notices.
    fn put_off_withdrawals(&mut self, until: Time) {
        for matter in self.matters_where(|row| row.matter.is_withdrawal()) {
            let due = self.due.get(&matter).unwrap_or(until);

            self.put_off(&matter, due.max(until));
        }
    }

    pub fn follow_clock(&mut self, jump: Jump) {
        jump.follow(&mut self.rests_until);
        jump.follow(self.asked_wait.as_mut().map(|wait| &mut wait.until));
        jump.follow(self.attempt.as_mut().map(|it| &mut it.began_at));

        for row in self.rows.edit_all() {
            jump.follow([&mut row.owed_since]);

            let mut due = self.due.get(&row.matter);
            jump.follow(&mut due);
            self.due.set(&row.matter, due);
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.rows
            .save(&mut changes.rows.notices, &mut changes.removed.notices);
    }

    /// How far back a matter's failures put it, so that one which the service keeps refusing holds up
    /// no other. Once the service takes them again, those that failed go in their old order.
    fn handicap(&self, row: &NoticeRow) -> u32 {
        if self.failures_in_a_row == 0 {
            row.failures.min(1)
        } else {
            row.failures
        }
    }

    fn is_being_sent(&self, matter: &Matter) -> bool {
        let attempt = self.attempt.as_ref();

        attempt.is_some_and(|it| it.matter == *matter || it.folded.contains(matter))
    }

    /// Lets a matter be tried as soon as it may be at all.
    fn make_due(&mut self, matter: &Matter, now: Time) {
        let Some(row) = self.rows.get(matter) else {
            return;
        };

        let mut due = now;
        if let Matter::Pause(_) = matter {
            due = due.max(row.owed_since + self.after);
        }

        self.due.set(matter, Some(due));
    }
}

fn wait_after(failures: u32) -> Span {
    let factor = 2_i32.saturating_pow(failures.saturating_sub(1));

    (FIRST_WAIT * factor).min(LONGEST_WAIT)
}
