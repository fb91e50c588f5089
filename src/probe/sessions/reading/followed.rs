//! One session, followed through its own log and those of its sub-agents.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::catalog::{SeenSession, SessionCatalog};
use super::latest::LatestEvents;
use super::log_file::{LogItem, TranscriptFile};
use super::owner::OwnedLog;
use super::spend::SpendCounter;
use crate::api::UnsentLine;
use crate::config::Prices;
use crate::model::{Calendar, Event, Identity, Liveness, LogPositions, TerminalState, Time};
use crate::protocol::{LULL_AFTER_TURN, ModelReply};

/// The bad lines that are told of in one reading. A file of nothing else would flood the log.
const MOST_BAD_LINES: usize = 100;

/// What has been taken in of a session before, and must not be again.
#[derive(Clone, Debug, Default)]
pub struct Resumption {
    pub positions: LogPositions,
    /// When one of our own agents last had it.
    pub supervised_until: Option<Time>,
}

/// What a session's logs have gained. None of it is masked yet.
pub struct SessionNews {
    pub events: Vec<Event>,
    pub skipped: Vec<UnsentLine>,
}

pub struct FollowedSession {
    /// By the file's name, which a log keeps when it is moved.
    files: BTreeMap<String, TranscriptFile>,
    resumption: Resumption,
    spend: SpendCounter,
    calendar: Calendar,
    /// The replies that it may have copied from another session have been counted, and not billed.
    knows_its_originals: bool,
}

impl FollowedSession {
    pub fn new(resumption: Resumption, prices: Prices, calendar: Calendar) -> Self {
        Self {
            files: BTreeMap::new(),
            resumption,
            spend: SpendCounter::new(prices),
            calendar,
            knows_its_originals: false,
        }
    }

    /// Reads what its logs have gained.
    pub fn read(
        &mut self,
        seen: &SeenSession,
        catalog: &mut SessionCatalog,
        now: Time,
    ) -> SessionNews {
        for log in catalog.logs_of(&seen.id) {
            let name = log.path.file_name().unwrap_or_default().to_string_lossy();

            self.files
                .entry(name.into_owned())
                .or_insert_with(|| TranscriptFile::new(log));
        }

        let mut reading = SessionReading {
            latest: LatestEvents::new(self.calendar),
            skipped: Vec::new(),
            spend: &mut self.spend,
            supervised_until: self.resumption.supervised_until,
        };

        // A sub-agent's log may copy its parent's replies, so the parent's comes first.
        let mut files: Vec<(&String, &mut TranscriptFile)> = self.files.iter_mut().collect();
        files.sort_by_key(|(_, file)| (file.log().parent().is_some(), file.log().began_at));

        for (name, file) in files {
            let taken = self.resumption.positions.remove(name).unwrap_or(0);
            let mut learn_originals =
                |log: &OwnedLog, reply: &ModelReply, spend: &mut SpendCounter| {
                    if !self.knows_its_originals && log.parent().is_none() {
                        self.knows_its_originals = true;
                        count_all(catalog.originals_of(log, reply), spend);
                    }
                };

            if let Err(error) = reading.read_file(file, taken, &mut learn_originals) {
                reading.tell_of(&error, &file.log().path);
            }

            end_turn_if_quiet(file, &seen.liveness, now);
            reading.take_last_events(file);
        }

        SessionNews {
            events: reading.latest.into_events(),
            skipped: reading.skipped,
        }
    }

    /// How far its logs have been read.
    pub fn positions(&self) -> LogPositions {
        let mut positions = self.resumption.positions.clone();

        for (name, file) in &self.files {
            positions.insert(name.clone(), file.position());
        }

        positions
    }

    /// Its folder, its branch and its first prompt, as far as its own log has told them.
    pub fn identity(&self) -> Identity {
        let with_task = |file: &&TranscriptFile| file.transcript().identity().task.is_some();
        let file = self.own_files().find(with_task).or(self.own_files().next());

        file.map(TranscriptFile::identity).unwrap_or_default()
    }

    /// Whether a person has worked in it since one of our own agents last did.
    pub fn has_own_work(&self) -> bool {
        let worked_at = self.own_files().map(|it| it.transcript().worked_at()).max();

        worked_at.flatten() > self.resumption.supervised_until
    }

    /// When to read it again though nothing is written, since its turn may then be over.
    pub fn deadline(&self, liveness: &Liveness) -> Option<Time> {
        let deadlines = self.own_files().filter_map(|it| lull_of(it, liveness));

        deadlines.min()
    }

    fn own_files(&self) -> impl Iterator<Item = &TranscriptFile> {
        self.files.values().filter(|it| it.log().parent().is_none())
    }
}

/// One pass over a session's logs.
struct SessionReading<'a> {
    latest: LatestEvents,
    skipped: Vec<UnsentLine>,
    spend: &'a mut SpendCounter,
    supervised_until: Option<Time>,
}

impl SessionReading<'_> {
    /// Reads to the end of a log. Its first `taken` records only bring its readers up to date.
    fn read_file(
        &mut self,
        file: &mut TranscriptFile,
        taken: u64,
        before_reply: &mut impl FnMut(&OwnedLog, &ModelReply, &mut SpendCounter),
    ) -> io::Result<()> {
        // Times may run backwards, and the log's own order stands.
        let mut place = Time::default();

        while let Some(record) = file.read_record()? {
            let is_new = file.position() > taken;

            for item in record.items {
                place = place.max(item.time().unwrap_or(place));

                let (event, bytes) = match item {
                    LogItem::Event(event) => (Some(*event), record.bytes),
                    LogItem::Reply(reply, thread) => {
                        before_reply(file.log(), &reply, self.spend);
                        (self.spend.count(reply, thread, file.ancestry()), 0)
                    }
                    LogItem::Bad(line) => {
                        if is_new && self.skipped.len() < MOST_BAD_LINES {
                            self.skipped.push(line);
                        }
                        continue;
                    }
                };

                if is_new && let Some(event) = event {
                    self.add(event, place, bytes);
                }
            }
        }

        Ok(())
    }

    /// Takes the result of a turn that no record has ended.
    fn take_last_events(&mut self, file: &mut TranscriptFile) {
        for item in file.take_events() {
            if let LogItem::Event(event) = item {
                self.add(*event, Time::MAX_UTC, 0);
            }
        }
    }

    fn add(&mut self, event: Event, place: Time, bytes: usize) {
        if self.supervised_until.is_none() || event.ts > self.supervised_until {
            self.latest.add(event, place, bytes);
        }
    }

    /// A log that has gone has nothing more to tell.
    fn tell_of(&mut self, error: &io::Error, path: &Path) {
        if error.kind() != ErrorKind::NotFound {
            self.skipped.push(UnsentLine {
                why: format!("cannot read {}: {error}", path.display()),
                start: String::new(),
            });
        }
    }
}

/// Counts the replies in these logs, and bills none of them.
fn count_all(logs: Vec<OwnedLog>, spend: &mut SpendCounter) {
    for log in logs {
        let mut file = TranscriptFile::new(log);

        while let Ok(Some(record)) = file.read_record() {
            for item in record.items {
                if let LogItem::Reply(reply, thread) = item {
                    spend.count(reply, thread, file.ancestry());
                }
            }
        }
    }
}

fn end_turn_if_quiet(file: &mut TranscriptFile, liveness: &Liveness, now: Time) {
    if lull_of(file, liveness).is_some_and(|at| at <= now) {
        file.transcript_mut().close_turn();
    }
}

/// When a log's open turn is over if nothing more is written, by its own word or by its program's.
fn lull_of(file: &TranscriptFile, liveness: &Liveness) -> Option<Time> {
    let transcript = file.transcript();
    let written_at = Time::from(file.written_at()?);
    let is_idle = liveness.state() == Some(&TerminalState::Idle);

    if transcript.awaits_lull() && is_idle {
        Some(written_at)
    } else if transcript.awaits_lull() || (is_idle && transcript.is_in_turn()) {
        Some(written_at + LULL_AFTER_TURN)
    } else {
        None
    }
}
