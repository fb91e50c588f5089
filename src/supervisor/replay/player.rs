//! Playing a log or a history into an engine of its own: at a speed, a step at a time, or to the next moment.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::entries::Entries;
use super::log::{Content, LogEntry, LogReader, LogReading};
use super::log_bytes::LogBytes;
use super::repository::{ReadingProgress, ReplayedRepository};
use super::scene::ReplayScene;
use super::session_logs::SessionLogs;
use super::session_reader::SessionReader;
use super::stretches;
use super::window::ReplayWindow;
use crate::api::{
    HistoryOverview, Playback, Query, ReplayedSnapshot, Seek, Snapshot, Tail, TailQuery, View,
};
use crate::config::Config;
use crate::engine::{Batch, Discovery, Engine, Input, Source};
use crate::filter::Filter;
use crate::model::{AgentName, PauseId, Problem, Protocol, Span, Time, Verdict};
use crate::os;
use crate::present;
use crate::text::Masker;

/// Seconds of the log to a real second, from real time up to six hours.
const SPEEDS: [u32; 6] = [1, 10, 60, 600, 3_600, 21_600];

/// The place in [`SPEEDS`] at which a replay starts: a minute to the second.
const FIRST_SPEED: usize = 2;

/// Commits are further apart than events, so their history starts at an hour to the second.
const FIRST_SPEED_OF_HISTORY: usize = 4;

/// Whose log it is, and how it is to be read.
#[derive(Clone, Default)]
pub struct LogSource {
    /// The agent of the events that name none.
    pub agent: AgentName,
    pub protocol: Protocol,
    pub filter: Option<Filter>,
}

/// A log or a history, and the place in it that is being shown.
pub struct Replay {
    config: Arc<Config>,
    masker: Arc<Masker>,
    source: LogSource,
    window: ReplayWindow,
    entries: Entries,
    /// How many there are. The first pass counts them.
    length: usize,
    /// Whether any of them is an event or a commit.
    has_events: bool,
    /// Only a repository's history has this.
    overview: Option<HistoryOverview>,
    /// What the reader should know of how the entries were read.
    warnings: Vec<String>,
    scene: ReplayScene,
    /// How many of the entries have been played.
    position: usize,
    is_playing: bool,
    /// A place in [`SPEEDS`].
    speed: usize,
}

impl Replay {
    /// Plays the whole of a log, and stands at the end of the window.
    pub fn of_log(
        log: LogBytes,
        source: LogSource,
        config: Config,
        masker: Arc<Masker>,
        window: ReplayWindow,
    ) -> io::Result<Self> {
        let reading = LogReading {
            protocol: source.protocol,
            filter: source.filter.clone(),
            calendar: config.calendar,
            masker: masker.clone(),
            window,
        };
        let entries = Entries::Streamed(Box::new(LogReader::open(log, reading)?));

        let mut replay = Self::at_start(entries, source, config, masker, window);
        replay.play_to_the_end()?;

        Ok(replay)
    }

    /// Plays the programs' own logs, each session as an agent, and stands at the end of the window.
    pub fn of_sessions(
        logs: SessionLogs,
        config: Config,
        masker: Arc<Masker>,
        window: ReplayWindow,
    ) -> Self {
        let warnings = logs.warnings();
        let prices = config.prices.clone();

        let reader = SessionReader::new(logs.into_logs(), prices, masker.clone(), window);
        let entries = Entries::Sessions(Box::new(reader));

        let mut replay = Self::at_start(entries, LogSource::default(), config, masker, window);
        replay.warnings = warnings;

        if let Err(error) = replay.play_to_the_end() {
            let warning = format!("a log could not be read to its end: {error}");
            replay.warnings.push(warning);
        }

        replay
    }

    fn play_to_the_end(&mut self) -> io::Result<()> {
        while self.next_time().is_some() {
            self.step();
        }
        self.wait_until_the_end();

        self.entries.take_error().map_or(Ok(()), Err)
    }

    /// Reads the commits of a window, and stands at its end.
    pub fn of_repository(
        repository: &ReplayedRepository,
        config: &Config,
        masker: Arc<Masker>,
        window: ReplayWindow,
        report: impl FnMut(ReadingProgress),
    ) -> Result<Self, Problem> {
        let read = repository.read(window, report)?;
        let config = repository.config_within(config);
        let source = LogSource {
            agent: repository.agent_name().clone(),
            ..LogSource::default()
        };

        let is_unjudged = |entry: &&LogEntry| matches!(&entry.content, Content::Commit(commit) if commit.changes.is_empty());
        let unjudged = read.entries.iter().filter(is_unjudged).count();

        let entries = Entries::kept(read.entries);
        let mut replay = Self::at_start(entries, source, config, masker, window);
        replay.warnings = read.warnings;
        replay.speed = FIRST_SPEED_OF_HISTORY;
        replay.overview = replay.play_for_overview(unjudged);
        replay.wait_until_the_end();

        Ok(replay)
    }

    fn at_start(
        entries: Entries,
        source: LogSource,
        config: Config,
        masker: Arc<Masker>,
        window: ReplayWindow,
    ) -> Self {
        let config = Arc::new(config);
        let empty_at = window.until.or(window.since).unwrap_or_else(os::now);

        let mut replay = Self {
            scene: ReplayScene::new(config.clone(), masker.clone(), empty_at),
            config,
            masker,
            source,
            window,
            entries,
            length: 0,
            has_events: false,
            overview: None,
            warnings: Vec::new(),
            position: 0,
            is_playing: false,
            speed: FIRST_SPEED,
        };

        replay.play_up_to_window();
        replay
    }

    /// Plays every commit, and returns what that showed, if there were any.
    fn play_for_overview(&mut self, unjudged: usize) -> Option<HistoryOverview> {
        let from = self.next_time()?;
        let mut found = Vec::new();

        while self.next_time().is_some() {
            self.step();

            let engine = self.scene.engine();
            stretches::follow(&mut found, engine, &self.source.agent, self.position);
        }

        Some(HistoryOverview {
            from,
            to: self.scene.now(),
            unjudged,
            stretches: found,
        })
    }

    fn wait_until_the_end(&mut self) {
        let end = self.window.until.unwrap_or(self.scene.now());

        self.scene.wait_until(end);
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = present::snapshot(self.scene.engine(), None);
        snapshot.warnings.extend_from_slice(&self.warnings);

        snapshot
    }

    pub fn snapshot_with_timeline(&self) -> ReplayedSnapshot {
        ReplayedSnapshot {
            snapshot: self.snapshot(),
            timeline: self.scene.timeline().to_vec(),
        }
    }

    /// Returns whether any entry is an event or a commit.
    pub fn has_events(&self) -> bool {
        self.has_events
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// Returns what a console shows at this place in the log.
    pub fn view(&mut self, query: &Query) -> View {
        if let Some(error) = self.entries.take_error() {
            let warning = format!("the log could not be read again: {error}");
            self.warnings = vec![warning];
        }

        let mut view = self.scene.view(query);

        view.warnings.extend_from_slice(&self.warnings);
        view.replay = Some(Playback {
            playing: self.is_playing,
            speed: SPEEDS[self.speed],
            position: self.position,
            length: self.length,
            history: self.overview.clone(),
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
        let lines = match self.scene.tail_if_any(&query.agent) {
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
        let mut until = self.scene.now() + span;

        // A history can rest for months, and nothing more can change before its next commit.
        if self.overview.is_some()
            && !self.scene.awaits_wake_up()
            && let Some(next_time) = self.next_time()
        {
            until = until.max(next_time);
        }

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
        self.entries.peek().map(|entry| entry.at)
    }

    fn rewind(&mut self) {
        self.entries.rewind();
        self.position = 0;

        self.play_up_to_window();
    }

    /// Begins a new scene. A log's entries before the window are played, since its verdicts rest on them.
    fn play_up_to_window(&mut self) {
        let start = self.next_time().unwrap_or(self.scene.now());
        self.scene = ReplayScene::new(self.config.clone(), self.masker.clone(), start);

        let window = self.window;
        while self.next_time().is_some_and(|at| window.begins_after(at)) {
            self.step();
        }

        if let Some(since) = window.since
            && self.position > 0
        {
            self.scene.wait_until(since);
            self.scene.restart_timeline();
        }
    }

    fn rewind_if_at_end(&mut self) {
        if self.next_time().is_none() {
            self.rewind();
        }
    }

    /// Goes on, a wake-up or an entry at a time, until the engine has something new to show.
    fn skip_to_next_moment(&mut self) {
        let before = self.moment();

        while let Some(next_time) = self.next_time()
            && self.moment() == before
        {
            match self.scene.wake_up_before(next_time) {
                Some(at) => self.scene.apply(Input::Wake, at),
                None => self.step(),
            }
        }
    }

    /// Where a history has busywork, a jump passes over its rests, of which each day has one.
    fn moment(&self) -> Moment {
        let moment = Moment::of(self.scene.engine());

        match &self.overview {
            Some(overview) if !overview.stretches.is_empty() => moment.with_faults_only(),
            Some(_) | None => moment,
        }
    }

    /// Plays the next entry, if there is one.
    fn step(&mut self) {
        let Some(entry) = self.entries.take_next() else {
            return;
        };

        self.position += 1;
        self.length = self.length.max(self.position);
        self.has_events |= matches!(
            entry.content,
            Content::Event(_) | Content::SessionEvent(..) | Content::Commit(_)
        );

        // Nothing was due while the supervisor was away.
        if !entry.ends_absence() {
            self.scene.wake_until(entry.at);
        }

        let input = self.input_of(entry.content, entry.at);
        self.scene.apply(input, entry.at);
    }

    fn input_of(&mut self, content: Content, at: Time) -> Input {
        let agent = self.source.agent.clone();
        let log = Source::Log(agent.clone(), self.source.protocol);
        let of_session = |session, batch| Input::Discovery(Discovery::Read(session, batch, None));

        match content {
            Content::Commit(change) => Input::Committed(agent, *change),
            Content::Event(event) => Input::Heard(log, Batch::of_event(*event)),
            Content::Skipped(skip) => Input::Heard(log, Batch::of_skip(skip)),
            Content::Noise(text) => {
                self.scene.tail(&agent).push_lines("", &text, at);

                Input::Heard(log, Batch::default())
            }
            Content::Found(session) => Input::Discovery(Discovery::Found(session)),
            Content::SessionEvent(session, event) => of_session(session, Batch::of_event(*event)),
            Content::SessionSkipped(session, skip) => of_session(session, Batch::of_skip(skip)),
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

    fn with_faults_only(mut self) -> Self {
        self.verdicts.retain(|verdict| verdict.is_fault());
        self
    }
}
