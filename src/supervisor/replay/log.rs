//! Reading a log, a block at a time, into entries that each have a time.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::log_bytes::LogBytes;
use super::window::ReplayWindow;
use crate::filter::{Filter, Translator};
use crate::model::{
    Body, Calendar, Event, Fact, FoundSession, GitChange, Protocol, SessionId, Skip, SkipSubject,
    Time, WallClock, limits,
};
use crate::os;
use crate::protocol::{Conversation, Setup};
use crate::supervisor::batch;
use crate::supervisor::filtered::{self, HeldFrame};
use crate::text::{Masker, Missing};
use crate::transport::{Frame, Framer};

const READ_BYTES: usize = 64 << 10;

/// What stands before each event in a recording of server-sent events.
const EVENT_STREAM_PREFIX: &[u8] = b"data:";

#[derive(Clone)]
pub struct LogEntry {
    /// An entry without a time has that of the one before.
    pub at: Time,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Event(Box<Event>),
    Skipped(Skip),
    /// A line that is no frame, for the tail.
    Noise(String),
    /// A commit, in a repository's history.
    Commit(Box<GitChange>),
    /// A session, in the programs' own logs, has begun or has changed its folder, branch or task.
    Found(Box<FoundSession>),
    SessionEvent(SessionId, Box<Event>),
    SessionSkipped(SessionId, Skip),
}

impl LogEntry {
    /// Returns whether the supervisor was away until this entry. An absence is logged when it ends.
    pub fn ends_absence(&self) -> bool {
        matches!(self.fact(), Some(Fact::Away { .. } | Fact::Started { .. }))
    }

    fn fact(&self) -> Option<&Fact> {
        let Content::Event(event) = &self.content else {
            return None;
        };
        let Body::Fact(fact) = &event.body else {
            return None;
        };

        Some(fact)
    }
}

impl Content {
    fn time(&self) -> Option<Time> {
        let Self::Event(event) = self else {
            return None;
        };

        event.ts
    }
}

/// How a log is to be read.
pub struct LogReading {
    pub protocol: Protocol,
    pub filter: Option<Filter>,
    pub calendar: Calendar,
    pub masker: Arc<Masker>,
    /// Entries after its end are left out.
    pub window: ReplayWindow,
}

/// Gives a log's entries in its own order, masked. It holds no more than a block's worth of them.
pub struct LogReader {
    bytes: LogBytes,
    reading: LogReading,
    /// The same for every pass, so that each gives the same times.
    opened_at: Time,
    /// Entries before the first time get that time, or `opened_at` if the log has none.
    first_time: Time,
    pass: Pass,
    error: Option<io::Error>,
}

/// How far one reading of the log has got.
struct Pass {
    /// None once the log has ended.
    framer: Option<Framer>,
    frames: FrameReader,
    clock: WallClock,
    latest_time: Option<Time>,
    ready: VecDeque<LogEntry>,
}

impl Pass {
    fn new(reading: &LogReading) -> Self {
        let setup = Setup {
            replay: true,
            ..Setup::default()
        };
        let filter = reading.filter.as_ref();
        let arrays = filtered::array_framing(filter);

        Self {
            framer: Some(Framer::for_whole_log(limits::DEFAULT_MAX_FRAME, arrays)),
            frames: FrameReader {
                conversation: Conversation::new(reading.protocol, setup),
                masker: reading.masker.clone(),
                translator: filter.map(Translator::new),
                held: Vec::new(),
                contents: Vec::new(),
            },
            clock: WallClock::default(),
            latest_time: None,
            ready: VecDeque::new(),
        }
    }
}

impl LogReader {
    /// Reads as far as the log's first time, and then stands at its start.
    pub fn open(mut bytes: LogBytes, reading: LogReading) -> io::Result<Self> {
        bytes.rewind()?;

        let opened_at = os::now();
        let mut reader = Self {
            bytes,
            pass: Pass::new(&reading),
            reading,
            opened_at,
            first_time: opened_at,
            error: None,
        };

        while let Some(contents) = reader.read_block()? {
            if let Some(time) = contents.iter().find_map(Content::time) {
                reader.first_time = time;
                break;
            }
        }

        reader.rewind();
        Ok(reader)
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
        self.pass = Pass::new(&self.reading);

        match self.bytes.rewind() {
            Ok(()) => self.read_ahead(),
            Err(error) => self.fail(error),
        }
    }

    /// Takes the error that has ended this pass early, if one has.
    pub fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }

    fn fail(&mut self, error: io::Error) {
        self.pass.framer = None;
        self.error = Some(error);
    }

    /// Reads on until two entries are ready, or the log has ended.
    fn read_ahead(&mut self) {
        while self.pass.ready.len() < 2 {
            match self.read_block() {
                Ok(Some(contents)) => self.give_times(contents),
                Ok(None) => break,
                Err(error) => self.fail(error),
            }
        }

        put_absence_before_start(&mut self.pass.ready);
    }

    /// Returns what the next block holds, or `None` after the last.
    fn read_block(&mut self) -> io::Result<Option<Vec<Content>>> {
        let pass = &mut self.pass;
        let Some(framer) = &mut pass.framer else {
            return Ok(None);
        };

        let mut block = vec![0; READ_BYTES];
        let count = self.bytes.read(&mut block)?;

        if count == 0 {
            framer.finish(&mut |frame| pass.frames.receive(frame));
            pass.framer = None;
        } else {
            framer.feed(&block[..count], &mut |frame| pass.frames.receive(frame));
        }
        pass.frames.translate_held();

        let contents = mem::take(&mut pass.frames.contents);
        let calendar = &self.reading.calendar;

        Ok(Some(place_times(
            contents,
            &mut pass.clock,
            calendar,
            self.opened_at,
        )))
    }

    fn give_times(&mut self, contents: Vec<Content>) {
        for content in contents {
            self.pass.latest_time = content.time().or(self.pass.latest_time);
            let at = self.pass.latest_time.unwrap_or(self.first_time);

            if !self.reading.window.ends_before(at) {
                self.pass.ready.push_back(LogEntry { at, content });
            }
        }
    }
}

/// A supervisor logs its start, and then its absence. A start has agents judged, and by then it must
/// be known that the time before it does not count.
fn put_absence_before_start(ready: &mut VecDeque<LogEntry>) {
    if let (Some(first), Some(second)) = (ready.front(), ready.get(1))
        && matches!(first.fact(), Some(Fact::Started { .. }))
        && matches!(second.fact(), Some(Fact::Away { .. }))
        && first.at == second.at
    {
        ready.swap(0, 1);
    }
}

/// Turns a log's frames into what they hold.
struct FrameReader {
    conversation: Conversation,
    masker: Arc<Masker>,
    translator: Option<Translator>,
    /// The frames that wait for the translator.
    held: Vec<HeldFrame>,
    contents: Vec<Content>,
}

impl FrameReader {
    fn receive(&mut self, mut frame: Frame<'_>) {
        if let Frame::Whole(line) = &mut frame {
            *line = line.strip_prefix(EVENT_STREAM_PREFIX).unwrap_or(line);
        }

        if self.translator.is_some() {
            return self.held.push(frame.into());
        }

        match frame {
            Frame::Whole(line) => self.conversation.line(line),
            Frame::Oversized(start) => self
                .conversation
                .oversized(start, limits::DEFAULT_MAX_FRAME),
        }
        take_contents(&mut self.conversation, &self.masker, &mut self.contents);
    }

    fn translate_held(&mut self) {
        let Some(translator) = &mut self.translator else {
            return;
        };

        let held = mem::take(&mut self.held);
        let mut frames = held.iter();

        filtered::translate_frames(translator, &held, |translated| {
            let Some(frame) = frames.next() else {
                return ControlFlow::Break(());
            };

            let passed = frame.pass_on(
                translated,
                &mut self.conversation,
                limits::DEFAULT_MAX_FRAME,
            );
            take_contents(&mut self.conversation, &self.masker, &mut self.contents);

            if let Err(failure) = passed {
                self.contents
                    .push(Content::Skipped(frame.skip(&failure, &self.masker)));
            }

            ControlFlow::Continue(())
        });
    }
}

/// Adds what a conversation has made of its last frame to `contents`.
fn take_contents(conversation: &mut Conversation, masker: &Masker, contents: &mut Vec<Content>) {
    // Whatever the adapter would send is dropped with the rest of its output.
    let mut out = mem::take(&mut conversation.out);
    let batch = batch::take_batch(&mut out, masker);

    for event in batch.events {
        contents.push(Content::Event(Box::new(event)));
    }

    contents.extend(batch.skipped.into_iter().map(Content::Skipped));

    for line in &out.noise {
        contents.push(Content::Noise(masker.tail_line(line, Missing::NOTHING)));
    }
}

/// Reads the times that have no zone, and counts those that cannot be read.
fn place_times(
    contents: Vec<Content>,
    clock: &mut WallClock,
    calendar: &Calendar,
    now: Time,
) -> Vec<Content> {
    let mut placed = Vec::with_capacity(contents.len());

    for mut content in contents {
        let mut outcome = Ok(());
        if let Content::Event(event) = &mut content {
            outcome = clock.place_times(event, calendar, now);
        }
        placed.push(content);

        if let Err(problem) = outcome {
            placed.push(Content::Skipped(Skip {
                why: problem.to_string(),
                subject: SkipSubject::Other,
            }));
        }
    }

    placed
}
