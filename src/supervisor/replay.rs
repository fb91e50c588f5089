//! A log fed through today's rules, on the log's own clock.

use std::io::{self, Read};

use super::sources::batch_of;
use super::tails::AgentTail;
use super::*;
use crate::config::Config;
use crate::engine::{Batch, Effect, Mode, Source};
use crate::present::Viewer;
use crate::protocol::{Conversation, Setup};
use crate::text::Masker;
use crate::transport::{Frame, Framer};

const SPEEDS: [u32; 6] = [1, 10, 60, 600, 3_600, 21_600];

#[derive(Clone)]
enum Entry {
    Event(Box<Event>),
    Skipped(Skip),
    Noise(String),
}

impl Entry {
    fn fact(&self) -> Option<&Fact> {
        let Self::Event(event) = self else {
            return None;
        };
        if let Body::Fact(fact) = &event.body {
            Some(fact)
        } else {
            None
        }
    }
}

pub struct Replay {
    config: Arc<Config>,
    source: (String, Protocol),
    /// In the log's order. A line without a time has that of the line before.
    entries: Vec<(Time, Entry)>,
    engine: Engine,
    tails: BTreeMap<String, AgentTail>,
    viewer: Viewer,
    position: usize,
    playing: bool,
    speed: usize,
}

impl Replay {
    /// Reads the whole log, and stands at its end, or at `until`.
    pub fn read(
        log: impl Read,
        source: (String, Protocol),
        config: Config,
        masker: &Masker,
        until: Option<Time>,
    ) -> io::Result<Self> {
        let mut entries = read_entries(log, source.1, masker)?;
        entries.retain(|(at, _)| until.is_none_or(|until| *at <= until));
        let (config, start) = (
            Arc::new(config),
            entries
                .first()
                .map_or(until.unwrap_or_else(os::now), |(at, _)| *at),
        );
        let engine = Engine::new(config.clone(), Saved::default(), Mode::Replay, start);
        let (tails, viewer) = Default::default();
        let mut replay = Self {
            config,
            source,
            entries,
            engine,
            tails,
            viewer,
            position: 0,
            playing: false,
            speed: 2,
        };
        while replay.step() {}
        replay.wait_until(until.unwrap_or(replay.engine.now()));
        Ok(replay)
    }

    pub fn snapshot(&self) -> Snapshot {
        crate::present::snapshot(&self.engine, None)
    }

    pub fn has_events(&self) -> bool {
        self.entries
            .iter()
            .any(|(_, entry)| matches!(entry, Entry::Event(_)))
    }

    pub fn is_playing(&self) -> bool {
        self.playing
    }

    pub fn view(&mut self, query: &Query) -> View {
        let playback = Playback {
            playing: self.playing,
            speed: SPEEDS[self.speed],
            position: self.position,
            length: self.entries.len(),
        };
        View {
            replay: Some(playback),
            ..crate::present::view(&self.engine, query, &mut self.viewer)
        }
    }

    pub fn tail(&self, query: &TailQuery) -> Tail {
        let whole = TailQuery {
            run: None,
            ..query.clone()
        };
        let lines = self
            .tails
            .get(query.agent.as_str())
            .map(|tail| tail.read(&whole, &Masker::default()).lines);
        Tail {
            query: query.clone(),
            lines: lines.unwrap_or_default(),
            cursor: 0,
        }
    }

    pub fn seek(&mut self, seek: Seek) {
        let is_at_end = self.position == self.entries.len();
        if seek == Seek::Rewind || (is_at_end && matches!(seek, Seek::Toggle | Seek::NextMoment)) {
            let start = self
                .entries
                .first()
                .map_or(self.engine.now(), |(at, _)| *at);
            self.engine = Engine::new(self.config.clone(), Saved::default(), Mode::Replay, start);
            (self.tails, self.viewer, self.position) = Default::default();
        }
        match seek {
            Seek::Toggle => self.playing = !self.playing,
            Seek::Faster => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Seek::Slower => self.speed = self.speed.saturating_sub(1),
            Seek::Step | Seek::Rewind => (_, self.playing) = (self.step(), false),
            Seek::NextMoment => {
                let before = self.engine.moment();
                while self.engine.moment() == before
                    && (self.wake_before(self.next_time()) || self.step())
                {}
                self.playing = false;
            }
        }
    }

    /// Plays on for this much real time.
    pub fn play(&mut self, elapsed: Duration) {
        let until =
            self.engine.now() + Span::from_std(elapsed * SPEEDS[self.speed]).unwrap_or_default();
        while self.next_time().is_some_and(|at| at <= until) && self.step() {}
        self.playing = self.next_time().is_some();
        if self.playing {
            self.wait_until(until);
        }
    }

    fn next_time(&self) -> Option<Time> {
        self.entries.get(self.position).map(|(at, _)| *at)
    }

    fn wake_before(&mut self, limit: Option<Time>) -> bool {
        let due = self
            .engine
            .next_deadline()
            .filter(|at| Some(*at) < limit && *at > self.engine.now());
        due.inspect(|at| self.apply(Input::Wake, *at)).is_some()
    }

    fn wait_until(&mut self, until: Time) {
        while self.wake_before(Some(until)) {}
        self.apply(Input::Wake, until);
    }

    fn step(&mut self) -> bool {
        let Some((at, entry)) = self.entries.get(self.position).cloned() else {
            return false;
        };
        self.position += 1;
        // The supervisor's absence is logged when it ends, and nothing was due during it.
        let ends_absence = matches!(entry.fact(), Some(Fact::Away { .. } | Fact::Started { .. }));
        while !ends_absence && self.wake_before(Some(at)) {}
        let mut batch = Batch::default();
        match entry {
            Entry::Event(event) => batch.events.push(*event),
            Entry::Skipped(why) => batch.skipped.push(why),
            Entry::Noise(text) => self
                .tails
                .entry(self.source.0.clone())
                .or_default()
                .push_lines("", &text, at),
        }
        self.apply(
            Input::Heard(
                Source::Log(self.source.0.as_str().into(), self.source.1),
                batch,
            ),
            at,
        );
        true
    }

    fn apply(&mut self, input: Input, at: Time) {
        self.engine.step(input, at.max(self.engine.now()));
        for effect in self.engine.take().1 {
            if let Effect::Stderr {
                agent,
                source,
                text,
                at,
            } = effect
            {
                self.tails
                    .entry(agent.to_string())
                    .or_default()
                    .push_lines(&source, &text, at);
            }
        }
    }
}

fn read_entries(
    mut log: impl Read,
    protocol: Protocol,
    masker: &Masker,
) -> io::Result<Vec<(Time, Entry)>> {
    let mut conversation = Conversation::new(
        protocol,
        Setup {
            replay: true,
            ..Setup::default()
        },
    );
    let mut entries: Vec<(Option<Time>, Entry)> = Vec::new();
    let mut each = |frame: Frame<'_>| {
        match frame {
            Frame::Whole(line) => conversation.line(line.strip_prefix(b"data:").unwrap_or(line)),
            Frame::Oversized(start) => conversation.oversized(start, limits::DEFAULT_MAX_FRAME),
        }
        let Batch {
            events, skipped, ..
        } = batch_of(&mut conversation.out, masker);
        entries.extend(
            events
                .into_iter()
                .map(|event| (event.ts, Entry::Event(Box::new(event)))),
        );
        entries.extend(skipped.into_iter().map(|why| (None, Entry::Skipped(why))));
        entries.extend(
            std::mem::take(&mut conversation.out)
                .noise
                .iter()
                .map(|line| {
                    (
                        None,
                        Entry::Noise(masker.tail_line(line, crate::text::Missing::NOTHING)),
                    )
                }),
        );
    };
    let (mut framer, mut block) = (Framer::new(limits::DEFAULT_MAX_FRAME), vec![0; 64 << 10]);
    while let count @ 1.. = log.read(&mut block)? {
        framer.feed(&block[..count], &mut each);
    }
    framer.finish(&mut each);
    let mut latest = entries
        .iter()
        .find_map(|(at, _)| *at)
        .unwrap_or_else(os::now);
    let timed = |(at, entry): (Option<Time>, Entry)| {
        latest = at.unwrap_or(latest);
        (latest, entry)
    };
    Ok(entries.into_iter().map(timed).collect())
}
