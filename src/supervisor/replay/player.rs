//! Playing a log into an engine of its own: at a speed, a step at a time, or to the next moment.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use super::log::{self, Content, LogEntry};
use crate::api::{Playback, Query, Seek, Snapshot, Tail, TailQuery, View};
use crate::config::Config;
use crate::engine::{Batch, Effect, Engine, Input, Mode, Source};
use crate::model::{AgentName, PauseId, Protocol, Saved, Span, Time, Verdict};
use crate::os;
use crate::present::{self, Viewer};
use crate::supervisor::tails::AgentTail;
use crate::text::Masker;

/// Seconds of the log to a real second, from real time up to six hours.
const SPEEDS: [u32; 6] = [1, 10, 60, 600, 3_600, 21_600];

/// The place in [`SPEEDS`] at which a replay starts: a minute to the second.
const FIRST_SPEED: usize = 2;

/// Whose log it is, and how it is to be read.
#[derive(Clone, Default)]
pub struct LogSource {
    /// The agent of the events that name none.
    pub agent: AgentName,
    pub protocol: Protocol,
}

/// A log, and the place in it that is being shown.
pub struct Replay {
    config: Arc<Config>,
    source: LogSource,
    entries: Vec<LogEntry>,
    scene: Scene,
    /// How many of the entries have been played.
    position: usize,
    is_playing: bool,
    /// A place in [`SPEEDS`].
    speed: usize,
}

impl Replay {
    /// Reads the whole log, and stands at its end, or at `until`.
    pub fn read(
        log: impl Read,
        source: LogSource,
        config: Config,
        masker: &Masker,
        until: Option<Time>,
    ) -> io::Result<Self> {
        let mut entries = log::read(log, source.protocol, masker)?;
        if let Some(until) = until {
            entries.retain(|entry| entry.at <= until);
        }

        let config = Arc::new(config);
        let first_time = entries.first().map(|entry| entry.at);
        let start = first_time.or(until).unwrap_or_else(os::now);

        let mut replay = Self {
            scene: Scene::new(config.clone(), start),
            config,
            source,
            entries,
            position: 0,
            is_playing: false,
            speed: FIRST_SPEED,
        };

        while replay.next_time().is_some() {
            replay.step();
        }
        replay.scene.wait_until(until.unwrap_or(replay.scene.now()));

        Ok(replay)
    }

    pub fn snapshot(&self) -> Snapshot {
        present::snapshot(&self.scene.engine, None)
    }

    /// Returns whether any line of the log was an event.
    pub fn has_events(&self) -> bool {
        let is_event = |entry: &LogEntry| matches!(entry.content, Content::Event(_));

        self.entries.iter().any(is_event)
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// Returns what a console shows at this place in the log.
    pub fn view(&mut self, query: &Query) -> View {
        let mut view = present::view(&self.scene.engine, query, &mut self.scene.viewer);

        view.replay = Some(Playback {
            playing: self.is_playing,
            speed: SPEEDS[self.speed],
            position: self.position,
            length: self.entries.len(),
        });

        view
    }

    /// Returns an agent's whole tail so far. A log does not say which run wrote a line.
    pub fn tail(&self, query: &TailQuery) -> Tail {
        let of_all_runs = TailQuery {
            run: None,
            ..query.clone()
        };

        // The lines were masked when the log was read.
        let lines = match self.scene.tails.get(&query.agent) {
            Some(tail) => tail.read(&of_all_runs, &Masker::default()).lines,
            None => Vec::new(),
        };

        Tail {
            query: query.clone(),
            lines,
            cursor: 0,
        }
    }

    /// Carries out one of the console's controls.
    pub fn seek(&mut self, seek: Seek) {
        match seek {
            Seek::Faster => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Seek::Slower => self.speed = self.speed.saturating_sub(1),

            Seek::Toggle => {
                self.rewind_if_at_end();
                self.is_playing = !self.is_playing;
            }

            Seek::Step => {
                self.step();
                self.is_playing = false;
            }
            Seek::Rewind => {
                self.rewind();
                self.step();
                self.is_playing = false;
            }
            Seek::NextMoment => {
                self.rewind_if_at_end();
                self.skip_to_next_moment();
                self.is_playing = false;
            }
        }
    }

    /// Plays on for this much real time.
    pub fn play(&mut self, elapsed: Duration) {
        let span = Span::from_std(elapsed * SPEEDS[self.speed]).unwrap_or_default();
        let until = self.scene.now() + span;

        while self.next_time().is_some_and(|at| at <= until) {
            self.step();
        }

        self.is_playing = self.next_time().is_some();
        if self.is_playing {
            self.scene.wait_until(until);
        }
    }

    /// Returns the time of the next entry, or `None` at the end.
    fn next_time(&self) -> Option<Time> {
        self.entries.get(self.position).map(|entry| entry.at)
    }

    fn rewind(&mut self) {
        self.position = 0;

        let start = self.next_time().unwrap_or(self.scene.now());
        self.scene = Scene::new(self.config.clone(), start);
    }

    fn rewind_if_at_end(&mut self) {
        if self.next_time().is_none() {
            self.rewind();
        }
    }

    /// Goes on, a wake-up or an entry at a time, until the engine has something new to show.
    fn skip_to_next_moment(&mut self) {
        let before = Moment::of(&self.scene.engine);

        while let Some(next_time) = self.next_time()
            && Moment::of(&self.scene.engine) == before
        {
            match self.scene.wake_up_before(next_time) {
                Some(at) => self.scene.apply(Input::Wake, at),
                None => self.step(),
            }
        }
    }

    /// Plays the next entry, if there is one.
    fn step(&mut self) {
        let Some(entry) = self.entries.get(self.position).cloned() else {
            return;
        };
        self.position += 1;

        // Nothing was due while the supervisor was away.
        if !entry.ends_absence() {
            self.scene.wake_until(entry.at);
        }

        let LogSource { agent, protocol } = self.source.clone();
        let mut batch = Batch::default();

        match entry.content {
            Content::Event(event) => batch.events.push(*event),
            Content::Skipped(skip) => batch.skipped.push(skip),
            Content::Noise(text) => self.scene.tail(&agent).push_lines("", &text, entry.at),
        }

        let heard = Input::Heard(Source::Log(agent, protocol), batch);
        self.scene.apply(heard, entry.at);
    }
}

/// Everything that the entries played so far have made. A rewind begins a new one.
struct Scene {
    engine: Engine,
    tails: BTreeMap<AgentName, AgentTail>,
    viewer: Viewer,
}

impl Scene {
    fn new(config: Arc<Config>, start: Time) -> Self {
        Self {
            engine: Engine::new(config, Saved::default(), Mode::Replay, start),
            tails: BTreeMap::new(),
            viewer: Viewer::default(),
        }
    }

    fn now(&self) -> Time {
        self.engine.now()
    }

    fn tail(&mut self, agent: &AgentName) -> &AgentTail {
        self.tails.entry(agent.clone()).or_default()
    }

    /// Returns the engine's next wake-up, if that lies ahead and comes before `limit`.
    fn wake_up_before(&self, limit: Time) -> Option<Time> {
        let deadline = self.engine.next_deadline();

        deadline.filter(|at| self.now() < *at && *at < limit)
    }

    /// Gives the engine every wake-up that comes before `limit`.
    fn wake_until(&mut self, limit: Time) {
        while let Some(at) = self.wake_up_before(limit) {
            self.apply(Input::Wake, at);
        }
    }

    /// Moves the clock on to `until`.
    fn wait_until(&mut self, until: Time) {
        self.wake_until(until);
        self.apply(Input::Wake, until);
    }

    /// Gives the engine an input, on a clock that never goes back. Of its effects, only lines for a
    /// tail are performed.
    fn apply(&mut self, input: Input, at: Time) {
        self.engine.step(input, at.max(self.now()));
        let (_changes, effects) = self.engine.take();

        for effect in effects {
            if let Effect::Stderr {
                agent,
                source,
                text,
                at,
            } = effect
            {
                self.tail(&agent).push_lines(&source, &text, at);
            }
        }
    }
}

/// What a replay stops for when it changes.
#[derive(PartialEq)]
struct Moment {
    latest_pause: PauseId,
    verdicts: Vec<Verdict>,
}

impl Moment {
    fn of(engine: &Engine) -> Self {
        let agents = engine.roster().listed();
        let verdicts = agents.map(|agent| engine.judgement(agent.name()).verdict);

        Self {
            latest_pause: engine.pauses().last_id(),
            verdicts: verdicts.collect(),
        }
    }
}
