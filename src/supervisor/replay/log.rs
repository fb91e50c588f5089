//! Reading a whole log into entries that each have a time.

use std::io::{self, Read};
use std::ops::ControlFlow;

use crate::filter::{Filter, Translator};
use crate::model::{
    Body, Calendar, Event, Fact, GitChange, Protocol, Skip, SkipSubject, Time, WallClock, limits,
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
        match self {
            Self::Event(event) => event.ts,
            Self::Skipped(_) | Self::Noise(_) | Self::Commit(_) => None,
        }
    }
}

/// Returns a log's entries in its own order, masked.
pub fn read(
    mut log: impl Read,
    protocol: Protocol,
    filter: Option<&Filter>,
    calendar: &Calendar,
    masker: &Masker,
) -> io::Result<Vec<LogEntry>> {
    let setup = Setup {
        replay: true,
        ..Setup::default()
    };
    let mut reader = FrameReader {
        conversation: Conversation::new(protocol, setup),
        masker,
        translator: filter.map(Translator::new),
        held: Vec::new(),
        contents: Vec::new(),
    };

    let arrays = filtered::array_framing(filter);
    let mut framer = Framer::for_whole_log(limits::DEFAULT_MAX_FRAME, arrays);
    let mut block = vec![0; READ_BYTES];
    while let count @ 1.. = log.read(&mut block)? {
        framer.feed(&block[..count], &mut |frame| reader.receive(frame));
        reader.translate_held();
    }
    framer.finish(&mut |frame| reader.receive(frame));
    reader.translate_held();

    let mut entries = give_times(place_times(reader.contents, calendar));
    put_absences_before_starts(&mut entries);

    Ok(entries)
}

/// A supervisor logs its start, and then its absence. A start has agents judged, and by then it must
/// be known that the time before it does not count.
fn put_absences_before_starts(entries: &mut [LogEntry]) {
    for place in 1..entries.len() {
        let is_start = matches!(entries[place - 1].fact(), Some(Fact::Started { .. }));
        let is_absence = matches!(entries[place].fact(), Some(Fact::Away { .. }));

        if is_start && is_absence && entries[place - 1].at == entries[place].at {
            entries.swap(place - 1, place);
        }
    }
}

/// Turns a log's frames into what they hold.
struct FrameReader<'a> {
    conversation: Conversation,
    masker: &'a Masker,
    translator: Option<Translator>,
    /// The frames that wait for the translator.
    held: Vec<HeldFrame>,
    contents: Vec<Content>,
}

impl FrameReader<'_> {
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
        take_contents(&mut self.conversation, self.masker, &mut self.contents);
    }

    fn translate_held(&mut self) {
        let Some(translator) = &mut self.translator else {
            return;
        };

        let held = std::mem::take(&mut self.held);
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
            take_contents(&mut self.conversation, self.masker, &mut self.contents);

            if let Err(failure) = passed {
                self.contents
                    .push(Content::Skipped(frame.skip(&failure, self.masker)));
            }

            ControlFlow::Continue(())
        });
    }
}

/// Adds what a conversation has made of its last frame to `contents`.
fn take_contents(conversation: &mut Conversation, masker: &Masker, contents: &mut Vec<Content>) {
    // Whatever the adapter would send is dropped with the rest of its output.
    let mut out = std::mem::take(&mut conversation.out);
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
fn place_times(contents: Vec<Content>, calendar: &Calendar) -> Vec<Content> {
    let now = os::now();
    let mut clock = WallClock::default();
    let mut placed = Vec::with_capacity(contents.len());

    for mut content in contents {
        let outcome = match &mut content {
            Content::Event(event) => clock.place_times(event, calendar, now),
            Content::Skipped(_) | Content::Noise(_) | Content::Commit(_) => Ok(()),
        };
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

/// Entries before the first time get that time, or the present one if the log has none.
fn give_times(contents: Vec<Content>) -> Vec<LogEntry> {
    let first_time = contents.iter().find_map(Content::time);
    let mut at = first_time.unwrap_or_else(os::now);

    let mut entries = Vec::with_capacity(contents.len());
    for content in contents {
        at = content.time().unwrap_or(at);
        entries.push(LogEntry { at, content });
    }

    entries
}
