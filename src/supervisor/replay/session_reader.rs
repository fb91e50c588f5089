//! Reading sessions' own logs side by side, into entries in the order of their times.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::Arc;

use super::log::{Content, LogEntry};
use super::window::ReplayWindow;
use crate::config::Prices;
use crate::model::{FoundSession, Identity, Liveness, SessionId, Time};
use crate::probe::{LogItem, OwnedLog, SpendCounter, TranscriptFile};
use crate::supervisor::batch;
use crate::text::Masker;

/// Gives the entries of many logs, masked. Each is open only while the clock is within it.
pub struct SessionReader {
    /// Each with its session, in the order in which they began.
    logs: Vec<(SessionId, OwnedLog)>,
    prices: Prices,
    masker: Arc<Masker>,
    window: ReplayWindow,
    pass: SessionPass,
    error: Option<io::Error>,
}

/// How far one reading of the logs has got.
struct SessionPass {
    /// How many of the logs have been opened.
    opened: usize,
    /// By the time of its next item, and then by its place among the logs.
    open: BTreeMap<(Time, usize), PlayedLog>,
    spend: SpendCounter,
    /// What each session's row shows.
    shown: BTreeMap<SessionId, Identity>,
    ready: VecDeque<LogEntry>,
}

struct PlayedLog {
    session: SessionId,
    file: TranscriptFile,
    items: VecDeque<LogItem>,
    has_ended: bool,
}

impl SessionPass {
    fn new(prices: &Prices) -> Self {
        Self {
            opened: 0,
            open: BTreeMap::new(),
            spend: SpendCounter::new(prices.clone()),
            shown: BTreeMap::new(),
            ready: VecDeque::new(),
        }
    }
}

impl SessionReader {
    pub fn new(
        logs: Vec<(SessionId, OwnedLog)>,
        prices: Prices,
        masker: Arc<Masker>,
        window: ReplayWindow,
    ) -> Self {
        let mut reader = Self {
            logs,
            pass: SessionPass::new(&prices),
            prices,
            masker,
            window,
            error: None,
        };

        reader.read_ahead();
        reader
    }

    pub fn peek(&self) -> Option<&LogEntry> {
        self.pass.ready.front()
    }

    pub fn take_next(&mut self) -> Option<LogEntry> {
        let entry = self.pass.ready.pop_front()?;
        self.read_ahead();

        Some(entry)
    }

    pub fn rewind(&mut self) {
        self.pass = SessionPass::new(&self.prices);
        self.read_ahead();
    }

    /// Takes the error that has ended a log early, if one has.
    pub fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }

    /// Reads on until an entry is ready, or the logs or the window have ended.
    fn read_ahead(&mut self) {
        while self.pass.ready.is_empty() {
            self.open_due_logs();

            let Some(((at, place), mut log)) = self.pass.open.pop_first() else {
                return;
            };
            if self.window.ends_before(at) {
                continue;
            }

            if let Some(item) = log.items.pop_front()
                && let Some(content) = self.content_of(item, &log)
            {
                self.show_session(&log, at);
                self.pass.ready.push_back(LogEntry { at, content });
            }
            self.queue(log, at, place);
        }
    }

    /// Opens the logs that began no later than the next item.
    fn open_due_logs(&mut self) {
        while let Some((session, log)) = self.logs.get(self.pass.opened) {
            let began_at = log.began_at.unwrap_or_default();

            let next = self.pass.open.first_key_value();
            if next.is_some_and(|((at, _), _)| *at < began_at) {
                return;
            }

            let log = PlayedLog {
                session: session.clone(),
                file: TranscriptFile::new(log.clone()),
                items: VecDeque::new(),
                has_ended: false,
            };
            self.pass.opened += 1;
            self.queue(log, began_at, self.pass.opened);
        }
    }

    /// Puts a log in line for its next item, if it has one. Times may run backwards, and its own order stands.
    fn queue(&mut self, mut log: PlayedLog, not_before: Time, place: usize) {
        if let Err(error) = log.fill() {
            let path = log.file.log().path.display();
            self.error = Some(io::Error::new(error.kind(), format!("{path}: {error}")));
        }

        if let Some(next) = log.items.front() {
            let at = next.time().unwrap_or(not_before).max(not_before);

            self.pass.open.insert((at, place), log);
        }
    }

    /// Lists a log's session, or tells of a change in its folder, branch or task.
    fn show_session(&mut self, log: &PlayedLog, at: Time) {
        let shown = self.pass.shown.get(&log.session);
        let identity = log.file.identity();

        let is_news = shown.is_none_or(|shown| identity.task.is_some() && *shown != identity);
        if !is_news {
            return;
        }

        let found = FoundSession {
            program: log.file.log().store.protocol(),
            id: log.session.clone(),
            identity: identity.clone(),
            liveness: Liveness::LastWritten,
        };
        let content = Content::Found(Box::new(found));

        self.pass.shown.insert(log.session.clone(), identity);
        self.pass.ready.push_back(LogEntry { at, content });
    }

    /// A reply that has been counted is nothing.
    fn content_of(&mut self, item: LogItem, log: &PlayedLog) -> Option<Content> {
        let session = log.session.clone();

        let mut event = match item {
            LogItem::Event(event) => event,
            LogItem::Reply(reply, thread) => {
                Box::new(self.pass.spend.count(reply, thread, log.file.ancestry())?)
            }
            LogItem::Bad(line) => {
                let skip = batch::describe_skip(&line.why, &line.start, &self.masker);

                return Some(Content::SessionSkipped(session, skip));
            }
        };
        event.visit(self.masker.as_ref());

        Some(Content::SessionEvent(session, event))
    }
}

impl PlayedLog {
    /// Reads until it has an item, or has ended.
    fn fill(&mut self) -> io::Result<()> {
        while self.items.is_empty() && !self.has_ended {
            match self.file.read_record()? {
                Some(record) => self.items.extend(record.items),
                None => {
                    self.has_ended = true;
                    self.items.extend(self.file.finish());
                }
            }
        }

        Ok(())
    }
}
