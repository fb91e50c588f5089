//! What `[notify]` is told: once for each change, one at a time, and never in a storm.

use std::collections::VecDeque;

use super::effect::{News, Notice};
use super::outbox::Change;
use crate::model::{Span, Time, Verdict, limits};

/// At most this many are sent in a minute. What has piled up by the last of them is folded into it.
const PER_MINUTE: usize = 10;
const MINUTE: Span = Span::minutes(1);

/// The changes that wait their turn, and the notices of the last minute.
#[derive(Default)]
pub struct Notices {
    queue: VecDeque<Change>,
    sent_at: VecDeque<Time>,
    is_sending: bool,
}

impl Notices {
    /// Queues a change. Its subject is read when its turn comes, so it need only be queued once,
    /// and a verdict that has flipped back is never sent.
    pub fn add(&mut self, change: Change) {
        let has_room = match change {
            Change::PauseOpened(_) => self.queue.len() < limits::OPEN_PAUSES,
            Change::Verdict(_) | Change::Limit(_) | Change::YourTurn(_) | Change::Check(_) => {
                !self.queue.contains(&change)
            }
        };

        if has_room {
            self.queue.push_back(change);
        }
    }

    /// When a change that only the minute's limit holds back may go.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        if self.is_sending || self.queue.is_empty() || self.sent_at.len() < PER_MINUTE {
            return None;
        }

        let oldest = *self.sent_at.front()?;
        Some(oldest.min(now) + MINUTE)
    }

    /// Returns the notice that is to go now, if any is, and takes it that it is sent.
    ///
    /// `as_news` says what a change has come to, or None if it is no longer worth telling.
    pub fn send_next(
        &mut self,
        mut as_news: impl FnMut(Change) -> Option<News>,
        now: Time,
    ) -> Option<Notice> {
        self.sent_at.retain(|at| *at <= now && *at + MINUTE > now);
        if self.is_sending || self.sent_at.len() >= PER_MINUTE {
            return None;
        }

        let news = loop {
            if let Some(news) = as_news(self.queue.pop_front()?) {
                break news;
            }
        };

        self.sent_at.push_back(now);
        self.is_sending = true;

        let folded = if self.sent_at.len() == PER_MINUTE {
            self.queue.drain(..).filter_map(as_news).count()
        } else {
            0
        };

        Some(Notice { news, folded })
    }

    /// Lets the next notice go, now that the notifier has ended.
    pub fn notifier_ended(&mut self) {
        self.is_sending = false;
    }

    /// Drops what waits, since there is nobody to tell.
    pub fn clear(&mut self) {
        self.queue.clear();
    }
}

/// Whether a verdict is worth a notice, given the one that was last told of.
///
/// One that needs attention is, and so are the recovery from it and the end of the work. Busy and
/// idle alternate all day.
pub fn is_worth_telling(told: Option<Verdict>, verdict: Verdict) -> bool {
    if told == Some(verdict) {
        return false;
    }

    let is_recovery = told.is_some_and(Verdict::needs_attention) && verdict > Verdict::Spinning;
    verdict.needs_attention() || verdict == Verdict::Done || is_recovery
}
